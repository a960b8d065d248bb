import { presentsRows } from "../../agent/workflows.ts";
import { fence } from "../../core/fence.ts";
import { shorten } from "../../core/text.ts";
import { verifiedLike } from "../../ledger/verified-answers.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { keepsKnowledge } from "../../runs/reading/business-note.ts";
import { conditionsIn } from "../saved/spec-dates.ts";
import { statementFor } from "../saved/statement-for.ts";
import { setAsideIfBroken } from "./set-aside.ts";
import { isSensitive } from "./sharing.ts";
import { type Verification, type VerifiedAnswer, verifiedAnswerOf } from "./verified-answer.ts";

/** Most of the closest may be ones that this asker cannot be given. */
const LOOKED_AT = 40;
const MOST_EXAMPLES = 3;
const LONGEST_QUESTION = 400;
const LONGEST_QUERY = 3_000;

const LEAD =
  "An admin has verified these queries for similar questions. Follow their definitions, joins and filters where they " +
  "apply, but answer the question that is asked: its periods, filters and grouping may differ. They are not results.";

/** The closest verified queries that this asker may be given, as a passage of the run's opening. */
export async function examplesFor(run: RunWithSource): Promise<string[]> {
  const { session, sourceSettings: source } = run;
  if (run.hasVerified === false || run.command.withoutVerified || !keepsKnowledge(source)) return [];
  if (!presentsRows(run.command.workflow)) return [];
  const search = { source: source.name, text: run.command.question, most: LOOKED_AT };
  const examples: string[] = [];
  for (const row of await verifiedLike<Verification>(session, search)) {
    const answer = verifiedAnswerOf(row);
    const example = examples.length < MOST_EXAMPLES ? exampleOf(answer, run) : null;
    // A spec has just been planned, but only the database knows whether SQL still names what is there.
    if (example && !(answer.sql && (await setAsideIfBroken(answer, run)))) examples.push(example);
  }
  return examples.length > 0 ? [[LEAD, ...examples].join("\n")] : [];
}

function exampleOf(answer: VerifiedAnswer, run: RunWithSource): string | null {
  const { spec, sql, recipe } = answer;
  if (recipe) return null;
  const query = spec ? `Spec: ${JSON.stringify(spec)}` : `SQL: ${sql}`;
  // The model may repeat what it is shown to a whole thread, so of a sensitive answer it gets only fields and periods.
  const isHidden = isSensitive(answer, run);
  if (isHidden && (answer.personal || !spec || (!answer.isPrivate && conditionsIn(spec).length > 0))) return null;
  if (query.length > LONGEST_QUERY || !statementFor(answer, run).ok) return null;
  const question = shorten(isHidden ? answer.title : answer.question, LONGEST_QUESTION);
  const dated = answer.isDated ? `\nIts dates were right on ${answer.askedAt.slice(0, 10)} only.` : "";
  return fence("example", `Question: ${question}\n${query}${dated}`);
}
