import { DuckDBInstance } from "@duckdb/node-api";
import { describe, expect, it } from "vitest";
import { guardStatement } from "../../../src/sources/guard.ts";
import { honestStatements } from "../honest.ts";

const EXPRESSIONS = String.raw`amount // 2; amount ** 2; amount::DECIMAL(10, 2); TRY_CAST(note AS INTEGER); try(1 / amount)
  note.upper().trim(); note[1:2]; [id, amount][1]; {'a': id}.a; MAP {'k': id}; [x + 1 FOR x IN [id, 2]]
  list_transform([id], lambda x: x * 2); date_trunc('week', day); day + INTERVAL 3 DAY; strftime(day, '%Y-%m')
  date_diff('day', day, DATE '2025-01-01'); time_bucket(INTERVAL '2 weeks', day); EXTRACT(isodow FROM day); last_day(day)
  day::TIMESTAMP AT TIME ZONE 'Europe/Berlin'; note ILIKE '%drop%'; note GLOB '*.csv'; note SIMILAR TO 'a.*'
  regexp_extract(note, '(\d+)', 1); 'read_csv(''x.csv'')'; $$it's$$; e'a\'b'; string_split(note, ','); 1_000; range(3)
  '{"a":1}'::JSON ->> '$.a'; if(amount > 0, 1, 0); CASE WHEN amount > 0 THEN 'in' END; coalesce(amount, 0); repeat(note, 2)
  note IS DISTINCT FROM 'x'; (SELECT arg_max(note, amount) FROM item); (SELECT quantile_cont(amount, 0.9) FROM item)
  (SELECT sum(amount) FILTER (id > 1) FROM item); (SELECT string_agg(note, ',' ORDER BY id) FROM item); (FROM item SELECT max(id))
  EXISTS (FROM item); id = ANY ([1, 2]); printf('%d', id); current_date; random(); replace(note, 'a', 'b'); typeof(id)`;

const HONEST = [
  ...honestStatements(EXPRESSIONS.split(/; |\n\s*/)),
  "FROM item",
  "VALUES (1, 2)",
  "SELECT * EXCLUDE (note) REPLACE (amount * 2 AS amount) FROM item",
  "SELECT max(COLUMNS('id|amount')) FROM item",
  "SELECT note, total: sum(amount), FROM item GROUP BY ALL ORDER BY ALL",
  "SELECT id FROM item QUALIFY row_number() OVER (PARTITION BY note ORDER BY id) = 1",
  "SELECT * FROM item a ASOF JOIN item b ON a.day >= b.day",
  "SELECT * FROM item USING SAMPLE 10%",
  "PIVOT item ON note IN ('a', 'b') USING sum(amount)",
  "UNPIVOT item ON id, amount",
  "SELECT id FROM item UNION ALL BY NAME SELECT amount FROM item",
  "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) FROM n",
  "FROM range(3), generate_series(1, 2), unnest([1]), json_each('[1]')",
  "SELECT table_name FROM information_schema.tables",
  'SELECT 1 AS query, 2 AS stats, 3 AS "glob"',
];

const REFUSED = {
  SQL_NOT_A_READ: `DELETE FROM item; WITH d AS (DELETE FROM item RETURNING *) SELECT * FROM d; COPY item TO 'x.csv'
    FROM (WITH u AS (UPDATE item SET id = 1 RETURNING id) FROM u); WITH i AS (INSERT INTO item (id) VALUES (1) RETURNING id) FROM i
    ATTACH 'x.db'; INSTALL excel; LOAD excel; SET threads = 1; PRAGMA version; CALL checkpoint(); EXPORT DATABASE 'x'
    CREATE TEMP TABLE t AS SELECT 1; DESCRIBE item; FROM (SUMMARIZE item); SHOW TABLES; EXPLAIN ANALYZE SELECT 1
    PIVOT item ON note USING sum(amount)`,
  SQL_FORBIDDEN_FUNCTION: `FROM read_csv('x'); FROM "READ_TEXT"('x'); FROM system.main.read_blob('x'); FROM glob('*')
    FROM query('SELECT 1'); FROM query_table('item'); FROM duckdb_databases(); FROM duckdb_secrets(); FROM checkpoint()
    FROM enable_logging(); SELECT (SELECT 1 FROM item, read_parquet('x')); SELECT current_setting('allowed_paths')
    SELECT sleep_ms(9); SELECT id.sleep_ms() FROM item; SELECT nextval('s'); FROM range(sleep_ms(1)); FROM not_yet_invented()`,
  SQL_FORBIDDEN_RELATION: `FROM 'x.csv'; FROM "../x"; FROM 's3://bucket/x'; FROM duckdb_databases; FROM pg_catalog.pg_settings`,
  SQL_SYNTAX: "SELEC 1; SELECT 'open; SELECT $1; SELECT ?; SELECT $name",
};

describe("DuckDB's guard", () => {
  it("passes honest statements, all of which DuckDB runs", async () => {
    const connection = await (await DuckDBInstance.create()).connect();
    await connection.run("CREATE TABLE item (id integer, note text, amount integer, day date)");
    expect(HONEST.length).toBeGreaterThan(300);
    for (const sql of HONEST) {
      expect(await guardStatement("duckdb", sql), sql).toMatchObject({ ok: true });
      await expect(connection.run(sql), sql).resolves.toBeDefined();
    }
    connection.closeSync();
  });

  it.each(Object.entries(REFUSED))("refuses with %s", async (code, list) => {
    for (const sql of list.split(/; |\n\s*/)) expect(await guardStatement("duckdb", sql), sql).toMatchObject({ code });
  });

  it("refuses a second statement, and a chain too long to parse", async () => {
    expect(await guardStatement("duckdb", "FROM item; FROM item")).toMatchObject({ code: "SQL_MULTIPLE_STATEMENTS" });
    expect(await guardStatement("duckdb", `SELECT ${"1+".repeat(40_000)}1`)).toMatchObject({ code: "SQL_TOO_LARGE" });
  });
});
