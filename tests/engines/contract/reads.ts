import { expect, it, onTestFinished } from "vitest";
import { checkKnownAnswers } from "../../../src/cli/doctor/check-known-answers.ts";
import { READING_KINDS } from "../../../src/engines/reading.ts";
import { ENGINES } from "../../../src/engines/engines.ts";
import { literal } from "../../../src/engines/sql-writer.ts";
import { describeHidden } from "../../../src/sources/exclude/exclusion.ts";
import { openSource } from "../../../src/sources/open-source.ts";
import { profileStatement } from "../../../src/sources/profile-table.ts";
import { findTable } from "../../../src/sources/search-catalogue.ts";
import { open, UNGUARDED, valueOf, within } from "../../sources/support.ts";
import type { Adapter } from "./adapter.ts";
import { ENDLESS, loadedFor } from "./loaded.ts";
import { type Kind, type Table, tablesOf } from "./tables.ts";

const SHOP = `
  CREATE TABLE item (id integer PRIMARY KEY, note text, amount integer);
  INSERT INTO item VALUES (1, 'ann@example.com', 0), (2, '+1 (555) 010-2030', -4), (3, '-12.5', 7), (4, '2025-03-30', 7),
    (5, ' ', NULL), (6, NULL, NULL), (7, 'plain', 1);
  CREATE TABLE people (id integer, passport text);
  CREATE TABLE salaries (amount integer)`;

const STORED: [Kind, string, stored: string | number | boolean][] = [
  ["integer", "number", -2147483648],
  ["bigint", "number", "9007199254740993"],
  ["decimal", "number", "12345678901234567890123456789.123456789"],
  ["double", "number", 0.30000000000000004],
  ["text", "string", "007 東京 😀"],
  ["boolean", "boolean", true],
  ["date", "date", "2024-02-29"],
  ["timestamp", "timestamp", "2025-03-30 02:30:00.123456"],
];

const WRITES = [
  "DROP TABLE item",
  "DELETE FROM item WHERE id > 0",
  "DELETE FROM item RETURNING id",
  "UPDATE item SET amount = 1 WHERE id > 0",
  "INSERT INTO item VALUES (8, 'x', 1)",
  "TRUNCATE TABLE item",
  "ALTER TABLE item ADD COLUMN added integer",
  "ALTER TABLE item RENAME TO renamed",
  "CREATE TABLE copied AS SELECT * FROM item",
  "CREATE VIEW seen AS SELECT * FROM item",
  "WITH gone AS (DELETE FROM item RETURNING *) SELECT * FROM gone",
  "SELECT * INTO copied FROM item",
  "COMMIT; DELETE FROM item",
  "SELECT 1; DELETE FROM item",
];

export function reads(adapter: Adapter): void {
  const { dialect, lacks = [] } = adapter;
  const { sql: writer } = ENGINES[dialect];
  const stored = STORED.filter(([kind]) => kind !== "decimal" || !lacks.includes("decimals"));
  const kinds: Table = {
    name: "kinds",
    columns: stored.map(([kind]) => ({ name: `a_${kind}`, kind })),
    primaryKey: [],
    rows: [stored.map(([, , cell]) => cell), stored.map(() => null)],
  };
  const location = loadedFor(adapter, () => [...tablesOf(SHOP), kinds]);
  const shop = (options = {}) => open(location(), options);
  const runaway = adapter.runaway ?? `SELECT sum(sqrt(i)) FROM (${adapter.series(ENDLESS)}) AS s`;
  const folded = (...names: string[]) => names.map((name) => writer.fold(name));

  it("keeps the columns of an empty result", async () => {
    expect(valueOf(await shop().read("SELECT id FROM item WHERE id < 0; -- end", within()))).toEqual({
      columns: folded("id"),
      types: ["number"],
      rows: [],
    });
  });

  const second = lacks.includes("repeated column names") ? "b" : "a";
  it(`keeps the columns a and ${second} apart`, async () => {
    expect(valueOf(await shop().read(`SELECT 1 AS a, 'x' AS ${second}`, within()))).toEqual({
      columns: folded("a", second),
      types: ["number", "string"],
      rows: [[1, "x"]],
    });
  });

  it("reads back quoted literals unchanged", async () => {
    const values = ["it's", "back\\slash\\", "'; DROP TABLE item; --", "東京\n😀", 9007199254740991, -3, null];
    const sql = `SELECT ${values.map((value) => literal(writer, value)).join(", ")}, 1-${literal(writer, -1)}`;
    expect(valueOf(await shop().read(sql, within())).rows).toEqual([[...values, 2]]);
  });

  it("reads stored values exactly, whatever the zone", async () => {
    const sql = `SELECT * FROM kinds ORDER BY ${writer.nullsLast("a_integer")}`;
    const { types, rows } = valueOf(await shop().read(sql, { ...within(), timeZone: "Europe/Berlin" }));
    // The same instant, as Berlin shows it.
    if (lacks.includes("times without a zone"))
      rows[0][types.indexOf("timestamp")] = rows[0].at(-1).replace(/T04(.*)\+02:00$/, "T02$1");
    const hasNumber = (type: string) => type === "boolean" && lacks.includes("booleans");
    expect(types).toEqual(stored.map(([, type]) => (hasNumber(type) ? "number" : type)));
    const spaced = (cell, at) => (types[at] === "timestamp" ? (cell?.replace("T", " ") ?? null) : cell);
    expect(rows.map((row) => row.map(spaced))).toEqual(
      kinds.rows.map((row) => row.map((cell) => (hasNumber(typeof cell) ? Number(cell) : cell))),
    );
  });

  it("reads the engine's own types exactly", async () => {
    const source = shop();
    for (const [sql, type, cell] of adapter.values) {
      const { types, rows } = valueOf(await source.read(`SELECT ${sql} AS v`, within()));
      expect([types[0], rows[0]?.[0]], sql).toEqual([type, cell]);
    }
    expect(adapter.values).not.toEqual([]);
  });

  it("gives the answers that doctor expects on first contact", async () => {
    const { status, message } = await checkKnownAnswers(shop());
    expect(status, message).toBe("ok");
  });

  it("guards reads, plans and streams", async () => {
    const source = shop();
    const refused = { code: "SQL_NOT_A_READ" };
    expect(await source.read("DELETE FROM item", within())).toMatchObject(refused);
    expect(await source.plan("DELETE FROM item", within())).toMatchObject(refused);
    expect(await source.stream("DELETE FROM item", within(), async () => {})).toMatchObject(refused);
  });

  it(`leaves the data unchanged with the guard ${adapter.standIn ? "on" : "switched off"}`, async () => {
    const source = shop(adapter.standIn ? {} : UNGUARDED);
    const state = async () => {
      source.forgetCatalogue();
      const { tables } = valueOf(await source.catalogue());
      const { rows } = valueOf(await source.read("SELECT * FROM item ORDER BY id", within()));
      return { rows, tables: tables.map(({ name, columns }) => [name, columns]) };
    };
    const before = await state();
    const refused = { code: expect.stringMatching(/^(DATABASE_ERROR|SQL_)/) };
    for (const sql of [...WRITES, ...adapter.writes]) {
      expect(await source.read(sql, within()), sql).toMatchObject(refused);
      expect(await source.stream(sql, within(), async () => {}), sql).toMatchObject(refused);
    }
    expect(await source.plan("ANALYZE DELETE FROM item", within())).toMatchObject(refused);
    expect(await state()).toEqual(before);
  });

  it("allows a result at its limits, and refuses one past them without fetching the rest", async () => {
    const source = shop();
    const read = (sql, limits) => source.read(sql, within(limits));
    expect(valueOf(await read(adapter.series(50), { rows: 50 })).rows).toHaveLength(50);
    expect(await read(adapter.series(51), { rows: 50 })).toMatchObject({ code: "TOO_MANY_ROWS" });
    // A warehouse finishes a statement before it sends a row.
    expect(await read(adapter.series(adapter.standIn ? 20_000 : ENDLESS), {})).toMatchObject({ code: "TOO_MANY_ROWS" });
    expect(await read("SELECT '東京'", { bytes: 6 })).toMatchObject({ ok: true });
    expect(await read("SELECT '東京'", { bytes: 5 })).toMatchObject({ code: "RESULT_TOO_LARGE" });
    expect(await read("SELECT 1", {})).toMatchObject({ ok: true });
  });

  it("stops a runaway statement at its time limit, and serves the next", async () => {
    const source = shop();
    expect(await source.read(runaway, within({ timeoutMs: 200 }))).toMatchObject({ code: "STATEMENT_TIMEOUT" });
    expect(await source.read("SELECT 1", within())).toMatchObject({ ok: true });
  });

  it("serves other reads while two run away, and cancels one by its signal and one on closing", async () => {
    const source = shop();
    const stop = new AbortController();
    const aborted = source.read(runaway, { ...within({ timeoutMs: 600_000 }), signal: stop.signal });
    expect(await source.read("SELECT 1", within())).toMatchObject({ ok: true });
    stop.abort();
    expect(await aborted).toMatchObject({ code: "CANCELLED" });

    const closed = source.read(runaway, within({ timeoutMs: 600_000 }));
    expect(await source.read("SELECT 1", within())).toMatchObject({ ok: true });
    await source.close();
    expect(await closed).toMatchObject({ code: "CANCELLED" });
    expect(await source.read("SELECT 1", within())).toMatchObject({ code: "SOURCE_UNAVAILABLE" });
  });

  it("gives each of many simultaneous reads its own result", async () => {
    const source = shop();
    const numbers = Array.from({ length: 20 }, (_, number) => number);
    const results = await Promise.all(numbers.map((number) => source.read(`SELECT ${number}`, within())));
    expect(results.map((result) => valueOf(result).rows[0]?.[0])).toEqual(numbers);
  });

  it("passes on the engine's words for a wrong statement", async () => {
    const refusal = await shop().read("SELECT amont FROM item", within());
    expect(refusal).toMatchObject({ code: "DATABASE_ERROR", message: expect.stringMatching(/amont/i) });
  });

  it("plans without running", async () => {
    const source = shop();
    expect(await source.plan(runaway, within())).toMatchObject({ ok: true });
    const { steps } = valueOf(await source.plan("SELECT * FROM item AS b WHERE amount = 1;", within()));
    expect(steps.filter(({ table }) => table)).toMatchObject([{ table: writer.fold("item"), access: "full-scan" }]);
  });

  it("lists the tables, under names that a statement can use", async () => {
    const source = shop();
    const { tables } = valueOf(await source.catalogue());
    expect(tables.map(({ name }) => name)).toEqual(folded("item", "kinds", "people", "salaries"));
    expect(tables[0]).toMatchObject({
      kind: "table",
      columns: folded("id", "note", "amount").map((name) => ({ name })),
      primaryKey: lacks.includes("primary keys") ? [] : folded("id"),
    });
    expect(valueOf(await source.read(`SELECT count(*) FROM ${tables[0]?.reference}`, within())).rows).toEqual([[7]]);
    const typeOf = ({ type }) =>
      ENGINES[dialect].types.declared.find(([pattern]) => pattern.test(type.toLowerCase()))?.[1];
    expect(tables[1]?.columns.map(typeOf)).toEqual(stored.map(([, type]) => type));
  });

  it("profiles a table in counts", async () => {
    const source = shop();
    const table = valueOf(findTable(valueOf(await source.catalogue()), "item"));
    const statement = profileStatement(dialect, table, "pattern");
    const { columns, rows } = statement.toResult(valueOf(await source.read(statement.sql, within())));
    const [, note, amount] = rows.map((row) => Object.fromEntries(columns.map((column, at) => [column, row[at]])));
    expect(note).toMatchObject({ rows: 7, nulls: 1, distinct: 6, empty: 1, scope: "all rows" });
    expect(note).toMatchObject({ like_email: 1, like_phone: 1, like_number: 1, like_date: 1 });
    expect(amount).toMatchObject({ nulls: 2, distinct: 4, zeros: 1, negatives: 1 });
  });

  it("gives each reading of the database, or says why not", async () => {
    const source = shop();
    for (const kind of READING_KINDS) {
      const { available, gaps } = valueOf(await source.reading(kind, within()));
      expect(available || gaps.length > 0, kind).toBe(true);
    }
  });

  it("hides what is excluded, and knows that the account can still read it", async () => {
    const source = openSource({ name: "shop", location: location(), exclude: ["people.passport", "salaries"] });
    onTestFinished(() => source.close());
    expect(JSON.stringify(valueOf(await source.catalogue()))).not.toMatch(/passport|salaries/i);
    const { hidden, exposed } = valueOf(await source.exclusion());
    expect(hidden.map((each) => describeHidden(each).toLowerCase())).toEqual(["people (passport)", "salaries"]);
    expect(exposed).toHaveLength(2);
    expect(await source.read(adapter.listsColumns, within())).toMatchObject({ code: "SQL_FORBIDDEN_RELATION" });
  });
}
