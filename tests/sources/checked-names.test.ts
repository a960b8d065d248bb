import { describe, expect, it } from "vitest";
import { checkIndex } from "../../src/sources/check-index.ts";
import { unknownNames } from "../../src/sources/unknown-names.ts";
import { tableOf } from "./support.ts";

const indexes = [
  { name: "by_day", columns: ["day", "total"], method: "btree", partial: false },
  { name: "some", columns: ["id"], method: "btree", partial: true },
];
const tables = [
  tableOf("orders", ["id", "day", "total"], { indexes }),
  tableOf("Line", ["Qty"], { schema: "sales", reference: 'sales."Line"' }),
  tableOf("recent", ["id"], { kind: "view" }),
];
const postgres = { dialect: "postgres", tables };
const sqlite = { dialect: "sqlite", tables: [{ ...tables[0], schema: null }] };

describe("the names in a draft", () => {
  it.each([
    'select o.id, o.*, l."Qty" from orders o join sales."Line" as l on true, public.orders',
    "select extract(year from day), substring('a' from 2), id is distinct from total from orders",
    "with recursive a (n) as (select 1), b as materialized (select a.n from a) select b.n from b, a",
    "select g.n, o.x from generate_series(1, 3) g (n), lateral (select 1 as x from orders o) o",
    "select * from (orders join recent using (id)), (values (1), (2)) v order by day, total",
    "select * from orders o join recent r on o.id in (1, 2) and coalesce(o.id, r.id) > 0",
  ])("pass in %s", (sql) => {
    expect(unknownNames(postgres, sql)).toEqual([]);
  });

  it.each([
    ["select * from orders, ordrs", /table ordrs\. Did you mean orders\?/],
    ["select (select 1 from refunds) from orders", /table refunds/],
    ["select * from (orders left join refunds on true)", /table refunds/],
    ['select * from "Line"', /table "Line"/],
    ["select * from sales.line", /table sales\.line/],
    ["select o.totl from orders o", /orders has no column totl\. Did you mean total\?/],
    ["select sum(total) revenue from revenue", /table revenue/],
  ])("fail in %s", (sql, problem) => {
    expect(unknownNames(postgres, sql)).toEqual([expect.stringMatching(problem)]);
  });

  it("ignore case in SQLite", () => {
    expect(unknownNames(sqlite, 'select O."ID", o.rowid from main."ORDERS" o')).toEqual([]);
  });
});

describe("a proposed index", () => {
  it.each([
    [postgres, "create index on orders (id);", "SELECT id FROM orders"],
    [postgres, "create index on orders (day, total desc nulls last)", "SELECT day, total FROM orders"],
    [postgres, "create index on orders (day, total, id desc)", "SELECT day, total, id FROM orders"],
    [
      postgres,
      "CREATE INDEX CONCURRENTLY IF NOT EXISTS i ON public.orders USING gin (lower(id) gin_trgm_ops, (id + 1)) INCLUDE (day) WHERE total > 0",
      "SELECT lower(id), (id + 1), day FROM orders WHERE (total > 0)",
    ],
    [sqlite, "create index i on Orders (total collate nocase desc, id + 1)", "SELECT total, id + 1 FROM orders"],
  ])("passes (%#)", async (catalogue, sql, probe) => {
    expect(await checkIndex(catalogue, sql)).toMatchObject({ value: { probe } });
  });

  it.each([
    [postgres, "create unique index on orders (id)", /without UNIQUE/],
    [postgres, "drop index by_day", /Give exactly/],
    [postgres, "select 1", /Give exactly/],
    [postgres, "create index on orders (id); drop table orders", /statements/],
    [postgres, "create index on orders (id) tablespace fast", /Give exactly/],
    [postgres, "create index on ordrs (id)", /Did you mean orders/],
    [postgres, "create index on orders (id) include (nope)", /no column nope/],
    [postgres, "create index on recent (id)", /is a view/],
    [postgres, "create index on orders (day)", /by_day already starts/],
    [postgres, "create index by_day on orders (total)", /already an index called/],
    [sqlite, "create index i on orders (id); drop table orders", /statements/],
    [sqlite, "create index concurrently i on orders (id)", /Give exactly/],
    [sqlite, "create index i on orders (id,)", /Give exactly/],
    [sqlite, "create index i on orders (id) where", /Give exactly/],
  ])("is refused (%#)", async (catalogue, sql, message) => {
    expect((await checkIndex(catalogue, sql)).message).toMatch(message);
  });
});
