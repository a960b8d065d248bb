import { citedBy, type Verdict } from "../verdict.ts";
import { type Workflow, WRITING_RULES } from "./workflow.ts";

const VERDICT: Verdict = {
  id: "operations/1",
  rule: "The question counts as answered when a fact of compose_report is about a reading of inspect_operations, even an empty or unavailable one (the fact none).",
  shortfalls(state) {
    const cited = citedBy(state);
    if (cited.length === 0) return ["no-report"];
    return cited.some(({ kind }) => kind === "reading") ? [] : ["no-reading"];
  },
};

const RULES = `# How to report on operations
The question is about how the database is running. You have the server's own readings, and no SQL.
1. Call inspect_operations for each reading that bears on the question, all in one turn. For a general one, take health, sessions and locks.
2. Call compose_report. The reader is shown the first reading that you cite as a table, so cite the most telling one first.

${VERDICT.rule}

- An empty reading is a finding: nothing waits for a lock. An unavailable or partial one is not: say what could not be seen, and never that all is well there.
- Sessions and locks are one moment. Counters run from the last reset of the statistics, so an index with no scans may only be new.
- Name a session by its pid, and give it with the fact record. Statement texts can hold data, so describe a statement rather than quote its values.
- You change nothing. You may say what an administrator could do, never that it was done.
${WRITING_RULES}`;

export const OPERATIONS: Workflow = {
  title: "operations",
  purpose: "sessions, locks, slow queries, table and index statistics, storage and health; for admins only",
  words: ["operate", "ops"],
  openTo: "admins",
  tools: ["inspect_operations", "compose_report", "decline"],
  citesSchema: false,
  rules: RULES,
  closing: "compose_report",
  verdict: VERDICT,
  ceilings: { turns: 20, statements: 18, deadlineMs: 360_000, databaseMs: 80_000 },
};
