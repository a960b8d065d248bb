import type { AgentContext } from "../../agent/context.ts";
import type { Effect } from "../../agent/events.ts";
import type { Panel } from "../../agent/job-events.ts";
import type { RunWithSource } from "../../runs/context.ts";

/** Fixes the terms that the run's audience is judged by. `personal` keeps it to its asker whatever it reads. */
export async function briefWithoutModel(run: RunWithSource, personal: boolean): Promise<void> {
  if (run.journal.state().briefing) return;
  await run.journal.record({
    type: "briefed",
    speaker: { kind: "errand" },
    ...run.terms,
    firstResult: (await run.history()).nextResult,
    earlier: {},
    usedPrivateHistory: personal,
  });
}

/** Records panels as an answer's are, so that they have footnotes and a follow-up can build on them. */
export async function reportPanels({ journal, language }: AgentContext, panels: readonly Panel[]): Promise<void> {
  const record = (effect: Effect) =>
    journal.record({ type: "tool-replied", tool: "board", code: null, fingerprint: effect.kind, effect });
  const [first, second] = panels;
  if (first?.result && !second)
    await record({ kind: "presented", presentation: { result: first.result, chart: first.chart, order: first.order } });
  const claims = panels.flatMap((panel) => panel.claims).map((claim) => ({ ...claim, checked: true }));
  await record({
    kind: "reported",
    report: { claims, withheld: 0, assumptions: [], notAnswered: null, withheldNotes: 0, language },
  });
}
