import { describe, expect, it } from "vitest";
import { readCondition } from "../../../src/kinds/schedule/alerts/read-condition.ts";
import { timingInWords } from "../../../src/kinds/schedule/timing/in-words.ts";
import { readTiming } from "../../../src/kinds/schedule/timing/read-timing.ts";
import { cronOf, isFresh, latestSlot, nextSlots } from "../../../src/kinds/schedule/timing/slots.ts";

function timingOf(text: string) {
  const read = readTiming(text, "UTC");
  if (!read.ok) throw new Error(read.message);
  return read.value;
}
const slots = (text: string, from: string, count = 3) =>
  nextSlots(timingOf(text), Date.parse(from), count).map((slot) => new Date(slot).toISOString().slice(0, 16));

describe("reading a timing", () => {
  it.each([
    ["every weekday at 9am", "every weekday at 09:00 (UTC)"],
    ["every Monday at 8", "every Monday at 08:00 (UTC)"],
    ["Each mon, Wed and fri at 4:30 p.m. europe/berlin", "every Monday, Wednesday and Friday at 16:30 (Europe/Berlin)"],
    ["on Tuesdays at noon and 17:15", "every Tuesday at 12:00 and 17:15 (UTC)"],
    ["at 12am every Saturday to Monday", "every Monday, Saturday and Sunday at 00:00 (UTC)"],
    ["every evening at 6", "every day at 18:00 (UTC)"],
    ["daily at 02:30 in America/New_York", "every day at 02:30 (America/New_York)"],
    ["on the last day of the month at 5pm", "on the last day of the month at 17:00 (UTC)"],
    ["monthly on the 22nd at 10", "on the 22nd of the month at 10:00 (UTC)"],
    ["every 4 hours", "every 4 hours from 00:00 (UTC)"],
  ])("reads %s", (text, words) => expect(timingInWords(timingOf(text))).toBe(words));

  it.each([
    ["every Monday", "At what time?"],
    ["every week at 9am", "On which day?"],
    ["every day at 3", "3am or 3pm"],
    ["every day at 8 and 9pm", "8am or 8pm"],
    ["every day at 25:00", "not a time"],
    ["every morning at 8pm", "not a time in the morning"],
    ["every 15 minutes", "at least 60 minutes"],
    ["every day at 23:45 and 00:15", "at least 60 minutes"],
    ["every 5 hours", "1, 2, 3, 4"],
    ["on the 31st of the month at 9am", "Not every month"],
    ["every day at 9am Mars/Olympus", "not a time zone"],
    ["every day at 9am IST", "could not read"],
    ["every day at 9am Gotham time", "not a time zone"],
    ["every other Monday at 9am", "could not read"],
    ["every weekday except Friday at 9am", "could not read"],
    ["on Monday at 9am", "could not read"],
  ])("does not guess at %s", (text, message) => expect(readTiming(text, "UTC")["message"]).toContain(message));
});

describe("slots", () => {
  it("fire once on a time that New York skips, and once on one that it repeats", () => {
    expect(slots("every day at 02:30 America/New_York", "2027-03-13T00:00Z")).toEqual([
      "2027-03-13T07:30",
      "2027-03-14T07:30",
      "2027-03-15T06:30",
    ]);
    expect(slots("every day at 01:30 America/New_York", "2026-11-01T00:00Z", 2)).toEqual([
      "2026-11-01T05:30",
      "2026-11-02T06:30",
    ]);
    expect(new Set(slots("every hour America/New_York", "2027-03-14T05:30Z", 4)).size).toBe(4);
  });

  it("find the last day of each month, in a leap year too", () => {
    const text = "on the last day of the month at 5pm";
    expect(slots(text, "2028-01-31T17:00Z")).toEqual(["2028-02-29T17:00", "2028-03-31T17:00", "2028-04-30T17:00"]);
    expect(latestSlot(timingOf(text), Date.parse("2027-03-31T16:59Z"))).toBe(Date.parse("2027-02-28T17:00Z"));
    expect([cronOf(timingOf(text)), cronOf(timingOf("on Sundays at 9:15"))]).toEqual(["0 17 L * *", "15 9 * * 0"]);
  });

  it("stay fresh for half the time to the next, and at most twelve hours", () => {
    const slot = Date.parse("2025-03-31T09:00Z");
    const freshAfter = (text: string, minutes: number) => isFresh(timingOf(text), slot, slot + minutes * 60_000);
    expect([freshAfter("every hour", 30), freshAfter("every hour", 31)]).toEqual([true, false]);
    expect([freshAfter("every Monday at 9", 720), freshAfter("every Monday at 9", 721)]).toEqual([true, false]);
  });
});

describe("reading a condition", () => {
  it.each([
    ["daily refunds go above 50", { metric: "refunds", grain: "day", test: "above", amount: "50" }],
    ["weekly revenue drops more than 20%", { metric: "revenue", grain: "week", test: "drops", amount: "0.2" }],
    ["revenue in France falls below $1.5k a month", { metric: "revenue in France", test: "below", amount: "1500" }],
    ["orders per day are at least 1,200", { metric: "orders", grain: "day", test: "at-least", amount: "1200" }],
    ["refunds go above 50", { code: "CONDITION_UNCLEAR" }],
    ["daily refunds go above 50 a week", { code: "CONDITION_UNCLEAR" }],
    ["daily revenue drops more than 20", { code: "CONDITION_UNCLEAR" }],
    ["daily refunds go above 50 twice in a row", { code: "CONDITION_UNREAD" }],
  ])("reads %s", (text, expected) => {
    const read = readCondition(text);
    expect(read.ok ? read.value : read).toMatchObject(expected);
  });
});
