import { expect, it, onTestFinished } from "vitest";
import { READING_KINDS } from "../../src/engines/reading.ts";
import { recipeFor } from "../../src/sources/take-reading.ts";
import { createDatabase } from "../support/postgres.ts";
import { open, sqliteFile, valueOf, within } from "./support.ts";

const TABLES = `create table item (id integer primary key, name text, price integer); insert into item values (1, 'a', 2);
  create index item_name on item (name, lower(name)) where price > 0;`;
const INDEX = { name: "item_name", columns: ["name", null], method: "btree", partial: true };

async function allReadings(source) {
  const readings = {};
  for (const kind of READING_KINDS) readings[kind] = valueOf(await source.reading(kind, within()));
  return { readings, unavailable: READING_KINDS.filter((kind) => !readings[kind].available) };
}

it("reads PostgreSQL past the guard, within the limits, and says what the role or the server lacks", async () => {
  const database = await createDatabase();
  onTestFinished(() => database.drop());
  await database.query(TABLES + Array.from({ length: 55 }, (_, n) => `create table t${n} (id integer);`).join(""));
  const url = await database.readerUrl();
  const source = open({ dialect: "postgres", url });

  const { readings, unavailable } = await allReadings(source);
  expect(unavailable).toEqual(["slow-queries"]);
  expect(readings.storage.result.rows[0][0]).toBe("item");
  expect([readings.storage.result.rows.length, readings.storage.gaps]).toEqual([
    50,
    [expect.stringMatching(/first 50/)],
  ]);
  expect(readings.sessions.gaps).toEqual([expect.stringContaining("pg_read_all_stats")]);
  expect((await source.read(recipeFor("postgres", "sessions").sql, within())).code).toMatch(/^SQL_FORBIDDEN/);
  expect((await source.reading("storage", within({ rows: 3 }))).code).toBe("TOO_MANY_ROWS");
  expect(valueOf(await source.catalogue()).tables[0].indexes).toEqual([
    INDEX,
    expect.objectContaining({ columns: ["id"] }),
  ]);

  await database.query(`grant pg_read_all_stats to ${new URL(url).username}`);
  expect(valueOf(await source.reading("sessions", within())).gaps).toEqual([]);
});

it("gives what SQLite has, and says what it has not", async () => {
  const source = open({ dialect: "sqlite", path: sqliteFile(`${TABLES} analyze;`) });
  const { readings, unavailable } = await allReadings(source);
  expect(unavailable).toEqual(["sessions", "locks", "slow-queries"]);
  expect(readings.locks.gaps).toEqual([expect.stringMatching(/not available\. SQLite/)]);
  expect(readings["table-stats"].result.rows).toEqual([["item", 1]]);
  expect(readings["index-stats"].result.rows[0].slice(0, 2)).toEqual(["item_name", "item"]);
  expect(readings.health.result.rows[0][0]).toBe("delete");
  expect(valueOf(await source.catalogue()).tables[0].indexes).toEqual([
    expect.objectContaining({ columns: ["id"] }),
    INDEX,
  ]);
});
