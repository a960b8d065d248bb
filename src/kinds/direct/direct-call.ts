import { randomUUID } from "node:crypto";
import { DateTime } from "luxon";
import { z } from "zod";
import { asEvidence } from "../../agent/as-evidence.ts";
import { callTool } from "../../agent/call-tool.ts";
import { type AgentContext, semanticsOf } from "../../agent/context.ts";
import type { Stop } from "../../agent/next-step.ts";
import { fiscalLines } from "../../agent/opening.ts";
import { eventsOf } from "../../agent/run-state.ts";
import { toolsOf } from "../../agent/tools/index.ts";
import { defineTool, done, type Tool } from "../../agent/tools/tool.ts";
import { fence } from "../../core/fence.ts";
import { Writer } from "../../facts/writer.ts";
import { changeFinding } from "../../reader/write-finding.ts";
import type { RunWithSource } from "../../runs/context.ts";
import type { DirectCall } from "../../runs/job.ts";
import { describeModel } from "../../semantic/catalogue/describe-model.ts";

const NO_METRICS: Stop = {
  reason: "declined",
  message: "This source has no defined metrics. Use ask, or have a semantic model drafted with “footnote init”.",
};

/** A model has this in its prompt. A client has no prompt, so it must be able to ask. */
const LIST_FIELDS = defineTool({
  name: "list_fields",
  description: "Lists the defined metrics, with the team's calendar and note.",
  input: z.unknown(),
  example: {},
  async run(_input, run) {
    const { command } = run;
    const now = DateTime.fromISO(command.now, { zone: command.timeZone, locale: "en-US" });
    const calendar = [`Today is ${now.toISODate()} in ${command.timeZone}.`, ...fiscalLines(now, run)];
    const fields = fence("fields", describeModel(semanticsOf(run).model));
    const words = run.note ? ["What the team's words mean:", fence("note", run.note)] : [];
    return done([...calendar, fields, ...words].join("\n"));
  },
});

/** Makes the one call that a client named, with no model, by the path and under the checks that a model's calls take. */
export async function workOnDirectCall(direct: DirectCall, run: RunWithSource): Promise<Stop> {
  const { journal, terms } = run;
  if (!run.semantics) return NO_METRICS;
  if (!journal.state().briefing) {
    const fresh = { firstResult: 1, earlier: {}, usedPrivateHistory: false };
    await journal.record({ type: "briefed", speaker: { kind: "client" }, ...terms, ...fresh });
  }
  const tools: Tool[] = [...toolsOf(run), LIST_FIELDS];
  const call = (name: string, input: unknown) => callTool({ id: randomUUID(), name, input }, tools, run);
  const replies = () => eventsOf(journal.state(), "tool-replied");

  if (replies().length === 0) await call(direct.tool, direct.input);
  const { sourceFault, results } = journal.state();
  if (sourceFault) return { reason: "source-error", message: sourceFault };
  const code = replies()[0]?.code;
  if (code) return { reason: "declined", message: `${direct.tool} was refused: ${code}.` };
  if (results.size === 0) return { reason: "errand-done" };

  const { chart, facts } = findingOf(direct, run);
  if (chart && !journal.state().presentation) await call("present_answer", { result: "r1", chart });
  // A chart that was refused costs only the picture.
  if (!journal.state().presentation) await call("present_answer", { result: "r1" });
  if (facts.length > 0 && !journal.state().report) await call("compose_report", { facts });
  return { reason: "errand-done" };
}

function findingOf({ tool, chart }: DirectCall, run: AgentContext): { chart: unknown; facts: readonly unknown[] } {
  const { read, result } = run.journal.state().results.get("r1") ?? {};
  if (tool !== "explain_change" || !read || !result) return { chart, facts: [] };
  return changeFinding(asEvidence(read, result, run.command), new Writer(run.language));
}
