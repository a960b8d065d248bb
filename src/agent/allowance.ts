import { type Allowance, DEFAULT_BILLING, GIB } from "../engines/billing.ts";
import type { AgentContext } from "./context.ts";
import { eventsOf, type RunState } from "./run-state.ts";

/** How much of a run's cap on bytes billed is used or held, not counting its steps. */
export function ownBilledShare(state: RunState): number {
  return eventsOf(state, "billed").reduce((total, { share }) => total + share, 0);
}

/** Kept on the ledger, so that it holds across resumes. A deep run's step has the share that it was granted. */
export function allowanceOf({ journal, command, sourceSettings }: AgentContext): Allowance {
  const runBytes = (sourceSettings.billing ?? DEFAULT_BILLING).runGib * GIB;
  return {
    bytesLeft() {
      const state = journal.state();
      const ofSteps = eventsOf(state, "step-settled").reduce((total, { used }) => total + (used.billedShare ?? 0), 0);
      return Math.round(((command.ceilings.billedShare ?? 1) - ownBilledShare(state) - ofSteps) * runBytes);
    },
    charge: (bytes) => journal.record({ type: "billed", bytes, share: bytes / runBytes }),
  };
}

/** For an approved statement, which has a cap of its own and leaves the run's untouched. */
export function approvedAllowance({ journal, sourceSettings }: AgentContext): Allowance {
  return {
    statementBytes: (sourceSettings.billing ?? DEFAULT_BILLING).fullGib * GIB,
    bytesLeft: () => Infinity,
    charge: (bytes) => journal.record({ type: "billed", bytes, share: 0 }),
  };
}
