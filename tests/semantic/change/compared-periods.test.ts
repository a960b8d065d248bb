import { expect, it } from "vitest";
import { comparedPeriods, periodText } from "../../../src/semantic/change/compared-periods.ts";
import { wallTimeOf } from "../../../src/semantic/spec/periods.ts";

function compared(today: string, period: string, versus?: string, hasTimes = false, isOfBalances = false) {
  const calendar = {
    now: wallTimeOf(Date.parse(`${today}T10:30Z`), "UTC"),
    timeZone: "UTC",
    weekStart: "monday",
  } as const;
  const { before, after } = comparedPeriods({ period, versus }, calendar, hasTimes, isOfBalances);
  return `${periodText(before)} | ${periodText(after)}`;
}

it.each([
  ["2025-12-25", "last_month", undefined, "Oct 2025 | Nov 2025"],
  ["2025-12-25", "this_month", undefined, "1–24 Nov 2025 | 1–24 Dec 2025"],
  ["2025-12-25", "month_to_date", undefined, "1–24 Nov 2025 | 1–24 Dec 2025"],
  ["2025-03-31", "this_month", undefined, "Feb 2025 | 1–28 Mar 2025"],
  ["2025-04-16", "this_year", undefined, "1 Jan – 15 Apr 2024 | 1 Jan – 15 Apr 2025"],
  ["2025-04-16", "this_week", undefined, "7–8 Apr 2025 | 14–15 Apr 2025"],
  ["2025-04-16", "last_quarter", undefined, "Q4 2024 | Q1 2025"],
  ["2025-04-16", "yesterday", undefined, "14 Apr 2025 | 15 Apr 2025"],
  ["2025-04-16", "2025-02", "year_before", "Feb 2024 | Feb 2025"],
  ["2025-04-16", "2025-03", "2025-01", "Jan 2025 | Mar 2025"],
  ["2025-04-16", "2025-03-08..2025-03-14", undefined, "1–7 Mar 2025 | 8–14 Mar 2025"],
])("on %s, compares %s (versus %s) as %s", (today, period, versus, expected) => {
  expect(compared(today, period, versus)).toBe(expected);
});

it("sets today's balance against this day last year, but this year's against the close of the last", () => {
  const ofBalances = (period: string) => compared("2025-04-16", period, "year_before", false, true);
  expect(ofBalances("year_to_date")).toBe("1 Jan – 16 Apr 2024 | 1 Jan – 16 Apr 2025");
  expect(ofBalances("this_year")).toBe("2024 | 2025");
});

it("compares today up to this minute, where the data has times", () => {
  expect(compared("2025-04-16", "today", undefined, true)).toBe("15 Apr 2025 00:00–10:30 | 16 Apr 2025 00:00–10:30");
});

it.each([
  ["today", undefined, "is over yet"],
  ["next_month", undefined, "has not begun"],
  ["2025-03", "2025", "must end before"],
  ["lately", undefined, "is not a period"],
])("refuses %s versus %s", (period, versus, words) => {
  expect(() => compared("2025-04-16", period, versus)).toThrow(words);
});
