import type { ModelRequest, Usage } from "../models/model.ts";
import { costOf, estimateInputTokens } from "../models/prices.ts";
import type { ModelChoice } from "../models/profiles.ts";
import { waitedMs } from "./calls.ts";
import type { AgentCommand, Ceilings } from "./command.ts";
import type { AgentContext } from "./context.ts";
import type { Charge, Limit } from "./events.ts";
import { metersOf, spentBy } from "./meters.ts";
import { eventsOf, firstStartOf, type RunState, since } from "./run-state.ts";

const WARNING_TURNS = 2;
const WARNING_MS = 20_000;
/** After a warning: one turn to present, one to report, and one to mend a refusal. */
const TURNS_AFTER_A_WARNING = 3;
const DATABASE_ERRORS_IN_A_ROW = 3;
const STALE_TURNS_IN_A_ROW = 6;
/** The share of the money that only reporting may spend. */
export const REPORT_RESERVE = 0.2;
/** A call with less room than this could not think and still report. */
const LEAST_OUTPUT_TOKENS = 1_024;

/** The limit that is so close that the model must stop reading and report. */
export function limitAhead(command: AgentCommand, state: RunState, now: number): Limit | null {
  const { ceilings } = command;
  const meters = metersOf(state);
  if (meters.failedRepairs >= DATABASE_ERRORS_IN_A_ROW) return "repairs";
  if (ceilings.statements > 0 && meters.statements >= ceilings.statements) return "statements";
  if (ceilings.statements > 0 && meters.databaseMs >= ceilings.databaseMs) return "database-time";
  if (meters.turns >= ceilings.turns - WARNING_TURNS) return "turns";
  if (timeLeftMs(ceilings, state, now) <= WARNING_MS) return "deadline";
  if (meters.staleTurns >= STALE_TURNS_IN_A_ROW) return "no-progress";
  return null;
}

/** The limit that forbids another model call. */
export function limitReached(command: AgentCommand, state: RunState, now: number): Limit | null {
  if (timeLeftMs(command.ceilings, state, now) <= 0) return "deadline";
  if (eventsOf(state, "model-replied").length >= command.ceilings.turns) return "turns";
  const turnsSinceWarning = eventsOf(since(state, "warned"), "model-replied").length;
  return turnsSinceWarning >= TURNS_AFTER_A_WARNING ? state.warnedOf : null;
}

export function timeLeftMs(ceilings: Ceilings, state: RunState, now: number): number {
  return ceilings.deadlineMs - (now - (firstStartOf(state) ?? now)) + waitedMs(state, now);
}

export function chargeFor(usage: Usage, model: ModelChoice): Charge {
  return { usd: model.prices ? costOf(usage, model.prices) : 0, tokens: usage.inputTokens + usage.outputTokens };
}

/** What the smallest call that is allowed must reserve. */
export function leastCallOf(inputTokens: number, model: ModelChoice): Charge {
  return worstCaseOf(inputTokens, LEAST_OUTPUT_TOKENS, model);
}

function worstCaseOf(inputTokens: number, outputTokens: number, model: ModelChoice): Charge {
  return chargeFor({ inputTokens, cachedTokens: 0, cacheWriteTokens: inputTokens, outputTokens }, model);
}

type Budget = Charge & Pick<Ceilings, "reserve" | "outputShare">;

export interface Reservation {
  readonly maxOutputTokens: number;
  readonly reserved: Charge;
}

/**
 * The most that the next call may produce, and its worst-case cost: nothing found in the cache, and every output token
 * used. Null when the run cannot afford it. Until the model is told to report, the reserve is out of reach.
 */
export function reservationFor(
  request: Omit<ModelRequest, "maxOutputTokens">,
  { model, state, budget }: { model: ModelChoice; state: RunState; budget: Budget },
): Reservation | null {
  const unit = model.prices ? "usd" : "tokens";
  const { reserve = REPORT_RESERVE, outputShare = 1 } = budget;
  const unspent = budget[unit] * (state.warnedOf ? 1 : 1 - reserve) - spentBy(state)[unit];
  const inputTokens = estimateInputTokens(request);
  const worstCase = (outputTokens: number) => worstCaseOf(inputTokens, outputTokens, model);

  const [inputOnly, whole] = [worstCase(0)[unit], worstCase(model.maxOutputTokens)[unit]];
  const left = Math.min(
    unspent,
    Math.max(inputOnly + budget[unit] * outputShare, worstCase(2 * LEAST_OUTPUT_TOKENS)[unit]),
  );
  const affordableShare = whole <= left ? 1 : (left - inputOnly) / (whole - inputOnly);
  const maxOutputTokens = Math.floor(model.maxOutputTokens * affordableShare);
  if (maxOutputTokens < Math.min(LEAST_OUTPUT_TOKENS, model.maxOutputTokens)) return null;
  return { maxOutputTokens, reserved: worstCase(maxOutputTokens) };
}

/** Gives `work` a signal that aborts at the run's deadline, or when the worker must let go of the run. */
export async function beforeDeadline<Value>(
  run: AgentContext,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  run.signal.throwIfAborted();
  const controller = new AbortController();
  const abort = () => controller.abort();
  const deadline = setTimeout(abort, timeLeftMs(run.command.ceilings, run.journal.state(), run.now()));
  run.signal.addEventListener("abort", abort);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(deadline);
    run.signal.removeEventListener("abort", abort);
  }
}
