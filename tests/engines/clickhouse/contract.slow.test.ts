import { keepsTheContract } from "../contract/contract.ts";
import { statementsFor, type Table } from "../contract/tables.ts";
import { absent, clickHouse } from "./server.ts";

const server = clickHouse();

const TYPES = {
  integer: "Int32",
  bigint: "Int64",
  money: "Decimal(10, 2)",
  decimal: "Decimal(38, 9)",
  double: "Float64",
  text: "String",
  boolean: "Bool",
  date: "Date",
  timestamp: "DateTime64(6)",
};

/** As is usual in ClickHouse, only a column that holds a null is Nullable. Defaults in place of nulls then show. */
function statementsOf(table: Table): string[] {
  const columns = table.columns.map(({ name, kind }, at) => {
    const hasNull = table.rows.some((row) => row[at] === null);
    return `"${name}" ${hasNull ? `Nullable(${TYPES[kind]})` : TYPES[kind]}`;
  });
  const create = `CREATE TABLE "${table.name}" (${columns.join(", ")}) ENGINE = MergeTree ORDER BY (${table.primaryKey.join()})`;
  return [create, ...statementsFor("clickhouse", [table]).slice(1)];
}

keepsTheContract({
  name: "ClickHouse",
  dialect: "clickhouse",
  absent,
  specs: 80,
  load: async (tables) => (await server()).load(tables.flatMap(statementsOf)),
  series: (last) => `SELECT number AS i FROM numbers(1, ${last})`,
  writes: [
    "ALTER TABLE item UPDATE amount = 1 WHERE 1",
    "ALTER TABLE item DELETE WHERE 1",
    "WITH a AS (SELECT 9, 'x', 1) INSERT INTO item SELECT * FROM a",
    "SELECT 1 PARALLEL WITH TRUNCATE TABLE item",
    "RENAME TABLE item TO renamed",
    "DETACH TABLE item",
    "OPTIMIZE TABLE item FINAL DEDUPLICATE BY id",
    "CREATE TEMPORARY TABLE kept (a Int8)",
    "SELECT 1 SETTINGS readonly = 0",
    "SELECT 1 SETTINGS max_execution_time = 0",
    "SELECT * FROM file('none.csv')",
  ],
  values: [
    ["toUInt64('18446744073709551615')", "number", "18446744073709551615"],
    ["toInt128(7)", "number", 7],
    ["toDecimal32('-0.050', 3)", "number", "-0.050"],
    ["toFloat32(1.1)", "number", 1.1],
    ["-1 / 0", "number", "-Infinity"],
    ["0 / 0", "number", "NaN"],
    [
      "toDateTime64('2025-03-30 02:30:00.123456789', 9, 'Asia/Tokyo')",
      "timestamp",
      "2025-03-29T17:30:00.123456789+00:00",
    ],
    ["toLowCardinality(toNullable(toDate32('1950-01-02')))", "date", "1950-01-02"],
    ["toFixedString('ab', 4)", "string", "ab"],
    ["CAST('a' AS Enum('a' = 1))", "string", "a"],
    ["[1, NULL]", "string", "[1,null]"],
  ],
  listsColumns: "SELECT name FROM system.columns",
  lacks: ["primary keys", "repeated column names", "times without a zone"],
});
