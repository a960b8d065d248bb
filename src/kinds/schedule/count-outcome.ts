import { annotateRun } from "../../ledger/annotations.ts";
import { lockSchedule, saveCourse } from "../../ledger/schedules.ts";
import type { Services } from "../../runs/services.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { recheckAt } from "./alerts/wait.ts";
import { LIMITS } from "./limits.ts";
import type { StoredSchedule } from "./schedule.ts";
import { stepEvent, stepsOf } from "../../runs/job-steps.ts";

/** Finding no rows is an answer. */
export function hasFailed({ state: { ending } }: StoredRun): boolean {
  return (
    ending?.status !== "answered" && !(ending?.status === "unanswered" && ending.shortfalls.join() === "empty-evidence")
  );
}

/**
 * Counts a slot's run for or against its schedule, once, however often it is called. An alert remembers only what
 * reached its readers, so news that did not is told again.
 */
export async function countOutcome(
  scheduleId: string,
  stored: StoredRun,
  delivered: boolean,
  services: Services<"ledger" | "now">,
): Promise<void> {
  const { run, state } = stored;
  await services.ledger.transaction(async (transaction) => {
    const row = await lockSchedule<StoredSchedule>(transaction, scheduleId);
    if (row?.openRun !== run.id) return;
    const succeeded = delivered && !hasFailed(stored);
    const failures = succeeded ? 0 : row.failures + 1;
    const checked = succeeded ? stepsOf(state, "checked")[0]?.memory : null;
    const memory = checked ? { ...checked, diverted: state.ending?.audience === "asker" } : row.memory;
    const pauses = row.paused === null && failures >= LIMITS.failuresInARow;
    const paused = pauses ? `it failed ${failures} times in a row` : row.paused;
    const nextAt = new Date(Math.min(row.nextAt.getTime(), recheckAt(memory, services.now())));
    await saveCourse(transaction, scheduleId, { ...row, nextAt, failures, memory, paused, openRun: null });
    if (!pauses) return;
    // This has the run delivered again, which is how its creator comes to be told.
    const event = stepEvent({ kind: "paused" }, `Paused ${scheduleId}: ${paused}`);
    await annotateRun(transaction, run.id, { ...event, at: new Date(services.now()).toISOString() });
  });
}
