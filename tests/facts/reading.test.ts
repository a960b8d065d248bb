import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { statementReading } from "../../src/facts/sql/reading.ts";
import { statementShape } from "../../src/facts/sql/statement-shape.ts";
import { DIALECTS, type Engine, engineWith } from "../semantic/support/engines.ts";
import { said, TODAY } from "./results.ts";

const SHOP = `
  create table customers (id integer primary key, name text, country text, born_on date, is_test boolean);
  create table orders (id integer primary key, customer_id integer, placed_on date, status text, total real);
  insert into customers values (1, 'Alder', 'USA', '1990-05-01', false), (2, 'Birch', 'Peru', '1985-01-01', false), (3, 'Cedar', 'USA', '1990-07-01', false);
  insert into orders values (1, 1, '2026-11-10', 'paid', 100), (2, 1, '2026-12-11', 'paid', 50), (3, 2, '2026-12-20', 'void', 30)`;

const JOINED = "from orders o join customers c on c.id = o.customer_id";

describe.each(DIALECTS)("a statement in %s", (dialect) => {
  let engine: Engine;
  beforeAll(async () => void (engine = await engineWith(dialect, SHOP)));
  afterAll(() => engine.close());

  const pick = (postgres: string, sqlite: string) => (dialect === "postgres" ? postgres : sqlite);
  async function read(sql: string, fact: object) {
    const statement = { dialect, sql, result: await engine.read(sql), written: "model" } as const;
    const evidence = { name: "r1", result: statement.result, shape: statementShape(statement, TODAY), today: TODAY };
    return [said(evidence, fact), ...statementReading(statement, TODAY).reading];
  }

  it("is read by its aggregates, filters, period, joins and limit", async () => {
    const year = pick("extract(year from o.placed_on) = 2026", "strftime('%Y', o.placed_on) = '2026'");
    const sql = `select c.country, sum(o.total) as revenue ${JOINED} where ${year} and o.status <> 'void' and not c.is_test
      group by c.country order by revenue desc limit 1`;
    expect(await read(sql, { kind: "rank" })).toEqual([
      "USA had the highest revenue in 2026 so far (excluding void), at 150.",
      "Revenue: sum of total.",
      "Only where placed date is in 2026.",
      "Only where order status is not “void”.",
      "Only where it is not marked “test”.",
      "Grouped by country.",
      "Read from orders, joined to customers.",
      "Only the first row by revenue, highest first.",
    ]);
  });

  it("has its relative dates worked out, and a column that it did not name called by what it is", async () => {
    const since = pick("date '2026-12-24' - interval '30 days'", "date('2026-12-24', '-30 days')");
    const [fact] = await read(`select count(*) from orders where placed_on >= ${since}`, { kind: "value" });
    expect(fact).toBe("There are 2 orders since 24 Nov 2026.");
  });

  it("names a date that is not that of the things measured", async () => {
    const sql = `select sum(o.total) as revenue ${JOINED} where c.born_on between '1990-01-01' and '1990-12-31'`;
    expect((await read(sql, { kind: "value" }))[0]).toBe("Revenue in 1990 (by born date) came to 150.");
  });

  it("ranks by a date, and by a column that is a multiple of what it was sorted by", async () => {
    const [oldest] = await read("select name, born_on from customers", {
      kind: "rank",
      column: "born_on",
      end: "lowest",
    });
    expect(oldest).toBe("The earliest born date is 1 Jan 1985, for Birch.");
    const sql = "select status, round(total / 10) as tens from orders order by total desc limit 2";
    expect((await read(sql, { kind: "rank", end: "lowest" }))[0]).toContain("A limit cut off the lowest end");
  });

  it("says why a lone row was kept", async () => {
    const [fact] = await read("select total from orders order by placed_on desc limit 1", { kind: "value" });
    expect(fact).toBe("Total (with the latest placed date) is 30.");
  });

  it.each([
    "select name from customers order by id limit 5 offset 9",
    "select name from customers except select name from customers",
  ])("does not say that there are none where it dropped them: %s", async (sql) => {
    expect((await read(sql, { kind: "none" }))[0]).toBe("There are no such customers.");
  });

  it("knows a period by how it was made or spelled, whatever it is called", async () => {
    const year = pick("extract(year from born_on)", "cast(strftime('%Y', born_on) as integer)");
    const [years] = await read(`select ${year} as vuosi, count(*) as customers from customers group by 1`, {
      kind: "change",
    });
    expect(years).toBe("Customers rose 100%, from 1 in 1985 to 2 in 1990.");
    const quarter = pick(
      "to_char(born_on, 'YYYY-\"Q\"Q')",
      "strftime('%Y', born_on) || '-Q' || ((strftime('%m', born_on) + 2) / 3)",
    );
    const [quarters] = await read(`select ${quarter} as q, sum(id) as points from customers group by 1`, {
      kind: "change",
    });
    expect(quarters).toBe("Points rose 50%, from 2 in Q1 1985 to 3 in Q3 1990.");
  });

  it("shows what a misnamed column really is", async () => {
    expect(await read("select max(total) as median from orders", { kind: "value" })).toContain(
      "Median: highest of total.",
    );
  });

  it.each([
    "select name from customers c where not exists (select 1 from orders o where o.customer_id = c.id)",
    "select name from customers where id not in (select customer_id from orders)",
    "select c.name from customers c left join orders o on o.customer_id = c.id where o.id is null",
  ])("says that its rows lack something: %s", async (sql) => {
    expect((await read(sql, { kind: "count" }))[0]).toBe("There is 1 customer with no orders.");
  });

  it("does not take one subquery's period for that of all its figures", async () => {
    const sql = `with a as (select sum(total) as november from orders where placed_on < '2026-12-01'),
      b as (select sum(total) as december from orders where placed_on >= '2026-12-01') select november, december from a, b`;
    const [fact, ...lines] = await read(sql, { kind: "value", column: "december" });
    expect(fact).toBe("December comes to 80.");
    expect(lines).toContain("From orders, only where placed date is on or after 1 Dec 2026.");
  });

  it("marks a filter that takes too many words, and labels that were typed in", async () => {
    const sql = `select case when total > 60 then 'large' else 'small' end as size, count(*) as orders
      from orders where total > 90 or status = 'paid' or id = 3 or id < 0 group by 1`;
    expect((await read(sql, { kind: "rank" })).slice(0, 4)).toEqual([
      "“small” had the most orders (filtered), at 2, or 66.7% of the total of 3.",
      "Size: typed into the query: “large” if total is above 60, otherwise “small”.",
      "Orders: count of rows of orders.",
      "Only where total is above 90 or order status is “paid” or order ID is 3 or order ID is below 0.",
    ]);
  });
});

it("reads a statement in bounded time, however often its names are used", () => {
  const steps = Array.from({ length: 40 }, (_, at) => `s${at + 1} as (select x + x + x as x from s${at}, s${at} b)`);
  const sql = `with s0 as (select x from t), ${steps.join(", ")} select x, * from s40`;
  const result = { columns: ["x", "y"], types: ["number", "number"], rows: [[1, 2]] } as const;
  expect(
    statementReading({ dialect: "postgres", sql, result, written: "model" }, TODAY).reading.join("").length,
  ).toBeLessThan(8_000);
});
