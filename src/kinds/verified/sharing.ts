import { predatesPolicies } from "../../access/history.ts";
import type { Semantics } from "../../agent/context.ts";
import { statementFor } from "../hand-over/statement-for.ts";
import type { RunWithSource } from "../../runs/context.ts";
import type { QuerySpec } from "../../semantic/spec/query-spec.ts";
import { conditionsIn, isDate } from "../board/spec-dates.ts";
import { mentions } from "./question-key.ts";
import type { VerifiedAnswer } from "./verified-answer.ts";

/** Its question and its query could quote rows that not everyone may see. */
export function isSensitive(answer: VerifiedAnswer, { terms }: RunWithSource): boolean {
  return answer.isPrivate || predatesPolicies(terms, answer);
}

/** The values that a spec filters by and its question does not give. A model may have copied them from the rows. */
export function unaskedValues(question: string, spec: QuerySpec, { model }: Semantics) {
  const filtered = conditionsIn(spec)
    .filter(({ field, predicate }) => predicate !== "top_n" && !isDate(model, field))
    .flatMap(({ field, value, value_end: end }) =>
      [value ?? [], end ?? []].flat().map((each) => ({ field, value: each })),
    );
  const computed = (spec.calculations ?? []).flatMap(({ alias: field, sql }) =>
    (sql.match(/\d[\d.]*/g) ?? []).map((value) => ({ field, value })),
  );
  // A flag, a single digit or a power of ten gives nothing away.
  return [...filtered, ...computed]
    .map(({ field, value }) => ({ field, value: String(value) }))
    .filter(({ value }) => !/^(?:true|false|\d|10+(?:\.0)?)$/.test(value) && !mentions(question, value));
}

/** Whether this asker may have the query run, and so be told how it reads. */
export async function mayReplay(answer: VerifiedAnswer, run: RunWithSource): Promise<boolean> {
  if (!statementFor(answer, run).ok) return false;
  if (!answer.spec || !run.semantics || !run.terms.bound || !isSensitive(answer, run)) return true;
  const unasked = unaskedValues(answer.question, answer.spec, run.semantics);
  const visible = await run.semantics.values(unasked.map(({ field }) => field));
  return unasked.every(({ field, value }) => visible.get(field)?.includes(value));
}
