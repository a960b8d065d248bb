import { once } from "node:events";
import pg from "pg";
import { SetupError } from "../core/setup-error.ts";
import { messageOf } from "../core/text.ts";
import type { Backend } from "./backend.ts";
import { bullmq } from "./library.ts";
import { within } from "./within.ts";

const QUERY_CONNECTIONS = 3;
const CONNECT_MS = 10_000;
const NOTIFY_MS = 3_000;

// BullMQ checks the schema for every queue and worker, and remembers a failure for good, even a passing outage.
class MigratedConnection extends bullmq.PostgresConnection {
  override waitUntilReady(): Promise<void> {
    return Promise.resolve();
  }
}

/** All queues share one small pool. Each worker holds one more connection, on which it listens. */
export async function openPostgres(url: string, onError: (error: Error) => void): Promise<Backend> {
  const pool = new pg.Pool({
    connectionString: url,
    application_name: "footnote-queue",
    max: QUERY_CONNECTIONS,
    connectionTimeoutMillis: CONNECT_MS,
    keepAlive: true,
    // oxlint-disable-next-line typescript/no-misused-promises -- The pool awaits it, whatever its type says.
    onConnect: async (client) => {
      client.on("error", onError);
      await client.query("SET search_path TO bullmq");
    },
  });
  pool.setMaxListeners(0).on("error", onError);
  await migrate(pool);

  return {
    kind: "the ledger's database",
    producer: { connection: {} },
    consumer: { connection: {} },
    factory(name, options, role) {
      const connection = new MigratedConnection(pool);
      if (role?.withBlockingConnection) {
        pool.options.max += 1;
        connection.once("close", () => (pool.options.max -= 1));
      }
      return new bullmq.PostgresQueueBackend(connection, name, { ...options, connection: pool });
    },
    assertConnected() {},
    assertWakes: () => assertListens(pool),
    ping: () => pool.query("SELECT 1"),
    close: () => pool.end(),
  };
}

/** A pooler in transaction mode accepts LISTEN, and then drops what is sent. A job may still get through it, late. */
async function assertListens(pool: pg.Pool): Promise<void> {
  const listener = await pool.connect();
  try {
    await listener.query("LISTEN footnote_doctor");
    const heard = once(listener, "notification").catch(() => {});
    await pool.query("NOTIFY footnote_doctor");
    await within(NOTIFY_MS, heard).catch(() => {
      throw new SetupError(
        "Workers cannot be woken through FOOTNOTE_LEDGER_URL: LISTEN hears nothing, as behind a pooler in transaction " +
          "mode. Connect directly or in session mode, or set FOOTNOTE_REDIS_URL to keep the queue in Redis.",
      );
    });
  } finally {
    listener.release(true);
  }
}

async function migrate(pool: pg.Pool): Promise<void> {
  try {
    const client = await pool.connect();
    await bullmq.runMigrations(client).finally(() => client.release());
  } catch (error) {
    await pool.end();
    throw new SetupError(
      `Cannot set up the queue in the ledger's database (${messageOf(error)}). ` +
        "Check FOOTNOTE_LEDGER_URL: its role must be able to create a schema.",
    );
  }
}
