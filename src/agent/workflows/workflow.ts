import type { Ceilings } from "../command.ts";
import type { Verdict } from "../verdict.ts";

/** How to shape a result that a reader may be shown. */
export const RESULT_RULES = `- Group things (customers, products) by their key, so that namesakes stay apart. Label each by its name, and where a row is one such thing, keep its key and any code as further columns (customer_id, sku) to look it up by. Categories need no key.
- Give each column of SQL that readers see a label, and money, rates and durations a format. If a unit is not known, say so.`;

export interface Workflow {
  /** How an answer names it. */
  readonly title: string;
  /** What it is for, as the model is told when it may switch. */
  readonly purpose: string;
  /** Besides its name, the words that choose it when one opens a question with a colon. */
  readonly words: readonly string[];
  /**
   * - `sql`: those who may use SQL on the source, and so see its physical catalogue.
   * - `admins`: of those, only admins. Its answers go to the asker alone, unless the channel is cleared.
   */
  readonly openTo: "everyone" | "sql" | "admins";
  readonly tools: readonly string[];
  /** It is about the database itself, so `schema` is a result, and the names in its texts are checked. */
  readonly citesSchema: boolean;
  /** What the model is told. It must state the verdict's rule. */
  readonly rules: string;
  /** The calls that end a run well, as the end of "call …". */
  readonly closing: string;
  readonly verdict: Verdict;
  readonly ceilings: Pick<Ceilings, "turns" | "statements" | "deadlineMs" | "databaseMs">;
}

/** The rules of every workflow that may cite the catalogue. */
export const SCHEMA_RULES = `- State each table or column that the answer rests on with the fact definition, which cites the catalogue, and explain in comment. Spell names exactly as the catalogue does, a column as table.column: they are checked. Say in plain words, not as a name, what does not exist.
- The result "schema" has a row for each table, with its counts of columns, indexes and foreign_keys. The catalogue's row counts are rough, and no evidence.`;

export const WRITING_RULES = `- The first fact is the one that best answers the question. Add a few more only if they matter. No preamble or markdown in comment.
- Name in notAnswered any part of the question that you could not serve. If the question has readings that give different answers and none is the evident one, decline with ambiguous and offer them as options.`;
