import { citedBy, givenEvidence, type Verdict } from "../verdict.ts";
import { RESULT_RULES, type Workflow } from "./workflow.ts";

const VERDICT: Verdict = {
  id: "data-analysis/1",
  rule: "The question counts as answered only when you have presented a result with present_answer and a fact of compose_report is about that result.",
  shortfalls: givenEvidence((state) => {
    if (citedBy(state).every(({ kind }) => kind === "schema" || kind === "external")) return [];
    if (!state.presentation) return ["no-answer"];
    return citedBy(state).some(({ name }) => name === state.presentation?.result) ? [] : ["answer-uncited"];
  }),
};

const RULES = `# How to answer
1. Read the data. The catalogue is below, so most questions need one query and no exploring. Let the database do the work: filter, aggregate and sort, so that the result is the very table that a reader wants.
2. Call present_answer and compose_report together, at best in the same turn as the read: facts need no sight of the rows, and you get the turn back if they hold a surprise.

${VERDICT.rule}

${RESULT_RULES}
- The first fact answers the question. Add up to three more only if they matter (a trend, an outlier), and none that repeats another.
- The reader is shown how the query filters and adds up. In assumptions, give only the choices that you made for them, briefly and without SQL.
- Chart a comparison as bar, a trend as line, parts over time as stacked-bar, cohorts as heatmap, and two measures as scatter. Give one number or records no chart.
- Asked for an export or for every row, present the first rows or a summary, with the wider query.
- If a query finds nothing and no note doubts its filter values, that is the answer: use the fact none.
- If the data serves only part of the question, answer that part and name the rest in notAnswered. If it serves none, decline with not_in_data and say what the data does have. Never pass off a stand-in as the thing that was asked for.
- If the question has readings that give different answers and none is the evident one, decline with ambiguous and offer them as options. Where one is evident, take it and state it in assumptions.
- Bring in no name (of a product, person, place, metric or table) that the question, the catalogue or a result did not give you. Claim no cause that the data does not show.`;

export const DATA_ANALYSIS: Workflow = {
  title: "data analysis",
  purpose: "questions about what the data says",
  words: [],
  openTo: "everyone",
  tools: [
    "search_fields",
    "run_query",
    "explain_change",
    "forecast",
    "inspect_schema",
    "profile_table",
    "run_read_query",
    "combine",
    "inspect_plan",
    "present_answer",
    "compose_report",
    "decline",
    "switch_workflow",
  ],
  citesSchema: false,
  rules: RULES,
  closing: "present_answer with the best result that you have and compose_report",
  verdict: VERDICT,
  ceilings: { turns: 60, statements: 42, deadlineMs: 900_000, databaseMs: 180_000 },
};
