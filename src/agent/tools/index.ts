import type { AgentContext } from "../context.ts";
import { othersIn, workflowOf } from "../workflows.ts";
import type { Workflow } from "../workflows/workflow.ts";
import { combine } from "./combine.ts";
import { comparePlans } from "./compare-plans.ts";
import { composeReport } from "./compose-report.ts";
import { decline } from "./decline.ts";
import { explainChangeTool } from "./explain-change.ts";
import { draftStatement } from "./draft-statement.ts";
import { forecastTool } from "./forecast.ts";
import { inspectOperations } from "./inspect-operations.ts";
import { inspectPlan } from "./inspect-plan.ts";
import { inspectSchema } from "./inspect-schema.ts";
import { loadSkill } from "./load-skill.ts";
import { onAnySource } from "./on-any-source.ts";
import { PRESENT_ANSWER_FORMS } from "./present-answer.ts";
import { profileTable } from "./profile-table.ts";
import { recommendChange } from "./recommend-change.ts";
import { runQuery } from "./run-query.ts";
import { runReadQuery } from "./run-read-query.ts";
import { searchFieldsTool } from "./search-fields.ts";
import { SWITCH_WORKFLOW_FORMS } from "./switch-workflow.ts";
import { type Tool, waysOn } from "./tool.ts";

export const AGENT_TOOLS: readonly Tool[] = [
  searchFieldsTool,
  runQuery,
  explainChangeTool,
  forecastTool,
  inspectSchema,
  profileTable,
  runReadQuery,
  combine,
  inspectPlan,
  comparePlans,
  recommendChange,
  inspectOperations,
  draftStatement,
  ...PRESENT_ANSWER_FORMS,
  composeReport,
  decline,
  ...SWITCH_WORKFLOW_FORMS,
];

/** These take `source`, as do all that read one. */
const LOOKING = new Set([searchFieldsTool, inspectSchema]);

/** The tools that a run is shown, which are also the only ones that it can call. */
export function toolsFor(
  workflow: Workflow,
  run: Pick<AgentContext, "sqlAllowed" | "semantics" | "skills"> & Partial<Pick<AgentContext, "others">>,
): Tool[] {
  const { skills = [] } = run;
  const others = othersIn(workflow, run);
  const elsewhere = others.map(({ sqlAllowed, hasSemantics }) => waysOn({ sqlAllowed, semantics: hasSemantics }));
  const own = AGENT_TOOLS.filter(({ name }) => workflow.tools.includes(name)).flatMap((tool) => {
    const { needs } = tool;
    if (!needs) return tool;
    if (workflow.openTo !== "everyone" || !(tool.reads || LOOKING.has(tool))) return waysOn(run)[needs] ? tool : [];
    return [waysOn(run), ...elsewhere].some((ways) => ways[needs]) ? onAnySource(tool, { others }) : [];
  });
  return [...own, ...(skills.length > 0 ? [loadSkill(skills)] : [])];
}

/** Those of the workflow or stage that a run is in. */
export function toolsOf(run: AgentContext): Tool[] {
  return toolsFor(workflowOf(run.command), run);
}
