import type { Log } from "../config/log.ts";
import { SetupError } from "../core/setup-error.ts";
import { messageOf } from "../core/text.ts";
import { tlsRemedy } from "../engines/postgres/url.ts";
import { migrate } from "./migrate.ts";
import { MIGRATIONS } from "./migrations.ts";
import { rethrowAsOutage, watched, type WatchedSession } from "./outage.ts";
import { type LedgerPool, openPool } from "./pool.ts";
import type { Session } from "./session.ts";

const CONNECTIONS = 10;
/** A frozen process must not keep the locks of an open transaction from the others. */
const IDLE_IN_TRANSACTION_MS = 5_000;

export interface Ledger extends WatchedSession {
  /** Tells this ledger from any other, so that two can share a Redis. */
  readonly id: string;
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
