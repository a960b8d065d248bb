import { expect, it } from "vitest";
import { readQuestion } from "../../src/reader/read-question.ts";
import { suggestQuestions } from "../../src/reader/suggest-questions.ts";
import { STORE } from "./store.ts";

function read(question: string, context = STORE) {
  const outcome = readQuestion(question, context);
  if (!outcome.ok) return outcome;
  const { input, premise } = outcome.value["why"];
  const values = (input.filters ?? []).map(({ value }) => value);
  return [input.measure, input.period, input.versus, ...values, premise].filter(Boolean).join(" ");
}

it.each([
  ["why did revenue drop last month", "Revenue last_month fell"],
  ["Why did revenue change in March 2025?", "Revenue 2025-03"],
  ["why is revenue down in France this month", "Revenue this_month France fell"],
  ["why have orders gone up so much this year?", "Orders this_year rose"],
  ["orders were down last week, why?", "Orders last_week fell"],
  ["how come sales fell last week", "Revenue last_week fell"],
  ["what drove the increase in refunds last quarter?", "Refunds last_quarter rose"],
  ["explain the drop in late rate in Q1 2025", "Late Rate 2025-Q1 fell"],
  ["why was there a spike in orders yesterday", "Orders yesterday rose"],
  ["why was revenue lower last month vs the month before", "Revenue last_month fell"],
  ["why did revenue fall in March 2025 vs January 2025", "Revenue 2025-03 2025-01 fell"],
  ["why did revenue fall last month year over year", "Revenue last_month year_before fell"],
])("reads %j", (question, expected) => {
  expect(read(question)).toBe(expected);
});

it.each([
  "why didn't revenue drop last month",
  "why did revenue not drop last month",
  "why did revenue drop 20% last month",
  "why did revenue drop after the launch",
  "why did revenue and orders drop last month",
  "why did revenue drop by channel last month",
  "why did revenue drop in January and March",
  "why did revenue change from January to March",
  "why did revenue rise and then fall last month",
  "why did revenue drop since March",
  "why did buyers drop last month",
  "why is revenue so odd last month",
  "why",
])("passes on %j", (question) => {
  expect(read(question)).toMatchObject({ ok: false });
});

it("takes “why?” and “it” from the last answer, as a whole and at its latest full step", () => {
  const after = (question) => ({ ...STORE, inThread: true, previous: readQuestion(question, STORE)["value"].spec });
  expect(read("why?", after("revenue in France last month vs the month before"))).toBe("Revenue last_month France");
  expect(read("why did it drop?", after("orders last week"))).toBe("Orders last_week fell");
  expect(readQuestion("why?", after("orders last week"))).toMatchObject({ value: { follows: true } });
  expect(read("why?", after("top 3 channels by orders last week"))).toBe("Orders last_week");
  expect(read("why the drop?", after("monthly revenue by channel"))).toBe("Revenue 2025-03 fell");
  expect(read("why did it drop?", after("weekly orders"))).toBe("Orders 2025-04-07..2025-04-13 fell");
  expect(read("why did it drop in June 2024?", after("monthly revenue in 2024"))).toBe("Revenue 2024-06 fell");
  expect(read("why is France down?", after("revenue by country last month"))).toBe("Revenue last_month France fell");
  expect(read("why?", after("revenue and orders last week"))).toMatchObject({
    options: ["Why did revenue change last week?", "Why did orders change last week?"],
  });
});

it("offers periods rather than guessing one", () => {
  expect(read("why is revenue down?")).toMatchObject({
    options: ["last month", "this month", "last week"].map((period) => `Why did revenue drop ${period}?`),
  });
});

it("is suggested only where the data is recent", () => {
  expect(suggestQuestions({ ...STORE, recent: true }, 4)).toContain("Why did revenue change last month?");
  expect(suggestQuestions(STORE, 20).join()).not.toMatch(/why/i);
});
