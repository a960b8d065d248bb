import { accept } from "../../core/refusal.ts";
import { mendPasted } from "../../sources/pasted-statement.ts";
import { expanded } from "../ad-hoc.ts";
import { describeIndexes, planAsResult, stepsOf, tablesOf } from "../plan-results.ts";
import { runStatement } from "./run-statement.ts";
import { sqlIdentity, sqlInput } from "./sql-input.ts";
import { defineTool, refused } from "./tool.ts";

export const inspectPlan = defineTool({
  name: "inspect_plan",
  description:
    "Gives the engine's plan for a statement without running it: estimates, not facts, with the indexes of its " +
    "tables. It shows why a statement is or would be slow. It uses up a result name and can be cited, but is not data.",
  input: sqlInput,
  needs: "sql",
  example: { sql: "SELECT count(*) FROM events WHERE user_id = 7" },
  reads: true,
  identity: sqlIdentity,
  async run(input, run, call) {
    const { source, catalogue } = run;
    const sql = mendPasted(input.sql);
    const sent = expanded(sql, run);
    if (!sent.ok) return refused(sent);
    return runStatement(
      {
        kind: "plan",
        sql,
        expanded: sent.value,
        async fetch(options) {
          const plan = await source.plan(sent.value, options);
          if (!plan.ok) return plan;
          const tables = tablesOf(plan.value, catalogue);
          const steps = stepsOf(plan.value);
          const facts = { steps, ...(tables.length > 0 && { tables: tables.map(({ name }) => name) }) };
          const advice = ["Steps, with the rows that each is expected to give:", steps, ...describeIndexes(tables)];
          return accept({ result: planAsResult(plan.value, catalogue), advice, facts });
        },
      },
      run,
      call,
    );
  },
});
