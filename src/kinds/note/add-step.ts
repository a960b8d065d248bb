import type { Decider } from "../../agent/hand-over-events.ts";
import type { JobStep } from "../../agent/job-events.ts";
import { annotateRun } from "../../ledger/annotations.ts";
import type { Session } from "../../ledger/session.ts";
import { stepEvent } from "../../runs/job-steps.ts";
import type { Person } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import { readRun } from "../../runs/stored-command.ts";

export function deciderOf({ id, name }: Person): Decider {
  return { id, name };
}

/** Adds a step to a run that has ended. Call what it returns once the transaction is committed. */
export async function addStep(
  transaction: Session,
  { runId, step, summary }: { runId: string; step: JobStep; summary: string },
  services: Services<"enqueue" | "log" | "now">,
): Promise<() => void> {
  await annotateRun(transaction, runId, { ...stepEvent(step, summary), at: new Date(services.now()).toISOString() });
  const run = await readRun(transaction, runId);
  return () => {
    services.log.info({ runId, step: step.kind, by: "by" in step ? step.by.id : undefined }, summary);
    if (run) services.enqueue.delivery(runId, run.command.place, "final", `amended-${run.lastSeq}`);
  };
}
