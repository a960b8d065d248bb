import pg from "pg";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { startInProcess } from "../../support/in-process.ts";
import { createInstallation } from "../../support/installation.ts";
import { hasPgBouncer, startPgBouncer } from "../../support/pgbouncer.ts";
import { hasRedis } from "../../support/redis.ts";
import { answerRevenue, createShop } from "../../support/shop.ts";
import { open, valueOf, within } from "../../sources/support.ts";

const FUNCTIONS = `
  create function nap() returns integer language sql as 'select 1 from pg_sleep(600)';
  create function litter() returns text language sql as $$
    select pg_advisory_lock(7); select set_config('work_mem', '77MB', false) $$;`;
const SESSION = `select pg_backend_pid() as pid,
  (select json_object_agg(name, setting) from pg_settings where name <> 'application_name') as settings,
  (select count(*) from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()) as locks,
  (select count(*) from pg_prepared_statements) as prepared`;

describe.skipIf(!hasPgBouncer)("behind PgBouncer in transaction mode, with one server connection", () => {
  let shop: Awaited<ReturnType<typeof createShop>>;
  let pooler: Awaited<ReturnType<typeof startPgBouncer>>;
  beforeAll(async () => {
    shop = await createShop(FUNCTIONS);
    pooler = await startPgBouncer(shop.readerUrl, 1);
  });
  afterAll(async () => {
    await pooler.stop();
    await shop.drop();
  });

  const pooled = () => open({ dialect: "postgres", url: pooler.url });
  const napping = async () =>
    (
      await shop.query(
        "select application_name, query from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'",
      )
    ).rows;

  it("gives each of several reads at once its own time zone", async () => {
    const source = pooled();
    const hour = "select extract(hour from timestamptz '2025-01-01 12:00Z')::integer";
    const zones = ["UTC", "Asia/Tokyo", "America/New_York", "Europe/Berlin"];
    const reads = await Promise.all(zones.map((timeZone) => source.read(hour, { ...within(), timeZone })));
    expect(reads.map((read) => valueOf(read).rows[0]?.[0])).toEqual([12, 21, 7, 13]);
    expect(valueOf(await source.catalogue()).tables.map(({ name }) => name)).toEqual(["customers", "orders"]);
  });

  it("leaves nothing on the session for the next client, after a read, an error or a timeout", async () => {
    const neighbour = new pg.Client(pooler.url);
    await neighbour.connect();
    onTestFinished(() => neighbour.end());
    const before = (await neighbour.query(SESSION)).rows;

    const source = pooled();
    const options = { ...within(), timeZone: "Asia/Tokyo" };
    expect(valueOf(await source.read("select litter()", options)).rows).toEqual([["77MB"]]);
    expect(await source.read("select litter()::integer", options)).toMatchObject({ code: "DATABASE_ERROR" });
    expect((await neighbour.query(SESSION)).rows).toEqual(before);

    expect(await source.read("select litter(), nap()", within({ timeoutMs: 100 }))).toMatchObject({
      code: "STATEMENT_TIMEOUT",
    });
    // A very late timeout closes the connection, so this session may be another.
    expect((await neighbour.query(SESSION)).rows).toEqual([{ ...before[0], pid: expect.any(Number) }]);
  });

  it("can be traced to its run and stopped, and the next read works", async () => {
    const source = pooled();
    const stop = new AbortController();
    const reading = source.read("select nap()", { ...within(), signal: stop.signal, runId: "run_1" });
    await expect
      .poll(napping)
      .toEqual([{ application_name: "footnote", query: "/* footnote run=run_1 */ select nap()" }]);
    stop.abort();
    expect(await reading).toMatchObject({ code: "CANCELLED" });
    await expect.poll(napping).toEqual([]);
    expect(valueOf(await source.read("select count(*) from orders", within())).rows).toEqual([[10]]);
  });

  it("streams, and refuses a result past its limit", async () => {
    const source = pooled();
    const sql = "select generate_series(1, 20000)";
    expect(await source.read(sql, within())).toMatchObject({ code: "TOO_MANY_ROWS" });
    expect(valueOf(await source.stream(sql, within({ rows: 20_000 }), async () => {}))).toEqual({ rowCount: 20_000 });
  });
});

it.skipIf(!hasPgBouncer || !hasRedis)("keeps its ledger behind PgBouncer, where the queue is in Redis", async () => {
  const installation = await createInstallation({ backend: "redis" });
  onTestFinished(installation.remove);
  const pooler = await startPgBouncer(installation.ledger.url, 3);
  onTestFinished(() => pooler.stop());
  installation.env["FOOTNOTE_LEDGER_URL"] = pooler.url;
  const footnote = await startInProcess(installation);
  onTestFinished(footnote.stop);
  expect((await footnote.ask("Revenue by country?", answerRevenue(null))).status).toBe("answered");
});
