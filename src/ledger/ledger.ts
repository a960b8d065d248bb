import pg from "pg";
import type { Pool } from "pg";
import type { Log } from "../config/log.ts";
import { SetupError } from "../core/setup-error.ts";
import { messageOf } from "../core/text.ts";
import { tlsRemedy } from "../engines/postgres/url.ts";
import { type Clock, createClock } from "./clock.ts";
import { MIGRATIONS } from "./migrations.ts";
import { rethrowAsOutage, watched, type WatchedSession } from "./outage.ts";
import type { Session } from "./session.ts";

const CONNECTIONS = 10;
/** A frozen process must not keep the locks of an open transaction from the others. */
const IDLE_IN_TRANSACTION_MS = 5_000;

const CONNECT_TIMEOUT_MS = 10_000;
const QUERY_TIMEOUT_MS = 30_000;

export interface Ledger extends WatchedSession {
  /** Tells this ledger from any other, so that two can share a Redis. */
  readonly id: string;
  /** The time by the ledger's clock, on which all processes agree. It takes no statement. */
  readonly now: Clock["now"];
  transaction<Value>(work: (session: Session) => Promise<Value>): Promise<Value>;
  close(): Promise<void>;
}

export async function openLedger(url: string, log: Log): Promise<Ledger> {
  const connections = openPool(url, CONNECTIONS, log);
  const { pool } = connections;

  try {
    await migrate(pool, MIGRATIONS);
    const session = watched(connections.sessionOn(pool));
    const [installation] = await session.query<{ id: string }>("select id from footnote.installation");
    if (!installation) throw new Error("the table footnote.installation is empty");
    return {
      ...session,
      id: installation.id,
      now: connections.clock.now,
      transaction: (work) => inTransaction(connections, work),
      close: () => pool.end(),
    };
  } catch (error) {
    await pool.end();
    if (error instanceof SetupError) throw error;
    const remedy = tlsRemedy(error);
    if (remedy)
      throw new SetupError(`The ledger at FOOTNOTE_LEDGER_URL cannot be opened: ${messageOf(error)}. ${remedy}`);
    throw new SetupError(
      `The ledger cannot be opened: ${messageOf(error)}. Check that FOOTNOTE_LEDGER_URL names a running ` +
        "PostgreSQL 13 or later, and a role that may create schemas in that database.",
    );
  }
}

async function inTransaction<Value>(
  connections: LedgerPool,
  work: (session: Session) => Promise<Value>,
): Promise<Value> {
  const client = await connections.pool.connect().catch(rethrowAsOutage);
  try {
    const session = connections.sessionOn(client);
    await session.query(`begin; set local idle_in_transaction_session_timeout = ${IDLE_IN_TRANSACTION_MS}`);
    const value = await work(session);
    await session.query("commit");
    client.release();
    return value;
  } catch (error) {
    // Closing the connection rolls back, and works even when the connection is what failed.
    client.release(true);
    throw error;
  }
}

/** Names of the statements that have been prepared. Values are always bound, so there are only so many texts. */
const names = new Map<string, string>();

const GREETING = "select pg_backend_pid() as pid, now() as time";
type Greeting = { readonly pid: number; readonly time: Date };

interface LedgerPool {
  readonly pool: pg.Pool;
  readonly clock: Clock;
  sessionOn(target: pg.Pool | pg.PoolClient): Session;
}

/**
 * Parsing and planning a ledger statement costs more than running it, so each connection prepares it once. Behind a
 * pooler, where the next transaction may reach another server process, nothing is prepared.
 */
function openPool(url: string, connections: number, log: Log): LedgerPool {
  let isDirect: boolean | undefined;
  const clock = createClock(async () => (await pool.query<Greeting>(GREETING)).rows[0]?.time);
  const pool: pg.Pool = new pg.Pool({
    connectionString: url,
    application_name: "footnote-ledger",
    max: connections,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: QUERY_TIMEOUT_MS,
    keepAlive: true,
    // oxlint-disable-next-line typescript/no-misused-promises -- The pool awaits it, whatever its type says.
    onConnect: async (client) => {
      // A connection that drops while it is checked out emits an error as well as failing its query.
      client.on("error", () => {});
      await clock.set(async () => {
        const [greeting] = (await client.query<Greeting>(GREETING)).rows;
        // A pooler greets its client with a process id of its own making.
        isDirect = "processID" in client && client.processID === greeting?.pid && isDirect !== false;
        return greeting?.time;
      });
      // A plan that was made while a table was small must still do when it is large.
      if (isDirect) await client.query("set enable_seqscan = off; set jit = off");
    },
  });
  pool.on("error", (err) => log.debug({ err }, "An idle ledger connection closed"));

  return {
    pool,
    clock,
    sessionOn: (target) => ({
      async query<Row extends object>(text: string, values: readonly unknown[] = []) {
        const name = isDirect && values.length > 0 ? nameOf(text) : undefined;
        return (await target.query<Row>({ name, text, values: [...values] }).catch(rethrowAsOutage)).rows;
      },
    }),
  };
}

function nameOf(text: string): string {
  const name = names.get(text) ?? `s${names.size}`;
  names.set(text, name);
  return name;
}

/** Brings the schema up to date. Safe when several processes start at once; refuses a schema from a newer release. */
export async function migrate(pool: Pool, migrations: Readonly<Record<string, string>>): Promise<void> {
  const applied = await appliedMigrations(pool);
  const unknown = applied.filter((name) => !(name in migrations));
  if (unknown.length > 0) {
    throw new SetupError(
      `The ledger was written by a newer Footnote (it has migration ${unknown.join(", ")}). ` +
        "Upgrade Footnote, or point FOOTNOTE_LEDGER_URL at another database.",
    );
  }
  if (applied.length === Object.keys(migrations).length) return;

  const { Kysely, Migrator, PostgresDialect, sql } = await import("kysely");
  const steps = Object.entries(migrations).map(([name, statements]) => {
    async function up(db: InstanceType<typeof Kysely<unknown>>): Promise<void> {
      await sql.raw(statements).execute(db);
    }
    return [name, { up }] as const;
  });
  const { error } = await new Migrator({
    db: new Kysely({ dialect: new PostgresDialect({ pool }) }),
    provider: { getMigrations: async () => Object.fromEntries(steps) },
    migrationTableSchema: "footnote",
    migrationTableName: "migrations",
    migrationLockTableName: "migration_lock",
  }).migrateToLatest();
  if (error) throw error;
}

async function appliedMigrations(pool: Pool): Promise<string[]> {
  const { rows } = await pool.query<{ found: boolean }>(
    "select to_regclass('footnote.migrations') is not null as found",
  );
  if (!rows[0]?.found) return [];
  return (await pool.query<{ name: string }>("select name from footnote.migrations")).rows.map(({ name }) => name);
}
