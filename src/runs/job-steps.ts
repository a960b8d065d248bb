import type { EventBody } from "../agent/events.ts";
import type { JobStep, Panel } from "../agent/job-events.ts";
import { eventsOf, type RunState } from "../agent/run-state.ts";
import { type ResultSet, sortedBy } from "../core/result-set.ts";

export function stepEvent(step: JobStep, summary: string, { ends = false } = {}): EventBody {
  return { type: "errand-step", summary, step, ends };
}

export function stepsOf<Kind extends JobStep["kind"]>(state: RunState, ...kinds: Kind[]): (JobStep & { kind: Kind })[] {
  const steps = eventsOf(state, "errand-step").map(({ step }) => step);
  return steps.filter((step): step is JobStep & { kind: Kind } => kinds.some((kind) => kind === step.kind));
}

/** All that a run has to show of saved queries. */
export function panelsOf(state: RunState): Panel[] {
  if (state.ending && state.ending.stopReason !== "errand-done" && state.ending.stopReason !== "source-error")
    return [];
  return [...stepsOf(state, "panel"), ...stepsOf(state, "checked")].flatMap(({ panel }) => panel ?? []);
}

/** A panel's rows, in the order that they are shown in. Null where it has none, or they are no longer stored. */
export function rowsOf({ result: name, order }: Panel, { results }: RunState): ResultSet | null {
  const result = results.get(name ?? "")?.result;
  return result ? sortedBy(result, order) : null;
}
