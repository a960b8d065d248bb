import type { ToolCall } from "../models/model.ts";
import { limitAhead, limitReached, timeLeftMs } from "./budget.ts";
import { promptsOf } from "./calls.ts";
import type { Choice, EventBody, Limit, StopReason } from "./events.ts";
import { reportNow } from "./limit-words.ts";
import { retryFor } from "./retry.ts";
import { eventsOf, type RunState, since } from "./run-state.ts";
import type { AgentCommand } from "./command.ts";
import { workflowOf } from "./workflows.ts";

const FIGURE_REFUSALS = 2;
const FIGURE_CODES: ReadonlySet<string | null> = new Set([
  "FIGURE_NOT_IN_EVIDENCE",
  "FACT_INVALID",
  "FACT_MEANINGLESS",
  "PLACEHOLDER_INVALID",
  "RESULT_UNKNOWN",
  "NAME_NOT_IN_SCHEMA",
]);

export interface Stop {
  readonly reason: StopReason;
  readonly message?: string;
  readonly choices?: readonly Choice[];
  readonly unsettled?: string;
  /** The person who stopped it. */
  readonly by?: string;
}

export type Step =
  | { readonly kind: "stop"; readonly stop: Stop }
  | { readonly kind: "call-tool"; readonly call: ToolCall }
  | { readonly kind: "tell"; readonly event: EventBody }
  | { readonly kind: "speak" };

/** What a run does next. It depends on the record alone, so a run resumes wherever it was left. */
export function nextStep(command: AgentCommand, state: RunState, now: number): Step {
  const finished = finishedBy(state);
  if (finished) return { kind: "stop", stop: finished };
  const [call] = state.pendingCalls;
  if (call) return { kind: "call-tool", call };

  const stop = cannotGoOn(command, state, now);
  if (stop) return { kind: "stop", stop };
  if (endedInProse(state)) {
    if (eventsOf(state, "nudged").length > 0) return { kind: "stop", stop: { reason: "ended-in-prose" } };
    return { kind: "tell", event: { type: "nudged", content: { text: nudge(command, state) } } };
  }
  const limit = state.warnedOf ? null : limitAhead(command, state, now);
  return limit ? { kind: "tell", event: warning(limit, command) } : { kind: "speak" };
}

export function warning(limit: Limit, command: AgentCommand): EventBody {
  return { type: "warned", limit, content: { text: reportNow(limit, command) } };
}

function nudge(command: AgentCommand, state: RunState): string {
  const { closing, tools } = workflowOf(command);
  const ranOut = eventsOf(state, "model-replied").at(-1)?.stop === "truncated";
  return (
    (ranOut ? "Your output ran out before you called a tool. Think less this time. " : "") +
    "The reader never sees prose, only what you send through tools. Go on with a tool call: to finish, call " +
    `${closing}${tools.includes("decline") ? ", or decline" : ""}.`
  );
}

function finishedBy(state: RunState): Stop | null {
  const prompt = promptsOf(state).at(-1);
  if (prompt && !prompt.decided) return { reason: "prompted" };
  const decision = prompt?.decided?.decision;
  if (decision === "abandoned") return { reason: "stopped", message: "I left this question for the new one." };
  if (decision === "lapsed" && prompt?.about === "consent")
    return { reason: "stopped", message: "I stopped waiting. Ask again if you still want this." };
  if (state.awaitsBriefing) return { reason: "switched" };
  if (state.reportAccepted || state.handedIn) return { reason: "reported" };
  if (eventsOf(state, "errand-step").some(({ ends }) => ends)) return { reason: "errand-done" };
  if (state.decline) return { reason: "declined" };
  if (state.sourceFault) return { reason: "source-error", message: state.sourceFault };
  const refusals = eventsOf(state, "tool-replied").filter(
    ({ tool, code }) => (tool === "compose_report" || tool === "decline") && FIGURE_CODES.has(code),
  );
  return refusals.length >= FIGURE_REFUSALS ? { reason: "figures-refused" } : null;
}

function cannotGoOn(command: AgentCommand, state: RunState, now: number): Stop | null {
  if (eventsOf(state, "model-replied").at(-1)?.stop === "refused") {
    return { reason: "model-error", message: "The model's provider refused this request. Try asking in other words." };
  }
  const limit = limitReached(command, state, now);
  if (limit) return { reason: limit };
  const retry = retryFor(state);
  const tooLate = retry?.kind === "wait" && retry.until - now >= timeLeftMs(command.ceilings, state, now);
  return retry?.kind === "give-up" || tooLate ? { reason: "model-error", message: retry.message } : null;
}

function endedInProse(state: RunState): boolean {
  const turn = eventsOf(state, "model-replied").at(-1);
  if (!turn || turn.calls.length > 0 || turn.stop === "paused" || turn.stop === "discarded") return false;
  return eventsOf(since(state, "model-replied"), "nudged").length === 0;
}
