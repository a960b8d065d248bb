import { expect, it } from "vitest";
import { readQuestion } from "../../src/reader/read-question.ts";
import { SHOP_MODEL } from "../../src/sample/shop-model.ts";
import { modelOf } from "../semantic/support/engines.ts";

const values = new Map([["Region", ["North", "West"]]]);
const context = {
  model: modelOf(SHOP_MODEL),
  values,
  now: new Date("2025-05-14T12:00Z"),
  timeZone: "UTC",
  previous: null,
  inThread: false,
};

it.each([
  ["forecast revenue for the next 6 months", "month", 6, 0],
  ["Can you predict orders over the next two weeks?", "week", 2, 0],
  ["daily revenue forecast", "day", 14, undefined],
  ["what's the forecast for revenue in West next quarter", "month", 3, 1],
  ["project next quarter's revenue", "month", 3, 1],
  ["3-month revenue forecast", "month", 3, 0],
  ["forecast orders five days ahead", "day", 5, 0],
  ["What will revenue be in 2026?", "month", 12, 7],
  ["forecast daily orders for next week", "day", 7, 4],
  ["forecast revenue by quarter for the next 4 quarters", "quarter", 4, 0],
])("reads “%s”", (question, grain, periods, after) => {
  const read = readQuestion(question, context);
  expect(read).toMatchObject({ value: { time: { grain }, forecast: { periods } } });
  expect(read["value"].forecast.after).toBe(after);
  expect(JSON.stringify(read["value"].spec).includes("West")).toBe(question.includes("West"));
});

it.each([
  ["forecast revenue by region", "no breakdown"],
  ["forecast revenue for last year", "have not begun"],
  ["forecast revenue for this year", "have not begun"],
  ["forecast revenue for the next 0 months", "have not begun"],
  ["forecast revenue for the next 999 days", "up to 180"],
  ["forecast monthly revenue for the next 10 days", "whole periods"],
  ["forecast happiness for the next 6 months", "happiness"],
])("leaves “%s”", (question, words) => {
  expect(readQuestion(question, context)).toMatchObject({ ok: false, message: expect.stringContaining(words) });
});
