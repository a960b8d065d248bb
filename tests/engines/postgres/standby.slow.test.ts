import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { ageRemarks } from "../../../src/agent/timeliness.ts";
import { replicaLag } from "../../../src/engines/postgres/driver.ts";
import { databaseError } from "../../../src/engines/read-refusals.ts";
import { agesFor } from "../../../src/runs/reading/data-ages.ts";
import { readCache } from "../../../src/runs/reading/read-cache.ts";
import { linesOf, startScene, summarise } from "../../kinds/hand-over/scene.ts";
import { open, sqliteFile, valueOf, within } from "../../sources/support.ts";
import { claim, present, read, report } from "../../support/shop.ts";
import { startStandby } from "../../support/standby.ts";

// A standby cannot cancel a statement inside a subtransaction, which an EXCEPTION clause opens, so it ends the connection.
const TABLES = `
  CREATE TABLE beats (at timestamptz);
  CREATE TABLE items AS SELECT generate_series(1, 6000) AS id;
  CREATE TABLE door AS SELECT true AS is_open;
  CREATE FUNCTION cancelled() RETURNS boolean LANGUAGE plpgsql AS $$
    BEGIN WHILE NOT (SELECT is_open FROM door) LOOP PERFORM pg_sleep(0.2); END LOOP; RETURN true; END $$;
  CREATE FUNCTION terminated() RETURNS boolean LANGUAGE plpgsql AS $$
    BEGIN RETURN cancelled(); EXCEPTION WHEN division_by_zero THEN RETURN false; END $$;
  ALTER ROLE reader SET default_transaction_isolation = serializable`;
const KINDS = [
  ["cancelled", "ERROR:  canceling statement due to conflict with recovery"],
  ["terminated", "FATAL:  terminating connection due to conflict with recovery"],
];

let pair: Awaited<ReturnType<typeof startStandby>>;
beforeAll(async () => {
  pair = await startStandby(TABLES);
});
afterAll(() => pair.close());

const onStandby = () => open({ dialect: "postgres", url: pair.standby.readerUrl });

describe("replica lag", () => {
  it("is null on a primary and in SQLite", async () => {
    expect(await open({ dialect: "postgres", url: pair.primary.readerUrl }).replicaLagSeconds()).toBeNull();
    expect(await open({ dialect: "sqlite", path: sqliteFile("CREATE TABLE t (a)") }).replicaLagSeconds()).toBeNull();
  });

  it("is zero behind an idle primary, and grows while replay is held up or the primary is away", async () => {
    const source = onStandby();
    const lag = () => source.replicaLagSeconds();
    const toldWithin = async (replicaLagSeconds: number) => {
      const context = { now: new Date(), timeZone: "UTC" };
      const ages = await agesFor({ source, settings: { replicaLagSeconds }, probes: readCache(30_000) }, context)([]);
      return ageRemarks({ ...context, ages, extent: { to: null } });
    };
    await expect.poll(lag).toBe(0);

    await pair.pauseReplay();
    await pair.primary.query("INSERT INTO beats VALUES (now())");
    await expect.poll(lag).toBeGreaterThan(0);
    await expect
      .poll(async () => (await toldWithin(0)).warnings)
      .toEqual([expect.stringMatching(/standby that has nothing after/)]);
    expect((await toldWithin(3_600)).warnings).toEqual([]);
    await pair.resumeReplay();
    await expect.poll(lag).toBe(0);

    await pair.primary.stop();
    await expect.poll(lag).toBeGreaterThan(0);
    await pair.primary.start();
    await expect.poll(lag).toBe(0);

    await source.close();
    expect((await toldWithin(3_600)).warnings).toEqual([expect.stringMatching(/could not check how fresh/)]);
  });

  it("is unknown on a standby that never told it, and is not asked of a primary", async () => {
    const right = "EXECUTE ON FUNCTION pg_last_wal_receive_lsn()";
    await pair.primary.query(`REVOKE ${right} FROM PUBLIC`);
    onTestFinished(() => pair.primary.query(`GRANT ${right} TO PUBLIC`).then(pair.caughtUp));
    await pair.caughtUp();
    expect(await onStandby().replicaLagSeconds()).toBe("unknown");
    expect(await open({ dialect: "postgres", url: pair.primary.readerUrl }).replicaLagSeconds()).toBeNull();
  });

  it("is not held against an engine that has no such measure", async () => {
    const refusal = databaseError("Function pg_stat_get_wal_receiver() is currently not supported in Aurora");
    expect(await replicaLag(async () => refusal)).toBeNull();
  });
});

describe("a recovery conflict", () => {
  let scene: Awaited<ReturnType<typeof startScene>>;
  let logStart = 0;
  const log = () => readFileSync(join(pair.standby.folder, "server.log"), "utf8");
  const conflicts = (line: string) => log().slice(logStart).split(line).length - 1;

  beforeAll(
    async () => void (scene = await startScene({ shop: { url: pair.standby.readerUrl, statementSeconds: 60 } })),
  );
  afterAll(() => scene.close());
  beforeEach(async () => {
    await pair.primary.query("UPDATE door SET is_open = false");
    await pair.caughtUp();
    logStart = log().length;
  });

  /** Once a read is waiting at the door, has the primary take a lock that replay needs. */
  async function interrupt({ thenOpen }: { thenOpen: boolean }) {
    const waiting = () => pair.standby.query("SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
    await expect.poll(async () => (await waiting()).rowCount).toBe(1);
    await pair.primary.query(`BEGIN; LOCK items; UPDATE door SET is_open = ${thenOpen}; COMMIT`);
    await pair.caughtUp();
  }
  const counting = (kind: string) => [
    [read(`select count(*) as items from items where (select ${kind}())`)],
    [present(), report(claim("There are 6,000 items."))],
  ];

  it.each(KINDS)("is retried, unknown to the model, when the read is %s", async (kind, line) => {
    const [run] = await Promise.all([scene.ask("How many items?", counting(kind)), interrupt({ thenOpen: true })]);
    expect(conflicts(line)).toBeGreaterThan(0);
    expect(run).toMatchObject({
      status: "answered",
      codes: [null, null, null],
      usage: { modelCalls: 2, statements: 1 },
    });
    expect(scene.model.requests.at(-1).text).not.toMatch(/conflict with|cancelled the read/);
  });

  it("ends the run after three attempts, with the remedy and no call to mend the statement", async () => {
    const asked = scene.ask("How many items?", counting("cancelled"));
    for (let attempt = 0; attempt < 3; attempt++) await interrupt({ thenOpen: false });
    const run = await asked;
    expect(run).toMatchObject({ codes: ["SOURCE_UNAVAILABLE"], usage: { modelCalls: 1 } });
    expect(run.text).toMatch(/is a standby.*max_standby_streaming_delay/s);
  });

  it.each(KINDS)("starts a hand-over's file again when it is %s part way", async (kind, line) => {
    const full = `select id from items where case when id = 5900 then ${kind}() else true end`;
    const { message, files } = await scene.asks("Export all items", summarise(full, "select id from items limit 3"));
    await Promise.all([scene.presses(message, "Run in full", "U0ADMIN"), interrupt({ thenOpen: true })]);
    expect(conflicts(line)).toBeGreaterThan(0);
    expect(files().map((file) => linesOf(file).slice(1))).toEqual([
      Array.from({ length: 6000 }, (_, at) => `${at + 1}`),
    ]);
  });

  it("is not retried into a sink that has had rows and cannot start again", async () => {
    const source = onStandby();
    const sql = "select id from items where case when id = 5900 then cancelled() else true end";
    const streaming = source.stream(sql, within({ rows: 10_000 }), async () => {});
    await interrupt({ thenOpen: true });
    expect(await streaming).toMatchObject({ code: "SOURCE_UNAVAILABLE" });
    expect(valueOf(await source.stream(sql, within({ rows: 10_000 }), async () => {}))).toEqual({ rowCount: 6000 });
  });
});
