import { once } from "node:events";
import { connect, isIP, Socket } from "node:net";
import { connect as connectSecurely, type ConnectionOptions, TLSSocket } from "node:tls";
import pg from "pg";
import { z } from "zod";
import { accept, type Outcome } from "../../core/refusal.ts";
import { traced } from "../traced.ts";
import type { DriverOptions, DriverSettings, ReadCode } from "../driver.ts";
import { cancelled, databaseError, lockedOut, timedOut } from "../read-refusals.ts";
import type { RawResult } from "./cells.ts";
import { connectionFault, recoveryConflict } from "./connection-fault.ts";
import { fetchRows } from "./fetch-rows.ts";
import { refuseUnsafeRole } from "./role.ts";
import { begin, rollBack, type ServerSettings, type Session } from "./transaction.ts";

const IDLE_MS = 30_000;
const QUERY_CANCELED = "57014";
const LOCK_NOT_AVAILABLE = "55P03";
/** A standby reports a conflict with replay as a serialisation failure, or as a deadlock where replay waits for the read. */
const CONFLICTS: ReadonlySet<string | undefined> = new Set(["40001", "40P01"]);

interface RunOptions extends DriverOptions {
  readonly settings?: ServerSettings;
  /** Takes full batches as they arrive, and must not reject. The result then holds only the remaining rows. */
  readonly drain?: (batch: RawResult) => Promise<void>;
}

export interface ReadOnlyPool {
  /** Runs one statement in a read-only transaction of its own, which is always rolled back. */
  run(sql: string, options: RunOptions): Promise<Outcome<RawResult, ReadCode>>;
  /** As the latest transaction found the server. Null before the first. */
  isStandby(): boolean | null;
  close(): Promise<void>;
}

export function openPool(url: string, { name, concurrency, connectTimeoutMs }: DriverSettings): ReadOnlyPool {
  const pool = new pg.Pool({
    connectionString: url,
    application_name: "footnote",
    // One spare, for a connection that is still opening for a read that was cancelled.
    max: concurrency + 1,
    connectionTimeoutMillis: connectTimeoutMs,
    idleTimeoutMillis: IDLE_MS,
    allowExitOnIdle: true,
    keepAlive: true,
  });
  // A lost connection also fails the query in progress, or the next one, and is dealt with there.
  pool.on("error", () => {});
  pool.on("connect", (client) => client.on("error", () => {}));
  const usedBefore = new WeakSet<pg.PoolClient>();
  let isStandby: boolean | null = null;
  const fault = (error: unknown) => (isConflict(error) ? recoveryConflict(name, 0) : connectionFault(name, url, error));

  function discard(client: pg.PoolClient): void {
    client.release(true);
    client.connection.stream.destroy();
  }

  async function connect(options: RunOptions): Promise<Session> {
    for (;;) {
      const client = await pool.connect();
      try {
        return await begin(client, options, options.settings ?? {}, connectTimeoutMs);
      } catch (error) {
        discard(client);
        if (!usedBefore.has(client) || options.signal.aborted) throw error;
      }
    }
  }

  /** False if the connection turned out to be lost. */
  async function finish(client: pg.PoolClient): Promise<boolean> {
    try {
      await rollBack(client, connectTimeoutMs);
    } catch {
      discard(client);
      return false;
    }
    usedBefore.add(client);
    client.release();
    return true;
  }

  async function execute(session: Session, sql: string, options: RunOptions): Promise<Outcome<RawResult, ReadCode>> {
    const { client, moneyScale } = session;
    const { drain } = options;
    const startedAt = performance.now();
    const fetched = await fetchRows(
      client,
      traced(sql, options.runId),
      options,
      drain && ((batch) => drain({ ...batch, moneyScale })),
    );
    if (fetched.ending === "stopped") {
      await cancelStatement(client);
      discard(client);
      return fetched.refusal;
    }
    const isAlive = await finish(client);
    if (fetched.ending === "complete") return accept({ fields: fetched.fields, rows: fetched.rows, moneyScale });
    const { error } = fetched;
    if (isConflict(error)) return recoveryConflict(name, performance.now() - startedAt);
    if (!isAlive || !(error instanceof pg.DatabaseError)) return fault(error);
    if (error.code === LOCK_NOT_AVAILABLE) return lockedOut();
    // An operator's cancellation has the same code, and the message depends on the server's language.
    const ranOut = performance.now() - startedAt >= options.limits.timeoutMs * 0.95;
    if (error.code === QUERY_CANCELED && ranOut) return timedOut(options.limits);
    return databaseError(error.message, error.detail && `Detail: ${error.detail}`, error.hint && `Hint: ${error.hint}`);
  }

  return {
    async run(sql, options) {
      if (options.signal.aborted) return cancelled();
      const connecting = connect(options);
      let session: Session | null;
      try {
        session = await Promise.race([connecting, whenAborted(options.signal)]);
      } catch (error) {
        return fault(error);
      }
      if (!session) {
        connecting.then(({ client }) => finish(client)).catch(() => {});
        return cancelled();
      }
      isStandby = session.isStandby;
      if (session.powers.length === 0) return execute(session, sql, options);
      const refusal = await refuseUnsafeRole(session.client, name, session.powers).catch(fault);
      await finish(session.client);
      return refusal;
    },
    isStandby: () => isStandby,
    close: () => pool.end(),
  };
}

function isConflict(error: unknown): boolean {
  return error instanceof pg.DatabaseError && CONFLICTS.has(error.code);
}

function whenAborted(signal: AbortSignal): Promise<null> {
  return new Promise((resolve) => signal.addEventListener("abort", () => resolve(null), { once: true }));
}

const CANCEL_REQUEST_CODE = 80_877_102;
const TLS_REQUEST_CODE = 80_877_103;
const CANCEL_TIMEOUT_MS = 1_500;

const Backend = z.object({
  host: z.string(),
  port: z.number(),
  processID: z.number(),
  secretKey: z.number(),
  ssl: z.custom<ConnectionOptions | boolean>(),
});

/**
 * Asks the server to stop what `client` is running. The protocol's own request needs no login or free connection
 * slot, and a pooler passes it on. If it fails, the statement's timeout still holds.
 */
async function cancelStatement(client: pg.PoolClient): Promise<void> {
  const backend = Backend.safeParse(client);
  if (!backend.success) return;
  const { host, port, processID, secretKey, ssl } = backend.data;

  // A host name may stand for several servers, and only the connected one knows this backend.
  const { stream } = client.connection;
  const address = (stream instanceof Socket && stream.remoteAddress) || host;
  const plain = host.startsWith("/") ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, address);
  let socket: Socket = plain.on("error", () => {});
  const next = (event: string) => once(socket, event, { signal: AbortSignal.timeout(CANCEL_TIMEOUT_MS) });
  try {
    // The key should not cross the network in the clear, and some proxies find the server by the name given to TLS.
    if (stream instanceof TLSSocket) {
      plain.write(packet(TLS_REQUEST_CODE));
      await next("data");
      // The driver makes the key non-enumerable.
      const options = typeof ssl === "object" ? { ...ssl, key: ssl.key } : {};
      socket = connectSecurely({ ...options, socket: plain, host, ...(!isIP(host) && { servername: host }) });
      socket.on("error", () => {});
      await next("secureConnect");
    }
    socket.resume().write(packet(CANCEL_REQUEST_CODE, processID, secretKey));
    await next("close");
  } catch {
    socket.destroy();
  }
}

function packet(...words: readonly number[]): Buffer {
  const bytes = Buffer.alloc(4 * (words.length + 1));
  [bytes.length, ...words].forEach((word, at) => bytes.writeInt32BE(word, at * 4));
  return bytes;
}
