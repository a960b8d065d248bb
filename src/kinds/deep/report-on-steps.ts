import { reportAssignment } from "../../agent/deep/assignments.ts";
import { itemsOf, planOf, unitsOf } from "../../agent/deep/plan-state.ts";
import { stageOf } from "../../agent/deep/settlement.ts";
import type { Claim } from "../../agent/events.ts";
import { metersOf, ownMeters } from "../../agent/meters.ts";
import type { Stop } from "../../agent/next-step.ts";
import { eventsOf, type RunState } from "../../agent/run-state.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { runStage } from "./run-stage.ts";

const MOST_ASSUMPTIONS = 16;
const NOT_DETERMINED = "The data cannot answer this.";

/** Has the one answer written. If the model cannot be paid for or fails, the steps' own findings are the answer. */
export async function reportOnSteps(run: RunWithSource): Promise<Stop> {
  const { journal, command } = run;
  const state = journal.state();
  const claims = claimsOfSteps(state);
  if (state.results.size === 0) return withoutEvidence(state);

  if (stageOf(state) !== "report") await journal.record({ type: "stage-began", stage: "report" });
  const [all, own] = [metersOf(state).spent, ownMeters(state).spent];
  const { usd, tokens } = command.ceilings;
  const ceilings = { usd: usd - (all.usd - own.usd), tokens: tokens - (all.tokens - own.tokens), reserve: 0 };
  const assignment = reportAssignment(state);
  const stop = await runStage(run, {
    stage: "report",
    ceilings,
    assignment,
    items: itemsOf(state),
    mustReport: claims.length > 0,
  });

  if (claims.length > 0 && !journal.state().report?.claims.length) {
    const ofSteps = eventsOf(state, "step-settled").flatMap((step) => (step.claims.length > 0 ? step.assumptions : []));
    const assumptions = [...new Set([...(planOf(state)?.assumptions ?? []), ...ofSteps])].slice(0, MOST_ASSUMPTIONS);
    const language = eventsOf(state, "step-settled").find((step) => step.claims.length > 0)?.language;
    const report = { claims, withheld: 0, assumptions, notAnswered: null, withheldNotes: 0, language };
    await journal.record({ type: "assembled", report });
  }
  return stop;
}

function claimsOfSteps(state: RunState): Claim[] {
  return unitsOf(state).flatMap(({ item, settled }) =>
    (settled?.claims ?? []).map((claim) => {
      const { text, evidence } = claim;
      const isOfItem = item !== null && evidence.some((name) => state.results.get(name)?.read.item === item);
      return { ...claim, text: isOfItem && !text.includes(item) ? `${item}: ${text}` : text };
    }),
  );
}

/** There is nothing for a model to cite. What became of each step is told beneath. */
function withoutEvidence(state: RunState): Stop {
  const settled = eventsOf(state, "step-settled");
  if (settled.every(({ outcome }) => outcome === "undetermined"))
    return { reason: "declined", message: NOT_DETERMINED };
  return (settled.every(({ fault }) => fault) && settled[0]?.fault) || { reason: "no-findings" };
}
