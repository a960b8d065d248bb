import { type Audience, audienceOfAll } from "../access/audience.ts";
import { holdsPolicies } from "../access/policy-hash.ts";
import type { Ending, Limit, Status, StopReason } from "./events.ts";
import { isLimit } from "./limit-words.ts";
import type { Stop } from "./next-step.ts";
import { eventsOf, type RunState, commandNow } from "./run-state.ts";
import type { AgentCommand } from "./command.ts";
import { WORKFLOWS } from "./workflows.ts";

const FAULTS: ReadonlySet<StopReason> = new Set([
  "model-error",
  "source-error",
  "rights-changed",
  "waited-too-long",
  "hand-over-refused",
  "crashed",
  "internal-error",
]);

/** An ambiguous question, with the reading that its asker has chosen. */
export function withMeaning(question: string, meaning: string): string {
  return `${question}\n(Meaning: ${meaning})`;
}

/** How a run that has stopped is judged: a pure function of its record. */
export function conclude(command: AgentCommand, state: RunState, stop: Stop): Ending {
  const limit: Limit | undefined = isLimit(stop.reason) ? stop.reason : (state.warnedOf ?? undefined);
  const ending = { stopReason: stop.reason, message: stop.message, limit, audience: audienceFor(command, state) };
  if (stop.reason === "stopped" || stop.reason === "question-deleted")
    return { ...ending, status: "cancelled", shortfalls: [], by: stop.by };
  if (stop.reason === "handed-over" || stop.reason === "errand-done")
    return { ...ending, status: "answered", shortfalls: [] };
  if (state.decline) {
    const { reason, message, options } = state.decline;
    const choices = options.map((label) => ({
      label,
      question: reason === "ambiguous" ? withMeaning(command.question, label) : label,
    }));
    return { ...ending, status: "declined", shortfalls: [], message, choices };
  }
  const { choices, unsettled } = stop;
  if (stop.reason === "declined") return { ...ending, status: "declined", shortfalls: [], choices, unsettled };

  const { verdict } = WORKFLOWS[commandNow(command, state).workflow];
  const shortfalls = verdict.shortfalls(state);
  const unmet: Status = FAULTS.has(stop.reason) ? "failed" : "unanswered";
  const answered = shortfalls.length === 0 && stop.reason !== "rights-changed";
  return { ...ending, status: answered ? "answered" : unmet, verdict: verdict.id, shortfalls, choices };
}

/**
 * Of its own source. A statement that failed counts too, because an engine's error can quote a cell. So does any run of a workflow that
 * is not open to everyone, because whatever it says, even in a decline, can come from the physical catalogue.
 */
export function readsCovered(command: AgentCommand, state: RunState): boolean {
  const { policies = "" } = state.briefing ?? {};
  if (holdsPolicies(policies) && WORKFLOWS[commandNow(command, state).workflow].openTo !== "everyone") return true;
  const recalled = [...eventsOf(state, "recalled"), ...eventsOf(state, "consulted")].map(({ read }) => read);
  const offered = eventsOf(state, "offered").map(({ offer }) => offer);
  const drafted = state.draft ? [state.draft] : [];
  const steps = eventsOf(state, "step-settled");
  const turns = eventsOf(state, "model-replied");
  return [...eventsOf(state, "read-started"), ...turns, ...steps, ...recalled, ...offered, ...drafted].some(
    (part) => part.covered && !("source" in part && part.source),
  );
}

/** Who may read of a run, going by what it has touched so far. */
export function audienceFor(command: AgentCommand, state: RunState): Audience {
  const { usedPrivateHistory = false, cleared = false } = state.briefing ?? {};
  const { confidential, workflow } = commandNow(command, state);
  const covered = readsCovered(command, state) || WORKFLOWS[workflow].openTo === "admins";
  return audienceOfAll({ covered, usedPrivateHistory, confidential, cleared }, state.otherSources);
}
