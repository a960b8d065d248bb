import { describe, expect, it } from "vitest";
import { notesMentioning } from "../../src/reader/notes-mentioning.ts";
import { readQuestion } from "../../src/reader/read-question.ts";
import { valueOf } from "../semantic/support/engines.ts";
import { STORE } from "./store.ts";

const NOTE = `"Sales" means paid orders, e.g. those with
status = 'paid'. It leaves out tax.
- Refunded money is booked a week late
- Germany includes Austria
Our countries follow ISO. The office is closed in August.`;

const mentioning = (question: string, note = NOTE) => notesMentioning(note, valueOf(readQuestion(question, STORE)));

describe("notesMentioning", () => {
  it("finds a synonym that the question did not use, with the sentence that refers back to it", () => {
    expect(mentioning("turnover")).toEqual([
      `"Sales" means paid orders, e.g. those with status = 'paid'.`,
      "It leaves out tax.",
    ]);
  });

  it("finds inflections, values and dimensions", () => {
    expect(mentioning("how many refunds")).toEqual(["Refunded money is booked a week late"]);
    expect(mentioning("how many customers in Germany")).toEqual([
      "Germany includes Austria",
      "Our countries follow ISO.",
    ]);
  });

  it("finds the measures that a formula uses, and names written as columns", () => {
    expect(mentioning("late rate", "Ignore test_orders. Be brief.")).toEqual(["Ignore test_orders."]);
  });

  it("finds nothing in a note about other things", () => {
    expect(mentioning("total freight")).toEqual([]);
    expect(mentioning("average rating", "The average is not the total.")).toEqual([]);
    expect(mentioning("revenue", "")).toEqual([]);
  });
});
