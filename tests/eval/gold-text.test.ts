import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { openTemporary } from "../../src/engines/sqlite/open-database.ts";
import { withStringsRequoted } from "../../src/eval/gold-text.ts";
import { openSource } from "../../src/sources/open-source.ts";
import { AGENT_READ_LIMITS } from "../../src/sources/source.ts";

const folder = mkdtempSync(join(tmpdir(), "footnote-test-"));
const path = join(folder, "flights.sqlite");
const source = openSource({ name: "flights", location: { dialect: "sqlite", path } });
const read = (sql: string) =>
  withStringsRequoted("sqlite", sql, (each) => source.read(each, { limits: AGENT_READ_LIMITS, timeZone: "UTC" }));

beforeAll(async () => {
  const database = openTemporary().exec(`
    create table airlines (name text, "Home Country" text); create table towns (peru text);
    insert into airlines values ('Sky', 'Peru'), ('O''Air "One"', 'Chile'), ('Fiji', 'Fiji'), ('', 'airlines')`);
  await database.backup(path);
  database.close();
});
afterAll(() => source.close().then(() => rmSync(folder, { recursive: true })));

it.each([
  [`select name from airlines where "Home Country" = "Peru"`, ["Sky"]],
  [`select name from airlines where "Home Country" in ("Peru", "Fiji") or name like "%x%"`, ["Sky", "Fiji"]],
  [`select "Home Country" from airlines where name = "O'Air ""One"""`, ["Chile"]],
  [`select name from airlines where name = "home country"`, ["Fiji"]],
  [`select "Home Country" from airlines where name = ""`, ["airlines"]],
  [`select "airlines".name from "airlines" where "Home Country" = "airlines"`, [""]],
])("reads %s as a lenient SQLite does", async (sql, cells) => {
  expect((await read(sql)).outcome.value.rows.flat()).toEqual(cells);
});

it.each([`select nothing_here from airlines`, `select a."Peru" from airlines a`, "select `Peru` from airlines"])(
  "leaves %s an error",
  async (sql) => expect(await read(sql)).toMatchObject({ sql, outcome: { code: "DATABASE_ERROR" } }),
);
