import { givenEvidence, type Verdict } from "../verdict.ts";
import { SCHEMA_RULES, type Workflow, WRITING_RULES } from "./workflow.ts";

const VERDICT: Verdict = {
  id: "investigation/1",
  rule: "The question counts as answered when compose_report has a definition, or a fact of a result that has rows.",
  shortfalls: givenEvidence(),
};

const RULES = `# How to investigate
The question is about how this database is built: where something is kept, what a column means, how tables join.
1. Start from the catalogue below. inspect_schema searches it, and gives one table in full with its comments and indexes.
2. Where names do not settle it, look: profile_table shows which columns are filled, and run_read_query what they hold.
3. Call compose_report. The reader sees only your facts and comment.

${VERDICT.rule}

${SCHEMA_RULES}
- That something is not kept here is an answer too: search for it under other words first, then say so in comment, with the definition of the nearest table.
- Say whether a join is a declared foreign key or only suggested by names, and when a meaning is your guess from a name.
${WRITING_RULES}`;

export const INVESTIGATION: Workflow = {
  title: "investigation",
  purpose: "where something is kept, what a column means, how tables join",
  words: ["investigate"],
  openTo: "sql",
  tools: ["inspect_schema", "profile_table", "run_read_query", "inspect_plan", "compose_report", "decline"],
  citesSchema: true,
  rules: RULES,
  closing: "compose_report",
  verdict: VERDICT,
  ceilings: { turns: 36, statements: 30, deadlineMs: 450_000, databaseMs: 90_000 },
};
