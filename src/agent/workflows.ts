import type { BudgetSettings } from "../config/settings.ts";
import { AGENT_READ_LIMITS } from "../sources/source.ts";
import type { Ceilings, AgentCommand, WorkflowName } from "./command.ts";
import type { AgentContext } from "./context.ts";
import { DATA_ANALYSIS } from "./workflows/data-analysis.ts";
import { DATABASE_ASSESSMENT } from "./workflows/database-assessment.ts";
import { DEEP, DEEP_STAGES } from "./workflows/deep.ts";
import { INVESTIGATION } from "./workflows/investigation.ts";
import { OPERATIONS } from "./workflows/operations.ts";
import { PLAN } from "./workflows/plan.ts";
import { QUERY_OPTIMIZATION } from "./workflows/query-optimization.ts";
import type { Workflow } from "./workflows/workflow.ts";

/** Raise it whenever a workflow's ceilings change. */
const CEILING_POLICY = 1;

export const WORKFLOWS: Record<WorkflowName, Workflow> = {
  "data-analysis": DATA_ANALYSIS,
  investigation: INVESTIGATION,
  "query-optimization": QUERY_OPTIMIZATION,
  "database-assessment": DATABASE_ASSESSMENT,
  operations: OPERATIONS,
  plan: PLAN,
  deep: DEEP,
};

export const WORKFLOW_NAMES = Object.keys(WORKFLOWS).filter(isWorkflow);

export const DEFAULT_WORKFLOW: WorkflowName = "data-analysis";

export function isWorkflow(name: string): name is WorkflowName {
  return Object.hasOwn(WORKFLOWS, name);
}

/** The tools and rules that the model is working under. */
export function workflowOf({ workflow, stage }: AgentCommand): Workflow {
  return stage ? DEEP_STAGES[stage] : WORKFLOWS[workflow];
}

/** A workflow about the database itself is granted for one source, and keeps to it. */
export function othersIn({ openTo }: Workflow, { others = [] }: Partial<Pick<AgentContext, "others">>) {
  return openTo === "everyone" ? others : [];
}

/** Whether its answers have rows that can be handed over. */
export function presentsRows(workflow: WorkflowName): boolean {
  return WORKFLOWS[workflow].tools.includes("present_answer");
}

export function ceilingsFor(workflow: WorkflowName, budget: BudgetSettings, statementMs: number): Ceilings {
  const { runUsd: usd, runTokens: tokens, userDailyUsd, workspaceDailyUsd } = budget;
  return { ...ownCeilings(workflow, statementMs), statementMs, usd, tokens, userDailyUsd, workspaceDailyUsd };
}

/** The money stays as it was frozen at admission. */
export function ceilingsAfterSwitch(workflow: WorkflowName, before: Ceilings): Ceilings {
  return { ...before, ...ownCeilings(workflow, before.statementMs) };
}

/** A source that allows slower statements gets proportionally more database time. */
function ownCeilings(workflow: WorkflowName, statementMs: number) {
  const { ceilings } = WORKFLOWS[workflow];
  const databaseMs = Math.round((ceilings.databaseMs * statementMs) / AGENT_READ_LIMITS.timeoutMs);
  return { policy: CEILING_POLICY, ...ceilings, databaseMs };
}
