import type { EventBody } from "../../agent/events.ts";
import { eventsOf, type RunState } from "../../agent/run-state.ts";
import { annotateRun } from "../../ledger/annotations.ts";
import type { Session } from "../../ledger/session.ts";
import { findRun } from "../../ledger/runs.ts";
import type { Command } from "../../runs/command.ts";
import type { Person } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";

export type Signer = Pick<Person, "id" | "name">;

/** What notes and verified answers record of a run. It quotes no question. This is a released format. */
export type Step =
  | { readonly kind: "note-proposed" }
  | { readonly kind: "note-decided"; readonly decision: "confirmed" | "dropped" | "removed"; readonly by: Signer }
  | { readonly kind: "verified" | "unverified"; readonly id: string; readonly by: Signer }
  /** `by` is its verifier, who is owed word of it. */
  | { readonly kind: "set-aside"; readonly id: string; readonly by: Signer };

export function signerOf({ id, name }: Person): Signer {
  return { id, name };
}

export function stepEvent(step: Step, summary: string): EventBody {
  return { type: "errand-step", summary, step };
}

export function stepsOf<Kind extends Step["kind"]>(state: RunState, ...kinds: Kind[]): (Step & { kind: Kind })[] {
  const steps = eventsOf(state, "errand-step").map(({ step }) => step as Step);
  return steps.filter((step): step is Step & { kind: Kind } => kinds.some((kind) => kind === step.kind));
}

/** Adds a step to a run that has ended. Call what it returns once the transaction is committed. */
export async function addStep(
  transaction: Session,
  { runId, step, summary }: { runId: string; step: Step; summary: string },
  services: Services,
): Promise<() => void> {
  await annotateRun(transaction, runId, { ...stepEvent(step, summary), at: new Date(services.now()).toISOString() });
  const run = await findRun<Command>(transaction, runId);
  return () => {
    services.log.info({ runId, step: step.kind, by: step.kind === "note-proposed" ? undefined : step.by.id }, summary);
    if (run) services.doorbell.delivery(runId, run.command.place, "final", `amended-${run.lastSeq}`);
  };
}
