import { describe, expect, it } from "vitest";
import { columnsOf, parseExpression } from "../../src/semantic/model/expression.ts";
import { parseSemanticModel } from "../../src/semantic/model/parse-model.ts";
import { timeOf } from "../../src/semantic/model/routes.ts";
import { fixture, modelOf, valueOf } from "./support/engines.ts";

function problemsIn(text: string): string[] {
  const outcome = parseSemanticModel(text, "shop.yml");
  return outcome.ok ? [] : outcome.message.split("\n");
}

const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

it("reports every problem at once, with file, line and remedy", () => {
  expect(
    problemsIn(`tables:
  orders:
    key: id
    time: Order Dat
    dimensions:
      Order Date: { sql: day, type: date }
    measures:
      order date: { agg: count }
      Total: { agg: sum }
      A: { formula: "[B] + [Totl]" }
      B: { formula: "[A] * 2" }
  lines: { key: [order_id, n] }
joins:
  - { from: orders.id, to: lines.order_id }
  - { from: line.order_id, to: orders.id }
  - { from: orders.parent_id, to: orders.id }
policies:
  - { filter: Order Date, by: day }
  - { mask: Phone }
  - { filter: Total }`),
  ).toEqual(
    matching(
      /^shop.yml:4: .*Did you mean "Order Date"/,
      /^shop.yml:8: .*already a field of orders/,
      /^shop.yml:9: .*needs `sql`/,
      /^shop.yml:10: .*Did you mean "Total"/,
      /^shop.yml:11: A → B → A is a cycle/,
      /^shop.yml:14: .*could multiply rows. Swap/,
      /^shop.yml:15: .*Did you mean "lines"/,
      /^shop.yml:16: .*its own entry/,
      /^shop.yml:18: .*string or number/,
      /^shop.yml:19: "Phone" is not a field/,
      /^shop.yml:20: Write \{ filter/,
    ),
  );
});

it.each([
  ["", /tables is missing/],
  ["tables: {}", /no tables/],
  ["tables:\n  a:\n    measure: {}", /^shop.yml:3: .*Did you mean measures/],
  ["tables: { a: { key: id }, b: { key: id } }\njoins: [{ from: a.b, to: b.id }, { from: b.a, to: a.id }]", /cycle/],
  ["tables: { a: {}, b: { key: [x, y] } }\njoins: [{ from: a.x, to: b.x }]", /not the key of b/],
  ["tables: { a: { sql: 'SELECT 1) x, (SELECT 2' } }", /one SELECT/],
  ["tables: { a: { sql: 'SELECT 1; DELETE FROM a' } }", /one SELECT/],
  ["tables: { a: { measures: { M: { agg: avg, sql: x, type: date } } } }", /min or max/],
  ["tables: { a: { dimensions: { D: { sql: x, format: percent } } } }", /type: number/],
])("refuses %j", (text, message) => {
  expect(problemsIn(text)).toEqual(matching(message));
});

it("refuses formulas that double at each step before they are written out", () => {
  const measures = Array.from({ length: 18 }, (_, at) => `M${at + 1}: { formula: "[M${at}] + [M${at}]" }`);
  expect(problemsIn(`tables: { a: { measures: { M0: { agg: count }, ${measures.join()} } } }`)[0]).toMatch(
    /over 200 terms/,
  );
});

it("lets a join point to other columns that are declared unique", () => {
  expect(
    problemsIn("tables: { a: {}, b: { key: id, unique: [code] } }\njoins: [{ from: a.code, to: b.code }]"),
  ).toEqual([]);
});

it("gives a table the time of the nearest table that it joins to, many to one", () => {
  const model = modelOf(fixture("shop.model.yml"));
  const times = Object.fromEntries([...model.tables].map(([name, table]) => [name, timeOf(model, table)?.name]));
  expect(times).toMatchObject({ lines: "Order Date", tickets: "Opened", customers: undefined });
});

describe("a field's SQL", () => {
  it.each([
    ["price * (1 - orders.discount) -- net", "price discount"],
    [
      `CASE WHEN "Ship Via" IS NOT NULL AND year BETWEEN 1 AND day THEN 'a;b' ELSE lower(zone) END`,
      "Ship Via,year,day,zone",
    ],
    ["extract(epoch from ended - date) / -60.0", "ended date"],
    ["CAST(total AS double precision) + tax::numeric(10, 2)", "total tax"],
    ["time AT TIME ZONE region > now() - interval '1' day", "time region"],
    ["a IS DISTINCT FROM b OR c NOT IN (d, 1) OR e NOT LIKE f ESCAPE '!' OR g IS h", "a b c d e f g h"],
    ["max(a, b) || data ->> 'x' || tags[n] COLLATE nocase", "a b data tags n"],
    ["make_interval(days => n) = ANY (ARRAY[a, b])", "n a b"],
    ["order", "order"],
    ["DATE_DIFF(DATE_ADD(a, INTERVAL 1 DAY), b, DAY) + date_trunc('month', DAY) + nullif(c, YEAR)", "a b DAY c YEAR"],
  ])("finds the columns of %s", (sql, columns) => {
    const found = columnsOf(valueOf(parseExpression(sql, ["orders"]))).map(({ text }) => text);
    expect(found).toEqual(columns.split(columns.includes(",") ? "," : " "));
  });

  it.each([
    ["(SELECT phone FROM customers)", /subquery/],
    ["id IN (TABLE secrets)", /out of place/],
    ["customers.phone", /not a column of this table/],
    ["a) OR (TRUE", /brackets/],
    ["a, b", /not a list/],
    ["a; DROP TABLE b", /semicolon/],
    ["a UNION b", /out of place/],
    ["a /* open", /never closed/],
    ["$$'$$", /plain single quotes/],
    ["sum(a)", /aggregates/],
    ["lag(a) OVER (ORDER BY b)", /window/],
    ["Order Date", /double quotes/],
    ["[Order Date]", /double quotes/],
    ["to_json(orders.*)", /out of place/],
    ["a +", /unfinished/],
  ])("refuses %s", (sql, message) => {
    expect(parseExpression(sql, ["orders"])).toMatchObject({ ok: false, message: expect.stringMatching(message) });
  });
});

describe("a way round a policy", () => {
  const withPolicies = (table: string, { join = "", policy = "" } = {}) => `
tables:
  customers:
    table: public.customers
    key: id
    unique: [phone]
    dimensions: { Country: { sql: country }, Phone: { sql: phone } }
  orders: { key: id, measures: { Margin: { agg: sum, sql: margin } } }
  ${table}
joins:
  - { from: orders.customer_id, to: customers.id }
  ${join}
policies:
  - { filter: Country, by: country }
  - { mask: Phone, unless: [support] }
  - { mask: Margin, unless: [finance] }
  ${policy}`;
  const second = (fields: string) =>
    `other: { table: '"CUSTOMERS"', key: id, dimensions: { Land: { sql: country }, ${fields} } }`;
  const policy = "- { filter: Land, by: country }";

  it.each<[string, string, RegExp]>([
    ["a second entry", withPolicies(second("")), /policy on Country does not bind it/],
    [
      "a second entry under another key",
      withPolicies(second(""), { policy: "- { filter: Land, by: land }" }),
      /does not bind it/,
    ],
    [
      "a second entry bound only through another row",
      withPolicies(second(""), { join: "- { from: other.referrer_id, to: customers.id }" }),
      /does not bind it/,
    ],
    ["a second entry of a joined table", withPolicies("other: { table: orders }"), /Join it to customers/],
    [
      "a subquery",
      withPolicies("other: { sql: 'SELECT n FROM a JOIN b ON a.x = b.x, (public.Orders o)' }"),
      /does not bind it/,
    ],
    [
      "a subquery over a masked column",
      withPolicies("other: { sql: SELECT * FROM customers }", { join: "- { from: other.id, to: customers.id }" }),
      /could expose the masked Phone/,
    ],
    [
      "another field",
      withPolicies(second("Area: { sql: 'substr(PHONE, 1, 3)' }"), { policy }),
      /Area reads what Phone masks/,
    ],
    [
      "a weaker mask",
      withPolicies(second("Tel: { sql: phone }"), { policy: `${policy}\n  - { mask: Tel, unless: [support, all] }` }),
      /Tel reads/,
    ],
    [
      "a measure's where",
      withPolicies("other: { table: orders, measures: { Rich: { agg: count, where: margin > 9 } } }"),
      /Rich reads what Margin masks/,
    ],
    [
      "a formula",
      withPolicies('other: { measures: { Twice: { formula: "[Margin] * 2" } } }'),
      /Twice reads what Margin masks/,
    ],
    [
      "the other end of a join",
      withPolicies("calls: { dimensions: { Caller: { sql: number } } }", {
        join: "- { from: calls.number, to: customers.phone }",
      }),
      /Caller reads/,
    ],
  ])("is refused through %s", (_, text, message) => {
    expect(problemsIn(text)).toContainEqual(expect.stringMatching(message));
  });

  it.each([
    withPolicies(second("Tel: { sql: phone }"), { policy: `${policy}\n  - { mask: Tel, unless: [support] }` }),
    withPolicies("other: { table: orders }", { join: "- { from: other.customer_id, to: customers.id }" }),
    withPolicies("other: { table: archive.customers }"),
    withPolicies("other: { sql: 'SELECT count(*) AS orders, customers FROM visits GROUP BY day, customers' }"),
  ])("is not seen where there is none, case %#", (text) => {
    expect(problemsIn(text)).toEqual([]);
  });
});

describe("measures of time and money", () => {
  const withMeasure = (measure: string, table = "time: Day") => `tables:
  stock:
    ${table}
    dimensions: { Day: { sql: day, type: date } }
    measures:
      Rows: { agg: count }
      Cost: { agg: sum, sql: cost, currency: USD }
      Price: { agg: sum, sql: price, currency_column: code }
      Level: { agg: sum, sql: units, balance: closing }
      It: { ${measure} }`;
  const conversion = (keys: string) => `conversion: { by: id, within: 7 days, from: Rows, ${keys} }`;

  it.each([
    ["agg: sum, sql: a, balance: last", /balance.*closing/],
    ["agg: percentile, sql: a", /write `agg: percentile, percentile: 0.9`/],
    ["agg: median, sql: a, percentile: 0.9", /go together/],
    ["agg: percentile, sql: a, percentile: 90", /from 0 to 1, such as 0.9/],
    ["agg: sum, sql: a, accumulate: 28", /"28" is not a stretch.*such as 28 days/],
    ["agg: sum, sql: a, accumulate: 0 days", /1 to 1000 days/],
    ["agg: sum, sql: a, per: item", /`per` goes with `balance: closing`/],
    ["agg: max, sql: day, type: date, balance: average", /A date has no average/],
    ["agg: count, where_label: paid only", /describes a `where`/],
    ["agg: count, currency_column: code", /Remove it from a count/],
    ["agg: sum, sql: a, currency: USD, currency_column: code", /Remove it or `currency`/],
    ['formula: "[Level] * 2", balance: closing', /A formula takes no `balance`/],
    ['formula: "[Price] - [Cost]"', /Price is in each row's own currency and Cost is in one/],
    ['formula: "[Price] * 12", currency: USD', /Write `format: currency` instead/],
    ['formula: "earlier([Rows], 2 hours)"', /Write earlier\(\[Measure\], 1 month\)/],
    [conversion("to: Row"), /\[Row\] is not a measure. Did you mean "Rows"/],
    [conversion("to: Level"), /Level is not a plain number over rows of events/],
    [conversion("to: It"), /It → It is a cycle/],
    [conversion("to: Rows"), /Give stock a `key`/],
  ])("refuses { %s } at its line", (measure, message) => {
    expect(problemsIn(withMeasure(measure))).toEqual([expect.stringMatching(`^shop.yml:10: .*${message.source}`)]);
  });

  it.each([
    ["key: id", /^shop.yml:9: Level is taken at a date, but stock has no date. Give it a `time` or a `span`/],
    ["span: { from: a }", /^shop.yml:3: .*until/],
    ["span: { from: a, until: max(b) }", /^shop.yml:3: max\(\) aggregates/],
    ["time: Day\n    changes: { per: item }", /^shop.yml:4: A log of changes needs a `key`/],
  ])("refuses a table with only %s", (table, message) => {
    expect(problemsIn(withMeasure("agg: count", table))).toEqual(matching(message));
  });

  it("refuses a conversion that would show a masked measure", () => {
    const text = `${withMeasure(conversion("to: Cost"), "time: Day\n    key: id")}\npolicies: [{ mask: Cost }]`;
    expect(problemsIn(text)).toEqual(matching(/It reads what Cost masks/));
  });
});
