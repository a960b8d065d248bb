import type { Decider } from "../agent/hand-over-events.ts";
import type { JobStep } from "../agent/job-events.ts";
import { annotateRun } from "../ledger/annotations.ts";
import type { Session } from "../ledger/session.ts";
import type { Run } from "../runs/command.ts";
import { stepEvent } from "../runs/job-steps.ts";
import type { Person } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";
import { readRun } from "../runs/stored-command.ts";

export function deciderOf({ id, name }: Person): Decider {
  return { id, name };
}

export interface StepTransaction extends Session {
  /** Adds a step to the record of a run that has ended. */
  addStep(runId: string, step: JobStep, summary: string): Promise<void>;
}

/** Runs `work` in a transaction. Once that is committed, the message of each run that gained a step is sent again. */
export async function addingSteps<Value>(
  services: Services<"ledger" | "enqueue" | "log" | "now">,
  work: (transaction: StepTransaction) => Promise<Value>,
): Promise<Value> {
  const added: { run: Run; step: JobStep; summary: string }[] = [];
  const value = await services.ledger.transaction((transaction) =>
    work({
      ...transaction,
      async addStep(runId, step, summary) {
        const at = new Date(services.now()).toISOString();
        await annotateRun(transaction, runId, { ...stepEvent(step, summary), at });
        const run = await readRun(transaction, runId);
        if (run) added.push({ run, step, summary });
      },
    }),
  );
  for (const { run, step, summary } of added) {
    services.log.info({ runId: run.id, step: step.kind, by: "by" in step ? step.by.id : undefined }, summary);
    services.enqueue.delivery(run.id, run.command.place, "final", `amended-${run.lastSeq}`);
  }
  return value;
}
