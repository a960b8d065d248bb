import { listOf } from "../../core/text.ts";
import { eventsOf } from "../run-state.ts";
import type { DeepStage } from "../command.ts";
import { withQuotes } from "../tools/compose-report.ts";
import { toolsFor } from "../tools/index.ts";
import { judgeStep } from "../tools/judge-step.ts";
import { presentFinding } from "../tools/present-answer.ts";
import { refused, type Tool } from "../tools/tool.ts";
import { writePlan } from "../tools/write-plan.ts";
import { citedBy } from "../verdict.ts";
import type { AgentContext } from "../context.ts";
import { DEEP_STAGES } from "../workflows/deep.ts";
import { columnIndex } from "./map-rows.ts";

const OWN_TOOLS: Record<DeepStage, readonly Tool[]> = {
  plan: [writePlan],
  step: [],
  verify: [judgeStep],
  report: [presentFinding],
};

export interface Demands {
  /** Columns that later steps map over, so that the finding must cite a result with each. */
  readonly columns?: readonly string[];
  /** Steps have found something, which a decline would throw away. */
  readonly mustReport?: boolean;
}

/** Demands change what the tools accept and not how they are shown, so all steps share one cached prefix. */
export function stageTools(stage: DeepStage, run: AgentContext, { columns = [], mustReport = false }: Demands): Tool[] {
  // A playbook says what to read, which is settled by the time of a verdict or the report.
  const skills = stage === "plan" || stage === "step" ? run.skills : [];
  return [...OWN_TOOLS[stage], ...toolsFor(DEEP_STAGES[stage], { ...run, skills })].map((tool) => {
    if (tool.name === "compose_report" && columns.length > 0) return needingColumns(tool, columns);
    if (tool.name === "compose_report" && eventsOf(run.journal.state(), "gathered").some(({ read }) => read.call))
      return withQuotes(tool);
    if (tool.name !== "decline" || !mustReport) return tool;
    const message =
      "The steps have findings. Report them with compose_report, and name what is missing in notAnswered.";
    return { ...tool, run: async () => refused({ code: "FINDINGS_UNREPORTED", message }) };
  });
}

function needingColumns(tool: Tool, columns: readonly string[]): Tool {
  const code = "COLUMN_NOT_CITED";
  return {
    ...tool,
    async run(input, run, call) {
      const outcome = await tool.run(input, run, call);
      const state = run.journal.state();
      const wasTold = eventsOf(state, "tool-replied").some((reply) => reply.code === code);
      if (outcome.code !== null || outcome.effect?.kind !== "reported" || wasTold || state.warnedOf) return outcome;
      const cited = citedBy({ ...state, report: outcome.effect.report });
      const lacking = columns.filter((column) => cited.every((read) => columnIndex(read, column) < 0));
      if (lacking.length === 0) return outcome;
      const names = listOf(lacking.map((column) => JSON.stringify(column)));
      const message = `Later steps need a cited result with a column named ${names}. Read the items under that name, and report again.`;
      return refused({ code, message }, outcome.effect);
    },
  };
}
