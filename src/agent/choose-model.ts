import { ECONOMY_SHARE, type ModelChoice, type Stage } from "../models/profiles.ts";
import { spentBy } from "./meters.ts";
import { eventsOf, type RunState } from "./run-state.ts";
import type { AgentCommand } from "./command.ts";

/** Which part of a run some work is. An ordinary run needs to say neither. */
export interface Staging {
  /** Default: `answer`. */
  readonly stage?: Stage;
  /** How much of the whole run's budget is spent, from 0 to 1. Default: what this record has spent of its ceiling. */
  readonly shareSpent?: () => number | Promise<number>;
}

export interface Candidate {
  readonly choice: ModelChoice;
  readonly economy: boolean;
}

/**
 * Who may make the next call: the first that the budget can afford does. A transcript that has gone over to the economy
 * model stays with it, since every change of model throws away the prompt cache and the thinking so far.
 */
export async function candidatesFor(command: AgentCommand, state: RunState, staging: Staging): Promise<Candidate[]> {
  const { model, profile } = command;
  if (!model) throw new Error("The run was admitted with no model.");
  const usual = { choice: profile?.stages[staging.stage ?? "answer"] ?? model, economy: false };
  if (!profile?.economy) return [usual];
  const thrifty = { choice: profile.economy, economy: true };
  if (eventsOf(state, "model-called").some(({ economy }) => economy)) return [thrifty];
  const unit = model.prices ? "usd" : "tokens";
  const share = (await staging.shareSpent?.()) ?? spentBy(state)[unit] / command.ceilings[unit];
  return share > ECONOMY_SHARE ? [thrifty] : [usual, thrifty];
}
