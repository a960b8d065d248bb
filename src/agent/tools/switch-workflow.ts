import { z } from "zod";
import { timeLeftMs } from "../budget.ts";
import { reportNow } from "../limit-words.ts";
import { metersOf } from "../meters.ts";
import type { WorkflowName } from "../command.ts";
import type { AgentContext } from "../context.ts";
import { ceilingsAfterSwitch, DEFAULT_WORKFLOW, WORKFLOW_NAMES, WORKFLOWS } from "../workflows.ts";
import { defineTool, done, refused, type ToolOutcome } from "./tool.ts";

/** To look, to report, and to mend a refusal. */
const LEAST_TURNS_LEFT = 3;

const TARGETS = WORKFLOW_NAMES.filter((name) => name !== DEFAULT_WORKFLOW);

const ONE_WAY =
  "starts again with other tools and rules. Call it first and alone, as nothing that you have read is kept, and there is no way back.";

/** One tool. Without SQL, it leads only to the workflow that needs none. */
export const SWITCH_WORKFLOW_FORMS = [
  defineTool({
    name: "switch_workflow",
    description: `For a question about the database itself, a wish for SQL that is not run, or a question too broad for a few queries: ${ONE_WAY} ${purposesOf(TARGETS)}`,
    input: z.strictObject({ workflow: z.enum(TARGETS) }),
    needs: "sql",
    example: { workflow: "investigation" as const },
    run: switchTo,
  }),
  defineTool({
    name: "switch_workflow",
    description: `Only for a question too broad for a few queries: ${ONE_WAY} ${purposesOf(["deep"])}`,
    input: z.strictObject({ workflow: z.enum(["deep"]) }),
    needs: "only-semantics",
    example: { workflow: "deep" as const },
    run: switchTo,
  }),
];

function purposesOf(names: readonly WorkflowName[]): string {
  return names.map((name) => `${name}: ${WORKFLOWS[name].purpose}.`).join(" ");
}

async function switchTo({ workflow }: { workflow: WorkflowName }, run: AgentContext): Promise<ToolOutcome> {
  const { command, journal } = run;
  const state = journal.state();
  if (state.warnedOf) return refused({ code: "BUDGET_EXHAUSTED", message: reportNow(state.warnedOf, command) });
  const barred = run.refusalOf(workflow);
  if (barred)
    return refused({ ...barred, message: `${barred.message} If you cannot answer here, decline and say so.` });

  const ceilings = ceilingsAfterSwitch(workflow, command.ceilings);
  const { turns } = metersOf(state);
  if (turns + LEAST_TURNS_LEFT > ceilings.turns || timeLeftMs(ceilings, state, run.now()) <= 0) {
    const message = `This run has already used what ${workflow} allows. Finish here, or decline and suggest asking again with "${workflow}:".`;
    return refused({ code: "SWITCH_TOO_LATE", message });
  }
  return done(`Switched to ${workflow}.`, { kind: "switched", workflow, ceilings });
}
