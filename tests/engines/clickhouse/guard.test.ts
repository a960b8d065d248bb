import { describe, expect, it } from "vitest";
import { locationOf, secretsIn } from "../../../src/config/source-url.ts";
import { readUrl } from "../../../src/engines/clickhouse/url.ts";
import { guardStatement } from "../../../src/sources/guard.ts";
import { HONEST } from "./statements.ts";

const REFUSED = {
  SQL_NOT_A_READ: `ALTER TABLE item DELETE WHERE 1; INSERT INTO item VALUES (1); WITH a AS (SELECT 1) INSERT INTO item FROM a
    SELECT 1 INTO /* here */ OUTFILE 'x'; SELECT 1 SETTINGS readonly = 0; FROM (SELECT 1 SETTINGS join_use_nulls = 0) SELECT *
    SELECT 1 PARALLEL WITH DROP TABLE item; SYSTEM SHUTDOWN; KILL QUERY WHERE 1; SET readonly = 0; SHOW GRANTS; EXPLAIN SELECT 1
    SELECT * FROM (EXPLAIN SELECT 1); OPTIMIZE TABLE item`,
  SQL_FORBIDDEN_FUNCTION: String.raw`SELECT * FROM file('x'); SELECT file('x'); SELECT * FROM "\x75rl"('x'); SELECT 1 IN s3('x')
    SELECT * FROM item, remote('x', 't'); SELECT * FROM item JOIN mysql('x') USING id; SELECT * FROM executable('x')
    SELECT 1 IN merge('system', '.*'); SELECT * FROM (FROM icebergS3('x') SELECT *); SELECT * FROM item a, (SELECT 1) b, loop(item)
    SELECT * FROM view(SELECT * FROM not_yet_invented()); SELECT sleep(3); SELECT getSetting('readonly'); SELECT aiGenerate('x')`,
  SQL_FORBIDDEN_RELATION:
    'SELECT * FROM system.users; SELECT 1 IN system.query_log; FROM `system`."processes" SELECT *',
  SQL_SYNTAX: String.raw`SELEC 1; SELECT 'open\'; SELECT {id:Int32}; SELECT (1; SELECT 1); SELECT 1 FORMAT CSV; SELECT * FROM “url”('x')`,
};

describe("ClickHouse's guard", () => {
  it("passes honest statements", async () => {
    expect(HONEST.length).toBeGreaterThan(300);
    for (const sql of HONEST) expect(await guardStatement("clickhouse", sql), sql).toMatchObject({ ok: true });
  });

  it.each(Object.entries(REFUSED))("refuses with %s", async (code, list) => {
    for (const sql of list.split(/; |\n\s*/))
      expect(await guardStatement("clickhouse", sql), sql).toMatchObject({ code });
  });

  it.each(["// '", "# '", "#!'", "/* /* */ ' */"])("sees a second statement after the comment %s", async (comment) => {
    const verdict = await guardStatement("clickhouse", `SELECT 1 ${comment}\n; DROP TABLE item -- '`);
    expect(verdict).toMatchObject({ code: "SQL_MULTIPLE_STATEMENTS" });
  });
});

describe("a ClickHouse address", () => {
  it.each([
    ["clickhouse://db.example", "http://db.example:8123"],
    ["clickhouse://db.example/shop?secure=true", "https://db.example:8443"],
    ["clickhouse://db.example:8443/shop", "https://db.example:8443"],
    ["clickhouse://db.example:9999/shop?sslrootcert=ca.pem", "https://db.example:9999"],
  ])("%s is reached at %s", (text, url) => expect(readUrl(text).url).toBe(url));

  it("has its password masked, and is refused if the password spills into the path", () => {
    expect(secretsIn(locationOf("clickhouse://ann:a%2Fb%40c@db.example/shop", "/"))).toEqual(["a%2Fb%40c", "a/b@c"]);
    expect(locationOf("clickhouse://ann:12/34@db.example/shop", "/")).toBeUndefined();
  });
});
