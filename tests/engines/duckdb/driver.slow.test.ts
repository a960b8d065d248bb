import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { sourceFromUrl } from "../../../src/config/source-url.ts";
import { planRisks } from "../../../src/kinds/hand-over/plan-risks.ts";
import { describeHidden } from "../../../src/sources/exclude/exclusion.ts";
import { openSource } from "../../../src/sources/open-source.ts";
import { open, UNGUARDED, valueOf, within } from "../../sources/support.ts";
import { duckDbWith, writeTo } from "./support.ts";

let file: Awaited<ReturnType<typeof duckDbWith>>;

beforeAll(async () => {
  file = await duckDbWith(
    (folder) => `
      CREATE TYPE mood AS ENUM ('glad', 'so''so');
      CREATE TABLE "Order" (Id integer PRIMARY KEY, code text UNIQUE, mood mood, "group" text);
      CREATE TABLE line (order_id integer REFERENCES "order" (ID));
      COMMENT ON TABLE line IS 'One for each product';
      CREATE SCHEMA logs;
      CREATE TABLE logs.Hit AS SELECT i, md5(i::text) AS page FROM range(300000) AS n (i);
      CREATE VIEW most AS SELECT * EXCLUDE (mood) FROM "Order";
      CREATE VIEW matched AS SELECT COLUMNS('^c') FROM "Order";
      CREATE VIEW ids AS SELECT Id FROM "Order";
      COPY (SELECT 'secret' AS word) TO '${folder}/beside.csv';
      CREATE VIEW outside AS FROM '${folder}/beside.csv'`,
  );
});
afterAll(() => file.drop());

describe("a DuckDB file", () => {
  it("is named by a URL, or known by its header", () => {
    for (const url of ["duckdb:data.duckdb", "data.duckdb"])
      expect(sourceFromUrl("db", url, file.folder).location).toEqual(file.location);
  });

  it("lists schemas, keys, labels and comments, and no view that it cannot read", async () => {
    const { tables } = valueOf(await open(file.location).catalogue());
    expect(tables.map(({ reference }) => reference)).toEqual(["logs.Hit", '"Order"', "ids", "line", "matched", "most"]);
    expect(tables[0]).toMatchObject({ rowEstimate: 300_000 });
    expect(tables[1]).toMatchObject({
      primaryKey: ["Id"],
      uniqueKeys: [["code"]],
      columns: [{ nullable: false }, {}, { labels: ["glad", "so'so"] }, { reference: '"group"' }],
    });
    expect(tables[3]).toMatchObject({
      comment: "One for each product",
      foreignKeys: [{ columns: ["order_id"], references: { schema: "main", name: "Order", columns: ["Id"] } }],
    });
  });

  it("reads and writes no other file and loads no extension, with the guard off", async () => {
    const source = open(file.location, UNGUARDED);
    const state = () => [readdirSync(file.folder), readFileSync(file.location.path).toString("base64")];
    const [before, beside] = [state(), join(file.folder, "beside.csv")];
    for (const sql of [
      "FROM outside",
      `FROM '${beside}'`,
      `FROM read_text('${beside}')`,
      `FROM read_blob('${file.location.path}')`,
      `FROM glob('${file.folder}/*')`,
      `FROM query('FROM read_csv(''${beside}'')')`,
      `FROM read_xlsx('${beside}')`,
      `COPY line TO '${file.location.path}.wal'`,
      `ATTACH '${file.folder}/new.duckdb'`,
      `LOAD '${beside}'`,
      "SET enable_external_access = true",
    ]) {
      expect(await source.read(sql, within()), sql).toMatchObject({ code: "DATABASE_ERROR" });
    }
    expect(state()).toEqual(before);
    const settings = "SELECT current_setting('autoinstall_known_extensions'), count(DISTINCT page) FROM logs.hit";
    expect(valueOf(await source.read(settings, within())).rows).toEqual([[false, 300_000]]);
  });

  it("shows and truncates instants in the run's zone", async () => {
    const sql = "SELECT t, t::date FROM (VALUES (TIMESTAMPTZ '2025-07-01 02:00:00.5+00')) AS v (t)";
    const { rows } = valueOf(await open(file.location).read(sql, { ...within(), timeZone: "America/St_Johns" }));
    expect(rows).toEqual([["2025-06-30T23:30:00.5-02:30", "2025-06-30"]]);
  });

  it("refuses a division by zero, and a stream that fails after its first rows", async () => {
    const source = open(file.location);
    expect(await source.read("SELECT 1 / 0", within())).toMatchObject({ code: "DATABASE_ERROR" });
    const late = "SELECT if(i = 1500000, error('late'), NULL) FROM range(2000000) AS n (i)";
    const outcome = await source.stream(late, within({ rows: 1e7, bytes: 1e9, timeoutMs: 50_000 }), async () => {});
    expect(outcome).toMatchObject({ code: "DATABASE_ERROR", message: expect.stringContaining("late") });
  });

  it("waits for a writer, and holds no lock between statements", async () => {
    const source = open(file.location);
    expect(await source.read("FROM logs.hit", within({ rows: 5 }))).toMatchObject({ code: "TOO_MANY_ROWS" });
    expect(await source.plan("FROM line", within())).toMatchObject({ ok: true });
    expect(await source.read("FROM missing", within())).toMatchObject({ code: "DATABASE_ERROR" });
    const release = await writeTo(file.location.path, "INSERT INTO line VALUES (NULL)");
    const locked = await source.read("FROM line", within());
    release();
    expect(locked).toMatchObject({ message: expect.stringContaining("Another session has locked") });
    expect(valueOf(await source.read("FROM line", within())).rows).toEqual([[null]]);
  });

  it("says that a file is missing or of another kind", async () => {
    writeFileSync(join(file.folder, "cut.duckdb"), readFileSync(file.location.path).subarray(0, 100));
    const causes = { "none.duckdb": /no file/, "beside.csv": /not a DuckDB database/, "cut.duckdb": /cannot be read/ };
    for (const [name, cause] of Object.entries(causes)) {
      const outcome = await open({ dialect: "duckdb", path: join(file.folder, name) }).catalogue();
      expect(outcome).toMatchObject({ code: "SOURCE_UNAVAILABLE", message: expect.stringMatching(cause) });
    }
  });

  it("holds back a large scan and a large product, but not a small join", async () => {
    const source = open(file.location);
    const catalogue = valueOf(await source.catalogue());
    const risks = async (sql: string) =>
      planRisks("duckdb", valueOf(await source.plan(sql, within())), catalogue).map(({ code }) => code);
    expect(await risks('SELECT code, count(*) FROM "Order" LEFT JOIN line ON order_id = id GROUP BY 1')).toEqual([]);
    expect(await risks("FROM logs.hit")).toEqual(["FULL_SCAN"]);
    expect(await risks("FROM range(9000) a, range(9000) b")).toEqual(["HIGH_COST"]);
  });

  it("hides views that take an excluded column without naming it", async () => {
    const source = openSource({ name: "db", location: file.location, exclude: ["Order.code"] });
    onTestFinished(() => source.close());
    const hidden = valueOf(await source.exclusion()).hidden.map((each) => describeHidden(each));
    expect(hidden.join()).toMatch(/matched.*most/);
    expect(hidden.join()).not.toMatch(/ids/);
  });
});
