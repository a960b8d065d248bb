import { conclude } from "../agent/conclude.ts";
import type { RunEvent } from "../agent/events.ts";
import { eventsOf, type RunState } from "../agent/run-state.ts";
import { addingSteps, type StepTransaction } from "../kinds/adding-steps.ts";
import { forceEnd } from "../ledger/events.ts";
import { seizeRun } from "../ledger/withdrawals.ts";
import { announceEnd } from "../runs/end-run.ts";
import type { CoreServices } from "../runs/services.ts";
import { readRun } from "../runs/stored-command.ts";
import { loadState, type StoredRun } from "../runs/stored-run.ts";

const STOPPED = { reason: "stopped", message: "Stopped by an admin." } as const;

type Change = (stored: StoredRun, transaction: StepTransaction, at: string) => Promise<void>;

/** The runs that a run started: its hand-overs and, of a deep run, its steps. */
export function childRunsOf(state: RunState): string[] {
  const handOvers = [...eventsOf(state, "approved"), ...eventsOf(state, "download-asked")];
  return [...handOvers.map(({ handOver }) => handOver), ...eventsOf(state, "step-granted").map(({ runId }) => runId)];
}

/**
 * Stops a run and all its child runs, and changes each, in one transaction. Stopping moves a run's epoch on, so its
 * worker can append nothing more. Returns them as they were found.
 */
export async function withdraw(runId: string, change: Change, services: CoreServices): Promise<StoredRun[]> {
  const at = new Date(services.now()).toISOString();

  async function withFamily(id: string, transaction: StepTransaction): Promise<StoredRun[]> {
    await seizeRun(transaction, id);
    const run = await readRun(transaction, id);
    if (!run) return [];
    if (run.state !== "ended") {
      const ending = conclude(run.command, await loadState(transaction, id, "facts"), STOPPED);
      const event: RunEvent = { type: "ended", at, ...ending };
      await forceEnd(transaction, id, ending.status, event);
    }
    const state = await loadState(transaction, id, "facts");
    await change({ run, state }, transaction, at);
    const family = [{ run, state }];
    for (const child of childRunsOf(state)) family.push(...(await withFamily(child, transaction)));
    return family;
  }

  const family = await addingSteps(services, (transaction) => withFamily(runId, transaction));
  for (const { run, state } of family) {
    services.enqueue.delivery(run.id, run.command.place, "final", `withdrawn-${run.lastSeq}`);
    if (run.state !== "ended") await announceEnd(run, state, services);
  }
  return family;
}
