import { keepsTheContract } from "../contract/contract.ts";
import { statementsFor } from "../contract/tables.ts";
import { duckDbWith } from "./support.ts";

keepsTheContract({
  name: "DuckDB",
  dialect: "duckdb",
  specs: 80,
  load: (tables) => duckDbWith(() => statementsFor("duckdb", tables).join(";")),
  series: (last) => `SELECT i FROM generate_series(1, ${last}) AS n (i)`,
  writes: [
    "INSERT OR REPLACE INTO item VALUES (1, 'x', 1)",
    "WITH added AS (INSERT INTO item VALUES (9, 'x', 1) RETURNING *) SELECT * FROM added",
    "MERGE INTO item USING (SELECT 1 AS id) AS s USING (id) WHEN MATCHED THEN DELETE",
    "CREATE TEMP TABLE kept AS SELECT 1",
    "COMMENT ON TABLE item IS 'x'",
    "EXPLAIN ANALYZE DELETE FROM item",
    "ATTACH ':memory:' AS other",
    "SET lock_configuration = false",
    "CHECKPOINT",
  ],
  values: [
    ["170141183460469231731687303715884105727::HUGEINT", "number", "170141183460469231731687303715884105727"],
    ["18446744073709551615::UBIGINT", "number", "18446744073709551615"],
    ["-0.050::DECIMAL(4, 3)", "number", "-0.050"],
    ["1.1::FLOAT", "number", 1.1],
    ["'-inf'::DOUBLE", "number", "-Infinity"],
    ["TIMESTAMP_NS '2025-03-30 02:30:00.123456789'", "timestamp", "2025-03-30T02:30:00.123456789"],
    ["TIMESTAMPTZ '1969-12-31 23:59:59.000001+01'", "timestamp", "1969-12-31T22:59:59.000001+00:00"],
    ["DATE 'infinity'", "string", "infinity"],
    ["TIMESTAMPTZ '-infinity'", "string", "-infinity"],
    ["DATE '0044-03-15 (BC)'", "string", "0044-03-15 (BC)"],
    ["'hi'::BLOB", "string", "\\x6869"],
    ["{a: [1, NULL]}", "string", "{'a': [1, NULL]}"],
    ["INTERVAL 3 DAY", "string", "3 days"],
  ],
  listsColumns: "SELECT column_name FROM duckdb_columns()",
});
