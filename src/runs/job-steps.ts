import type { EventBody } from "../agent/events.ts";
import type { JobStep, Panel } from "../agent/job-events.ts";
import { eventsOf, type RunState } from "../agent/run-state.ts";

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
