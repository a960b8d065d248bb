import { once } from "node:events";
import { connect, createServer } from "node:net";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { guardStatement } from "../../../src/sources/guard.ts";
import { createDatabase, type TestDatabase } from "../../support/postgres.ts";
import { open, UNGUARDED, valueOf, within } from "../../sources/support.ts";

let database: TestDatabase;
let url: string;

beforeAll(async () => {
  database = await createDatabase();
  await database.query(`
    CREATE TABLE item (amount numeric(38, 10));
    INSERT INTO item VALUES (1234567890123456789012345678.0123456789), (0.0000000001);
    CREATE SEQUENCE ticket;
    CREATE DOMAIN price AS numeric(8, 2);
    CREATE TYPE mood AS ENUM ('calm');
    CREATE FUNCTION purge() RETURNS int SECURITY DEFINER LANGUAGE sql AS 'DELETE FROM item RETURNING 1';
    CREATE FUNCTION take_ticket() RETURNS bigint SECURITY DEFINER LANGUAGE sql AS $$SELECT nextval('ticket')$$;
    CREATE VIEW purging AS SELECT purge();
    CREATE FUNCTION unlock_and_purge(mode text) RETURNS int SECURITY DEFINER LANGUAGE plpgsql AS $$
      BEGIN PERFORM set_config('transaction_read_only', mode, true); RETURN purge(); END $$;
    CREATE FUNCTION litter() RETURNS void LANGUAGE plpgsql AS $$
      BEGIN PERFORM pg_advisory_lock(7); SET search_path = nowhere; SET work_mem = '77kB'; END $$;
    CREATE FUNCTION nap(seconds float8) RETURNS text LANGUAGE sql AS 'SELECT pg_sleep(seconds)::text';
    ALTER DATABASE ${database.name} SET DateStyle = 'German';
    ALTER DATABASE ${database.name} SET IntervalStyle = 'sql_standard';
    ALTER DATABASE ${database.name} SET extra_float_digits = -5;
    ALTER DATABASE ${database.name} SET bytea_output = 'escape';
    ALTER DATABASE ${database.name} SET standard_conforming_strings = off;`);
  url = await database.readerUrl();
});
afterAll(() => database.drop());

const source = (options = {}, at = url) => open({ dialect: "postgres", url: at }, options);
const OURS = "FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'footnote'";
const sessions = async (state = "%") => (await database.query(`SELECT query ${OURS} AND state LIKE $1`, [state])).rows;
const napping = async () => (await sessions("active")).filter(({ query }) => query.includes("nap("));
const changed = (parts, from = url) => Object.assign(new URL(from), parts).href;

async function listen(onSocket) {
  const server = createServer((socket) => onSocket(socket.on("error", () => {}))).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { server, port: String((server.address() as { port: number }).port) };
}

describe("values", () => {
  it.each([
    ["9007199254740991::int8", "number", 9007199254740991],
    ["9007199254740993::int8", "number", "9007199254740993"],
    ["(SELECT sum(amount) FROM item)", "number", "1234567890123456789012345678.0123456790"],
    ["(SELECT avg(amount) FROM item)", "number", "617283945061728394506172839.0061728395"],
    ["0.1::float8 + 0.2", "number", 0.30000000000000004],
    ["'-Infinity'::float8", "number", "-Infinity"],
    ["(-1234567.05)::money", "number", "-1234567.05"],
    ["1.5::price", "number", "1.50"],
    ["'calm'::mood", "string", "calm"],
    ["'US'::char(5)", "string", "US"],
    ["'a\\b'", "string", "a\\b"],
    ["false", "boolean", false],
    ["NULL::date", "date", null],
    ["date '2025-03-01'", "date", "2025-03-01"],
    ["date 'infinity'", "string", "infinity"],
    ["timestamp '2025-03-30 02:30:00.123456'", "timestamp", "2025-03-30T02:30:00.123456"],
    ["interval '1 day 2 hours'", "string", "1 day 02:00:00"],
    ["ARRAY[1, NULL]", "string", "{1,NULL}"],
    [`'{"n": 9007199254740993}'::jsonb`, "string", '{"n": 9007199254740993}'],
    ["'hi'::bytea", "string", "\\x6869"],
  ])("reads %s exactly, whatever the database's own settings", async (expression, type, cell) => {
    expect(valueOf(await source().read(`SELECT ${expression}`, within()))).toMatchObject({
      types: [type],
      rows: [[cell]],
    });
  });

  it("keeps the hour that the process's zone skips, and shows instants in the zone asked for", async () => {
    vi.stubEnv("TZ", "Europe/Berlin");
    onTestFinished(() => void vi.unstubAllEnvs());
    const sql = `SELECT h, h AT TIME ZONE 'UTC' FROM generate_series(timestamp '2025-03-30', '2025-03-30 05:00', '1 hour') h`;
    const { rows } = valueOf(await source().read(sql, within()));
    expect(rows).toEqual(
      [0, 1, 2, 3, 4, 5].map((hour) => [`2025-03-30T0${hour}:00:00`, `2025-03-30T0${hour}:00:00+00:00`]),
    );
    const inIndia = valueOf(await source().read(sql, { ...within(), timeZone: "Asia/Kolkata" }));
    expect(inIndia.rows[0]?.[1]).toBe("2025-03-30T05:30:00+05:30");
  });
});

describe("the read-only session", () => {
  it("holds against functions and views that write", async () => {
    const shop = source();
    for (const sql of ["SELECT purge()", "TABLE purging", "SELECT take_ticket()", "SELECT unlock_and_purge('off')"]) {
      expect(await shop.read(sql, within()), sql).toMatchObject({ code: "DATABASE_ERROR" });
    }
    // Before version 16 a function can reset the mode, and only the rollback undoes what it then does.
    await shop.read("SELECT unlock_and_purge(NULL)", within());
    expect((await database.query("TABLE item")).rowCount).toBe(2);
  });

  it("leaves no lock, setting or open transaction for the next read", async () => {
    const shop = source(UNGUARDED);
    const state = "SELECT pg_backend_pid(), current_setting('work_mem'), count(*) FROM item";
    const before = valueOf(await shop.read(state, within()));
    valueOf(await shop.read("SELECT litter()", within()));
    const locks = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND pid = $1";
    expect((await database.query(locks, [before.rows[0]?.[0]])).rowCount).toBe(0);
    expect(valueOf(await shop.read(state, within()))).toEqual(before);
    expect(await sessions("idle in%")).toEqual([]);
  });

  it("has the guard refuse each volatile built-in function that is not known to be harmless", async () => {
    const { rows } = await database.query(`
      SELECT proname, bool_or(pronargs - pronargdefaults <= 1 AND pronargs > 0) AS unary FROM pg_proc
      WHERE pronamespace = 'pg_catalog'::regnamespace AND provolatile = 'v' AND NOT 'internal'::regtype = ANY (proargtypes)
        AND prorettype NOT IN ('trigger'::regtype, 'language_handler'::regtype) GROUP BY proname`);
    const harmless =
      /^(?:random.*|gen_random_uuid|uuidv.|array_(?:sample|shuffle)|clock_timestamp|timeofday|current_query|currtid2|.*_size|pg_partition_.*|.*validat.*)$/;
    const calls = rows
      .filter(({ proname }) => !harmless.test(proname))
      .flatMap(({ proname, unary }) => [`SELECT ${proname}()`, ...(unary ? [`SELECT (1).${proname}`] : [])]);
    const verdicts = await Promise.all(calls.map((sql) => guardStatement("postgres", sql)));
    expect(calls.length).toBeGreaterThan(150);
    expect(calls.filter((_, at) => verdicts[at]?.ok)).toEqual([]);
  });
});

describe("roles", () => {
  it("refuses a superuser, with SQL that makes a suitable role as printed", async () => {
    await database.query('CREATE SCHEMA "Odd Name"; CREATE TABLE "Odd Name".t (a int)');
    const refusal = await source({}, database.url).catalogue();
    expect(refusal).toMatchObject({ code: "SOURCE_UNSAFE", message: expect.stringContaining("superuser") });
    const remedy = refusal.ok ? "" : (refusal.message.split("\n\n")[1] ?? "");
    await database.query(remedy);
    await database.query('CREATE TABLE "Odd Name".later (a int)');
    const [, username, password] = /CREATE ROLE (\w+) LOGIN PASSWORD '(.+)'/.exec(remedy) ?? [];
    const reader = source({}, changed({ username, password }));
    expect(await reader.read('SELECT count(*) FROM item, "Odd Name".t, "Odd Name".later', within())).toMatchObject({
      ok: true,
    });
    expect(await source({}, database.url).read("SELECT 1", within())).toMatchObject({
      message: expect.not.stringContaining(`CREATE ROLE ${username} `),
    });
  });

  it.each([
    ["GRANT pg_read_server_files TO $role", "pg_read_server_files"],
    ["GRANT pg_execute_server_program TO $role", "pg_execute_server_program"],
    [
      "CREATE ROLE $role_team IN ROLE pg_write_server_files ROLE $role; ALTER ROLE $role NOINHERIT",
      "pg_write_server_files",
    ],
    ["CREATE ROLE $role_boss SUPERUSER ROLE $role", "superuser"],
    ["GRANT EXECUTE ON FUNCTION pg_read_file(text) TO $role", "pg_read_file"],
  ])("refuses a role, even while connected, after %s", async (grant, power) => {
    const own = await database.readerUrl();
    const shop = source({}, own);
    expect(await shop.read("SELECT 1", within())).toMatchObject({ ok: true });
    await database.query(grant.replaceAll("$role", new URL(own).username));
    expect(await shop.read("SELECT 1", within())).toMatchObject({
      code: "SOURCE_UNSAFE",
      message: expect.stringContaining(power),
    });
  });
});

describe("limits", () => {
  it("times the whole read, however steadily its rows arrive", async () => {
    const sql = "SELECT nap(0.01), repeat('x', 9000) FROM generate_series(1, 400)";
    expect(await source().read(sql, within({ timeoutMs: 300 }))).toMatchObject({ code: "STATEMENT_TIMEOUT" });
  });

  it("cancels in the engine a statement that an operator can trace to its run", async () => {
    const abort = new AbortController();
    const options = { ...within({ timeoutMs: 600_000 }), signal: abort.signal, runId: "run-7 */ x" };
    const reading = source().read("SELECT nap(600)", options);
    await expect.poll(napping).toEqual([{ query: "/* footnote run=run-7x */ SELECT nap(600)" }]);
    abort.abort();
    expect(await reading).toMatchObject({ code: "CANCELLED" });
    await expect.poll(napping).toEqual([]);
  });

  it("stops receiving a giant cell", async () => {
    let relayed = 0;
    const { hostname, port } = new URL(url);
    const relay = await listen((client) => {
      const server = connect(Number(port), hostname).on("error", () => {});
      client.on("close", () => server.destroy());
      client.pipe(server).pipe(client);
      server.on("data", (chunk) => (relayed += chunk.length));
    });
    const refusal = await source({}, changed({ port: relay.port })).read(
      "SELECT repeat(repeat('x', 1000), 100000)",
      within(),
    );
    expect(refusal).toMatchObject({ code: "RESULT_TOO_LARGE" });
    expect(relayed).toBeLessThan(60_000_000);
  });

  it("does not queue behind a lock, and still reads the catalogue", async () => {
    const migration = new pg.Client(database.url);
    await migration.connect();
    onTestFinished(() => migration.end());
    await migration.query("BEGIN; LOCK item");
    expect(await source().read("TABLE item", within())).toMatchObject({
      code: "STATEMENT_TIMEOUT",
      message: expect.stringContaining("locked"),
    });
    expect(await source().catalogue()).toMatchObject({ ok: true });
  });
});

describe("faults", () => {
  it("gives the engine's hint", async () => {
    expect(await source().read("SELECT amont FROM item", within())).toMatchObject({
      message: expect.stringMatching(/Hint: .*item\.amount/),
    });
  });

  it("replaces a connection that died unnoticed while idle", async () => {
    const { hostname, port } = new URL(url);
    const cutters: (() => void)[] = [];
    const relay = await listen((client) => {
      const server = connect(Number(port), hostname).on("error", () => {});
      client.pipe(server).pipe(client);
      cutters.push(() =>
        client
          .unpipe(server)
          .on("data", () => [client, server].map((end) => end.destroy()))
          .resume(),
      );
    });
    const shop = source({}, changed({ port: relay.port }));
    valueOf(await shop.read("SELECT 1", within()));
    cutters[0]?.();
    expect(valueOf(await shop.read("SELECT 2", within())).rows).toEqual([[2]]);
    expect(cutters).toHaveLength(2);
  });

  it("does not blame the statement for a session that was ended under it", async () => {
    const reading = source().read("SELECT nap(600)", within());
    await expect.poll(napping).toHaveLength(1);
    await database.query(`SELECT pg_terminate_backend(pid) ${OURS}`);
    expect(await reading).toMatchObject({ code: "SOURCE_UNAVAILABLE" });
  });

  it("names cause and remedy, and never the password", async () => {
    const silent = await listen((socket) => socket.resume());
    const closed = await listen(() => {});
    closed.server.close();
    const password = "hunter2-secret";
    for (const [at, remedy, connectTimeoutMs] of [
      [changed({ password }), "user and password", 30_000],
      [changed({ pathname: "absent" }), "database name", 30_000],
      [changed({ password, port: closed.port }), "is running", 30_000],
      [changed({ password, port: silent.port }), "firewall", 100],
      [`postgres://ann:${password}@127.0.0.1:port/shop`, "percent-encoded", 30_000],
    ] as const) {
      const refusal = await source({ connectTimeoutMs }, at).catalogue();
      expect(refusal).toMatchObject({ code: "SOURCE_UNAVAILABLE", message: expect.stringContaining(remedy) });
      expect(JSON.stringify(refusal)).not.toContain(password);
    }
  });

  it("names a time zone that the server lacks", async () => {
    const refusal = await source().read("SELECT 1", { ...within(), timeZone: "Mars/Olympus" });
    expect(refusal).toMatchObject({
      code: "SOURCE_UNAVAILABLE",
      message: expect.stringMatching(/Mars\/Olympus.*pg_timezone_names/),
    });
  });
});
