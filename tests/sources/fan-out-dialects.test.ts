import { describe, expect, it } from "vitest";
import { doubtsAbout } from "../../src/agent/ad-hoc.ts";
import { DIALECTS } from "../../src/engines/dialects.ts";
import { fanOutsIn } from "../../src/sources/fan-out.ts";
import type { Dialect } from "../../src/sources/source.ts";
import { modelOf } from "../semantic/support/engines.ts";

const table = (name: string, columns: string, parent?: string) => ({
  schema: "shop",
  name,
  reference: name,
  kind: "table" as const,
  comment: null,
  rowEstimate: null,
  columns: columns.split(" ").map((column) => ({ name: column, type: "integer", nullable: true, comment: null })),
  primaryKey: ["id"],
  uniqueKeys: [],
  foreignKeys: parent ? [{ columns: ["order_id"], references: { schema: "shop", name: parent, columns: ["id"] } }] : [],
});
const tables = [table("orders", "id total day note"), table("items", "id order_id units", "orders")];

const JOINED = "orders o JOIN items l ON l.order_id = o.id";
const warningsOf = async (dialect: Dialect, sql: string) =>
  (await fanOutsIn({ dialect, tables }, sql)).map(({ warning }) => warning).join();

/** `$` is a column of the one side, which repeats, and then of the many side, which does not. */
const STATEMENTS: Partial<Record<Dialect, string[]>> = {
  mysql: [
    "SELECT SUM($) AS 'Total' FROM `orders` o STRAIGHT_JOIN items l USE INDEX (a) ON l.order_id = o.id LIMIT 5, 10",
    String.raw`SELECT SUM($) FROM ${JOINED} WHERE note = "it\"s" AND note NOT REGEXP 'a\'' # a comment`,
    `SELECT SUM(IF(l.units > 1 AND o.total > 0, $, 0)) FROM ${JOINED} WHERE day > DATE_SUB(NOW(), INTERVAL 3 MONTH)`,
    `SELECT note, SUM(CAST($ AS SIGNED INTEGER) DIV 2) FROM ${JOINED} GROUP BY note WITH ROLLUP`,
    `SELECT GROUP_CONCAT(note ORDER BY day SEPARATOR ', '), ROUND(AVG($), 2) FROM ${JOINED} WHERE note <=> NULL`,
  ],
  duckdb: [
    `FROM ${JOINED} SELECT note, sum($), GROUP BY ALL ORDER BY ALL;`,
    `SELECT note, revenue: sum($) FILTER (day > current_date - INTERVAL 7 DAY) FROM ${JOINED} GROUP BY ALL`,
    `WITH t AS (SELECT * EXCLUDE (note) FROM orders) SELECT sum(TRY_CAST($ AS DOUBLE)) FROM t o JOIN (FROM items) l ON l.order_id = o.id`,
    `SELECT sum($) FROM ${JOINED} WHERE list_contains(['a', 'b'], note) AND len(list_filter([1], lambda x: x > note[1:2])) > 0`,
    `SELECT note, sum($) AS s FROM ${JOINED} GROUP BY 1 QUALIFY rank() OVER (ORDER BY s) < 3`,
  ],
  clickhouse: [
    `SELECT count(), sumIf($, l.units > 1), quantile(0.5)(units) FROM orders AS o FINAL GLOBAL JOIN items l ON l.order_id = o.id`,
    `SELECT toStartOfMonth(day) AS m, sum(CAST($ AS Nullable(Float64))) FROM ${JOINED} PREWHERE day > today() - INTERVAL 1 YEAR WHERE note != '' GROUP BY m WITH TOTALS`,
    `SELECT note, uniqExact(o.id), sum(toFloat64($)) FROM shop.${JOINED} GROUP BY ALL LIMIT 3 BY note`,
  ],
  snowflake: [
    `SELECT note:kind::string AS kind, SUM(IFF(l.units > 0, $, NULL)) FROM SHOP.${JOINED} GROUP BY ALL`,
    `SELECT TOP 5 DATE_TRUNC(month, day), SUM($) FROM ${JOINED} WHERE day > DATEADD(day, -7, CURRENT_DATE) GROUP BY 1`,
  ],
  bigquery: [
    "SELECT DATE_TRUNC(day, WEEK(MONDAY)), COUNTIF(units > 1), SUM(SAFE_CAST($ AS FLOAT64)) FROM `shop.orders` o JOIN shop.items l ON l.order_id = o.id GROUP BY 1",
    `SELECT ARRAY_AGG(note IGNORE NULLS LIMIT 1)[OFFSET(0)], SUM($) FROM ${JOINED} WHERE day > DATE_SUB(CURRENT_DATE(), INTERVAL 1 MONTH)`,
  ],
};

describe.each(DIALECTS)("fan-out warnings in %s", (dialect) => {
  it.each([`SELECT sum($) FROM ${JOINED}`, ...(STATEMENTS[dialect] ?? [])])("%s", async (sql) => {
    expect(await warningsOf(dialect, sql.replace("$", "o.total"))).toContain("row of orders is counted once");
    expect(await warningsOf(dialect, sql.replace("$", "l.units"))).not.toContain("counted once");
  });
});

it.each([
  ["duckdb", `SELECT l.id, sum(o.total) FROM ${JOINED} GROUP BY ALL`],
  ["duckdb", "SELECT sum(total) FROM orders o SEMI JOIN items l ON l.order_id = o.id"],
  [
    "duckdb",
    "SELECT sum(total) FROM orders o JOIN (FROM items QUALIFY row_number() OVER (PARTITION BY order_id ORDER BY id) = 1) l ON l.order_id = o.id",
  ],
  ["clickhouse", "SELECT sum(total) FROM orders o LEFT ANY JOIN items l ON l.order_id = o.id"],
  [
    "clickhouse",
    "SELECT sum(total) FROM orders o JOIN (SELECT * FROM items LIMIT 1 BY order_id) l ON l.order_id = o.id",
  ],
] as const)("is silent where %s keeps one row, and still reads the rest: %s", async (dialect, sql) => {
  expect(await warningsOf(dialect, sql)).toBe("");
  expect(await warningsOf(dialect, `SELECT (SELECT avg(total) FROM ${JOINED}) FROM (${sql}) t`)).toContain("average");
});

it("finds a name in capitals where case matters", async () => {
  const catalogue = { dialect: "clickhouse", tables: [table("Orders", "id Total"), tables[1]] } as const;
  expect(await fanOutsIn(catalogue, "SELECT sum(Total) FROM Orders o JOIN items ON order_id = o.id")).toHaveLength(1);
});

it("takes the model's keys where the database declares none", async () => {
  const catalogue = {
    dialect: "clickhouse",
    tables: tables.map((each) => ({ ...each, primaryKey: [], foreignKeys: [] })),
  };
  const model = modelOf(`
    tables: { orders: { key: [id], measures: { Orders: { agg: count } } }, items: { key: [id] } }
    joins: [{ from: items.order_id, to: orders.id }]`);
  const doubts = async (column: string, semantics) =>
    JSON.stringify(await doubtsAbout(`SELECT sum(${column}) FROM ${JOINED}`, { catalogue, semantics }));
  expect(await doubts("total", null)).not.toContain("overstated");
  expect(await doubts("total", { model })).toContain("overstated");
  expect(await doubts("units", { model })).not.toContain("overstated");
});
