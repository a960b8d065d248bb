import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { packCatalogue } from "../../src/sources/pack-catalogue.ts";
import { profileStatement } from "../../src/sources/profile-table.ts";
import { findTable, searchCatalogue } from "../../src/sources/search-catalogue.ts";
import { createDatabase, type TestDatabase } from "../support/postgres.ts";
import { Database, open, sqliteFile, valueOf, within } from "./support.ts";

let postgres: TestDatabase;
beforeAll(async () => {
  postgres = await createDatabase();
});
afterAll(() => postgres.drop());

const SHOP = `
  CREATE TABLE item (id integer PRIMARY KEY, "the ""note""" text, amount integer);
  INSERT INTO item VALUES (1, 'ann@example.com', 0), (2, '+1 (555) 010-2030', -4), (3, '-12.5', 7), (4, '2025-03-30', 7),
    (5, ' ', NULL), (6, NULL, NULL), (7, 'plain', 1);`;
const counting = (upTo) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${upTo})`;
const RUNAWAY = `${counting(1e15)} SELECT count(*) FROM n`;

const DATABASES = {
  async postgres(script) {
    await postgres.query(`DROP SCHEMA public CASCADE; CREATE SCHEMA public; ${script}`);
    return { location: { dialect: "postgres", url: await postgres.readerUrl() }, change: (sql) => postgres.query(sql) };
  },
  async sqlite(script) {
    const path = sqliteFile(script);
    return { location: { dialect: "sqlite", path }, change: async (sql) => new Database(path).exec(sql).close() };
  },
};

describe.each(["postgres", "sqlite"] as const)("a %s source", (dialect) => {
  const shop = async (script = SHOP, options = {}) => open((await DATABASES[dialect](script)).location, options);

  it("plans without running", async () => {
    const source = await shop(`${SHOP} CREATE TABLE big (id integer PRIMARY KEY, a integer);
      ${counting(5_000)} INSERT INTO big SELECT i, i FROM n; ANALYZE big;`);
    const accessOf = async (sql) => valueOf(await source.plan(sql, within())).steps.filter((step) => step.table);
    expect(await accessOf("; SELECT * FROM big AS b WHERE a = 1;")).toMatchObject([
      { table: "big", access: "full-scan" },
    ]);
    expect(await accessOf("SELECT * FROM big WHERE id = 1")).toMatchObject([{ table: "big", access: "index" }]);
    expect(valueOf(await source.plan(RUNAWAY, within())).steps.some((step) => step.depth > 0)).toBe(true);
  });

  it("shares one load of the catalogue, and reads it again once it expires", async () => {
    const { location, change } = await DATABASES[dialect](SHOP);
    let clock = 0;
    const source = open(location, { catalogueTtlMs: 1_000, now: () => clock });
    const [first, second] = (await Promise.all([source.catalogue(), source.catalogue()])).map(valueOf);
    expect(second).toBe(first);
    await change("ALTER TABLE item ADD COLUMN added integer");
    clock = 999;
    expect(valueOf(await source.catalogue())).toBe(first);
    clock = 1_000;
    expect(valueOf(await source.catalogue()).tables[0]?.columns.at(-1)?.name).toBe("added");
  });

  it("finds the last of 1,000 tables, within a bounded prompt", async () => {
    const columns = Array.from({ length: 20 }, (_, at) => `field_${at} integer`).join(", ");
    const names = [...Array.from({ length: 999 }, (_, at) => `table_${at}`), "warehouse_shipments"];
    const source = await shop(`BEGIN; ${names.map((name) => `CREATE TABLE ${name} (${columns});`).join("")} COMMIT;`);
    const catalogue = valueOf(await source.catalogue());
    expect(catalogue.tables).toHaveLength(1_000);
    expect(Buffer.byteLength(packCatalogue(catalogue).text)).toBeLessThanOrEqual(24 * 1024);
    expect(searchCatalogue(catalogue, "How many shipments left each warehouse?", 3)[0]?.name).toBe(
      "warehouse_shipments",
    );
  });

  async function profile(source, name, depth) {
    const statement = profileStatement(dialect, valueOf(findTable(valueOf(await source.catalogue()), name)), depth);
    const raw = valueOf(await source.read(statement.sql, within()));
    const { columns, rows } = statement.toResult(raw);
    return {
      sampled: statement.partCovered(raw) !== null,
      rows: rows.map((row) => Object.fromEntries(columns.map((column, at) => [column, row[at]]))),
    };
  }

  it("profiles a table in counts", async () => {
    const source = await shop();
    const { rows, sampled } = await profile(source, "item", "pattern");
    expect(sampled).toBe(false);
    expect(rows[1]).toMatchObject({
      column: 'the "note"',
      rows: 7,
      nulls: 1,
      distinct: 6,
      empty: 1,
      scope: "all rows",
    });
    expect(Object.keys((await profile(source, "item", "basic")).rows[0] ?? {})).toEqual([
      "column",
      "type",
      "rows",
      "nulls",
      "scope",
    ]);
  });

  it("profiles part of a long, wide view, and says so", async () => {
    const columns = Array.from({ length: 300 }, (_, at) => `CAST(NULL AS text) AS field_${at}`).join(", ");
    const source = await shop(`CREATE VIEW endless AS ${counting(1e15)} SELECT ${columns} FROM n`);
    const { rows, sampled } = await profile(source, "endless", "pattern");
    expect(sampled).toBe(true);
    expect(rows).toHaveLength(80);
    expect(rows[0]).toMatchObject({
      sampled_rows: 6_000,
      scope: "only the first 6,000 rows; only the first 80 of 300 columns",
    });
  });
});
