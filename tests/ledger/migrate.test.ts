import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { createLog } from "../../src/config/log.ts";
import { SetupError } from "../../src/core/setup-error.ts";
import { migrate, openLedger } from "../../src/ledger/ledger.ts";
import { MIGRATIONS } from "../../src/ledger/migrations.ts";
import { createDatabase } from "../support/postgres.ts";
import { freePort } from "../support/redis.ts";

const log = createLog({ level: "silent", secrets: [] });

async function emptyDatabase() {
  const database = await createDatabase();
  onTestFinished(() => database.drop());
  return database;
}

function poolOn(url: string) {
  const pool = new pg.Pool({ connectionString: url }).on("error", () => {});
  onTestFinished(() => pool.end());
  return pool;
}

it("survives several starts at once, each on connections of its own", async () => {
  const database = await emptyDatabase();
  const ledgers = await Promise.all(Array.from({ length: 6 }, () => openLedger(database.url, log)));
  await Promise.all(ledgers.map((ledger) => ledger.close()));
  expect(new Set(ledgers.map(({ id }) => id)).size).toBe(1);
  const { rows } = await database.query("select name from footnote.migrations order by name");
  expect(rows.map(({ name }) => name)).toEqual(Object.keys(MIGRATIONS));
});

it("refuses a schema from a newer release, and leaves it as it is", async () => {
  const database = await emptyDatabase();
  await migrate(poolOn(database.url), { ...MIGRATIONS, "999-future": "create table footnote.future ()" });
  const opening = openLedger(database.url, log);
  await expect(opening).rejects.toThrow(SetupError);
  await expect(opening).rejects.toThrow(/newer Footnote.*999-future.*Upgrade/);
  expect((await database.query("select to_regclass('footnote.future') is not null as kept")).rows).toEqual([
    { kept: true },
  ]);
});

it("applies nothing of a migration that fails", async () => {
  const database = await emptyDatabase();
  const pool = poolOn(database.url);
  await migrate(pool, MIGRATIONS);
  await expect(
    migrate(pool, { ...MIGRATIONS, "999-bad": "create table footnote.half (); select 1/0" }),
  ).rejects.toThrow(/zero/);
  expect((await database.query("select to_regclass('footnote.half') as half")).rows).toEqual([{ half: null }]);
});

it("names the variable, and not the password, when the ledger cannot be reached", async () => {
  const opening = openLedger(`postgres://me:hunter2@127.0.0.1:${await freePort()}/ledger`, log);
  await expect(opening).rejects.toThrow(/^(?!.*hunter2).*ECONNREFUSED.*FOOTNOTE_LEDGER_URL/);
});
