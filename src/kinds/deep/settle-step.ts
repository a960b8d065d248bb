import { isOnlyAbout } from "../../agent/deep/items.ts";
import type { Unit } from "../../agent/deep/plan-state.ts";
import { settlementOf } from "../../agent/deep/settlement.ts";
import type { Run } from "../../runs/command.ts";
import type { RunContext } from "../../runs/context.ts";
import { loadState } from "../../runs/stored-run.ts";

/** Copies what a step found onto its run's record. The settlement comes last, so a crash before it repeats nothing. */
export async function settleStep(unit: Unit, step: Run, { journal, session }: RunContext): Promise<void> {
  const state = await loadState(session, step.id, "all");
  const settlement = settlementOf(unit.id, step.command, state);
  for (const name of settlement.evidence.filter((each) => !journal.state().results.has(each))) {
    const { read, result } = state.results.get(name) ?? {};
    if (!read || !result) continue;
    const item = unit.item !== null && isOnlyAbout(unit.item, { read, result }) ? unit.item : undefined;
    await journal.record({ type: "gathered", read: { ...read, item }, content: { result } });
  }
  await journal.record({ type: "step-settled", ...settlement });
}
