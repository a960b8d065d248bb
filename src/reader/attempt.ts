import { listOf, shorten } from "../core/text.ts";
import type { Field } from "../semantic/model/model.ts";
import { parseQuestion } from "./grammar/parse-question.ts";
import { fieldOf } from "./lexicon/field-phrases.ts";
import { findTerms, type Term } from "./lexicon/find-terms.ts";
import { periodText } from "./meaning/phrase-request.ts";
import { NOT_A_QUESTION } from "./meaning/sketch.ts";
import { isKnown, runsOf, spelling, unplaced } from "./unknown-words.ts";
import { fieldsOf, isObjection, type Objection, type Request, type Setting } from "./meaning/request.ts";
import { columnsOf, LEANS_ON_THE_UNKNOWN, type Meaning, type Thread, weigh } from "./meaning/weigh.ts";
import { type Reading, readingOf } from "./reading.ts";
import { type Word, wordsOf } from "./text/words.ts";

export type PassCode =
  /** It has words that neither the grammar, the model nor the known values account for. */
  | "UNKNOWN_WORDS"
  /** It can be read in more than one way. */
  | "AMBIGUOUS"
  /** It leans on an earlier answer that has no spec, or one that says more than a plain question can. */
  | "NEEDS_CONTEXT"
  /** Its words are known, but what it asks cannot be answered with certainty. */
  | "NOT_PLAIN";

export interface Failure {
  readonly ok: false;
  readonly code: PassCode;
  readonly message: string;
  /** The words that stood in the way, with those that a hyphen joins to them. */
  readonly unknownRuns: readonly (readonly Word[])[];
  readonly instead: readonly Request[];
  /** Whole questions to offer, where `instead` cannot say them. */
  readonly options?: string[];
  readonly terms: readonly Term[];
}

/** One that blames no word of the question. */
export function failure(message: string, code: PassCode = "NOT_PLAIN", options?: string[]): Failure {
  return { ok: false, code, message, unknownRuns: [], instead: [], terms: [], options };
}

export const MOST_CHARACTERS = 400;
const MOST_WORDS = 50;
const MOST_NAMED = 6;

/** Reads a question once, offering nothing in its place. */
export function attempt(
  text: string,
  setting: Setting,
  thread: Thread,
): { readonly ok: true; readonly value: Reading } | Failure {
  const words = text.length > MOST_CHARACTERS ? null : wordsOf(text);
  const terms = words && words.length <= MOST_WORDS ? findTerms(text, words, setting.model, setting.values) : [];
  const fail = (code: PassCode, message: string, more: Partial<Failure> = {}): Failure => ({
    ...failure(message, code),
    terms,
    ...more,
  });
  if (!words || words.length > MOST_WORDS)
    return fail("NOT_PLAIN", `I read questions of up to ${MOST_WORDS} words and ${MOST_CHARACTERS} characters.`);
  if (words.some(({ key }) => key === "why"))
    return fail("NOT_PLAIN", 'To ask why, open with it: "why did … change last month?"');

  const { parses, stuckAt } = parseQuestion(words, terms, setting.model, setting.calendar);
  if (!parses) return fail("AMBIGUOUS", "That can be read in too many ways. Try a shorter question.");
  if (parses.length === 0) {
    const unknown = words.filter((word, at) => !isKnown(word, at, terms, setting.model));
    const unknownRuns = runsOf(unknown.length > 0 ? unknown : unplaced(words, stuckAt, terms), words);
    const names = unknownRuns.slice(0, MOST_NAMED).map((run) => `"${shorten(spelling(run), 40)}"`);
    const message =
      unknown.length > 0
        ? `I do not know ${listOf(names, "or")}.`
        : `I could not place ${listOf(names)} in that question.`;
    return fail("UNKNOWN_WORDS", message, { unknownRuns });
  }

  const { meanings, objections } = weigh(parses, setting, thread);
  const doubts = objections.filter(({ objection }) => objection === "doubtful");
  const [meaning, rival] = meanings;
  const instead = [
    ...meanings.map(({ request }) => request),
    ...(meaning || doubts[0] ? doubts : objections).flatMap((objection) => objection.instead),
  ];
  if (doubts.some(({ message }) => message === LEANS_ON_THE_UNKNOWN))
    return fail("NEEDS_CONTEXT", LEANS_ON_THE_UNKNOWN, { instead });
  if (meaning && (rival || doubts[0])) return fail("AMBIGUOUS", ambiguityOf(meanings, doubts, terms), { instead });
  if (!meaning) {
    const [reason] = [...doubts, ...objections.filter(({ message }) => message !== NOT_A_QUESTION)];
    return fail("NOT_PLAIN", reason?.message ?? NOT_A_QUESTION, { instead });
  }
  const columns = columnsOf(meaning.spec, setting);
  if (isObjection(columns)) return fail("NOT_PLAIN", columns.message);
  const said = terms.filter(({ senses }) => senses.some(({ kind }) => kind !== "value")).map((term) => term.text);
  return { ok: true, value: readingOf(meaning, columns, said, setting) };
}

/** Names the words that stand for different fields in different meanings, where that is the cause. */
function ambiguityOf(meanings: readonly Meaning[], doubts: readonly Objection[], terms: readonly Term[]): string {
  const used = meanings.map(({ settled }) => fieldsOf(settled));
  const isDisputed = (field: Field) =>
    used.some((fields) => fields.includes(field)) && !used.every((fields) => fields.includes(field));
  const choices = terms.flatMap(({ text, senses }) => {
    const fields = senses.flatMap((sense) => fieldOf(sense) ?? []);
    const names = [...new Set(fields.filter(isDisputed).map(({ name }) => name))].slice(0, MOST_NAMED);
    return names.length > 1 ? [`"${shorten(text, 40)}" could be ${listOf(names, "or")}.`] : [];
  });
  if (new Set(meanings.map(({ follows }) => follows)).size > 1)
    return "I cannot tell whether that builds on the last answer.";
  const periods = [...new Set(meanings.flatMap(({ settled: { period } }) => (period ? periodText(period) : [])))];
  if (periods.length > 1) return `That could mean ${listOf(periods.slice(0, MOST_NAMED), "or")}.`;
  return choices[0] ?? (meanings[0]?.follows ? doubts[0]?.message : null) ?? "That can be read in more than one way.";
}
