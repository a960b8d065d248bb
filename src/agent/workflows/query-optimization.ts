import { statementKey } from "../../sources/tokenize.ts";
import { ownReads } from "../run-state.ts";
import { givenEvidence, type Verdict } from "../verdict.ts";
import { SCHEMA_RULES, type Workflow, WRITING_RULES } from "./workflow.ts";

const VERDICT: Verdict = {
  id: "query-optimization/1",
  rule:
    "The question counts as answered when compose_report has a fact, and you have either recommended " +
    "an index with recommend_change, citing a plan, or set two plans side by side with compare_plans. A recommended " +
    'rewrite must be the "after" of a comparison.',
  shortfalls: givenEvidence((state) => {
    const comparisons = ownReads(state, "comparison");
    const isCompared = (sql: string) =>
      comparisons.some(({ dialect, after = "" }) => statementKey(dialect, after) === statementKey(dialect, sql));
    const { recommendations } = state;
    if (recommendations.some(({ change, statement }) => change === "rewrite" && !isCompared(statement))) {
      return ["rewrite-uncompared"];
    }
    return comparisons.length + recommendations.length > 0 ? [] : ["no-plan-comparison"];
  }),
};

const RULES = `# How to optimize a statement
The question holds a statement that is too slow. You can read plans, but never run the statement or change anything.
1. Call inspect_plan with the statement, its wording unchanged. The reply lists the indexes that its tables have. Look for a full scan of a large table of which few rows are kept.
2. If an index is missing, call recommend_change with it, citing that plan. Put columns that are tested for equality first, then the one for a range or the order. An index that does not exist yet can have no "after" plan, so do not compare, and promise no figure for the gain.
3. If the wording is at fault (a function or cast on an indexed column, a correlated subquery), call compare_plans with the statement and your rewrite. If that is better, call recommend_change with it, citing the comparison. It must give the same rows: mind nulls, duplicates and time zones.
4. If nothing would help, compare the statement with its closest alternative, recommend nothing, and say so.
5. Call compose_report, in the same turn as recommend_change. Give a fact of the plan or the comparison, and say in comment what is slow and why. The reader is shown each recommendation as code with its rationale, so repeat neither.

${VERDICT.rule}

- Every number in a plan is an estimate, and a cost is not a time. Only a result's cells can be facts, not the numbers in its steps.
- Only a SELECT can be planned. For an UPDATE or DELETE, plan a SELECT with the same conditions; for a parameter such as $1, put a likely value. Say so in assumptions.
- If the question holds no statement and the thread has none, decline with ambiguous and ask for it.
${SCHEMA_RULES}
${WRITING_RULES}`;

export const QUERY_OPTIMIZATION: Workflow = {
  title: "query optimization",
  purpose: "why a given statement is slow, and which index or rewrite would help",
  words: ["optimize", "optimise"],
  openTo: "sql",
  tools: [
    "inspect_schema",
    "profile_table",
    "inspect_plan",
    "compare_plans",
    "recommend_change",
    "compose_report",
    "decline",
  ],
  citesSchema: true,
  rules: RULES,
  closing: "recommend_change if you have found a change and compose_report",
  verdict: VERDICT,
  ceilings: { turns: 36, statements: 30, deadlineMs: 450_000, databaseMs: 90_000 },
};
