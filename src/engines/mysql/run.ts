import type { FieldPacket } from "mysql2";
import type { Outcome, Refusal } from "../../core/refusal.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { messageOf } from "../../core/text.ts";
import { createBatch } from "../batch.ts";
import type { DriverOptions, DriverSettings, ReadCode, Sink } from "../driver.ts";
import { cancelled, databaseError, lockedOut, meterRows, timedOut } from "../read-refusals.ts";
import { traced } from "../traced.ts";
import { type Account, accountOf, unsafeAccount } from "./account.ts";
import { isRow, type RawRow, toResultSet } from "./cells.ts";
import { connect, connectionFault, type Link } from "./connect.ts";
import { beginReading } from "./session.ts";

type Refused = Refusal<ReadCode>;

export interface Session {
  readonly link: Link;
  readonly account: Account;
  /** With a sink, the rows that it gives are those after the last full batch. */
  fetch(this: void, sql: string, sink?: Sink): Promise<ResultSet>;
}

/**
 * Does the work on a connection of its own, so that nothing a statement leaves behind can meet the next. Whatever ends it
 * early also ends it in the server, which would otherwise go on for a client that has left.
 */
export async function inSession<Value>(
  url: string,
  { name, connectTimeoutMs }: DriverSettings,
  options: DriverOptions,
  work: (session: Session) => Promise<Outcome<Value, ReadCode>>,
): Promise<Outcome<Value, ReadCode>> {
  const { limits, signal } = options;
  let stop: (why: Refused) => void = () => {};
  const stopped = new Promise<Refused>((resolve) => (stop = resolve));
  const cancel = () => stop(cancelled());
  const fault = (error: unknown) => connectionFault(name, url, error);
  if (signal.aborted) return cancelled();
  signal.addEventListener("abort", cancel);

  let timer: NodeJS.Timeout | undefined;
  try {
    const connecting = connect(url, connectTimeoutMs);
    const link = await Promise.race([connecting.catch(fault), stopped]);
    if ("code" in link) {
      connecting.then((late) => late.end()).catch(() => {});
      return link;
    }
    link.connection.on("error", (error) => stop(fault(error)));
    timer = setTimeout(() => stop(timedOut(limits)), limits.timeoutMs);

    const run = async (): Promise<Outcome<Value, ReadCode>> => {
      const account = await accountOf(link);
      const unsafe = unsafeAccount(name, account);
      if (unsafe) return unsafe;
      await beginReading(link, account.version, limits);
      const fetch = (sql: string, sink?: Sink) => fetchRows(link, sql, options, stop, sink);
      return work({ link, account, fetch }).catch((error: unknown) => rejectionOf(error, options) ?? fault(error));
    };
    const finished = run()
      .catch(fault)
      .then((outcome) => ({ outcome }));
    const first = await Promise.race([stopped, finished]);
    if ("outcome" in first) {
      link.end();
      return first.outcome;
    }
    link.cut();
    await kill(url, connectTimeoutMs, link.connection.threadId);
    return first;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
  }
}

/** Should this fail, the server's own time limit ends the statement. */
async function kill(url: string, timeoutMs: number, id: number): Promise<void> {
  const link = await connect(url, timeoutMs).catch(() => null);
  if (!link) return;
  await new Promise((done) => link.connection.query({ sql: `KILL CONNECTION ${id}`, timeout: timeoutMs }, done));
  link.end();
}

/** Never settles once it has called `stop`. */
function fetchRows(
  { connection }: Link,
  sql: string,
  { limits, timeZone, runId }: DriverOptions,
  stop: (why: Refused) => void,
  sink?: Sink,
): Promise<ResultSet> {
  const meter = meterRows(limits);
  const batch = createBatch<RawRow>();
  let fields: readonly FieldPacket[] = [];
  let isOver = false;
  const take = () => toResultSet(fields, batch.take(), timeZone);
  return new Promise((resolve, reject) => {
    const query = connection.query(traced(sql, runId));
    query.on("fields", (found: FieldPacket[] | undefined) => (fields = found ?? []));
    query.on("result", (row: unknown) => {
      if (isOver || !isRow(row)) return;
      const sizes = row.map((bytes) => bytes?.length ?? 0);
      const excess = meter(sizes);
      if (excess) {
        isOver = true;
        return stop(excess);
      }
      batch.add(row, sizes);
      if (!sink || !batch.isFull()) return;
      connection.pause();
      void sink(take()).then(() => connection.resume());
    });
    query.on("error", reject);
    query.on("end", () => isOver || resolve(take()));
  });
}

/** Undefined for a fault of the connection, or of the server as a whole. */
function rejectionOf(error: unknown, { limits }: DriverOptions): Refused | undefined {
  if (!(error instanceof Error && "sqlState" in error && "errno" in error)) return undefined;
  if (error.errno === 1205) return lockedOut();
  if (error.errno === 3024 || error.errno === 1969) return timedOut(limits);
  const isAway = /^(?:08|70)/.test(String(error.sqlState));
  return isAway ? undefined : databaseError(messageOf(error));
}
