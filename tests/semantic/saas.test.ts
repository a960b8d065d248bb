import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, it } from "vitest";
import { balanceDate } from "../../src/core/column-traits.ts";
import { readQuestion } from "../../src/reader/read-question.ts";
import { loadSaas, SAAS_MODEL, SAAS_NOW, SAAS_QUESTIONS } from "../support/saas/index.ts";
import { type Engine, engineAt, modelOf, valueOf } from "./support/engines.ts";
import { by, fields, where } from "./support/specs.ts";

const model = modelOf(readFileSync(SAAS_MODEL, "utf8"));
const values = new Map([["Segment", ["enterprise", "mid_market", "smb"]]]);
const context = { model, values, now: SAAS_NOW, timeZone: "UTC", previous: null, inThread: false };

let engine: Engine;
beforeAll(async () => {
  const database = await loadSaas();
  engine = await engineAt({ dialect: "postgres", url: await database.readerUrl() }, () => database.drop());
}, 300_000);
afterAll(() => engine.close());

const ask = (spec: unknown) => engine.ask(model, spec, { now: SAAS_NOW });
const specOf = (question: string) => valueOf(readQuestion(question, context), question).spec;

/** The gold statements round to cents, and durations to seconds. */
const rounded = (rows: readonly (readonly unknown[])[], decimals = 2) =>
  rows.map((row) => row.map((cell) => (Number.isNaN(Number(cell)) ? cell : Number(Number(cell).toFixed(decimals)))));

async function gold(start: string) {
  const { sql = "" } = SAAS_QUESTIONS.find(({ question }) => question.startsWith(start)) ?? {};
  return rounded((await engine.read(sql)).rows);
}

it.each([
  ["What is our MRR?", "2026-12-24"],
  ["MRR in Q3 2026", "2026-09-30"],
  ["How many paying customers do we have?", "2026-12-24"],
  ["How many active subscriptions did we have at the end of November 2026?", "2026-11-30"],
])("reads “%s”, and matches the gold at %s", async (question, date) => {
  const { rows, result } = await ask(specOf(question));
  expect(rounded(rows)).toEqual(await gold(question));
  expect(balanceDate(result, 0, result.rows[0] ?? [])).toBe(date);
});

it.each([
  ["Revenue per head by quarter", "Revenue per head by quarter from Q1 to Q3 2026"],
  ["Weekly active users", "weekly active users from 28 September 2026 to 20 December 2026"],
  [
    "Show MRR movement",
    "new MRR, expansion MRR, contraction MRR and churned MRR by month from January to November 2026",
  ],
])("matches the gold of “%s…”", async (start, question) => {
  expect(rounded((await ask(specOf(question))).rows)).toEqual(await gold(start));
});

it("matches the gold on response times", async () => {
  const { rows } = await ask({
    projections: [
      { field: "Priority" },
      { field: "Median First Response Time", order_by: "asc" },
      { field: "P90 First Response Time" },
    ],
    filters: [where("Ticket Date", "in_period", "2026-Q3")],
  });
  expect(rounded(rows, 0)).toEqual(await gold("Median and p90"));
});

it("matches the gold of the bridge, which puts balances and movements on one calendar", async () => {
  const { rows } = await ask({
    calculations: [
      "earlier([MRR], 1 month)",
      "[New MRR]",
      "[Expansion MRR]",
      "[Contraction MRR]",
      "[Churned MRR]",
      "[MRR]",
    ].map((sql, at) => ({ alias: `step ${at}`, sql })),
    filters: [where("Metric Time", "in_period", "2026-11")],
  });
  expect(rounded(rows)).toEqual([(await gold("MRR bridge")).map(([, amount]) => amount)]);
});

it("ends MRR by month at today's", async () => {
  const { rows, result } = await ask(specOf("MRR by month in 2026"));
  expect(rows).toHaveLength(12);
  expect([rows[8], rows[11]]).toEqual([
    ["2026-09-01", 438_877.5],
    ["2026-12-01", 494_171.5],
  ]);
  expect(balanceDate(result, 1, result.rows[11] ?? [])).toBe("2026-12-24");
});

it.each([
  ["MRR last quarter", { projections: fields("MRR"), filters: [where("Metric Time", "in_period", "last_quarter")] }],
  ["MRR now", { projections: fields("MRR") }],
  ["new MRR by month", { projections: [by("MRR Month", "month"), { field: "New MRR" }] }],
  ["signups and revenue by month", { projections: [by("Metric Time", "month"), ...fields("Signups", "Revenue")] }],
  ["MRR this month vs last month", { filters: [where("Metric Time", "in_period", "this_month")] }],
  ["current MRR", { projections: fields("MRR") }],
  ["headcount by department right now", { projections: fields("Department", "Headcount") }],
  ["weekly active users", { projections: [by("Event Date", "week"), { field: "Active Users" }] }],
  ["Revenue per Head by quarter", { projections: [by("Metric Time", "quarter"), { field: "Revenue per Head" }] }],
  ["revenue and MRR by month", { projections: [by("Metric Time", "month"), ...fields("Revenue", "MRR")] }],
  ["invoiced amount by segment", { projections: fields("Segment", "Invoice Currency", "Invoiced Amount") }],
  ["share of MRR by segment", { projections: [...fields("Segment", "MRR"), { decorators: [{ type: "contribute" }] }] }],
])("reads “%s”", (question, spec) => {
  expect(specOf(question)).toMatchObject(spec);
});

it.each([
  "current revenue",
  "revenue at the end of November 2026",
  "average MRR last quarter",
  "paying customers of all time",
  "revenue per head",
  "which invoice currency has the highest invoiced amount",
])("passes on “%s”, which has no one true answer", (question) => {
  expect(readQuestion(question, context)).toMatchObject({ ok: false });
});

it("follows up a question on a balance, and drops the currency with the measure that needed it", () => {
  const followUp = (first: string, next: string) =>
    valueOf(readQuestion(next, { ...context, previous: specOf(first), inThread: true })).spec;
  expect(followUp("MRR last quarter", "by segment")).toEqual(specOf("MRR by segment last quarter"));
  expect(followUp("invoiced amount by segment", "what about revenue?")).toEqual(specOf("revenue by segment"));
});
