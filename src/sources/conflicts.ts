import { setTimeout as sleep } from "node:timers/promises";
import type { Outcome } from "../core/refusal.ts";
import type { Conflict } from "../engines/driver.ts";
import { cancelled } from "../engines/read-refusals.ts";
import type { ReadCode, ReadOptions } from "./source.ts";

/** One before each further attempt. Replay is catching up meanwhile. */
const PAUSES_MS = [100, 900];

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
