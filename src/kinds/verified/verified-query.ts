import { verifiedByKey } from "../../ledger/verified-answers.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { keepsKnowledge } from "../../runs/reading/business-note.ts";
import type { SavedQuery } from "../schedule/schedule.ts";
import { questionKey } from "./question-key.ts";
import { mayQuoteHidden, mayReplay } from "./sharing.ts";
import { type Verification, type VerifiedAnswer, verifiedAnswerOf } from "./verified-answer.ts";

/** The verified answer in use for these words, whether or not this asker may have it. */
export async function verifiedFor(words: string, run: RunWithSource): Promise<VerifiedAnswer | null> {
  const { hasVerified, sourceSettings: source } = run;
  if (hasVerified === false || !keepsKnowledge(source)) return null;
  const row = await verifiedByKey<Verification>(run.session, source.name, questionKey(words));
  return row && row.setAside === null && !row.body.isDated ? verifiedAnswerOf(row) : null;
}

/** The query that a digest of these words runs, where one is verified and its creator may have it. */
export async function verifiedQueryFor(words: string, run: RunWithSource): Promise<SavedQuery | null> {
  const answer = await verifiedFor(words, run);
  if (!answer || !(await mayReplay(answer, run))) return null;
  const { title, spec, sql, recipe, columns, chart, order, runId } = answer;
  return {
    title: spec ? title : words,
    spec,
    sql,
    recipe,
    columns,
    chart,
    order,
    personal: mayQuoteHidden(answer, run),
    from: runId,
  };
}
