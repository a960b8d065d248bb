import { predatesPolicies } from "../../access/history.ts";
import { hasPolicies, type Semantics } from "../../agent/context.ts";
import { contextOn } from "../../agent/other-sources.ts";
import { WORKSPACE_DIALECT } from "../../engines/workspace.ts";
import type { RunWithSource } from "../../runs/context.ts";
import type { QuerySpec } from "../../semantic/spec/query-spec.ts";
import { tokenize } from "../../sources/tokenize.ts";
import { mayRun, otherSourcesIn, stepsIn } from "../saved/recipe.ts";
import { conditionsIn, isDate } from "../saved/spec-dates.ts";
import { statementFor } from "../saved/statement-for.ts";
import type { RecipeStep } from "../schedule/schedule.ts";
import { mentions } from "./question-key.ts";
import type { VerifiedAnswer } from "./verified-answer.ts";

/** A flag, a single digit or a power of ten gives nothing away. */
const SAYS_NOTHING = /^(?:true|false|\d|10+(?:\.0)?)$/;
const DATE_PART = /^(?:hour|day|week|month|quarter|year)s?$/i;

/** Its question and its query could quote rows that not everyone may see. */
export function isSensitive(answer: VerifiedAnswer, { terms }: RunWithSource): boolean {
  return answer.isPrivate || predatesPolicies(terms, answer);
}

/** The values that a spec filters by and its question does not give. A model may have copied them from the rows. */
function unaskedValues(question: string, spec: QuerySpec, { model }: Semantics) {
  const filtered = conditionsIn(spec)
    .filter(({ field, predicate }) => predicate !== "top_n" && !isDate(model, field))
    .flatMap(({ field, value, value_end: end }) =>
      [value ?? [], end ?? []].flat().map((each) => ({ field, value: each })),
    );
  const computed = (spec.calculations ?? []).flatMap(({ alias: field, sql }) =>
    (sql.match(/\d[\d.]*/g) ?? []).map((value) => ({ field, value })),
  );
  return [...filtered, ...computed]
    .map(({ field, value }) => ({ field, value: String(value) }))
    .filter(({ value }) => !SAYS_NOTHING.test(value) && !mentions(question, value));
}

/** Whether this asker may have the query run, and so be told how it reads. */
export async function mayReplay(answer: VerifiedAnswer, run: RunWithSource): Promise<boolean> {
  const { recipe, question } = answer;
  if (recipe && !mayRun(recipe, run)) return false;
  const otherSources = otherSourcesIn(answer);
  const isGuarded =
    (run.terms.bound && isSensitive(answer, run)) ||
    run.others.some(({ bound, terms }) => bound && otherSources.includes(terms.source));
  for (const step of stepsIn(answer)) {
    const there = await contextOn(step.source, run);
    if (!there.ok || (!step.uses && !statementFor(step, there.value).ok)) return false;
    if (isGuarded && !(await quotesNothingHidden(step, question, there.value))) return false;
  }
  return true;
}

async function quotesNothingHidden({ spec, sql = "" }: RecipeStep, question: string, { semantics }: RunWithSource) {
  if (!spec || !semantics) {
    const values = tokenize(WORKSPACE_DIALECT, sql).filter(({ kind }) => kind === "string" || kind === "number");
    return values.every(({ value }) => SAYS_NOTHING.test(value) || DATE_PART.test(value) || mentions(question, value));
  }
  const unasked = unaskedValues(question, spec, semantics);
  const visible = await semantics.values(unasked.map(({ field }) => field));
  return unasked.every(({ field, value }) => visible.get(field)?.includes(value));
}

/** Whether saying how its query reads could tell the thread of a value that a policy hides. */
export function mayQuoteHidden(answer: VerifiedAnswer, run: RunWithSource): boolean {
  const { semantics, terms } = run;
  const mayQuote =
    answer.recipe ?? (answer.spec && semantics && unaskedValues(answer.question, answer.spec, semantics).length > 0);
  return Boolean(mayQuote) && isSensitive(answer, run) && hasPolicies(run) && !terms.cleared;
}
