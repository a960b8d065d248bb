import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type PlanContext, planQuery } from "../../src/semantic/plan-query.ts";
import { CONTEXT, fixture, modelOf, valueOf } from "./support/engines.ts";
import { randomSpec } from "./support/random-spec.ts";
import { dice } from "./support/shop-data.ts";
import { by, decorated, fields, moving, running, top, versus, where } from "./support/specs.ts";

const model = modelOf(fixture("shop.model.yml"));
const plan = (spec: unknown, context: Partial<PlanContext> = {}) => planQuery(model, spec, { ...CONTEXT, ...context });
const show = (...projections: unknown[]) => ({ projections });
const filtered = (...filters: unknown[]) => ({ projections: fields("Orders"), filters });
const calculated = (sql: string) => ({ calculations: [{ alias: "x", sql }] });
const nested = (depth: number): unknown => (depth === 0 ? where("Tier", "is_null") : { or: [nested(depth - 1)] });

it("writes a simple spec as simple SQL", () => {
  const spec = { ...show(...fields("Country", "Tickets")), filters: [where("Opened", "in_period", "last_month")] };
  expect(valueOf(plan(spec)).sql).toBe(`SELECT
  "customers"."country" AS "Country",
  COUNT(*) AS "Tickets"
FROM "tickets"
LEFT JOIN "customers" ON "customers"."id" = "tickets"."customer_id"
WHERE "tickets"."opened_on" >= '2025-03-01'
  AND "tickets"."opened_on" < '2025-04-01'
GROUP BY 1
ORDER BY "Tickets" DESC NULLS LAST, "Country" ASC NULLS LAST`);
});

it.each<[string, unknown, RegExp]>([
  ["InvalidSpec", null, /A spec is an object/],
  ["InvalidSpec", {}, /asks for nothing/],
  ["InvalidSpec", { projection: [] }, /Did you mean projections/],
  ["InvalidSpec", { ...filtered(), rights: { admin: true } }, /rights is not a known key/],
  [
    "InvalidSpec",
    filtered({ or: [{ field: "Tier", predicate: "eq" }] }),
    /filters\[0\]\.or\[0\]\.predicate must be equals/,
  ],
  ["InvalidSpec", filtered(where("Tier", "equals", null)), /use is_null/],
  ["InvalidSpec", filtered({ or: [] }), /at least one filter/],
  ["InvalidSpec", filtered(nested(6)), /at most 5 levels/],
  ["InvalidSpec", filtered(nested(2_000)), /at most 5 levels/],
  ["InvalidSpec", filtered(...Array.from({ length: 101 }, () => nested(0))), /at most 100 conditions/],
  ["InvalidSpec", filtered(where("Country", "equals", "x".repeat(40_000))), /at most 30000 characters/],
  ["InvalidSpec", show(decorated("Orders", "median")), /must be truncate, extract/],
  ["InvalidSpec", show({ field: "Orders", alias: "A" }, { field: "Tier", alias: "a" }), /Two columns/],
  ["InvalidSpec", show(by("Country", "month")), /needs a date/],
  ["InvalidSpec", show(by("Opened", "hour")), /has no hours/],
  ["InvalidSpec", show(decorated("Country", "contribute")), /decorates a measure/],
  ["InvalidSpec", show(decorated("Average Freight", "contribute")), /not a sum or a count/],
  ["InvalidSpec", show(decorated("Orders", "contribute", { partition_refs: ["Tier"] })), /not a projected dimension/],
  ["InvalidSpec", show(by("Order Date", "day"), running("Buyers", "sum")), /does not add up/],
  ["InvalidSpec", show(by("Order Date", "day"), moving("Paid Rate", "sum", 7)), /does not add up/],
  ["InvalidSpec", show(by("Order Date", "day"), by("Order Date", "year"), running("Orders", "sum")), /projected twice/],
  ["InvalidSpec", show(...fields("Country"), moving("Orders", "avg", 7)), /runs along a date/],
  ["InvalidSpec", show(versus("Orders", "year")), /needs a period/],
  ["InvalidSpec", show(by("Order Date", "week"), versus("Orders", "month")), /cannot compare by week/],
  [
    "InvalidSpec",
    { ...show(versus("Orders", "month")), filters: [where("Order Date", "in_period", "2024")] },
    /overlapping/,
  ],
  ["InvalidSpec", filtered({ or: [top(3, "Country", "Orders"), nested(0)] }), /cannot be inside "or"/],
  ["InvalidSpec", filtered({ or: [where("Orders", "equals", 1), nested(0)] }), /cannot mix measures/],
  ["InvalidSpec", filtered(where("Country", "top_n", 3)), /top_n_measure/],
  ["InvalidSpec", filtered(where("Tier", "contains", "1")), /does not apply/],
  ["InvalidSpec", filtered(where("Tier", "equals", 1, 2)), /value_end goes only/],
  ["InvalidSpec", calculated("[Orders]; DROP TABLE orders"), /";" is not allowed/],
  ["InvalidSpec", calculated("pg_sleep([Orders])"), /"pg_sleep" is not allowed/],
  ["InvalidSpec", calculated("[Orders] -- 2"), /"--" is not allowed/],
  ["InvalidSpec", calculated("round([Orders], -1)"), /0 to 12 decimals/],
  ["InvalidSpec", calculated("[Tier] + 1"), /numeric measures/],
  ["InvalidSpec", calculated("42"), /needs a measure/],
  ["InvalidSpec", calculated(`${"(".repeat(99)}[Orders]${")".repeat(99)}`), /nests more than/],
  ["InvalidValue", filtered(where("Tier", "equals", "1 OR 1=1")), /Write a number/],
  ["InvalidValue", filtered(where("Tier", "between", 3, 1)), /Swap/],
  ["InvalidValue", filtered(where("Tier", "in_list", [])), /needs a value/],
  ["InvalidValue", filtered(where("Gift", "equals", "maybe")), /true or false/],
  ["InvalidValue", filtered(where("Order Date", "equals", "2025-02-30")), /Use 2025-03-14/],
  ["InvalidValue", filtered(where("Order Date", "equals", "03/04/2025")), /Use 2025-03-14/],
  ["InvalidValue", filtered(where("Order Date", "in_period", "28d")), /last_28d/],
  ["InvalidValue", filtered(where("Country", "equals", "a\0")), /NUL/],
  ["InvalidValue", filtered(top(0, "Country", "Orders")), /from 1 to/],
  ["FieldNotFound", show(...fields("Profit")), /no field "Profit"/],
  ["FieldNotFound", show(...fields("Unpaid Orders")), /Did you mean "Paid Orders"/],
  ["FieldNotFound", show(...fields("constructor")), /no field/],
  ["FieldAmbiguous", show(...fields("Customerz")), /"Customer" or "Customers"/],
  ["Unresolvable", show(by("Order Date", "month"), ...fields("Tickets")), /Its own date is Opened/],
  ["Unresolvable", filtered(where("Priority", "equals", "high")), /use a segment/],
  ["Unresolvable", show(by("Order Date", "month"), running("Credit", "sum")), /count it twice/],
])("refuses as %s, case %#", (code, spec, message) => {
  expect(plan(spec)).toMatchObject({ ok: false, code, message: expect.stringMatching(message) });
});

it("names both of two equally short routes, and needs a key to group by the many side", () => {
  const flights = modelOf(`
    tables:
      airports: { key: code, dimensions: { Airport: { sql: name } } }
      airlines: { key: id, measures: { Airlines: { agg: count } } }
      gates: { dimensions: { Gate: { sql: name } } }
      flights: { measures: { Flights: { agg: count } } }
    joins:
      - { from: flights.origin, to: airports.code }
      - { from: flights.destination, to: airports.code }
      - { from: flights.airline_id, to: airlines.id }
      - { from: gates.airline_id, to: airlines.id }`);
  expect(
    [
      ["Airport", "Flights"],
      ["Gate", "Flights"],
    ].map((names) => planQuery(flights, show(...fields(...names)), CONTEXT)),
  ).toMatchObject([
    { code: "Unresolvable", message: expect.stringMatching(/airports \(origin\).*airports \(destination\)/) },
    { code: "Unresolvable", message: expect.stringContaining("no `key`") },
  ]);
});

it("resolves case and synonyms silently, and reports a near miss", () => {
  const spec = {
    ...show(...fields("COUNTRY", "sales", "paid_orders")),
    ...calculated("[Reveune]@m / 2"),
    filters: where("Order Date", "in_period", "last_28d"),
  };
  const planned = valueOf(plan(spec));
  expect(planned.corrections).toEqual([
    { from: "paid_orders", to: "Paid Orders" },
    { from: "Reveune", to: "Revenue" },
  ]);
  expect(planned.spec).toEqual({
    ...show(...fields("Country", "Revenue", "Paid Orders")),
    ...calculated("[Revenue]@m / 2"),
    filters: [spec.filters],
  });
});

it("plans a stored spec to the same statement", () => {
  const roll = dice(7);
  for (let run = 0; run < 100; run++) {
    const planned = valueOf(plan(randomSpec(roll)));
    expect(valueOf(plan(JSON.parse(JSON.stringify(planned.spec))))).toEqual(planned);
  }
});

it("answers any damaged spec with a plan or a named error", () => {
  const words = fc.constantFrom(
    "Country",
    "Orders",
    "Order Date",
    "g0",
    "f0",
    "f1",
    "c",
    "top_n",
    "between",
    "hour",
    "rank",
    "2025",
    0,
    3,
    [],
    {},
  );
  fc.assert(
    fc.property(
      fc.nat(),
      fc.nat(),
      fc.oneof({ arbitrary: words, weight: 4 }, fc.jsonValue({ maxDepth: 2 })),
      (seed, position, junk) => {
        const text = JSON.stringify(randomSpec(dice(seed)));
        const values = [...text.matchAll(/(?<=[:[])(?:"[^"]*"|\d+)(?=[,}\]])/g)];
        const { index, 0: old } = values[position % values.length] as RegExpExecArray;
        expect(() =>
          plan(JSON.parse(text.slice(0, index) + JSON.stringify(junk) + text.slice(index + old.length))),
        ).not.toThrow();
      },
    ),
    { seed: 1, numRuns: 1_000 },
  );
});

describe("periods, at 00:30 on Monday 31 March 2025 in Berlin", () => {
  const context = { now: new Date("2025-03-30T22:30:00Z"), timeZone: "Europe/Berlin" };
  const reading = (predicate: string, value: unknown, more = {}) =>
    valueOf(
      plan({ ...show(...fields("Tickets")), filters: [where("Opened", predicate, value)] }, { ...context, ...more }),
    ).reading[1];

  it.each([
    ["in_period", "today", "on 31 Mar 2025"],
    ["in_period", "yesterday", "on 30 Mar 2025"],
    ["in_period", "this_week", "from 31 Mar 2025 to 6 Apr 2025"],
    ["in_period", "last_month", "from 1 Feb 2025 to 28 Feb 2025"],
    ["in_period", "last_quarter", "from 1 Oct 2024 to 31 Dec 2024"],
    ["in_period", "year_to_date", "from 1 Jan 2025 to 31 Mar 2025"],
    ["in_period", "last_28d", "from 3 Mar 2025 to 30 Mar 2025"],
    ["in_period", "last_3m", "from 1 Dec 2024 to 28 Feb 2025"],
    ["in_period", "2025-Q3", "from 1 Jul 2025 to 30 Sep 2025"],
    ["in_period", 2024, "from 1 Jan 2024 to 31 Dec 2024"],
    ["greater_than_or_equal_to", "1m", "on or after 28 Feb 2025"],
    ["greater_than", "2025-03", "on or after 1 Apr 2025"],
    ["less_than_or_equal_to", "28d", "on or before 3 Mar 2025"],
  ])("reads %s %s", (predicate, value, dates) => {
    expect(reading(predicate, value)).toBe(`Only where Opened is ${dates}.`);
  });

  it("starts the week where it is told to", () => {
    expect(reading("in_period", "last_week", { weekStart: "sunday" })).toContain("from 23 Mar 2025 to 29 Mar 2025");
  });
});

it("says how the query was defined", () => {
  const segments = [{ keys: ["Customer"], mode: "exclude", filters: [where("Priority", "equals", "high")] }];
  const filters = [
    where("Order Date", "in_period", "2024"),
    top(2, "Country", "Revenue"),
    where("Revenue", "greater_than", 5),
  ];
  expect(
    valueOf(
      plan({
        ...show(...fields("Country"), by("Order Date", "month"), versus("Revenue", "year", true)),
        filters,
        segments,
      }),
    ).reading,
  ).toEqual([
    "Revenue: sum of price × quantity in lines.",
    "Revenue (year over year change): change against Revenue 12 months earlier (Order Date from 1 Jan 2023 to 31 Dec 2023).",
    "Grouped by Country and month of Order Date.",
    "Only where Order Date is from 1 Jan 2024 to 31 Dec 2024.",
    "Leaving out each Customer for which Priority is high.",
    "Only the top 2 of Country by Revenue.",
    "Only groups where Revenue is above 5.",
    "Always only orders where status is empty or status is not “test”.",
    "Times are in UTC.",
  ]);
});

it.each<[unknown, RegExp[]]>([
  [show(...fields("Category", "Revenue")), []],
  [
    { ...show(by("Opened", "week")), filters: [where("Opened", "in_period", "2025-03")] },
    [/part of the first and last week/],
  ],
  [{ ...show(by("Opened", "month")), filters: [where("Opened", "in_period", "2025-Q1")] }, []],
  [show(...fields("Category", "Revenue", "Freight")), [/groups overlap.* Freight can add up/]],
  [filtered(where("Category", "equals", "tea")), [/counts once and in full/]],
  [{ ...show(...fields("Customer")), filters: [where("Orders", "less_than", 2)] }, [/no rows at all/]],
  [{ ...show(versus("Orders", "month")), filters: [where("Order Date", "in_period", "this_month")] }, [/not over/]],
  [{ ...show(versus("Orders", "month")), filters: [where("Order Date", "in_period", "month_to_date")] }, []],
])("warns the reader only where it should, case %#", (spec, notes) => {
  expect(valueOf(plan(spec)).notes).toEqual(notes.map((note) => expect.stringMatching(note)));
});

it("marks a draft, even one behind a formula", () => {
  const drafted = modelOf(fixture("shop.model.yml").replace("where: status = 'paid'", "draft: true"));
  expect(valueOf(planQuery(drafted, show(...fields("Paid Rate")), CONTEXT)).notes).toEqual([
    expect.stringMatching(/Paid Rate is a draft/),
  ]);
});
