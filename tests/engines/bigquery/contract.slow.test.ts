import { afterAll } from "vitest";
import { startBigQuery } from "../../support/warehouses/bigquery.ts";
import { lazily } from "../../support/warehouses/duck.ts";
import { keepsTheContract } from "../contract/contract.ts";

const server = lazily(startBigQuery);
afterAll(server.close);

const upTo = (last: number) => `UNNEST(GENERATE_ARRAY(1, ${last}))`;

keepsTheContract({
  name: "BigQuery's stand-in",
  dialect: "bigquery",
  standIn: true,
  specs: 80,
  load: async (tables) => (await server()).load(tables),
  series: (last) => `SELECT i FROM ${upTo(last)} AS i`,
  runaway: `SELECT SUM(SQRT(a + b + c)) FROM ${upTo(1e4)} AS a CROSS JOIN ${upTo(1e4)} AS b CROSS JOIN ${upTo(1e4)} AS c`,
  writes: [
    "MERGE item USING people ON item.id = people.id WHEN MATCHED THEN DELETE",
    "EXPORT DATA OPTIONS (uri = 'gs://bucket/*', format = 'CSV') AS SELECT * FROM item",
    "EXECUTE IMMEDIATE 'DELETE FROM item WHERE TRUE'",
  ],
  values: [
    ["TIMESTAMP '2025-03-30 02:30:00.123456+02'", "timestamp", "2025-03-30T00:30:00.123456+00:00"],
    ["TIMESTAMP '1969-12-31 23:59:59.5+00'", "timestamp", "1969-12-31T23:59:59.5+00:00"],
    ["DATETIME '2025-03-30 02:30:00.5'", "timestamp", "2025-03-30T02:30:00.5"],
    ["-9223372036854775807", "number", "-9223372036854775807"],
    ["CAST('-inf' AS FLOAT64)", "number", "-Infinity"],
    ["CAST('nan' AS FLOAT64)", "number", "NaN"],
    ["STRUCT('x' AS a, [1, 9007199254740993] AS b)", "string", '{"a":"x","b":[1,"9007199254740993"]}'],
  ],
  listsColumns: "SELECT column_name FROM INFORMATION_SCHEMA.COLUMNS",
  lacks: ["repeated column names"],
});
