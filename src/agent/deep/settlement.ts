import { readsCovered } from "../conclude.ts";
import { ownMeters } from "../meters.ts";
import { eventsOf, isDataRead, type RunState, since } from "../run-state.ts";
import type { DeepStage, AgentCommand } from "../command.ts";
import { ownBilledShare } from "../allowance.ts";
import type { Settlement, StepOutcome } from "./events.ts";

const MOST_ATTEMPTS = 2;

export function stageOf(state: RunState): DeepStage | null {
  return eventsOf(state, "stage-began").at(-1)?.stage ?? null;
}

export function judgementIn(state: Pick<RunState, "events">): { met: boolean; reason: string } | null {
  const effect = eventsOf(state, "tool-replied").findLast((reply) => reply.effect?.kind === "judged")?.effect;
  return effect?.kind === "judged" ? effect : null;
}

/** What a step does when its present stage has stopped. One that reached a limit could not act on a judgement. */
export function stageAfter(state: RunState): DeepStage | null {
  if (stageOf(state) === "step") return hasFinding(state) && !state.warnedOf ? "verify" : null;
  const isRejected = judgementIn(since(state, "stage-began"))?.met === false;
  return isRejected && attemptsOf(state) < MOST_ATTEMPTS ? "step" : null;
}

/** What a step that has ended hands back, from its own record. */
export function settlementOf(step: string, command: AgentCommand, state: RunState): Settlement {
  const outcome = outcomeOf(state);
  const { report, decline, ending } = state;
  const { turns, statements, databaseMs, usage, spent } = ownMeters(state);
  const judgement = judgementIn(state);
  const claims = decline ? [] : (report?.claims ?? []);
  const cited = claims.flatMap(({ evidence }) => evidence);
  const read = [...state.results.values()].flatMap((stored) =>
    isDataRead(stored.read) && !stored.read.staged ? stored.read.name : [],
  );
  const uncited = outcome === "cut-short" || outcome === "undetermined" ? read : [];
  return {
    step,
    outcome,
    claims,
    language: report?.language,
    assumptions: report?.assumptions ?? [],
    missing: decline?.message ?? report?.notAnswered ?? null,
    objection: judgement?.met === false ? judgement.reason : null,
    evidence: [...new Set([...cited, ...uncited])],
    attempts: attemptsOf(state),
    ...(outcome === "cut-short" && { limit: ending?.limit ?? "deadline" }),
    ...(outcome === "failed" && ending && { fault: { reason: ending.stopReason, message: ending.message } }),
    covered: readsCovered(command, state),
    nextResult: state.nextResult,
    used: { turns, statements, databaseMs, billedShare: ownBilledShare(state), usage, spent },
  };
}

function outcomeOf(state: RunState): StepOutcome {
  const { ending } = state;
  if (!ending || ending.status === "cancelled") return "stopped";
  if (ending.stopReason === "rights-changed") return "failed";
  if (stageOf(state) === "verify") {
    const judgement = judgementIn(since(state, "stage-began"));
    if (!judgement) return "unverified";
    return !judgement.met ? "rejected" : state.decline ? "undetermined" : "verified";
  }
  if (ending.limit || ending.stopReason === "waited-too-long") return "cut-short";
  return hasFinding(state) ? "unverified" : "failed";
}

function hasFinding({ report, decline }: RunState): boolean {
  return decline !== null || (report?.claims.length ?? 0) > 0;
}

function attemptsOf(state: RunState): number {
  return eventsOf(state, "stage-began").filter(({ stage }) => stage === "step").length;
}
