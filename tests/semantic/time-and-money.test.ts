// What the property test does not reach: refusals, wording, limits, gaps and explanations.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { checkChart } from "../../charts/check-chart.ts";
import { balanceNotes } from "../../src/core/column-traits.ts";
import { accept } from "../../src/core/refusal.ts";
import { readQuestion } from "../../src/reader/read-question.ts";
import { describeModel } from "../../src/semantic/catalogue/describe-model.ts";
import { planQuery } from "../../src/semantic/plan-query.ts";
import { billingData, billingScript } from "./support/billing-data.ts";
import { ADMIN, CONTEXT, DIALECTS, type Engine, engineWith, fixture, modelOf, valueOf } from "./support/engines.ts";
import { explainChange } from "./support/explain.ts";
import { by, decorated, fields, moving, running, top, versus, where } from "./support/specs.ts";

const TEXT = fixture("billing.model.yml");
const model = modelOf(
  TEXT.replace(
    "      Payments:",
    `      Volume Or Plan: { formula: "coalesce([Volume], [Payments] * 10)" }
      Euros: { agg: sum, sql: amount, currency: EUR }
      Yen: { agg: sum, sql: amount, currency: JPY }
      Payments:`,
  )
    .replace("  labels:", "    time: Joined\n    measures:\n      Accounts: { agg: count }\n  labels:")
    .replace("Tier:", "Joined: { sql: joined_on, type: date }\n      Tier:"),
);
const context = { ...CONTEXT, rights: ADMIN };
const plan = (spec: unknown) => planQuery(model, spec, context);
const show = (...projections: object[]) => ({ projections });
const [month, march] = [by("Metric Time", "month"), where("Metric Time", "in_period", "2025-03")];
const paidIn2025 = where("Paid At", "in_period", "2025");

it.each([
  [show(month, running("MRR", "sum")), /MRR does not add up across periods/],
  [show(month, running("Median Payment", "sum")), /does not add up across periods/],
  [show(month, decorated("MRR", "contribute")), /does not add up across Metric Time/],
  [show(decorated("Paid", "contribute")), /does not add up across Currency/],
  [show(by("Taken At", "hour"), { field: "On Hand" }), /goes by whole days/],
  [show(...fields("Taken At", "On Hand")), /goes by whole days/],
  [show({ field: "Growth" }), /An earlier Volume needs a period/],
  [show(month), /Add a measure/],
  [show(by("Paid At", "month"), ...fields("Volume", "MRR")), /Use Metric Time/],
  [{ ...show({ field: "MRR" }), filters: { or: [march, where("Tier", "equals", 1)] } }, /cannot mix its dates/],
  [{ ...show({ field: "Paid" }), filters: top(1, "Currency", "Paid") }, /different currencies cannot be ranked/],
  [{ ...show(month, versus("Volume", "month"), { field: "Accounts" }), filters: paidIn2025 }, /Use one date/],
  [{ ...show(month, moving("Volume", "avg", 3), { field: "Accounts" }), filters: paidIn2025 }, /Use one date/],
  [show(month, running("Volume Or Plan", "sum")), /does not add up across periods/],
  [show({ field: "Region" }, decorated("Volume Or Plan", "contribute")), /no group has a share/],
])("refuses what has no meaning, case %#", (spec, message) => {
  expect(plan(spec)).toMatchObject({ ok: false, message: expect.stringMatching(message) });
});

it("does not add currencies, or tell dates, that are masked for the asker", () => {
  const masked = modelOf(`${TEXT}  - { mask: Currency }\n  - { mask: Taken At }`.replace(/ {6}Billed MRR.*\n/, ""));
  for (const spec of [fields("Paid"), fields("On Hand")])
    expect(planQuery(masked, show(...spec), CONTEXT)).toMatchObject({ ok: false, code: "SecurityPolicy" });
});

it.each([
  ["started_on", "Starts"],
  ["ended_on", "MRR"],
])("does not tell a masked %s through the periods of a span", (sql, measure) => {
  const dimension = `dimensions:\n      Secret: { sql: ${sql}, type: date }\n    span:`;
  const masked = modelOf(`${TEXT.replace("span:", dimension)}  - { mask: Secret }`);
  const spec = show(by("Metric Time", "day"), { field: measure });
  expect(planQuery(masked, spec, CONTEXT)).toMatchObject({ ok: false, message: expect.stringContaining("Secret") });
});

it.each([
  [show(by("Visited At", "month"), { field: "Conversions" }), "Conversions can still rise for the last 7 days."],
  [
    show({ field: "Turnover" }),
    "With no period, Turnover sets Volume of all time against Average Stock at the latest date.",
  ],
  [show(by("Joined", "year"), { field: "MRR" }), "MRR is taken at the latest date, whatever the Joined."],
  [
    show(by("Metric Time", "quarter"), { field: "MRR Change" }),
    "MRR Change looks back 1 month from the end of the quarter, not over all of it.",
  ],
  [show(by("Metric Time", "month"), { field: "MRR Change" }), undefined],
  [
    { ...show(month, { field: "Volume" }), filters: where("Paid At", "between", "2025-01-15", "2025-03") },
    "The date filter covers only part of the first month.",
  ],
  ...["Month So Far", "Turnover"].map((measure): [object, string] => [
    { ...show(versus(measure, "month", true)), filters: where("Metric Time", "in_period", "this_month") },
    "The period is not over, but is compared with a whole one.",
  ]),
])("notes what is easily misread, case %#", (spec, note) => {
  expect(valueOf(plan(spec)).notes).toEqual(note ? [note] : []);
});

it.each([
  [
    "[Euros] - coalesce([Yen], 0)",
    ["Total puts amounts in EUR together with amounts in JPY, without converting them."],
  ],
  ["[Euros] + [Yen] * 0.006", []],
  ["[Euros] / [Yen]", []],
])("warns where two fixed currencies meet unconverted: %s", (sql, cautions) => {
  expect(valueOf(plan({ calculations: [{ alias: "Total", sql }] })).cautions).toEqual(cautions);
});

it("reads a measure that looks back by Metric Time, and asks for its period", () => {
  const read = (question: string) =>
    readQuestion(question, { ...CONTEXT, model, values: new Map(), previous: null, inThread: false });
  expect(read("payers before by week")).toMatchObject({ value: { date: "Metric Time" } });
  expect(read("payers before")).toMatchObject({
    ok: false,
    options: expect.arrayContaining(["Payers before last month"]),
  });
});

it.each(["signups", "activation rate"])("dates %s by when people joined, without asking", (name) => {
  const people = modelOf(`tables:
  people:
    key: id
    time: Joined
    dimensions: { Joined: { sql: joined_on, type: date }, Person: { sql: name } }
    measures:
      Signups: { agg: count }
      Activated: { conversion: { from: Signups, to: Signups, by: id, within: 7 days } }
      Activation Rate: { formula: "[Activated] / [Signups]" }`);
  const setting = { ...CONTEXT, model: people, values: new Map(), previous: null, inThread: false };
  expect(readQuestion(`${name} last month`, setting)).toMatchObject({ value: { date: "Joined" } });
});

it("prefers a field of the file to the built-in Metric Time", () => {
  const own = modelOf(TEXT.replace("Tier:", "Metric Time:"));
  expect(valueOf(planQuery(own, show(...fields("metric time", "Volume")), context)).columns[0]?.type).toBe("number");
});

it("defines measures for readers without SQL", () => {
  const names = ["MRR", "Holders", "Seats", "Weekly Payers", "Large Payment", "Conversions"];
  expect(valueOf(plan(show(...fields(...names)))).reading).toEqual([
    "MRR: sum of amount in subscriptions, as live on the period's last day.",
    "Holders: count of rows of stock where units is above 2, on the period's last date with rows.",
    "Seats: sum of seats in seat_log, by the latest change of each account id, on the period's last day.",
    "Weekly Payers: distinct count of account id in payments, over the trailing 7 days, on the period's last day.",
    "Large Payment: 90th percentile of amount in payments where amount is above 1, times 0.5.",
    "Conversions: Payments within 7 days after Visits of the same account id, counted with the latest of those.",
    "Rows of accounts: without test accounts.",
    "Always only stock where units is not 13.",
    "Always only seat_log where seats is not 13.",
    "Times are in UTC.",
  ]);
  const calculations = [{ alias: "Odd", sql: "round(([Net] - earlier([Paid], 1 week)) / nullif([Payments]@m, 0), 2)" }];
  expect(valueOf(plan({ calculations, filters: march })).reading).toEqual(
    expect.arrayContaining(["Net: Paid − Refunded.", "Odd: ((Net − Paid 7 days earlier) ÷ Payments), rounded."]),
  );
  const opaque = modelOf(`tables:
    orders:
      where: lower(email) not like '%@example.com'
      measures: { Total: { agg: sum, sql: "coalesce(net, 0)", where: "paid_at::date > due" } }`);
  expect(valueOf(planQuery(opaque, show({ field: "Total" }), context)).reading).toEqual([
    "Total: sum of a computed value in orders where a set condition holds.",
    "Some rows of orders are always left out.",
  ]);
});

it("tells the language model of balances and currencies only where there are some", () => {
  expect(describeModel(model)).toContain(
    "Billed MRR (currency; closing balance; time: Metric Time; split by currency)",
  );
  expect(describeModel(model)).toMatch(/Never add its periods[^]*Never add or rank across/);
  expect(describeModel(modelOf(fixture("shop.model.yml")))).not.toMatch(/balance|split by/);
});

describe.each(DIALECTS)("on %s", (dialect) => {
  let engine: Engine;
  beforeAll(async () => {
    // In April, the east loses half of its forty subscriptions, and the rest of the company grows a little.
    const subscriptions = Array.from({ length: 126 }, (_, at) => ({
      id: at,
      account_id: 1 + (at % 3),
      started_on: at < 120 ? "2025-01-01" : "2025-04-02",
      ended_on: at < 120 && at % 6 === 0 ? "2025-04-05" : null,
      amount: 10 + (at % 5),
      currency: at % 3 === 2 ? "JPY" : "USD",
    }));
    const accounts = ["east", "north", "west"].map((region, at) => ({ id: at + 1, region, tier: 1, is_test: false }));
    engine = await engineWith(dialect, billingScript({ ...billingData(1), accounts, subscriptions }));
  });
  afterAll(() => engine.close());

  const ask = (spec: unknown, more = {}) => engine.ask(model, spec, { rights: ADMIN, ...more });
  const explain = (input: Parameters<typeof explainChange>[1]) =>
    explainChange(model, input, { ...context, dialect }, async (sql) => accept(await engine.read(sql)));

  it("limits in each currency, and draws no chart across them", async () => {
    const { rows, cut, result } = await ask({ ...show(...fields("Region", "Billed MRR")), limit: 1 });
    expect({ rows, cut }).toEqual({
      rows: [
        ["west", "JPY", 502],
        ["north", "USD", 505],
      ],
      cut: true,
    });
    const chart = checkChart({ type: "bar", x: "Region", y: ["Billed MRR"], caption: "MRR" }, result);
    expect(chart).toMatchObject({ ok: false, message: expect.stringContaining("several currencies") });
  });

  it("draws a balance over time as a line, and not as a pie", async () => {
    const { result } = await ask(show(month, { field: "MRR" }));
    expect(balanceNotes(result)).toEqual(["MRR is at one date in each period, and last at 16 Apr 2025."]);
    const drawn = (type: "line" | "pie") => checkChart({ type, x: "Metric Time", y: ["MRR"], caption: "MRR" }, result);
    expect(drawn("line")).toMatchObject({ ok: true });
    expect(drawn("pie")).toMatchObject({ ok: false, message: expect.stringContaining("do not add up") });
  });

  it("gives one figure, in its currency, where a filter leaves only one", async () => {
    const { result } = await ask({ ...show({ field: "Billed MRR" }), filters: where("Currency", "equals", "jpy") });
    expect(result).toMatchObject({ columns: ["Billed MRR"], formats: [{ currency: "JPY" }] });
  });

  it("tests a segment's amounts in each currency by itself", async () => {
    const segments = [{ keys: ["Tier"], filters: where("Billed MRR", "greater_than", 1_000) }];
    expect((await ask(show({ field: "MRR" }))).rows[0]?.[0]).toBeGreaterThan(1_000);
    expect((await ask({ ...show({ field: "Subscribers" }), segments })).rows).toEqual([[0]]);
  });

  it("ranks a segment's amounts in each currency by itself", async () => {
    const segments = [{ keys: ["Region"], filters: top(1, "Region", "Billed MRR") }];
    const { rows } = await ask({ ...show(...fields("Region", "Starts")), segments });
    expect(rows.map(([region]) => region)).toEqual(["north", "west"]);
  });

  it.each([
    ["Metric Time", "Paid At"],
    ["Paid At", "Metric Time"],
  ])("reads earlier periods by %s where the filter is on %s", async (shown, filtered) => {
    const rowsOf = async (date: string, figure: object) =>
      (await ask({ ...show(by(shown, "month"), figure), filters: where(date, "in_period", "2025-03") })).rows;
    for (const figure of [moving("Volume", "avg", 3), versus("Volume", "month")])
      expect(await rowsOf(filtered, figure)).toEqual(await rowsOf(shown, figure));
  });

  it("fills periods only by Metric Time, and not for a caller that keeps gaps", async () => {
    const weeks = async (date: string, more = {}) =>
      (await ask(show(by(date, "week"), { field: "Volume" }), more)).rows;
    const own = await weeks("Paid At");
    expect(await weeks("Metric Time", { keepsGaps: true })).toEqual(own);
    expect(await weeks("Metric Time")).toContainEqual(["2025-02-10", 0]);
    expect(own.map(([week]) => week)).not.toContain("2025-02-10");
  });

  it.each([
    ["On Hand", "Taken At"],
    ["Average Seats", "Changed At"],
    ["Weekly Payers", "Paid At"],
    ["Stock Before", "Taken At"],
  ])("gives the same %s by %s as by Metric Time", async (measure, own) => {
    const rowsBy = async (date: string) => {
      const projections = [by(date, "month"), { field: measure }, versus(measure, "month")];
      const more = { keepsGaps: true, timeZone: "America/New_York", sourceTimeZone: "UTC" };
      return (await ask({ projections, filters: where(date, "between", "2025-01-12", "2025-04-14") }, more)).rows;
    };
    const rows = await rowsBy(own);
    expect(rows.length).toBeGreaterThan(1);
    expect(rows).toEqual(await rowsBy("Metric Time"));
  });

  it("follows the fiscal calendar", async () => {
    const fiscalYear = { firstMonth: 2, namedBy: "end" } as const;
    const fiscal = modelOf(TEXT.replace("month_to_date", "fiscal_year_to_date"));
    const { rows } = await engine.ask(
      fiscal,
      show(by("Metric Time", "fiscal_year"), ...fields("MRR", "Month So Far")),
      {
        rights: ADMIN,
        fiscalYear,
      },
    );
    const since = await ask({ ...show({ field: "Volume" }), filters: where("Paid At", "between", "2025-02", "today") });
    expect(rows.filter(([year]) => year)).toEqual([
      ["2024-02-01", 1_440, expect.any(Number)],
      ["2025-02-01", 1_270, since.rows[0]?.[0]],
    ]);
    expect(planQuery(fiscal, show({ field: "Month So Far" }), context)).toMatchObject({ code: "Unresolvable" });
  });

  it("finds where a balance fell, between last month's close and today", async () => {
    const { totals, result, notes } = valueOf(await explain({ measure: "MRR", period: "this_month" }));
    expect(totals).toEqual({ before: "1440", after: "1270", change: "-170" });
    expect(result.rows[0]?.slice(0, 2)).toEqual(["Region", "east"]);
    expect(notes.join()).toContain("at 31 Mar 2025 and at 16 Apr 2025");
  });

  it.each([
    "On Hand",
    "Opening Stock",
    "Average Stock",
    "Seats",
    "Lifetime Volume",
    "Growth",
    "Turnover",
    "Conversion Rate",
  ])("explains %s between the very figures that a query gives", async (measure) => {
    const { totals } = valueOf(await explain({ measure, period: "2025-03", versus: "2025-01" }));
    for (const [period, total] of [
      ["2025-01", totals.before],
      ["2025-03", totals.after],
    ]) {
      const { rows } = await ask({ ...show({ field: measure }), filters: where("Metric Time", "in_period", period) });
      expect(Number(total)).toBeCloseTo(Number(rows[0]?.[0]), 8);
    }
  });

  it.each([
    ["Billed MRR", /Ask about one currency/],
    ["Median Payment", /is a percentile/],
  ])("does not explain %s", async (measure, message) => {
    expect(await explain({ measure, period: "2025-03" })).toMatchObject({ message: expect.stringMatching(message) });
  });
});
