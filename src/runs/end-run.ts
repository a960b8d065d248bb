import { conclude } from "../agent/conclude.ts";
import type { RunEvent } from "../agent/events.ts";
import type { Stop } from "../agent/next-step.ts";
import { applyEvent, type RunState, commandNow } from "../agent/run-state.ts";
import { forceEnd } from "../ledger/events.ts";
import { unfinishedRunsIn } from "../ledger/runs.ts";
import type { Run } from "./command.ts";
import { closeSteps } from "./close-steps.ts";
import type { CoreServices } from "./services.ts";
import { loadState } from "./stored-run.ts";

export const WAITED_TOO_LONG: Stop = {
  reason: "waited-too-long",
  message: "This question waited too long for its turn, so I closed it. Please ask again.",
};

/** Ends a run that this process does not own. Its worker lets go at its next heartbeat. False if it had ended. */
export async function endRun(run: Run, stop: Stop, services: CoreServices): Promise<boolean> {
  const state = await loadState(services.ledger, run.id, "facts");
  const ending = conclude(run.command, state, stop);
  const event: RunEvent = { type: "ended", at: new Date(services.now()).toISOString(), ...ending };
  if (!(await forceEnd(services.ledger, run.id, ending.status, event))) return false;
  services.observer?.recorded(event, run.command);
  services.tracer?.recorded(run, applyEvent(state, event));
  services.log.info({ runId: run.id, status: ending.status, stopReason: ending.stopReason }, "Run ended");
  await announceEnd(run, state, services);
  return true;
}

/**
 * Enqueues the delivery of the last message, unless `deliverHere` takes that on, and the thread's next question. A step
 * enqueues its run instead.
 */
export async function announceEnd(
  run: Run,
  state: RunState,
  services: CoreServices,
  deliverHere?: () => void,
): Promise<void> {
  const { enqueue, ledger } = services;
  const { job } = run.command;
  if (job.kind === "step") return enqueue.run({ id: job.of, queue: run.queue }, `after-${run.id}`);
  if (commandNow(run.command, state).workflow === "deep") await closeSteps(run, services);
  if (deliverHere) deliverHere();
  else enqueue.delivery(run.id, run.command.place, "final");
  const [next] = await unfinishedRunsIn(ledger, run.thread);
  if (next) enqueue.run(next, `after-${run.id}`);
}
