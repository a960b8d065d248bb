import { z } from "zod";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { mendPasted } from "../../sources/pasted-statement.ts";
import type { Plan, ReadCode, ReadOptions } from "../../sources/source.ts";
import { statementKey } from "../../sources/tokenize.ts";
import { expanded } from "../ad-hoc.ts";
import { comparisonAsResult, stepsOf, tablesOf } from "../plan-results.ts";
import type { AgentContext } from "../context.ts";
import { runStatement } from "./run-statement.ts";
import { defineTool, refused } from "./tool.ts";

const ONLY_ESTIMATES = "Neither statement was run: the comparison is of the engine's estimates.";
const NOT_CHEAPER = 'The "after" is no cheaper, so it cannot be recommended, and is withdrawn if it was.';
const SAME = {
  code: "PLANS_IDENTICAL",
  message:
    'Both are the same statement. An index that does not exist has no "after" plan: for one, call recommend_change, ' +
    "citing the plan from inspect_plan.",
};

const side = z.string().describe("One SELECT statement, or the name of a result of inspect_plan.");

export const comparePlans = defineTool({
  name: "compare_plans",
  description:
    "Plans a statement and a rewrite of it, running neither, and sets them side by side: one row each, labelled " +
    "before and after. It uses up a result name and can be cited. It cannot show what a new index would do.",
  input: z.strictObject({ before: side, after: side }),
  needs: "sql",
  example: { before: "r1", after: "SELECT id FROM events WHERE at >= '2025-01-01' AND at < '2025-01-02'" },
  reads: true,
  async run(input, run, call) {
    const { source, catalogue } = run;
    const [first, second] = [statementOf(input.before, run), statementOf(input.after, run)];
    if (!first.ok) return refused(first);
    if (!second.ok) return refused(second);
    const [before, after] = [first.value, second.value];
    if (statementKey(source.dialect, before) === statementKey(source.dialect, after)) return refused(SAME);

    async function planOf(name: string, sql: string, options: ReadOptions): Promise<Outcome<Plan, ReadCode>> {
      const sent = expanded(sql, run);
      if (!sent.ok) return refuse("DATABASE_ERROR", `In ${name}: ${sent.message}`);
      const plan = await source.plan(sent.value, options);
      return plan.ok || plan.code !== "DATABASE_ERROR" ? plan : refuse(plan.code, `In ${name}: ${plan.message}`);
    }
    return runStatement(
      {
        kind: "comparison",
        sql: `-- before\n${before}\n\n-- after\n${after}`,
        guarded: [before, after],
        async fetch(options) {
          const was = await planOf("before", before, options);
          if (!was.ok) return was;
          const is = await planOf("after", after, options);
          if (!is.ok) return is;
          const steps = `before:\n${stepsOf(was.value)}\nafter:\n${stepsOf(is.value)}`;
          const notCheaper = was.value.cost !== null && is.value.cost !== null && is.value.cost >= was.value.cost;
          return accept({
            result: comparisonAsResult({ before: was.value, after: is.value }),
            notes: [ONLY_ESTIMATES],
            advice: notCheaper ? [steps, NOT_CHEAPER] : [steps],
            facts: { after, notCheaper, steps, tables: tablesOf(was.value, catalogue).map(({ name }) => name) },
          });
        },
      },
      run,
      call,
    );
  },
});

function statementOf(given: string, { journal }: AgentContext): Outcome<string> {
  const name = /^\s*(r\d{1,9})\s*$/.exec(given)?.[1];
  if (!name) return accept(mendPasted(given));
  const read = journal.state().results.get(name)?.read;
  return read?.kind === "plan"
    ? accept(read.sql)
    : refuse("RESULT_NOT_A_PLAN", `${name} is not a result of inspect_plan. Give the statement itself.`);
}
