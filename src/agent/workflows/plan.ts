import { citedBy, type Verdict } from "../verdict.ts";
import { SCHEMA_RULES, type Workflow, WRITING_RULES } from "./workflow.ts";

const VERDICT: Verdict = {
  id: "plan/1",
  rule:
    "The question counts as answered when compose_report has a definition, and either draft_statement " +
    "has accepted a statement or notAnswered names what the database lacks for one.",
  shortfalls(state) {
    if (citedBy(state).length === 0) return ["no-report"];
    return state.draft || state.report?.notAnswered ? [] : ["no-draft"];
  },
};

const RULES = `# How to draft a statement
The asker wants a statement to read before anything runs. You have the catalogue alone: you cannot run or plan it, and have seen no data.
1. Find the tables in the catalogue below, and with inspect_schema where it leaves something out.
2. Call draft_statement and compose_report together in one turn. Write one SELECT, laid out on several lines, with readable column names and every column prefixed by its table's alias, so that it can be checked. Joining a table to its many side repeats its rows: aggregate before you join.
3. Define its main table, and in comment say what the statement would return and from where, never what it would find. In assumptions, give each thing that you had to guess, such as how a status is spelled.

${VERDICT.rule}

- If the catalogue lacks what is needed, draft nothing: define what it does have, and name the gap in notAnswered. Never invent a table or a column.
- You draft only reads. Asked for a change to the data, draft the SELECT that shows the rows concerned, and say so in notAnswered.
${SCHEMA_RULES}
${WRITING_RULES}`;

export const PLAN: Workflow = {
  title: "plan",
  purpose: "drafting a statement to be read first, without running anything",
  words: ["draft"],
  openTo: "sql",
  tools: ["inspect_schema", "draft_statement", "compose_report", "decline"],
  citesSchema: true,
  rules: RULES,
  closing: "draft_statement and compose_report",
  verdict: VERDICT,
  ceilings: { turns: 12, statements: 0, deadlineMs: 180_000, databaseMs: 30_000 },
};
