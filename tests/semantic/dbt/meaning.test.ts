import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { NO_RIGHTS } from "../../../src/access/rights.ts";
import { loadProject } from "../../../src/semantic/dbt/load-project.ts";
import { modelChecks } from "../../../src/semantic/model-checks.ts";
import { planQuery } from "../../../src/semantic/plan-query.ts";
import { CONTEXT, DIALECTS, type Engine, engineWith, within } from "../support/engines.ts";
import { cumulative, derived, length, metric, MODELS, ROWS, simple, writeProject } from "./project.ts";

const conversion = (name: string, more: object) =>
  metric(name, "conversion", {
    conversion_type_params: {
      base_measure: { name: "visits" },
      conversion_measure: { name: "orders" },
      entity: "user",
      ...more,
    },
  });

const METRICS = [
  ...["amount", "monthly_amount", "orders", "buyers", "reviews", "closing", "closing_by_user", "p50"].map((name) =>
    simple(name, name),
  ),
  simple("paid", "amount", "{{ Dimension('order__paid') }}"),
  simple("northern_shops", "amount", `{{Dimension("user__region", entity_path=['shop'])}} = 'North'`),
  simple("february", "amount", "{{ TimeDimension('metric_time', 'month') }} = '2024-02-01'"),
  simple("of_regulars", "amount", "{{ Metric('orders', group_by=['user']) }} > 1 OR {{ Entity('shop') }} IS NULL"),
  simple("savings", "closing", "{{ Dimension('balance__kind') }} = 'savings'"),
  simple("filled", "amount", undefined, { join_to_timespine: true, fill_nulls_with: 0 }),
  cumulative("running", "amount", { period_agg: "last" }),
  cumulative("month_to_date", "amount", { grain_to_date: "month" }),
  cumulative("monthly_buyers", "buyers", { window: length(1, "month"), period_agg: "average" }),
  derived("unpaid", "amount - paid", "amount", "paid"),
  derived("per_buyer", "CAST(orders AS double precision) / NULLIF(buyers, 0)", "orders", "buyers"),
  derived("month_before", "amount", { name: "amount", offset_window: length(1, "month") }),
  derived("month_start", "running", { name: "running", offset_to_grain: "month" }),
  derived("unpaid_before", "unpaid", { name: "unpaid", offset_window: length(2, "day") }),
  derived("filled_before", "filled", { name: "filled", offset_window: length(1, "month") }),
  simple("of_idle_shops", "reviews", "{{ Metric('large', ['shop']) }} = 0"),
  simple("large", "amount", "{{ Dimension('shop__kind') }} = 'bar'", { fill_nulls_with: 0 }),
  { ...simple("paid_of_old", "amount"), filter: { where_sql_template: "{{ Dimension('order__paid') }}" } },
  derived("closing_before", "closing", { name: "closing", offset_window: length(1, "month") }),
  conversion("converted", { calculation: "conversions", window: length(7, "day") }),
  conversion("ever_rate", {}),
];

const folder = mkdtempSync(join(tmpdir(), "footnote-dbt-"));
afterAll(() => rmSync(folder, { recursive: true }));
writeProject(folder, { models: MODELS, metrics: METRICS });

function modelWith(text: string, dialect = CONTEXT.dialect) {
  const { model } = loadProject(folder, { dialect }, { path: "model.yml", text });
  if (!model) throw new Error("It has no model.");
  return model;
}

const MODEL = modelWith("");
const specOf = (fields: string, filters: readonly object[] = []) => ({
  projections: fields.split(" ").map((field) => ({ field })),
  filters,
});
const during = (value: string, end = value) => ({ field: "metric_time", predicate: "between", value, value_end: end });
const is = (field: string, value: string) => ({ field, predicate: "equals", value });

// Each figure is worked out from the rows, by MetricFlow's documented meaning.
const CASES: [behaviour: string, fields: string, filters: object[], rows: string][] = [
  [
    "takes the joins that a name spells out",
    "user__region shop__user__region amount",
    [],
    "North North 180, South South 120, North South 10",
  ],
  ["joins on an entity that is an expression", "user__tier amount", [], "gold 190, null 80, free 40"],
  ["reads an entity from each table's own column", "shop orders reviews", [], "1 3 2, 2 2 1"],
  ["filters through two joins", "northern_shops", [], "180"],
  ["filters by a period of its time", "february", [], "40"],
  ["filters by a metric of an entity, whatever the query's dates", "of_regulars", [during("2024-03")], "160"],
  [
    "has no value where an input has no rows",
    "metric_time__day unpaid",
    [during("2024-01")],
    "2024-01-10 0, 2024-01-31 null",
  ],
  ["reads a filter as dbt 1.6 wrote it", "paid_of_old", [], "290"],
  ["fills no null for an entity that a metric lacks", "of_idle_shops", [], "null"],
  [
    "ends an offset at the end of the spine",
    "metric_time__month filled_before",
    [during("2024-04", "2024-12")],
    "2024-04-01 240",
  ],
  ["divides without cutting", "per_buyer", [], String(5 / 3)],
  [
    "lists the spine's periods only when joined to it",
    "metric_time__month filled",
    [],
    "2023-12-01 0, 2024-01-01 30, 2024-02-01 40, 2024-03-01 240, 2024-04-01 0",
  ],
  ["cuts a date to its grain", "order__month amount", [], "2024-01-01 30, 2024-02-01 40, 2024-03-01 240"],
  ["takes the last date of all", "closing", [], "13"],
  ["takes each entity's last date", "metric_time__month closing_by_user", [], "2024-01-01 18, 2024-02-01 13"],
  ["chooses the date after the metric's filter", "savings", [], "11"],
  ["chooses the date after the query's filter", "closing_by_user", [is("balance__kind", "savings")], "16"],
  [
    "accumulates from before the dates asked for",
    "metric_time__month running",
    [during("2024-02", "2024-12")],
    "2024-02-01 70, 2024-03-01 310, 2024-04-01 310",
  ],
  [
    "takes each group's first day with a value",
    "metric_time__month shop__kind month_to_date",
    [during("2024-01")],
    "2024-01-01 bar 20, 2024-01-01 cafe 10",
  ],
  ["takes a window that is not grouped at its last day", "month_to_date", [during("2024-01")], "30"],
  // A month before 29 to 31 March is 29 February, which is outside their windows.
  [
    "averages the days that have a value",
    "metric_time__month monthly_buyers",
    [during("2024-03")],
    `2024-03-01 ${(14 + 14 * 3 + 3 * 2) / 31}`,
  ],
  [
    "offsets a month by the month",
    "metric_time__month month_before",
    [],
    "2024-02-01 30, 2024-03-01 40, 2024-04-01 240",
  ],
  [
    "offsets a month day by day",
    "metric_time__day month_before",
    [during("2024-02", "2024-03")],
    "2024-02-10 10, 2024-03-29 40, 2024-03-30 40, 2024-03-31 40",
  ],
  ["offsets the dates of a filter", "month_before", [during("2024-02")], "30"],
  [
    "offsets a running total to the month's start",
    "metric_time__day month_start",
    [during("2024-03-20")],
    "2024-03-20 70",
  ],
  ["offsets a non-additive measure", "metric_time__month closing_before", [], "2024-02-01 7, 2024-03-01 13"],
  ["credits the latest visit, less than the window before", "visit__channel converted", [], "ad 1, mail 1"],
  ["credits the latest visit that passes the filter", "converted", [is("visit__channel", "ad")], "2"],
  ["converts with no window", "visit__channel ever_rate", [], `mail 3, ad ${2 / 3}`],
];

const cellOf = (text: string) => (text === "null" ? null : Number.isNaN(Number(text)) ? text : Number(text));

describe.each(DIALECTS)("a dbt project on %s", (dialect) => {
  let engine: Engine;
  beforeAll(async () => void (engine = await engineWith(dialect, ROWS)));
  afterAll(() => engine.close());

  it.each(CASES)("%s", async (_, fields, filters, written) => {
    const { rows } = await engine.ask(MODEL, specOf(fields, filters));
    const actual = rows.map((row) => row.map((cell) => (typeof cell === "string" ? cellOf(cell) : cell)));
    expect(actual).toEqual(
      within(
        written.split(", ").map((row) => row.split(" ").map(cellOf)),
        actual,
      ),
    );
  });

  it("says how it read a dimension that MetricFlow would not reach", async () => {
    const { rows, planned } = await engine.ask(MODEL, specOf("user__region reviews"));
    expect(rows).toEqual([
      ["South", 2],
      ["North", 1],
    ]);
    expect(planned.notes).toEqual([
      "dbt does not tie reviews to Sales Region directly, so it is read through shops → users.",
    ]);
  });

  it("binds filters, look-ups and conversions by a policy beside it", async () => {
    const model = modelWith("policies: [{ filter: user__region, by: region }, { mask: user__phone }]");
    const rights = { ...NO_RIGHTS, values: { region: ["South"] } };
    const ask = async (fields: string) => (await engine.ask(model, specOf(fields), { rights })).rows;
    expect(await ask("amount of_regulars converted")).toEqual([[120, null, 1]]);
    expect(await ask("shop__user__phone amount")).toEqual([["•••", 120]]);
  });

  it("computes a further field from dbt's metrics", async () => {
    const model = modelWith(`tables: { orders: { measures: {
      amount: { currency: EUR, synonyms: [takings] }, Share: { formula: "[paid] / [amount]" }, Largest: { agg: max, sql: amount } } } }`);
    const { rows, result } = await engine.ask(model, specOf("takings Share Largest", [during("2024-01")]));
    expect(rows).toEqual(within([[30, 1 / 3, 20]], rows));
    expect(result.formats?.[0]).toEqual({ style: "currency", currency: "EUR" });
  });

  it("takes a discrete percentile where the engine has one", async () => {
    const asked = engine
      .ask(modelWith("", dialect), specOf("p50", [during("2024-01")]))
      .then(({ rows }) => JSON.stringify(rows), String);
    expect(await asked).toContain(dialect === "postgres" ? "[[10]]" : "p50 is left out. It is a discrete percentile");
  });

  it("passes the checks of doctor", async () => {
    const failed: string[] = [];
    for (const { sql, what, expect: wanted } of modelChecks(modelWith("", dialect), dialect))
      if ((await engine.read(sql)).rows.length > 0 && wanted === "no-rows") failed.push(what);
    expect(failed).toEqual([]);
  });
});

it.each([
  ["metric_time__day monthly_amount", "monthly_amount goes by the month in dbt"],
  ["visit__channel amount", "amount cannot be grouped or filtered by visit__channel"],
  ["shop__user__region closing", "closing cannot be grouped or filtered by shop__user__region"],
  ["metric_time__month unpaid_before", "Ask for it by day"],
  ["month_before", "needs a period"],
  ["metric_time__day closing_before", "can be offset only by the month"],
])("refuses %s", (fields, cause) => {
  expect(planQuery(MODEL, specOf(fields), CONTEXT)).toMatchObject({
    ok: false,
    message: expect.stringContaining(cause),
  });
});

it("takes a label for a name, and shows it to readers", () => {
  const columnOf = (field: string) => {
    const planned = planQuery(MODEL, { projections: [{ field }] }, CONTEXT);
    return planned.ok && { ...planned.value.columns[0], stored: planned.value.spec.projections?.[0]?.field };
  };
  expect(columnOf("user__region")).toMatchObject({ name: "user__region", label: "Sales Region" });
  expect(columnOf("Sales Region")).toMatchObject({ name: "Sales Region", stored: "user__region" });
});
