import { firstStartOf, type RunState, commandNow } from "../../agent/run-state.ts";
import type { Command } from "../../runs/command.ts";

/** The end of a deep run's time that is kept for its report. */
const REPORT_MS = 180_000;
/** A step that has not ended this long after its deadline has no worker, or one that is stuck. */
const GRACE_MS = 10_000;

/** When the steps must stop, and when their run ends those that have not. In milliseconds since 1970. */
export function stepTimes(command: Command, state: RunState): { until: number; closeAt: number } {
  const startedAt = firstStartOf(state) ?? Date.parse(command.now);
  const until = startedAt + commandNow(command, state).ceilings.deadlineMs - REPORT_MS;
  return { until, closeAt: until + GRACE_MS };
}
