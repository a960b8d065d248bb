import { refuse } from "../../core/refusal.ts";
import { baseQueue } from "../../runs/enqueue.ts";
import { awaitsAutoRun, grantOf, outcomeOf } from "../../runs/grant-state.ts";
import type { HandOverJob } from "../../runs/job.ts";
import type { Services } from "../../runs/services.ts";
import { loadRun, type StoredRun } from "../../runs/stored-run.ts";
import { amendRun } from "./amend-run.ts";

const DONE_BEFORE = refuse("ALREADY_DONE", "It is on the ledger already.");

// Both are steps of a delivery, which the sweeper sees to its end, so a crash can lose neither. Both are safe to repeat.

/** Starts the hand-over that the gate let through. */
export async function startAutoRun(stored: StoredRun, services: Services): Promise<void> {
  if (!awaitsAutoRun(grantOf(stored.state))) return;
  await amendRun(stored, { services, queue: baseQueue(stored.run.queue) }, ({ stored: { state }, handOver }) =>
    awaitsAutoRun(grantOf(state)) ? { type: "approved", by: null, handOver } : DONE_BEFORE,
  );
}

/** Tells the run that a hand-over came from what came of it. */
export async function reportBack(
  { of }: HandOverJob,
  { run }: StoredRun,
  result: { done: boolean; outcome: string },
  services: Services,
): Promise<void> {
  const parent = await loadRun(services.ledger, of);
  if (!parent) return;
  await amendRun(parent, { services, queue: baseQueue(run.queue) }, ({ stored: { state } }) =>
    outcomeOf(state, run.id) ? DONE_BEFORE : { type: "handed-over", handOver: run.id, ...result },
  );
}
