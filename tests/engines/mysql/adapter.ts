import type { Adapter } from "../contract/adapter.ts";
import { STANDARD_TYPES, statementsFor } from "../contract/tables.ts";
import type { Server } from "./servers.ts";

const TYPES = { ...STANDARD_TYPES, text: "varchar(255)", timestamp: "datetime(6)" };
const DIGITS = `(${Array.from({ length: 10 }, (_, digit) => `SELECT ${digit} AS d`).join(" UNION ALL ")})`;

/** A recursive query would be made whole before its first row is sent. */
export function counting(last: number): string {
  const places = Array.from(String(last), (_, at) => at);
  const number = `1 + ${places.map((at) => `p${at}.d * ${10 ** at}`).join(" + ")}`;
  return `SELECT ${number} AS i FROM ${places.map((at) => `${DIGITS} AS p${at}`).join(", ")} WHERE ${number} <= ${last}`;
}

export const RUNAWAY = `${counting(1e12)} AND RAND() < 0 LIMIT 1`;

export const adapterFor = (server: Server): Adapter => ({
  name: server.flavour,
  dialect: "mysql",
  absent: server.absent,
  specs: 80,
  async load(tables) {
    const { location } = await server.database(statementsFor("mysql", tables, TYPES).join(";"), "ALL");
    return { location, drop() {} };
  },
  // Without a LIMIT, MySQL joins on disk before it sends a row.
  series: (last) => `${counting(last)} LIMIT ${last}`,
  runaway: RUNAWAY,
  writes: [
    "REPLACE INTO item VALUES (1, 'x', 1)",
    "WITH one AS (SELECT 1) DELETE FROM item",
    "WITH one AS (SELECT 1) UPDATE item SET amount = 1",
    "CREATE TEMPORARY TABLE kept (id integer)",
    "SET SESSION TRANSACTION READ WRITE",
    "SET STATEMENT tx_read_only = 0 FOR DELETE FROM item",
    "BEGIN NOT ATOMIC SET tx_read_only = 0; DELETE FROM item; END",
    "EXECUTE IMMEDIATE 'DELETE FROM item'",
    "/*! DELETE FROM item WHERE id IN */ (SELECT 1)",
    "SELECT * FROM item INTO OUTFILE 'copied.txt'",
    "SELECT * FROM item FOR UPDATE",
    "LOCK TABLES item WRITE",
    "OPTIMIZE TABLE item",
  ],
  values: [
    ["18446744073709551615", "number", "18446744073709551615"],
    ["1 / 3", "number", "0.33333333333333333333"],
    ["1 / 0", "number", null],
    ["CAST(1 AS UNSIGNED) - 2", "number", -1],
    ["x'00ff'", "string", "\\x00ff"],
    ["TIME '838:59:59'", "string", "838:59:59"],
    ["CAST('2025-03-30 02:30:00' AS DATETIME(6))", "timestamp", "2025-03-30T02:30:00"],
    ["JSON_ARRAY(9007199254740993)", "string", "[9007199254740993]"],
    [`"text"`, "string", "text"],
  ],
  listsColumns: "SELECT column_name FROM information_schema.columns",
  lacks: ["booleans"],
});
