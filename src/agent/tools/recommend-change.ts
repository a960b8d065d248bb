import { z } from "zod";
import { type Refusal, refuse } from "../../core/refusal.ts";
import { checkIndex } from "../../sources/check-index.ts";
import { guardStatement } from "../../sources/guard.ts";
import { statementKey } from "../../sources/tokenize.ts";
import type { Read } from "../events.ts";
import { isNoCheaper } from "../plan-results.ts";
import { ownReads } from "../run-state.ts";
import type { AgentContext } from "../context.ts";
import { checkText } from "./model-text.ts";
import { rejectionOf } from "./run-statement.ts";
import { defineTool, done, refused, refusedOverData } from "./tool.ts";
import { withoutComments } from "./sql-input.ts";

const MOST_RECOMMENDATIONS = 3;
const MEND = "Nothing was recommended. Mend this and call recommend_change again.";

export const recommendChange = defineTool({
  name: "recommend_change",
  description:
    "Shows the reader one index or one rewrite, as code. It is checked, and never executed. An index is one CREATE " +
    "INDEX on a table of the cited plan (in PostgreSQL, CONCURRENTLY), and needs no comparison. A rewrite is one " +
    `SELECT, and must be the "after" of compare_plans. A run may recommend ${MOST_RECOMMENDATIONS} changes.`,
  input: z.strictObject({
    change: z.enum(["index", "rewrite"]),
    statement: z.string().trim().min(1).max(20_000),
    rationale: z.string().trim().min(1).max(1_000).describe("Why it helps, in a sentence without numbers."),
    evidence: z.array(z.string().max(40)).min(1).max(8).describe("Results, of which one is a plan or a comparison."),
  }),
  needs: "sql",
  example: {
    change: "index" as const,
    statement: "CREATE INDEX events_user_id_idx ON events (user_id)",
    rationale: "The filter on user_id could then find its rows without reading the whole table.",
    evidence: ["r1"],
  },
  async run({ change, statement: written, rationale, evidence: cited }, run) {
    const statement = withoutComments(run.source.dialect, written);
    const { results, recommendations } = run.journal.state();
    const keyOf = (sql: string) => statementKey(run.source.dialect, sql);
    if (recommendations.some((earlier) => keyOf(earlier.statement) === keyOf(statement))) {
      return done("That is already recommended. Call compose_report.");
    }
    if (recommendations.length >= MOST_RECOMMENDATIONS) {
      const message = `A run may recommend ${MOST_RECOMMENDATIONS} changes. Call compose_report.`;
      return refused({ code: "TOO_MANY_RECOMMENDATIONS", message });
    }
    const reads = [...new Set(cited)].flatMap((name) => results.get(name)?.read ?? []);
    const plans = reads.filter(({ kind }) => kind === "plan" || kind === "comparison");
    if (plans.length === 0) {
      const message =
        "A change must cite a plan. Call inspect_plan with the statement, and put its result in evidence.";
      return refused({ code: "PLAN_NOT_CITED", message });
    }

    const fault = await (change === "index" ? faultInIndex(statement, plans, run) : faultInRewrite(statement, run));
    if (fault) return refusedOverData(fault, MEND);
    const checked = checkText("remark", rationale, run);
    if (!checked.ok) return refusedOverData(checked, `The rationale is best without numbers. ${MEND}`);
    const recommendation = { change, statement, rationale: checked.value, evidence: reads.map(({ name }) => name) };
    return done("Recommended. It was not executed.", { kind: "recommended", recommendation });
  },
});

async function faultInIndex(sql: string, plans: readonly Read[], run: AgentContext): Promise<Refusal | null> {
  const index = await checkIndex(run.catalogue, sql);
  if (!index.ok) return index;
  const { table, probe } = index.value;
  if (!plans.some(({ tables }) => tables.includes(table.name))) {
    return refuse("INDEX_INVALID", `No cited plan reads ${table.reference}, so an index there would not help.`);
  }
  const rejection = await rejectionOf(probe, run);
  return rejection && refuse("INDEX_INVALID", rejection.message);
}

async function faultInRewrite(sql: string, run: AgentContext): Promise<Refusal | null> {
  if (ownReads(run.journal.state(), "comparison").some((comparison) => isNoCheaper(sql, comparison))) {
    const message = "Its estimated cost is no lower than the original's. Find a cheaper rewrite, or recommend none.";
    return refuse("REWRITE_NOT_CHEAPER", message);
  }
  const guarded = await guardStatement(run.source.dialect, sql);
  return guarded.ok ? rejectionOf(sql, run) : guarded;
}
