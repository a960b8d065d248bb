import { ECONOMY_SHARE, type ModelChoice } from "../models/profiles.ts";
import { spentBy } from "./meters.ts";
import { eventsOf, type RunState } from "./run-state.ts";
import type { AgentCommand } from "./command.ts";

/** How much of the whole run's budget is spent, from 0 to 1. Default: what this record has spent of its ceiling. */
export type ShareSpent = () => number | Promise<number>;

export interface Candidate {
  readonly choice: ModelChoice;
  readonly economy: boolean;
}

/**
 * Who may make the next call: the first that the budget can afford does. A transcript that has gone over to the economy
 * model stays with it, since every change of model throws away the prompt cache and the thinking so far.
 */
export async function candidatesFor(
  command: AgentCommand,
  state: RunState,
  shareSpent?: ShareSpent,
): Promise<Candidate[]> {
  const { model, profile, stage = "answer" } = command;
  if (!model) throw new Error("The run was admitted with no model.");
  const usual = { choice: profile?.stages[stage] ?? model, economy: false };
  if (!profile?.economy) return [usual];
  const thrifty = { choice: profile.economy, economy: true };
  if (eventsOf(state, "model-called").some(({ economy }) => economy)) return [thrifty];
  const unit = model.prices ? "usd" : "tokens";
  const share = (await shareSpent?.()) ?? spentBy(state)[unit] / command.ceilings[unit];
  return share > ECONOMY_SHARE ? [thrifty] : [usual, thrifty];
}
