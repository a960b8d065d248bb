import { describe, expect, it } from "vitest";
import { readQuestion } from "../../src/reader/read-question.ts";
import { suggestQuestions } from "../../src/reader/suggest-questions.ts";
import { modelOf, valueOf } from "../semantic/support/engines.ts";
import { STORE } from "./store.ts";

const readingsOf = (questions: string[]) =>
  questions.map((question) => valueOf(readQuestion(question, { ...STORE, inThread: true }), question));

describe("suggestQuestions", () => {
  it("gives different kinds of question, each of which is read, even in a thread", () => {
    const readings = readingsOf(suggestQuestions(STORE, 8));
    expect(new Set(readings.map(({ spec }) => JSON.stringify(spec))).size).toBe(8);
    expect(new Set(readings.map(({ figures }) => figures[0]?.column)).size).toBeGreaterThan(2);
    for (const kind of ["time", "ranking", "shift"] as const)
      expect(
        readings.some((reading) => reading[kind]),
        kind,
      ).toBe(true);
  });

  it("names a period only where the data is recent", () => {
    expect(readingsOf(suggestQuestions(STORE, 20)).filter(({ period }) => period)).toEqual([]);
    expect(suggestQuestions({ ...STORE, recent: true }, 1)[0]).toMatch(/^Revenue by \w+ last month$/);
  });

  it("builds on the measure that is favoured", () => {
    const questions = suggestQuestions({ ...STORE, favour: "Refund Amount" }, 3);
    expect(questions.filter((question) => /refund amount/i.test(question))).toHaveLength(3);
  });

  it("leaves out hidden and masked fields", () => {
    const model = modelOf(`
tables:
  staff:
    dimensions:
      Team: { sql: team, values: true }
      Religion: { sql: religion, values: true }
    measures:
      People: { agg: count }
      Salary: { agg: sum, sql: salary, format: currency, hidden: true }
policies:
  - { mask: Religion, unless: [hr] }`);
    const values = new Map(["Team", "Religion"].map((name) => [name, [1, 2, 3].map((at) => `${name} ${at}`)]));
    const text = suggestQuestions({ ...STORE, model, values }, 20).join("\n");
    expect(text).toContain("People by team");
    expect(text).not.toMatch(/religion|salary/i);
  });

  it("has nothing to suggest for a model without measures", () => {
    const model = modelOf("tables: { staff: { dimensions: { Team: { sql: team } } } }");
    expect(suggestQuestions({ ...STORE, model }, 5)).toEqual([]);
  });
});
