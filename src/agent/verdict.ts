import type { Read, Shortfall } from "./events.ts";
import { isDataRead, type RunState } from "./run-state.ts";

export interface Verdict {
  /** Changes whenever the rule does, so that stored endings say what they were judged by. */
  readonly id: string;
  /** The same in words for the model, who finds it in the rules and in the description of compose_report. */
  readonly rule: string;
  /** Empty when the question is answered. */
  shortfalls(state: RunState): Shortfall[];
}

/** What the claims cite. */
export function citedBy({ report, results }: RunState): Read[] {
  return (report?.claims ?? []).flatMap(({ evidence }) => evidence).flatMap((name) => results.get(name)?.read ?? []);
}

/** What most verdicts ask first: a claim with evidence, not all of it empty. Only a read of data can be empty. */
export function givenEvidence(further: Verdict["shortfalls"] = () => []): Verdict["shortfalls"] {
  return (state) => {
    const cited = citedBy(state);
    if (cited.length === 0) return ["no-report"];
    const isEmpty = cited.every((read) => isDataRead(read) && !read.call && read.rowCount === 0);
    return isEmpty ? ["empty-evidence"] : further(state);
  };
}

interface ShortfallWords {
  readonly reader: string;
  /** How the model can mend it. Null where a report cannot be refused for it: there is none, or it is truthful. */
  readonly remedy: { readonly code: string; readonly text: string } | null;
}

export const SHORTFALLS: Record<Shortfall, ShortfallWords> = {
  "no-report": { reader: "I did not reach a finding that I could back with the data.", remedy: null },
  "empty-evidence": { reader: "The query ran and found no matching rows.", remedy: null },
  "no-answer": {
    reader: "These figures are checked, but I did not settle on a result that answers the question.",
    remedy: {
      code: "ANSWER_NOT_PRESENTED",
      text: "No result has been presented. Call present_answer with the result that answers the question, then compose_report again.",
    },
  },
  "answer-uncited": {
    reader: "These figures are checked, but they come from other results than the one shown.",
    remedy: {
      code: "ANSWER_UNCITED",
      text: "No fact is about the presented result. It cannot be replaced, so add one, and call compose_report again.",
    },
  },
  "no-plan-comparison": {
    reader: "I did not get as far as an index to recommend or a rewrite to compare.",
    remedy: {
      code: "PLAN_NOT_COMPARED",
      text: "Nothing is recommended or compared. For an index, call recommend_change, citing a plan. Otherwise call compare_plans with the statement and its best alternative. Then call compose_report again.",
    },
  },
  "rewrite-uncompared": {
    reader: "I did not compare the rewrite's plan with the original's, so it may be no faster.",
    remedy: {
      code: "REWRITE_NOT_COMPARED",
      text: 'A recommended rewrite has not been compared. Call compare_plans with exactly that statement as "after", then compose_report again.',
    },
  },
  "no-table-profile": {
    reader: "I profiled no table, so this says nothing about the data itself.",
    remedy: {
      code: "TABLE_NOT_PROFILED",
      text: "No table has been profiled. Call profile_table for the tables in question, then compose_report again.",
    },
  },
  "no-reading": {
    reader: "This rests on no reading of the database as it is now.",
    remedy: {
      code: "READING_NOT_CITED",
      text: "No fact is about a reading. Call inspect_operations, then compose_report again with a fact of its result.",
    },
  },
  "no-draft": {
    reader: "I did not arrive at a statement, nor at what is missing for one.",
    remedy: {
      code: "STATEMENT_NOT_DRAFTED",
      text: "No statement has been accepted. Call draft_statement, or name what the database lacks in notAnswered. Then call compose_report again.",
    },
  },
};
