import { conclude } from "../agent/conclude.ts";
import { unitsOf } from "../agent/deep/plan-state.ts";
import { settlementOf } from "../agent/deep/settlement.ts";
import type { RunEvent } from "../agent/events.ts";
import { applyEvent } from "../agent/run-state.ts";
import { annotateRun, lockRun } from "../ledger/annotations.ts";
import { forceEnd } from "../ledger/events.ts";
import { stepRunsOf } from "../ledger/steps.ts";
import type { Run } from "./command.ts";
import type { Services } from "./services.ts";
import { runsFrom } from "./stored-command.ts";
import { loadState } from "./stored-run.ts";

/**
 * Ends the steps that were still out when their run ended, and puts what they cost on its record. Their workers let go
 * at the next heartbeat. What they found is not taken in: the run's audience was decided without it.
 */
export async function closeSteps(run: Run, services: Services<"ledger" | "tracer" | "now">): Promise<void> {
  const { ledger } = services;
  const at = new Date(services.now()).toISOString();
  const steps = await runsFrom(stepRunsOf(ledger, run.id));
  if (steps.length === 0) return;
  for (const step of steps.filter(({ state }) => state !== "ended")) {
    const state = await loadState(ledger, step.id, "facts");
    const ended: RunEvent = { type: "ended", at, ...conclude(step.command, state, { reason: "stopped" }) };
    if (await forceEnd(ledger, step.id, ended.status, ended)) services.tracer?.recorded(step, applyEvent(state, ended));
  }

  await ledger.transaction(async (transaction) => {
    await lockRun(transaction, run.id);
    for (const unit of unitsOf(await loadState(transaction, run.id, "facts"))) {
      const step = steps.find(({ id }) => id === unit.granted?.runId);
      if (!step || unit.settled) continue;
      const state = await loadState(transaction, step.id, "facts");
      const { used, covered, attempts, nextResult } = settlementOf(unit.id, step.command, state);
      const nothing = { claims: [], assumptions: [], missing: null, objection: null, evidence: [] };
      const facts = { step: unit.id, outcome: "stopped", used, covered, attempts, nextResult } as const;
      const settled: RunEvent = { type: "step-settled", at, ...facts, ...nothing };
      await annotateRun(transaction, run.id, settled);
    }
  });
}
