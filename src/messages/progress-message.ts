import { isDiverted } from "../access/audience.ts";
import { callName, openPromptOf } from "../agent/calls.ts";
import { audienceFor } from "../agent/conclude.ts";
import { planState } from "../agent/deep/plan-state.ts";
import { stageOf } from "../agent/deep/settlement.ts";
import type { RunEvent } from "../agent/events.ts";
import { eventsOf, type RunState } from "../agent/run-state.ts";
import { WORKFLOWS } from "../agent/workflows.ts";
import { abilitiesOf } from "../core/abilities.ts";
import { countOf, listOf } from "../core/text.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { button } from "./buttons.ts";
import type { Message, Part } from "./message.ts";
import { promptMessage } from "./prompt-message.ts";
import { checklistOf } from "./step-parts.ts";

const STEPS_SHOWN = 3;
const TABLES_NAMED = 3;
const WORKING_PRIVATELY = { kind: "progress", done: [], now: "Working on it…" } as const;

/** What a run is doing, in plain words. It holds no figure, and no cell but the items of a deep run. */
export function progressOf(state: RunState, { named = true } = {}): Extract<Part, { kind: "progress" }> {
  if (stageOf(state))
    return { kind: "progress", done: [], now: presentStage(state), checklist: checklistOf(state, { named }) };
  const steps = state.events.flatMap(finishedStep).filter((step, index, all) => step !== all[index - 1]);
  const earlier = steps.length - STEPS_SHOWN;
  const done = earlier > 1 ? [countOf(earlier, "earlier step"), ...steps.slice(-STEPS_SHOWN)] : steps;
  return { kind: "progress", done, now: presentStep(state) };
}

export function progressMessage({ run, state }: StoredRun): Message {
  const isPrivate = isDiverted(audienceFor(run.command, state), run.command.place);
  // A goal is shown before its step has read anything, and so before it is known whether the answer will be private.
  const named = run.command.place.direct || !state.briefing?.policies || state.briefing.cleared;
  const progress = isPrivate ? WORKING_PRIVATELY : progressOf(state, { named });
  const stop: Part = { kind: "buttons", buttons: [button("stop", run.id, "Stop")] };
  const prompt = abilitiesOf(run.command.place).answersInPlace && openPromptOf(state);
  return prompt ? promptMessage(prompt, run.id, run.command) : { summary: progress.now, parts: [progress, stop] };
}

function finishedStep(event: RunEvent): string[] {
  if (event.type !== "tool-replied" || event.code !== null) return [];
  if (event.tool === "inspect_schema" || event.tool === "search_fields") return ["Looked through the catalogue"];
  if (event.effect?.kind === "switched") return [`Switched to ${WORKFLOWS[event.effect.workflow].title}`];
  if (event.effect?.kind !== "read") return [];
  const { kind, tables, operations, call } = event.effect.read;
  if (call) return [`Called ${callName(call)}`];
  if (operations) return [`Took the ${operations.kind} reading`];
  if (kind === "comparison") return ["Compared two plans"];
  if (kind === "plan") return ["Checked how a query would run"];
  return [`${kind === "profile" ? "Profiled" : "Read"} ${tablesInWords(tables)}`];
}

function presentStage(state: RunState): string {
  const steps = planState(state);
  if (steps.length === 0) return "Planning the investigation…";
  const over = steps.filter(({ isOver }) => isOver).length;
  return over === steps.length
    ? "Writing the report…"
    : `Investigating: ${over} of ${countOf(steps.length, "step")} done…`;
}

function presentStep(state: RunState): string {
  const last = state.events.findLast(({ type }) => !["model-called", "model-replied", "reader-replied"].includes(type));
  if (!last) return "Waiting for my turn…";
  if (last.type === "ended") return "Putting the answer together…";
  if (openPromptOf(state)) return "Waiting for an answer…";
  if (last.type === "call-started") return `Calling ${callName(last.call)}…`;
  if (last.type === "decided") return "Going on…";
  if (last.type === "read-started") {
    if (last.kind === "plan" || last.kind === "comparison") return "Checking how a query would run…";
    return last.kind === "reading" ? "Taking a reading…" : `Reading ${tablesInWords(last.tables)}…`;
  }
  if (last.type === "model-failed") return "The model is busy. Trying again…";
  if (state.warnedOf) return "Writing up what I have so far…";
  if (last.type === "tool-replied" && last.code !== null) {
    if (last.tool.startsWith("mcp__")) return "Going on without that call…";
    return last.name ? "That query did not work. Trying another way…" : "Checking the figures again…";
  }
  return eventsOf(state, "read-started").length > 0 ? "Working out the answer…" : "Reading the question…";
}

function tablesInWords(tables: readonly string[]): string {
  if (tables.length === 0) return "the data";
  const others = tables.length - TABLES_NAMED;
  return listOf(others > 1 ? [...tables.slice(0, TABLES_NAMED), `${others} other tables`] : tables);
}
