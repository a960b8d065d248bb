import { accept, type Outcome } from "../core/refusal.ts";
import { cancelled } from "../engines/read-refusals.ts";
import type { ReadCode, Sink } from "./source.ts";

/** Stands between a driver and a sink: one batch at a time, none after a stop, and a sink's error stops the driver. */
export async function feedSink(
  sink: Sink,
  signal: AbortSignal | undefined,
  produce: (feed: Sink, signal: AbortSignal) => Promise<Outcome<null, ReadCode>>,
): Promise<Outcome<{ rowCount: number }, ReadCode>> {
  const failure = new AbortController();
  const stop = AbortSignal.any(signal ? [signal, failure.signal] : [failure.signal]);
  let fed = Promise.resolve();
  let rowCount = 0;

  const outcome = await produce((batch) => {
    rowCount += batch.rows.length;
    fed = fed.then(() => (stop.aborted ? undefined : sink(batch))).catch((error: unknown) => failure.abort(error));
    return fed;
  }, stop);
  await fed;
  failure.signal.throwIfAborted();
  if (!outcome.ok) return outcome;
  return stop.aborted ? cancelled() : accept({ rowCount });
}
