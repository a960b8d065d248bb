import { setTimeout as sleep } from "node:timers/promises";
import type { Outcome, Refusal } from "../core/refusal.ts";
import { cancelled, unavailable } from "../engines/read-refusals.ts";
import type { ReadCode, ReadOptions } from "./source.ts";

/** One before each further attempt. Replay is catching up meanwhile. */
const PAUSES_MS = [100, 900];

/** A standby ended a sound statement to go on with replay. */
interface Conflict extends Refusal<"SOURCE_UNAVAILABLE"> {
  readonly lostMs: number;
}

export function recoveryConflict(source: string, lostMs: number): Conflict {
  const cause = "it is a standby, and it cancelled the read to keep up with its primary";
  const remedy =
    "Nothing is wrong with the question: ask again. If this is common, an admin can raise " +
    "max_standby_streaming_delay or turn on hot_standby_feedback there.";
  return { ...unavailable(source, cause, remedy), lostMs };
}

const isConflict = (outcome: Outcome<unknown>): outcome is Conflict => "lostMs" in outcome;

/** All attempts share the one time limit. `prepare` comes before each further one, and may forbid it. */
export async function retryConflicts<Value>(
  options: ReadOptions,
  attempt: (options: ReadOptions) => Promise<Outcome<Value, ReadCode>>,
  prepare: () => Promise<boolean> = async () => true,
): Promise<Outcome<Value, ReadCode>> {
  let outcome = await attempt(options);
  let { timeoutMs } = options.limits;
  for (const pauseMs of PAUSES_MS) {
    if (!isConflict(outcome)) break;
    timeoutMs -= outcome.lostMs + pauseMs;
    if (timeoutMs <= 0 || !(await prepare())) break;
    await sleep(pauseMs, null, { signal: options.signal }).catch(() => {});
    if (options.signal?.aborted) return cancelled();
    const next = await attempt({ ...options, limits: { ...options.limits, timeoutMs } });
    // It had less than its time, or waited for the lock that replay took, so it is not shown to be slow.
    if (!next.ok && next.code === "STATEMENT_TIMEOUT") break;
    outcome = next;
  }
  return outcome;
}
