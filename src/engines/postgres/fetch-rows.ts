import pg from "pg";
import type { Refusal } from "../../core/refusal.ts";
import { createBatch } from "../batch.ts";
import type { DriverOptions, ReadCode } from "../driver.ts";
import { cancelled, meterRows, resultTooLarge, timedOut } from "../read-refusals.ts";
import type { RawResult, RawRow } from "./cells.ts";

type RawBatch = Pick<RawResult, "fields" | "rows">;

type Fetched =
  | { readonly ending: "complete"; readonly fields: readonly pg.FieldDef[]; readonly rows: readonly RawRow[] }
  | { readonly ending: "failed"; readonly error: unknown }
  /** The statement may still be running, and the connection cannot be used again. */
  | { readonly ending: "stopped"; readonly refusal: Refusal<ReadCode> };

/** The server's own timeout should come first, since it leaves the connection usable. */
const TIMEOUT_GRACE_MS = 1_000;
/** Room for the column descriptions, the framing of one row and one read from the socket. */
const WIRE_SLACK_BYTES = 512 * 1024;

const AS_TEXT = { getTypeParser: () => (text: string) => text };

/**
 * Streams one statement's rows until a limit is passed. It uses no cursor: a cursor would restart the server's
 * timeout at each fetch and forbid a parallel plan. With `drain`, full batches go there, the socket rests until each is
 * taken, and the result holds only the rows after the last.
 */
export function fetchRows(
  client: pg.PoolClient,
  sql: string,
  { limits, signal }: DriverOptions,
  drain?: (batch: RawBatch) => Promise<void>,
): Promise<Fetched> {
  if (signal.aborted) return Promise.resolve({ ending: "stopped", refusal: cancelled() });
  const { stream } = client.connection;
  // In the extended protocol the server itself refuses a second statement, such as a smuggled COMMIT.
  const config = { text: sql, rowMode: "array", queryMode: "extended", types: AS_TEXT };
  const query = new pg.Query<(string | null)[]>(config);
  const meter = meterRows(limits);
  const batch = createBatch<RawRow>();
  let bytesSinceLastRow = 0;
  let hasEnded = false;
  let isDraining = false;

  return new Promise((resolve) => {
    function end(fetched: Fetched): void {
      if (hasEnded) return;
      hasEnded = true;
      if (fetched.ending === "stopped") stream.pause();
      else stream.resume();
      clearTimeout(timer);
      signal.removeEventListener("abort", onAbort);
      stream.off("data", onData);
      resolve(fetched);
    }
    function stop(refusal: Refusal<ReadCode>): void {
      end({ ending: "stopped", refusal });
    }
    // The driver buffers a row whole, so a giant cell has to be caught while it is still arriving.
    function onData(chunk: Buffer): void {
      bytesSinceLastRow += chunk.length;
      if (!hasEnded && bytesSinceLastRow > limits.bytes + WIRE_SLACK_BYTES) stop(resultTooLarge(limits));
    }
    function onRow(row: RawRow, result?: { fields: pg.FieldDef[] }): void {
      if (hasEnded) return;
      bytesSinceLastRow = 0;
      const sizes = row.map((cell) => Buffer.byteLength(cell ?? ""));
      const refusal = meter(sizes);
      if (refusal) return stop(refusal);
      batch.add(row, sizes);
      if (drain && result && batch.isFull() && !isDraining)
        void restUntil(drain({ fields: result.fields, rows: batch.take() }));
    }
    async function restUntil(drained: Promise<void>): Promise<void> {
      isDraining = true;
      stream.pause();
      await drained;
      isDraining = false;
      if (!hasEnded) stream.resume();
    }
    const onAbort = () => stop(cancelled());
    const timer = setTimeout(() => stop(timedOut(limits)), limits.timeoutMs + TIMEOUT_GRACE_MS);

    signal.addEventListener("abort", onAbort);
    stream.on("data", onData);
    query.on("row", onRow);
    query.on("end", ({ fields }) => end({ ending: "complete", fields, rows: batch.take() }));
    query.on("error", (error) => end({ ending: "failed", error }));
    client.query(query);
  });
}
