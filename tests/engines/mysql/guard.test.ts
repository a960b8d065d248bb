import { expect, it } from "vitest";
import { guardStatement } from "../../../src/sources/guard.ts";
import { HONEST } from "./honest.ts";

it("passes honest statements", async () => {
  for (const sql of HONEST) expect(await guardStatement("mysql", sql), sql).toMatchObject({ ok: true });
  expect(HONEST.length).toBeGreaterThan(300);
});

const TRAPS = {
  SQL_NOT_A_READ: [
    "CREATE TABLE t AS SELECT 1",
    "SET SESSION TRANSACTION READ WRITE",
    "SET STATEMENT max_statement_time = 0 FOR SELECT 1",
    "SELECT 1 /*! INTO OUTFILE 'x' */",
    "SELECT 1 /*!80000 , 2 */",
    "SELECT 1 /*M! , 2 */",
    "SELECT /*+ MAX_EXECUTION_TIME(0) */ 1",
    "SELECT 1 INTO OUTFILE 'x'",
    "SELECT 1e1into dumpfile 'x'",
    "SELECT 1.into @a",
    "SELECT 1--1 INTO OUTFILE 'x'",
    "SELECT 'a\\'' INTO OUTFILE 'x' -- '",
    "SELECT 1 # '\nINTO OUTFILE 'x' # '",
    "SELECT * FROM item FOR UPDATE",
    "SELECT * FROM item FOR SHARE",
    "SELECT * FROM item LOCK IN SHARE MODE",
    "SELECT * FROM item PROCEDURE ANALYSE()",
    "WITH a AS (SELECT 1) DELETE FROM item",
    "WITH a AS (SELECT 1) UPDATE item SET id = 1",
    "SELECT @n := @n + 1 FROM item",
    "EXPLAIN ANALYZE SELECT 1",
    "SHOW GRANTS",
    "CALL wipe()",
    "DO 1",
    "HANDLER item OPEN",
    "LOAD DATA LOCAL INFILE 'x' INTO TABLE item",
  ],
  SQL_MULTIPLE_STATEMENTS: ["SELECT 1; SELECT 2", "SELECT 1 --x; DROP TABLE item"],
  SQL_FORBIDDEN_FUNCTION: [
    "SELECT SLEEP(5)",
    "SELECT `sleep` /**/ (5)",
    "SELECT BENCHMARK(1e9, 1)",
    "SELECT LOAD_FILE('x')",
    "SELECT GET_LOCK('a', 1)",
    "SELECT NEXT VALUE FOR counter",
    "SELECT @@global.datadir",
  ],
  SQL_FORBIDDEN_RELATION: [
    "SELECT * FROM mysql.user",
    "SELECT * FROM `performance_schema` . threads",
    "SELECT * FROM INFORMATION_SCHEMA.PROCESSLIST",
    "SELECT sys.version_major()",
  ],
  SQL_SYNTAX: [
    "SELECT 'a' || 'b'",
    "SELECT ?",
    "SELECT 'a",
    "SELECT 1 /* open",
    "SELECT (1",
    "SELECT 1 LIMIT ROWS EXAMINED 9",
  ],
};

it.each(Object.entries(TRAPS))("refuses as %s", async (code, statements) => {
  for (const sql of statements) expect(await guardStatement("mysql", sql), sql).toMatchObject({ code });
});
