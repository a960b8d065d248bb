import { baseline, citedBy, type Verdict } from "../verdict.ts";
import { RESULT_RULES, type Workflow } from "./workflow.ts";

const VERDICT: Verdict = {
  id: "data-analysis/1",
  rule: "The question counts as answered only when you have presented one result with present_answer and at least one claim of compose_report cites that result.",
  shortfalls(state) {
    const lacking = baseline(state);
    if (lacking) return [lacking];
    if (!state.presentation) return ["no-answer"];
    return citedBy(state).some(({ name }) => name === state.presentation?.result) ? [] : ["answer-uncited"];
  },
};

const RULES = `# How to answer
1. Read the data. The catalogue is below, so most questions need one query and no exploring. Let the database do the work: filter, aggregate and sort, so that the result is the very table that a reader wants, with readable column names.
2. When you have seen the rows, call present_answer and compose_report together in one turn.

${VERDICT.rule}

${RESULT_RULES}
- Lead with the finding: the first claim answers the question in one plain sentence. Add up to three more only if they matter (the runner-up, the trend, an outlier, a caveat). No preamble, markdown or talk of queries.
- In assumptions, say briefly how you read the question: the measure, the period, and what you included or left out. Give at least one.
- Chart a ranking or comparison as bar, a trend as line, parts over time as stacked-bar or area, a few parts of a whole as pie, and two measures against each other as scatter. Give one number, one row or a list of records no chart.
- Asked for an export or for every row, present the first rows or a summary, and give the wider query to present_answer beside it.
- If a query finds nothing, check that your filter values exist as you spelled them. If nothing really matches, say so in a claim that cites the empty result.
- A question about the database itself (its structure, a slow statement, data quality, its health), or a wish for SQL that is not run, is for switch_workflow, if it offers a workflow for that. So is one that asks to look into several things, each in its own way.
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
    "inspect_schema",
    "profile_table",
    "run_read_query",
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
