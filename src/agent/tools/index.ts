import type { AgentContext } from "../context.ts";
import { workflowOf } from "../workflows.ts";
import type { Workflow } from "../workflows/workflow.ts";
import { comparePlans } from "./compare-plans.ts";
import { composeReport } from "./compose-report.ts";
import { decline } from "./decline.ts";
import { explainChangeTool } from "./explain-change.ts";
import { draftStatement } from "./draft-statement.ts";
import { inspectOperations } from "./inspect-operations.ts";
import { inspectPlan } from "./inspect-plan.ts";
import { inspectSchema } from "./inspect-schema.ts";
import { loadSkill } from "./load-skill.ts";
import { PRESENT_ANSWER_FORMS } from "./present-answer.ts";
import { profileTable } from "./profile-table.ts";
import { recommendChange } from "./recommend-change.ts";
import { runQuery } from "./run-query.ts";
import { runReadQuery } from "./run-read-query.ts";
import { searchFieldsTool } from "./search-fields.ts";
import { SWITCH_WORKFLOW_FORMS } from "./switch-workflow.ts";
import type { Tool } from "./tool.ts";

export const AGENT_TOOLS: readonly Tool[] = [
  searchFieldsTool,
  runQuery,
  explainChangeTool,
  inspectSchema,
  profileTable,
  runReadQuery,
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

/** The tools that a run is shown, which are also the only ones that it can call. */
export function toolsFor(
  workflow: Workflow,
  { sqlAllowed, semantics, skills = [] }: Pick<AgentContext, "sqlAllowed" | "semantics" | "skills">,
): Tool[] {
  const modelled = semantics !== null;
  const met = {
    sql: sqlAllowed,
    semantics: modelled,
    "only-sql": !modelled,
    "only-semantics": !sqlAllowed,
    both: sqlAllowed && modelled,
  };
  const own = AGENT_TOOLS.filter(({ name, needs }) => workflow.tools.includes(name) && (!needs || met[needs]));
  return [...own, ...(skills.length > 0 ? [loadSkill] : [])].map((tool) =>
    tool === composeReport ? { ...tool, description: `${tool.description} ${workflow.verdict.rule}` } : tool,
  );
}

/** Those of the workflow or stage that a run is in. */
export function toolsOf(run: AgentContext): Tool[] {
  return toolsFor(workflowOf(run.command), run);
}
