import { predatesPolicies } from "../../access/history.ts";
import { coversRights } from "../../access/rights.ts";
import { columnsOwed, groundsOf, stepAssignment, verifyAssignment } from "../../agent/deep/assignments.ts";
import { itemsOf, type Unit, unitsOf } from "../../agent/deep/plan-state.ts";
import { stageAfter, stageOf } from "../../agent/deep/settlement.ts";
import { ownMeters } from "../../agent/meters.ts";
import type { Stop } from "../../agent/next-step.ts";
import { firstStartOf, isDataRead, type RunState, since } from "../../agent/run-state.ts";
import type { RunWithSource } from "../../runs/context.ts";
import type { StepJob } from "../../runs/job.ts";
import { RIGHTS_CHANGED } from "../../runs/reading/with-source.ts";
import { loadState } from "../../runs/stored-run.ts";
import { runStage, type StageOrders } from "./run-stage.ts";

/** The part of a grant's money that only the verifier may spend. */
const VERIFIER_RESERVE = 0.15;
const VERIFIER_TURNS = 5;

/** Does one step of a deep run: the work, its verification and, after a rejection, both once more. */
export async function workOnStep(step: StepJob, run: RunWithSource): Promise<Stop> {
  const { journal, session } = run;
  const parent = await loadState(session, step.of, "all");
  const unit = unitsOf(parent).find(({ id }) => id === step.stepId);
  if (!unit || !parent.briefing || parent.ending) return { reason: "stopped" };
  // Findings made under two sets of rights must not meet in one answer.
  if (!coversRights(run.terms.rights, parent.briefing.rights) || predatesPolicies(run.terms, parent.briefing))
    return RIGHTS_CHANGED;

  if (!stageOf(journal.state())) await journal.record({ type: "stage-began", stage: "step" });
  for (;;) {
    const state = journal.state();
    const orders = await ordersFor(step, unit, parent, run);
    const isNew = since(state, "stage-began").events.every(({ type }) => type !== "briefed");
    // To the loop, a ceiling of no statements means a workflow that runs none, and so sets no limit.
    if (orders.stage === "step" && isNew && ownMeters(state).statements >= run.command.ceilings.statements)
      return { reason: "statements" };

    const stop = await runStage(run, orders);
    const next = stageAfter(journal.state());
    if (!next) return stop;
    await journal.record({ type: "stage-began", stage: next });
  }
}

/** What the planner was given of the thread, and all that the steps before this one read, each with the run that holds it. */
async function heldFor(unit: Unit, parent: RunState, { session }: RunWithSource) {
  const ofThread = parent.briefing?.earlier ?? {};
  const steps = groundsOf(unit, parent).flatMap(({ granted }) => granted?.runId ?? []);
  const held = [...new Set([...Object.values(ofThread), ...steps])].map(async (holder) =>
    [...(await loadState(session, holder, "facts")).results.values()]
      .filter(({ read, recalled }) =>
        steps.includes(holder) ? isDataRead(read) && !recalled : ofThread[read.name] === holder,
      )
      .map(({ read }) => ({ read, holder })),
  );
  return (await Promise.all(held)).flat();
}

async function ordersFor(step: StepJob, unit: Unit, parent: RunState, run: RunWithSource): Promise<StageOrders> {
  const state = run.journal.state();
  // Every step has the same deadline, however long it waited for a worker.
  const deadlineMs = Date.parse(step.until) - (firstStartOf(state) ?? Date.parse(step.at));
  if (stageOf(state) === "verify") {
    const ceilings = { deadlineMs, turns: VERIFIER_TURNS, reserve: 0 };
    return { stage: "verify", ceilings, assignment: verifyAssignment(unit, parent, state) };
  }
  const { usd, tokens } = run.command.ceilings;
  const citable = groundsOf(unit, parent).flatMap(({ settled }) => settled?.evidence ?? []);
  const held = await heldFor(unit, parent, run);
  return {
    stage: "step",
    ceilings: { deadlineMs, usd: usd * (1 - VERIFIER_RESERVE), tokens: Math.floor(tokens * (1 - VERIFIER_RESERVE)) },
    assignment: stepAssignment(unit, parent, state),
    earlier: Object.fromEntries([
      ...held.map(({ read, holder }) => [read.name, holder] as const),
      ...citable.map((name) => [name, step.of] as const),
    ]),
    held: held.flatMap(({ read }) => (citable.includes(read.name) ? [] : read)),
    firstResult: parent.briefing?.firstResult,
    columns: columnsOwed(unit, parent).map(({ column }) => column),
    items: itemsOf(parent),
  };
}
