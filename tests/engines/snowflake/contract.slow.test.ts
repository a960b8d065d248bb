import { afterAll } from "vitest";
import { lazily } from "../../support/warehouses/duck.ts";
import { startSnowflake } from "../../support/warehouses/snowflake.ts";
import { keepsTheContract } from "../contract/contract.ts";

const server = lazily(startSnowflake);
afterAll(server.close);

keepsTheContract({
  name: "Snowflake's stand-in",
  dialect: "snowflake",
  standIn: true,
  specs: 80,
  load: async (tables) => (await server()).load(tables),
  series: (last) => `SELECT ROW_NUMBER() OVER () AS i FROM TABLE(GENERATOR(ROWCOUNT => ${last}))`,
  writes: [
    "MERGE INTO item USING people ON item.id = people.id WHEN MATCHED THEN DELETE",
    "COPY INTO @stage FROM item",
    "SELECT 1 ->> TRUNCATE TABLE item",
    "WITH p AS PROCEDURE () RETURNS INT LANGUAGE SQL AS $$ BEGIN DELETE FROM item; END $$ CALL p()",
  ],
  values: [
    ["CAST('2025-03-30 02:30:00.123456+02:00' AS TIMESTAMP_LTZ)", "timestamp", "2025-03-30T00:30:00.123456+00:00"],
    ["CAST('1969-12-31 23:59:59.5' AS TIMESTAMP_NTZ)", "timestamp", "1969-12-31T23:59:59.5"],
    ["CAST('0001-01-01' AS DATE)", "date", "0001-01-01"],
    ["CAST('99999999999999999999999999999999999999' AS NUMBER(38, 0))", "number", "9".repeat(38)],
    ["CAST('-inf' AS DOUBLE)", "number", "-Infinity"],
    ["CAST('nan' AS DOUBLE)", "number", "NaN"],
  ],
  listsColumns: "SELECT column_name FROM information_schema.columns",
});
