import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { planRisks } from "../../../src/kinds/hand-over/plan-risks.ts";
import { openSource } from "../../../src/sources/open-source.ts";
import { open, sqliteFile, valueOf, within } from "../../sources/support.ts";
import { createDatabase } from "../../support/postgres.ts";

async function risksOf(source, sql) {
  const plan = valueOf(await source.plan(sql, within()));
  return planRisks(source.dialect, plan, valueOf(await source.catalogue())).map(({ code }) => code);
}

describe("PostgreSQL's plans", () => {
  let database, source;
  beforeAll(async () => {
    database = await createDatabase();
    await database.query(`
      CREATE TABLE big AS SELECT id, id AS a FROM generate_series(1, 120000) id;
      CREATE UNIQUE INDEX ON big (id);
      CREATE SCHEMA old;
      CREATE TABLE old.big AS SELECT generate_series(1, 500) AS id;
      CREATE VIEW everything AS SELECT * FROM big;
      CREATE TABLE few (id integer) PARTITION BY RANGE (id);
      CREATE TABLE few_low PARTITION OF few FOR VALUES FROM (0) TO (99) PARTITION BY RANGE (id);
      CREATE TABLE old."few's leaf" PARTITION OF few_low DEFAULT;
      INSERT INTO few VALUES (1), (2);
      CREATE TABLE many (id integer) PARTITION BY HASH (id);
      CREATE TABLE many_0 PARTITION OF many FOR VALUES WITH (MODULUS 2, REMAINDER 0);
      CREATE TABLE many_1 PARTITION OF many FOR VALUES WITH (MODULUS 2, REMAINDER 1);
      INSERT INTO many SELECT id FROM big;
      CREATE FUNCTION hidden() RETURNS SETOF big LANGUAGE plpgsql AS 'BEGIN RETURN QUERY SELECT * FROM big; END';
      ANALYZE big, old.big, few, many;
      CREATE TABLE fresh (id integer)`);
    source = openSource({ name: "shop", location: { dialect: "postgres", url: await database.readerUrl() } });
  });
  afterAll(() => source.close().then(database.drop));

  it.each([
    ["SELECT * FROM big WHERE id < 50", []],
    ["SELECT * FROM big WHERE id < 50 OR id > 119950", []],
    ["SELECT max(id) FROM big", []],
    ["SELECT a, count(*) FROM old.big o JOIN big ON big.id = o.id AND big.id < 99 GROUP BY 1 ORDER BY 2", []],
    ["SELECT * FROM few", []],
    ["SELECT * FROM generate_series(1, 9)", []],
    ["SELECT * FROM big WHERE a = 1", ["FULL_SCAN"]],
    ["SELECT * FROM big ORDER BY id", ["FULL_SCAN"]],
    ["SELECT * FROM big TABLESAMPLE BERNOULLI (1)", ["FULL_SCAN"]],
    ["SELECT (SELECT sum(a) FROM everything)", ["FULL_SCAN"]],
    ["SELECT * FROM many", ["FULL_SCAN"]],
    ["SELECT * FROM fresh", ["UNKNOWN_SIZE"]],
    ["SELECT * FROM hidden()", ["UNKNOWN_STEP"]],
    ["SELECT * FROM old.big a, old.big b, old.big c", ["HIGH_COST"]],
  ])("%s has the risks %j", async (sql, codes) => {
    expect(await risksOf(source, sql)).toEqual(codes);
  });
});

it("judges SQLite's plans", async () => {
  const path = sqliteFile(`CREATE TABLE t (id integer PRIMARY KEY, a, b); CREATE INDEX by_a ON t (a);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100001) INSERT INTO t SELECT i, i, i FROM n;
    CREATE TABLE few AS SELECT * FROM t LIMIT 1090`);
  const source = open({ dialect: "sqlite", path });
  const expected = {
    "SELECT 1": [],
    "SELECT * FROM t WHERE id BETWEEN 1 AND 9 ORDER BY b": [],
    "SELECT * FROM t WHERE id = 1 OR a = 2": [],
    "SELECT b FROM t WHERE id = 1 UNION SELECT b FROM t WHERE a IN (SELECT b FROM t WHERE id = 2)": [],
    "SELECT y.b, count(*) FROM t x LEFT JOIN t y ON y.id = x.b WHERE x.a = 1 GROUP BY 1": [],
    "SELECT * FROM few": [],
    "SELECT * FROM few x, few y, few z": ["FULL_SCAN"],
    "SELECT * FROM t": ["FULL_SCAN"],
    "SELECT a FROM t ORDER BY a": ["FULL_SCAN"],
    "SELECT max(b) FROM t": ["FULL_SCAN"],
    "SELECT * FROM t x JOIN t y ON y.b = x.b WHERE x.a > 1": ["FULL_SCAN"],
    "SELECT * FROM json_each('[1]')": ["UNKNOWN_STEP"],
  };
  const found = {};
  for (const sql of Object.keys(expected)) found[sql] = await risksOf(source, sql);
  expect(found).toEqual(expected);
});
