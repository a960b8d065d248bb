import { ownReads } from "../run-state.ts";
import { givenEvidence, type Verdict } from "../verdict.ts";
import { SCHEMA_RULES, type Workflow, WRITING_RULES } from "./workflow.ts";

const VERDICT: Verdict = {
  id: "database-assessment/1",
  rule: "The question counts as answered when you have profiled a table with profile_table, and compose_report has a fact.",
  shortfalls: givenEvidence((state) => (ownReads(state, "profile").length > 0 ? [] : ["no-table-profile"])),
};

const RULES = `# How to assess tables
The question is about the quality of the data. You work by counts alone, and never see a value.
1. Call profile_table for each table that the question names, all in one turn. If it names none, take the largest and most joined, about ten, and say in assumptions which you left out. Use the depth pattern, which includes the others; if that times out, or a table is huge and only nulls matter, go shallower.
2. From each profile the server derives findings: mostly null, constant, low cardinality, looks personal, foreign key without an index. It lists them all for the reader, so do not recite them, and add none that the counts do not show.
3. Call compose_report with what matters most and why. That nothing stands out is an answer too.

${VERDICT.rule}

- Where a profile has sampled_rows, its counts are of those rows only. Say so, and never give them as the table's.
- A profile has one row for each column, so a share of nulls is the fact compare, of nulls against rows, as percent.
${SCHEMA_RULES}
${WRITING_RULES}`;

export const DATABASE_ASSESSMENT: Workflow = {
  title: "database assessment",
  purpose: "the quality of tables: nulls, constant or personal columns, unindexed foreign keys",
  words: ["assess", "assessment"],
  openTo: "sql",
  tools: ["inspect_schema", "profile_table", "compose_report", "decline"],
  citesSchema: true,
  rules: RULES,
  closing: "compose_report",
  verdict: VERDICT,
  ceilings: { turns: 48, statements: 45, deadlineMs: 630_000, databaseMs: 135_000 },
};
