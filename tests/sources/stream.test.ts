import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { collect, ignore, roomy, stalled } from "../engines/contract/streams.ts";
import { createDatabase } from "../support/postgres.ts";
import { Database, open, sqliteFile, valueOf } from "./support.ts";

const counting = (upTo) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${upTo})`;
const wide = (rows) => `${counting(rows)} SELECT i, '${"x".repeat(1_000)}' FROM n`;
const ITEMS = `CREATE TABLE item (id integer, flag boolean); ${counting(2_500)} INSERT INTO item SELECT i, true FROM n;`;

let postgres, url;
beforeAll(async () => {
  postgres = await createDatabase();
  await postgres.query(`${ITEMS} GRANT ALL ON item TO PUBLIC;
    CREATE FUNCTION wipe() RETURNS integer SECURITY DEFINER LANGUAGE sql AS 'DELETE FROM item RETURNING id'`);
  url = await postgres.readerUrl();
});
afterAll(() => postgres.drop());

const LOCATIONS = {
  postgres: () => ({ dialect: "postgres", url }),
  sqlite: () => ({ dialect: "sqlite", path: sqliteFile(`${ITEMS} UPDATE item SET flag = 2 WHERE id = 2500`) }),
};
/** Columns whose last row says something of the type that the earlier ones do not. */
const LATE_SURPRISE = {
  postgres: `SELECT -id, 1234567890123456789012345678.0123456789, flag,
    CASE WHEN id < 2500 THEN timestamptz '2025-03-30 02:00Z' ELSE 'infinity' END FROM item ORDER BY id`,
  sqlite: `SELECT CASE WHEN id < 2500 THEN -id ELSE 'n/a' END, flag, 9007199254740993, 0.1 + 0.2, 9e999, x'00ff', '007',
    'a' || char(0) || 'b', NULL FROM item ORDER BY id DESC`,
};

describe.each(["postgres", "sqlite"] as const)("a %s stream", (dialect) => {
  it("gives the cells of a read, where the last row changes a column's type", async () => {
    const source = open(LOCATIONS[dialect]());
    const { outcome, batches, rows } = await collect(source, LATE_SURPRISE[dialect]);
    expect(valueOf(outcome)).toEqual({ rowCount: 2_500 });
    expect(batches.length).toBeGreaterThan(1);
    expect(rows).toEqual(valueOf(await source.read(LATE_SURPRISE[dialect], roomy())).rows);
  });
});

it("changes nothing through a PostgreSQL function that writes", async () => {
  const outcome = await open(LOCATIONS.postgres()).stream("SELECT wipe()", roomy(), ignore);
  expect(outcome).toMatchObject({ code: "DATABASE_ERROR", message: expect.stringContaining("read-only") });
  expect((await postgres.query("SELECT FROM item")).rowCount).toBe(2_500);
});

it("reports a PostgreSQL error that comes after some batches", async () => {
  const { outcome, rows } = await collect(
    open(LOCATIONS.postgres()),
    `${counting(9_000)} SELECT 1 / (9000 - i) FROM n`,
  );
  expect([outcome.code, rows.length > 0]).toEqual(["DATABASE_ERROR", true]);
});

it("makes PostgreSQL wait for the sink, and ends its statement on closing", async () => {
  const source = open(LOCATIONS.postgres());
  const stream = await stalled(source, wide(1e9), roomy({ bytes: 50e6 }));
  const active = async () =>
    (
      await postgres.query("SELECT wait_event FROM pg_stat_activity WHERE usename = $1 AND state = 'active'", [
        new URL(url).username,
      ])
    ).rows;
  await sleep(1_000);
  await expect.poll(active).toEqual([{ wait_event: "ClientWrite" }]);
  await source.close();
  await expect.poll(active).toEqual([]);
  stream.release();
  expect(await stream.outcome).toMatchObject({ code: "CANCELLED" });
});

it("lets others write to a SQLite file while the sink is busy", async () => {
  const location = LOCATIONS.sqlite();
  const stream = await stalled(open(location), "SELECT * FROM item");
  new Database(location.path, { timeout: 0 }).exec("DELETE FROM item").close();
  stream.release();
  expect(valueOf(await stream.outcome)).toEqual({ rowCount: 2_500 });
});
