import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { childEntry } from "../../../src/core/child-entry.ts";
import { Database, open, sqliteFile, UNGUARDED, valueOf, within } from "../../sources/support.ts";

const ITEM = "CREATE TABLE item (id integer); INSERT INTO item VALUES (1), (2);";
const ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
const RUNAWAY = `${ENDLESS} SELECT count(*) FROM item CROSS JOIN n`;
const source = (path, options = {}) => open({ dialect: "sqlite", path }, options);

/** A statement on a table holds a lock for as long as its process runs it. */
function isBeingRead(path) {
  const writer = new Database(path, { timeout: 0 });
  try {
    writer.exec("BEGIN EXCLUSIVE; ROLLBACK");
    return false;
  } catch {
    return true;
  } finally {
    writer.close();
  }
}

describe("values", () => {
  it("types each column by its values, and by its declaration where it has none", async () => {
    const columns = [
      ["integer", "9007199254740991", "9007199254740993", "number", 9007199254740991, "9007199254740993"],
      ["numeric(10,2)", "1.98", "9e999", "number", 1.98, "Infinity"],
      ["boolean", "1", "0", "boolean", true, false],
      ["boolean", "1", "2", "number", 1, 2],
      ["text", "'2024-02-29'", "NULL", "date", "2024-02-29", null],
      ["date", "'2025-02-30'", "'2025-03-01'", "string", "2025-02-30", "2025-03-01"],
      [
        "datetime",
        "'2025-03-30 02:00:00'",
        "'2025-03-30T02:00:00Z'",
        "timestamp",
        "2025-03-30 02:00:00",
        "2025-03-30T02:00:00Z",
      ],
      ["datetime", "1743300000", "NULL", "number", 1743300000, null],
      ["datetime", "NULL", "NULL", "timestamp", null, null],
      ["integer", "7", "'n/a'", "string", "7", "n/a"],
      ["text", "'007'", "'12'", "string", "007", "12"],
      ["blob", "x'6869'", "NULL", "string", "\\x6869", null],
    ];
    const field = (at) => columns.map((column) => column[at]);
    const path = sqliteFile(`CREATE TABLE t (${field(0)
      .map((type, at) => `c${at} ${type}`)
      .join()});
      INSERT INTO t VALUES (${field(1).join()}), (${field(2).join()})`);
    expect(valueOf(await source(path).read("SELECT * FROM t", within()))).toMatchObject({
      types: field(3),
      rows: [field(4), field(5)],
    });
  });

  it("folds case beyond ASCII", async () => {
    const result = await source(sqliteFile(ITEM)).read("SELECT footnote_fold('КИЇВ É'), footnote_fold(NULL)", within());
    expect(valueOf(result).rows).toEqual([["київ é", null]]);
  });

  it("takes local time from each read's zone", async () => {
    const shop = source(sqliteFile(ITEM));
    const inZone = async (timeZone) =>
      valueOf(await shop.read("SELECT datetime('2025-03-30 02:00', 'localtime')", { ...within(), timeZone })).rows;
    expect(await inZone("UTC")).toEqual([["2025-03-30 02:00:00"]]);
    expect(await inZone("Asia/Tokyo")).toEqual([["2025-03-30 11:00:00"]]);
  });
});

describe("the file", () => {
  it("is neither copied, attached nor reconfigured with the guard switched off", async () => {
    const path = sqliteFile(ITEM);
    const shop = source(path, UNGUARDED);
    const other = join(dirname(path), "other.sqlite");
    for (const sql of [
      `VACUUM INTO '${other}'`,
      `ATTACH '${path}' AS again`,
      "PRAGMA database_list",
      "; EXPLAIN PRAGMA query_only = 0",
      "CREATE TEMP TABLE t (a)",
    ]) {
      expect(await shop.read(sql, within()), sql).toMatchObject({ code: "DATABASE_ERROR" });
    }
    expect(readdirSync(dirname(path))).toEqual(["shop.sqlite"]);
  });

  it("is unavailable while missing or damaged, is not created, and is read once it is there", async () => {
    const good = sqliteFile(ITEM);
    const path = join(dirname(good), "later.sqlite");
    const shop = source(path);
    expect(await shop.catalogue()).toMatchObject({
      code: "SOURCE_UNAVAILABLE",
      message: expect.stringContaining(path),
    });
    expect(readdirSync(dirname(path))).toEqual(["shop.sqlite"]);
    writeFileSync(path, "id,name\n".repeat(100));
    expect(await shop.read("SELECT * FROM item", within())).toMatchObject({ code: "SOURCE_UNAVAILABLE" });
    renameSync(good, path);
    expect(valueOf(await shop.catalogue()).tables).toHaveLength(1);
  });

  it("shows what a writer has committed to its write-ahead log", async () => {
    const path = sqliteFile(`PRAGMA journal_mode = WAL; ${ITEM}`);
    const writer = new Database(path).exec("INSERT INTO item VALUES (3); BEGIN; DELETE FROM item");
    onTestFinished(() => void writer.close());
    expect(valueOf(await source(path).read("SELECT count(*) FROM item", within())).rows).toEqual([[3]]);
  });
});

describe("a reader process", () => {
  it("is killed when its read is aborted", async () => {
    const path = sqliteFile(ITEM);
    const abort = new AbortController();
    const reading = source(path).read(RUNAWAY, { ...within({ timeoutMs: 600_000 }), signal: abort.signal });
    await expect.poll(() => isBeingRead(path)).toBe(true);
    abort.abort();
    expect(await reading).toMatchObject({ code: "CANCELLED" });
    expect(isBeingRead(path)).toBe(false);
  });

  it("refuses a giant cell", async () => {
    const refusal = await source(sqliteFile(ITEM)).read("SELECT zeroblob(100000000)", within());
    expect(refusal).toMatchObject({ code: "RESULT_TOO_LARGE" });
  });

  it("is killed when a statement hoards memory", async () => {
    const hoards = [1, 2, 3, 4].map((extra) => `length(group_concat(hex(zeroblob(50000 + ${extra}))))`).join();
    const refusal = await source(sqliteFile(ITEM)).read(`${ENDLESS} SELECT ${hoards} FROM n`, within());
    expect(refusal).toMatchObject({ code: "RESULT_TOO_LARGE", message: expect.stringContaining("1 GiB of memory") });
  });

  function startParent(path, sql) {
    const entry = childEntry(import.meta.url, "runaway-parent");
    const parent = fork(entry.path, [path, sql], { execArgv: entry.execArgv });
    onTestFinished(() => void parent.kill("SIGKILL"));
    return parent;
  }

  it("ends when its parent is killed in mid-statement", async () => {
    const path = sqliteFile(ITEM);
    const parent = startParent(path, RUNAWAY);
    await expect.poll(() => isBeingRead(path)).toBe(true);
    parent.kill("SIGKILL");
    await expect.poll(() => isBeingRead(path)).toBe(false);
  });

  it("does not keep its parent running while idle", async () => {
    expect(await once(startParent(sqliteFile(ITEM), "SELECT 1"), "exit")).toEqual([0, null]);
  });
});

it("catalogues keys as the engine resolves them, and skips what cannot be read", async () => {
  const path = sqliteFile(`
    CREATE TABLE Region (a text, b text, code text UNIQUE, PRIMARY KEY (b, a)) WITHOUT ROWID;
    CREATE UNIQUE INDEX folded ON Region (lower(code));
    CREATE TABLE "order" (id INTEGER PRIMARY KEY AUTOINCREMENT, "group" text REFERENCES nowhere, "true", x, y,
      twice AS (id * 2), FOREIGN KEY (Y, X) REFERENCES REGION);
    INSERT INTO Region VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3);
    CREATE TABLE sparse (id INTEGER PRIMARY KEY);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 150000) INSERT INTO sparse SELECT i * 1000 FROM n;
    CREATE VIRTUAL TABLE notes USING fts5(body);
    CREATE VIEW broken AS SELECT * FROM dropped;`);
  const { tables } = valueOf(await source(path).catalogue());
  expect(tables).toMatchObject([
    { reference: "Region", rowEstimate: 3, primaryKey: ["b", "a"], uniqueKeys: [["code"]] },
    { reference: "notes", columns: [{ name: "body" }] },
    {
      reference: '"order"',
      foreignKeys: [{ columns: ["y", "x"], references: { name: "Region", columns: ["b", "a"] } }],
    },
    { reference: "sparse", rowEstimate: 150_000, columns: [{ nullable: false }] },
  ]);
  expect(tables[2]?.columns.map((column) => column.reference ?? column.name)).toEqual([
    "id",
    '"group"',
    '"true"',
    "x",
    "y",
    "twice",
  ]);
});
