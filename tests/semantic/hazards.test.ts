import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { modelChecks } from "../../src/semantic/model-checks.ts";
import { AGENT_READ_LIMITS } from "../../src/sources/source.ts";
import { DIALECTS, type Engine, engineWith, modelOf } from "./support/engines.ts";
import { by, decorated, fields, moving, running, top, versus, where } from "./support/specs.ts";

const SCRIPT = `
  CREATE TABLE accounts (id integer PRIMARY KEY, name text, seats integer);
  CREATE TABLE deals (id integer PRIMARY KEY, account_id integer);
  CREATE TABLE deal_users (deal_id integer, user_id integer);
  CREATE TABLE users (id integer PRIMARY KEY, team text);
  INSERT INTO accounts VALUES (1, 'Acme', 50);
  INSERT INTO deals VALUES (1, 1), (2, 1);
  INSERT INTO deal_users VALUES (1, 1), (1, 2), (2, 1), (2, 2);
  INSERT INTO users VALUES (1, 'Sales'), (2, 'Sales');

  CREATE TABLE customers (id integer PRIMARY KEY, name text);
  CREATE TABLE totals (id integer PRIMARY KEY, customer_id integer, day date, amount numeric(12, 2), weight real, "Is Gift" boolean, big bigint);
  INSERT INTO customers VALUES (1, 'O''Neil \\ 100%'), (2, 'ÉMILE'), (3, 'two\n  lines'), (4, '東京');
  INSERT INTO totals VALUES
    (1, 1, '2025-01-31', 0.1, 12345.67, TRUE, 9007199254740993), (2, 1, '2025-02-28', 0.2, 0.15, FALSE, 1),
    (3, 1, '2025-03-28', -0.3, 0.15, FALSE, 1), (4, 2, '2025-03-31', 5, 0, FALSE, 0), (5, 2, '2025-03-31', 5, 0, FALSE, 0),
    (6, 2, NULL, 1, 0, NULL, 0), (7, 3, NULL, 1, 0, NULL, 0), (8, 3, NULL, 1, 0, NULL, 0), (9, 4, NULL, 1, 0, NULL, 0), (10, 4, NULL, 1, 0, NULL, 0);

  CREATE TABLE rates (shop text, code integer, label text);
  CREATE TABLE sales (id integer, shop text, code integer);
  INSERT INTO rates VALUES ('a', 1, 'low'), ('a', 2, 'high'), ('b', 1, 'high');
  INSERT INTO sales VALUES (1, 'a', 1), (2, 'a', 2), (3, 'b', 1), (3, 'b', 2)`;

const model = modelOf(`
tables:
  accounts:
    key: id
    dimensions: { Account: { sql: name } }
    measures: { Accounts: { agg: count }, Seats: { agg: sum, sql: seats } }
  deals: { key: id, measures: { Deals: { agg: count } } }
  deal_users: { key: [deal_id, user_id] }
  users: { key: id, dimensions: { Team: { sql: team } }, measures: { Users: { agg: count } } }
  customers:
    key: id
    dimensions: { Customer: { sql: name }, Customer Id: { sql: customers.id } }
    measures: { Customers: { agg: count } }
  orders:
    table: totals
    key: id
    time: Day
    dimensions:
      Day: { sql: day, type: date }
      Weight: { sql: weight, type: number }
      Gift: { sql: '"Is Gift"', type: boolean }
      Big: { sql: big, type: number }
    measures:
      Orders: { agg: count }
      Amount: { agg: sum, sql: amount, currency: EUR }
      Total Weight: { agg: sum, sql: weight }
      Big Total: { agg: sum, sql: big }
      First Day: { agg: min, sql: day, type: date }
      Orders per Customer: { formula: "[Orders] / [Customers]" }
  rates:
    sql: |
      SELECT * FROM rates -- the last line is a comment
    key: [shop, code]
    dimensions: { Rate: { sql: label } }
  sales: { key: id, measures: { Sales: { agg: count } } }
joins:
  - { from: deals.account_id, to: accounts.id }
  - { from: deal_users.deal_id, to: deals.id }
  - { from: deal_users.user_id, to: users.id }
  - { from: orders.customer_id, to: customers.id }
  - { from: [sales.shop, sales.code], to: [rates.shop, rates.code] }
`);

describe.each(DIALECTS)("on %s", (dialect) => {
  let engine: Engine;
  beforeAll(async () => void (engine = await engineWith(dialect, SCRIPT)));
  afterAll(() => engine.close());
  const rowsOf = async (projections: unknown[], ...filters: unknown[]) =>
    (await engine.ask(model, { projections, filters })).rows;

  it("counts an account once, however many deals and users it has", async () => {
    expect(await rowsOf(fields("Team", "Accounts", "Seats", "Deals", "Users"))).toEqual([["Sales", 1, 50, 2, 2]]);
    expect(await rowsOf(fields("Account", "Seats", "Users"), where("Team", "equals", "sales"))).toEqual([
      ["Acme", 50, 2],
    ]);
  });

  it("makes 10 orders of 4 customers 2.5 each, and a division by zero null", async () => {
    const calculations = [
      { alias: "Each", sql: "[Orders] / [Customers]" },
      { alias: "None", sql: "[Orders] / ([Customers] - 4)" },
    ];
    const { result } = await engine.ask(model, { projections: fields("Orders per Customer"), calculations });
    expect(result.rows.flat().map(String)).toEqual(["2.5", "2.5", "null"]);
  });

  it("leaves no float dust in money, in a cell or in a filter", async () => {
    expect(await rowsOf(fields("Customer Id", "Amount"), where("Amount", "equals", 0))).toEqual([["1", 0]]);
  });

  it("keeps every digit of a real and of a large integer", async () => {
    expect(await rowsOf(fields("Total Weight"))).toEqual([[12_345.97]]);
    expect(await rowsOf(fields("Orders"), where("Weight", "equals", 0.15))).toEqual([[2]]);
    expect(await rowsOf(fields("Orders"), where("Big", "equals", "9007199254740993"))).toEqual([[1]]);
    expect((await engine.ask(model, { projections: fields("Big Total") })).result.rows).toEqual([["9007199254740995"]]);
  });

  it.each([
    ["equals", "o'neil \\ 100%", "1"],
    ["ends_with", "\\ 100%", "1"],
    ["starts_with", "émi", "2"],
    ["equals", "TWO\n  LINES", "3"],
    ["contains", "京", "4"],
  ])("finds text by %s %j", async (predicate, value, id) => {
    const spec = [...fields("Customer Id"), decorated("Orders", "contribute")];
    expect(await rowsOf(spec, where("Customer", predicate, value))).toEqual([[id, 1]]);
  });

  it("treats SQL in a value or an alias as text", async () => {
    const attack = `x'); DROP TABLE totals; --"`;
    const { result } = await engine.ask(model, {
      projections: [{ field: "Orders", alias: attack }],
      filters: [where("Customer", "equals", attack)],
    });
    expect(result).toMatchObject({ columns: [attack], rows: [[0]] });
  });

  it("keeps apart aliases that agree for their first 63 bytes", async () => {
    const [first, second] = ["a", "b"].map((end) => `${"é".repeat(40)}${end}`);
    const projections = [
      { field: "Customer Id", alias: first },
      { field: "Orders", alias: second, order_by: "asc" },
      { field: "Customers" },
    ];
    const { result, cut } = await engine.ask(model, { projections, limit: 1 });
    expect({ ...result, cut }).toMatchObject({ columns: [first, second, "Customers"], rows: [["3", 2, 1]], cut: true });
  });

  it("does not call a result cut that just fits its limit", async () => {
    expect(await engine.ask(model, { projections: fields("Customer"), limit: 4 })).toMatchObject({ cut: false });
  });

  it("gives the same types and formats on either engine, with or without rows", async () => {
    const projections = [
      by("Day", "month"),
      ...fields("Gift", "First Day", "Amount"),
      decorated("Orders", "contribute"),
    ];
    const calculations = [
      { alias: "Each", sql: "[Amount] / [Orders]" },
      { alias: "Thousands", sql: "[Amount] / 1000" },
    ];
    const euros = { style: "currency", currency: "EUR" };
    for (const period of ["2025-01", "1999"]) {
      const { result, rows } = await engine.ask(model, {
        projections,
        calculations,
        filters: [where("Day", "in_period", period)],
      });
      expect(result.columns).toEqual(["Day", "Gift", "First Day", "Amount", "Orders (share)", "Each", "Thousands"]);
      expect(result.types).toEqual(["date", "boolean", "date", "number", "number", "number", "number"]);
      expect(result.formats).toEqual([
        { style: "period", grain: "month" },
        null,
        null,
        euros,
        { style: "percent" },
        euros,
        null,
      ]);
      expect(rows).toEqual(period === "1999" ? [] : [["2025-01-01", true, "2025-01-31", 0.1, 1, 0.1, 0.0001]]);
    }
  });

  it("compares 31 March with nothing, since February has no such day", async () => {
    expect(await rowsOf([...fields("Day"), versus("Orders", "month")], where("Day", "in_period", "2025-03"))).toEqual([
      ["2025-03-28", 1],
      ["2025-03-31", null],
    ]);
  });

  it("counts empty periods in a window, and leaves a row without a date out of it", async () => {
    expect(await rowsOf([by("Day", "week"), moving("Orders", "avg", 2), running("Orders", "sum")])).toEqual([
      ["2025-01-27", 0.5, 1],
      ["2025-02-24", 0.5, 2],
      ["2025-03-24", 0.5, 3],
      ["2025-03-31", 1.5, 5],
      [null, null, null],
    ]);
  });

  it("ranks months, not days, where the date is shown by month", async () => {
    const dated = where("Day", "is_not_null");
    expect(await rowsOf([by("Day", "month"), ...fields("Orders")], dated, top(1, "Day", "Orders"))).toEqual([
      ["2025-03-01", 3],
    ]);
  });

  it("filters on the alias of a date part, a calculation, a share and on a date measure", async () => {
    const projections = [
      { ...decorated("Day", "extract", { extract: "day_of_week" }), alias: "Weekday" },
      { ...decorated("Orders", "contribute"), alias: "Share" },
    ];
    const filters = [
      where("weekday", "less_than", 6),
      where("Share", "greater_than", 0.5),
      where("Twice", "equals", 6),
      where("First Day", "in_period", "2025-01"),
    ];
    const { rows } = await engine.ask(model, {
      projections,
      calculations: [{ alias: "Twice", sql: "2 * [Orders]" }],
      filters,
    });
    expect(rows).toEqual([[5, 0.6, 6]]);
  });

  it("joins a subquery on a composite key", async () => {
    expect(await rowsOf(fields("Rate", "Sales"))).toEqual([
      ["high", 2],
      ["low", 1],
      [null, 1],
    ]);
  });

  it("has checks that find a repeated key, a missing column and a wrong type, and nothing else", async () => {
    const broken = modelOf(`
      tables:
        sales: { key: id, dimensions: { Sold: { sql: code, type: date }, Shop: { sql: shop } }, time: Sold, measures: {
          Lost: { agg: sum, sql: lost },
          Sales: { agg: count },
          Last Sales: { agg: count, balance: closing, per: shoop },
          Repeats: { conversion: { from: Sales, to: Sales, by: shop = shoop, within: 7 days } } } }
    `);
    const failing = [];
    for (const check of [...modelChecks(broken, dialect), ...modelChecks(model, dialect)]) {
      const outcome = await engine.source.read(check.sql, { limits: AGENT_READ_LIMITS, timeZone: "UTC" });
      if (!outcome.ok || (check.expect === "no-rows" && outcome.value.rows.length > 0)) failing.push(check.what);
    }
    const [key, type] = [
      "(id) is unique in sales",
      dialect === "sqlite" ? "every value of Sold is a date" : "the field Sold runs",
    ];
    expect(failing).toEqual([
      key,
      type,
      "the field Lost runs",
      "the `per` of Last Sales names columns of sales",
      "the `by` of Repeats names columns of sales",
      key,
    ]);
  });
});
