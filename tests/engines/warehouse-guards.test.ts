import { describe, expect, it } from "vitest";
import { guardStatement } from "../../src/sources/guard.ts";

const COMMON = `amount + 1 | -amount | COALESCE(note, 'delete from item; --') | CASE WHEN amount > 0 THEN 'a' END | LOWER(note)
  | note || '/*' | 'it\\'s; drop' | ROUND(amount / 3, 2) | SUM(amount) OVER (PARTITION BY note ORDER BY id) | 1.5e-3
  | EXTRACT(YEAR FROM day) | amount BETWEEN 1 AND 2 | note LIKE '%@%' | item.update | amount IS DISTINCT FROM 1
  | (SELECT MAX(id) FROM item) | NULLIF(amount, 0) | CURRENT_DATE() | [1, 2][0] | 'C:\\\\' | created + updated | '東京?'`;

const DIALECTS = {
  bigquery: {
    honest: `SAFE_DIVIDE(amount, 2) | SAFE.PARSE_DATE('%F', note) | DATE_TRUNC(day, WEEK(MONDAY)) | r'\\d+;' | b"x"
      | """a "; b""" | '''it's''' | "delete" | \`drop\` | STRUCT<a INT64, b ARRAY<STRING>>(1, ['x']) | tags[SAFE_OFFSET(0)]
      | ARRAY(SELECT AS STRUCT t FROM UNNEST(tags) t) | JSON_VALUE(doc, '$.a') | TIMESTAMP '2025-01-01' | amount >> 1 & 0xFF
      | (SELECT COUNT(*) FROM \`my-project.shop.events_*\` WHERE _TABLE_SUFFIX > '2025') | NET.HOST(note) | ml.score
      | (SELECT id FROM my-project.shop.item FOR SYSTEM_TIME AS OF CURRENT_TIMESTAMP()) | (FROM item |> AGGREGATE COUNT(*))
      | (SELECT COUNT(*) FROM shop.INFORMATION_SCHEMA.COLUMNS) | COUNTIF(amount > 0) OVER ()`,
    refused: {
      SQL_NOT_A_READ: [
        "EXPORT DATA OPTIONS (uri = 'gs://b/*') AS SELECT 1",
        "EXECUTE IMMEDIATE 'SELECT 1'",
        "CALL BQ.ABORT_SESSION()",
        "LOAD DATA INTO t FROM FILES (uris = ['gs://b'])",
        "CREATE TEMP FUNCTION f() AS (1)",
        "DECLARE x INT64",
        "MERGE t USING s ON TRUE WHEN MATCHED THEN DELETE",
        "WITH a AS (SELECT 1) DELETE FROM t WHERE TRUE",
      ],
      SQL_MULTIPLE_STATEMENTS: [
        "SELECT 1 # it's\n; DROP TABLE t -- '",
        "SELECT '\\''; DROP TABLE t",
        "SELECT 1 /* /* */; DROP TABLE t",
      ],
      SQL_FORBIDDEN_FUNCTION: [
        "SELECT * FROM EXTERNAL_QUERY('c', 'DELETE FROM t')",
        "SELECT * FROM `ML.GENERATE_TEXT`(MODEL m, TABLE t)",
        "SELECT SAFE.AI.GENERATE('x')",
        "SELECT `\\x41I`.GENERATE('x')",
      ],
      SQL_FORBIDDEN_RELATION: [
        "SELECT query FROM `region-us`.INFORMATION_SCHEMA.JOBS",
        "SELECT * FROM `p.region-us.information_schema.jobs_by_user`",
      ],
      SQL_SYNTAX: [
        "SELECT @x",
        "SELECT @@project_id",
        "SELECT 1::INT64",
        "SELECT 'a\nb'",
        "SELECT 1 /* open",
        "SELECT (1",
        "SELECT * FROM `a\\x2eb`",
      ],
    },
  },
  snowflake: {
    honest: `IFF(amount > 0, 1, 0) | amount::NUMBER(10, 2) | doc:a.b[0]::STRING | doc:update | $$it's; delete$$ | 'it''s' | $1
      | DATEADD(DAY, -1, day) | INSERT(note, 1, 2, 'x') | note ILIKE ANY ('a%', 'b%') | "drop" | {'a': 1} | amount % 2
      | FILTER(tags, t -> t > 1) | LISTAGG(note, ';') WITHIN GROUP (ORDER BY id) OVER () | METADATA$ROW_ID | snowflake.id
      | (SELECT MAX(f.value) FROM TABLE(FLATTEN(INPUT => tags)) f) | (SELECT MAX(id) FROM item AT (OFFSET => -60))
      | (SELECT COUNT(*) FROM information_schema.columns) | (SELECT id FROM item QUALIFY RANK() OVER (ORDER BY id) = 1)
      | ai_score`,
    refused: {
      SQL_NOT_A_READ: [
        "USE SECONDARY ROLES ALL",
        "ALTER SESSION SET TIMEZONE = 'UTC'",
        "COPY INTO 's3://b' FROM t",
        "EXECUTE IMMEDIATE $$ SELECT 1 $$",
        "WITH p AS PROCEDURE () RETURNS INT LANGUAGE SQL AS 'BEGIN RETURN 1; END' CALL p()",
        "SELECT * FROM t FOR UPDATE",
        "SHOW USERS",
      ],
      SQL_MULTIPLE_STATEMENTS: [
        "SELECT 1 ->> TRUNCATE t",
        "SELECT 1 // it's\n; DROP TABLE t -- '",
        "SELECT '\\''; DROP TABLE t",
      ],
      SQL_FORBIDDEN_FUNCTION: [
        "SELECT SYSTEM$CANCEL_ALL_QUERIES(1)",
        'SELECT "SYSTEM$WAIT" /* */ (10)',
        "SELECT IDENTIFIER('SYSTEM$WAIT')(10)",
        "SELECT * FROM TABLE('snowflake.account_usage.users')",
        "SELECT * FROM TABLE(TO_QUERY('SELECT 1'))",
        "SELECT * FROM TABLE(RESULT_SCAN(-1))",
        "SELECT db.public.seq.NEXTVAL",
        "SELECT AI_COMPLETE('m', note) FROM t",
        "SELECT GET_DDL('DATABASE', 'd')",
      ],
      SQL_FORBIDDEN_RELATION: [
        "SELECT $1 FROM @stage/file.csv",
        "SELECT $1 FROM '@stage/a b.csv'",
        "SELECT $1 FROM t, '@stage/a b.csv'",
        'SELECT * FROM "SNOWFLAKE".account_usage.query_history',
        "SELECT SNOWFLAKE.CORTEX.COMPLETE('m', 'x')",
        "SELECT * FROM TABLE(information_schema.query_history())",
      ],
      SQL_SYNTAX: [
        "SELECT $secret",
        "SELECT ?",
        "SELECT m!PREDICT(1)",
        "SELECT $$open",
        "SELECT 1 /* /* */ ' */ , SYSTEM$WAIT(1) --'",
        "SELECT 1 -- \r ' \n , 2 --'",
      ],
    },
  },
};

describe.each(Object.entries(DIALECTS))("the guard for %s", (dialect, { honest, refused }) => {
  it("passes honest statements", async () => {
    const statements = `${COMMON} | ${honest}`
      .split(/\s+\| /)
      .flatMap((value) => [
        `SELECT ${value} FROM item;`,
        `select id from item where (${value}) is not null -- delete it; really`,
        `WITH updates AS (SELECT ${value} AS v FROM item) SELECT COUNT(*) FROM updates`,
        `/* drop */ (SELECT ${value} AS v FROM item) UNION ALL (SELECT ${value} FROM item)`,
        `SELECT * FROM (SELECT id, ${value} AS v FROM item) AS a LEFT JOIN item AS b USING (id) ORDER BY 1 LIMIT 3`,
        `SELECT ${value} AS v, COUNT(*) FROM item GROUP BY ALL HAVING COUNT(*) > 1`,
      ]);
    expect(statements.length).toBeGreaterThan(250);
    for (const sql of statements) expect(await guardStatement(dialect, sql), sql).toMatchObject({ ok: true });
  });

  it.each(Object.entries(refused))("refuses with %s", async (code, statements) => {
    for (const sql of statements) expect(await guardStatement(dialect, sql), sql).toMatchObject({ code });
  });
});
