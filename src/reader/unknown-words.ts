import { distance } from "fastest-levenshtein";
import { distinctBy } from "../core/group-by.ts";
import type { SemanticModel } from "../semantic/model/model.ts";
import type { Sought } from "../semantic/values.ts";
import { KEYWORDS } from "./grammar/combinators.ts";
import { fieldOf, fieldPhrases } from "./lexicon/field-phrases.ts";
import { findTerms, type Term } from "./lexicon/find-terms.ts";
import { eventKey } from "./lexicon/things.ts";
import { type KnownValues, sampledDimensions } from "./lexicon/value-phrases.ts";
import type { Setting } from "./meaning/request.ts";
import { isPast, root } from "./text/inflect.ts";
import { SMALL_WORDS, tidy, type Word, wordSet, wordsOf } from "./text/words.ts";

type Run = readonly Word[];

/** Whether anything could account for a word, in some other question if not in this one. */
export function isKnown({ key }: Word, at: number, terms: readonly Term[], model: SemanticModel): boolean {
  const { events, roots, verbs } = fieldPhrases(model);
  const event = eventKey([key]);
  const isVerb = verbs.has(event) || (isPast(key) && (events.has(event) || roots.has(event)));
  return KEYWORDS.has(key) || isVerb || /^\d[\d-]*$/.test(key) || terms.some(({ from, to }) => from <= at && at < to);
}

/** The word at which reading stopped. A keyword comes with the term that it could not take: "excluding returns". */
export function unplaced(words: Run, at: number, terms: readonly Term[]): Run {
  const start = terms.some(({ from }) => from === at) ? at : at + 1;
  const isJoined = words[start]?.hyphenated === true;
  const ends = terms.filter(({ from }) => from === start && !isJoined).map(({ to }) => to);
  // "The" or "how" alone would tell the asker nothing.
  const least = SMALL_WORDS.has(words[at]?.key ?? "") || words[at]?.key === "how" ? 2 : 1;
  return words.slice(at, Math.max(at + least, ...ends)).filter(({ key }) => key !== ",");
}

/** The picked words, with neighbours together. Half of "first-time" brings the other half. */
export function runsOf(picked: Run, words: Run): Run[] {
  const isPicked = (at: number) => picked.some((word) => word === words[at]);
  const isWanted = (at: number) =>
    isPicked(at) ||
    (words[at]?.hyphenated === true && isPicked(at - 1)) ||
    (words[at + 1]?.hyphenated === true && isPicked(at + 1));
  const runs: Word[][] = [];
  for (const [at, word] of words.entries()) {
    if (!isWanted(at)) continue;
    if (at > 0 && isWanted(at - 1)) runs.at(-1)?.push(word);
    else runs.push([word]);
  }
  return runs;
}

export function spelling(run: Run): string {
  return run.map(({ raw, hyphenated }, at) => (at === 0 ? raw : `${hyphenated ? "-" : " "}${raw}`)).join("");
}

/** The question with its misspellings mended, where that changes it. No word is ever left out. */
export function respeltQuestion(text: string, unknownRuns: readonly Run[], setting: Setting): string | null {
  if (unknownRuns.length === 0 || unknownRuns.length > 2) return null;
  const mended = unknownRuns.reduceRight((question, run) => {
    const [first, last] = [run[0], run.at(-1)];
    return first && last
      ? question.slice(0, first.offset) +
          respelt(spelling(run), setting) +
          question.slice(last.offset + last.raw.length)
      : question;
  }, tidy(text));
  return mended === tidy(text) ? null : mended;
}

function respelt(typed: string, { model, values }: Setting): string {
  const wanted = typed.toLowerCase();
  const { senses } = fieldPhrases(model);
  const known = [...senses.keys(), ...sampledDimensions(model, values).flatMap(([, each]) => each), ...KEYWORDS];
  // A short word is one letter from many others, and "net" is no slip for "get".
  const tolerance = wanted.length < 4 ? 0 : wanted.length < 8 ? 1 : 2;
  const [closest] = known
    .filter(({ length }) => Math.abs(length - wanted.length) <= tolerance)
    .map((candidate) => ({ candidate, edits: slipsBetween(wanted, candidate.toLowerCase()) }))
    .filter(({ edits }) => edits <= tolerance)
    .sort((a, b) => a.edits - b.edits);
  const meaningOf = (candidate: string) => senses.get(candidate)?.map(fieldOf).find(Boolean) ?? candidate;
  const completed = known.filter((candidate) => `${candidate.toLowerCase()} `.startsWith(`${wanted} `));
  const [longer, rival] = distinctBy(completed, meaningOf);
  return closest?.candidate ?? (rival === undefined ? longer : undefined) ?? typed;
}

/** Two letters the wrong way round are one slip. Another first letter makes another word: "unpaid", "repaid". */
function slipsBetween(typed: string, known: string): number {
  if (typed[0] !== known[0]) return Infinity;
  const edits = distance(typed, known);
  const [own, other] = [typed, known].map((text) => Array.from(text).toSorted().join(""));
  return edits === 2 && own === other ? 1 : edits;
}

const SHORTEST_STEM = 5;

/** The names of the measures that an unknown word is a form of, as "complained" is of Complaints. */
export function measuresLike(unknownRuns: readonly Run[], model: SemanticModel): string[] {
  const stems = unknownRuns.flat().flatMap(({ key }) => (root(key).length >= SHORTEST_STEM ? root(key) : []));
  return [...fieldPhrases(model).verbs]
    .filter(([verb]) => stems.some((stem) => verb.startsWith(stem)))
    .flatMap(([, measures]) => measures.map(({ name }) => name));
}

const BEFORE_A_VALUE = wordSet("only just in for from about excluding without except");

export function standsAsValue([first]: Run, text: string): boolean {
  const before = wordsOf(text).findLast(({ offset, key }) => offset < (first?.offset ?? 0) && key !== "the");
  return BEFORE_A_VALUE.has(before?.key ?? "") && /^\p{Lu}/u.test(first?.raw ?? "");
}

const MOST_SOUGHT = 4;
const MOST_SOUGHT_WORDS = 10;
const LONGEST_VALUE = 6;

/** What to look for in the data, in case a question's unknown words are values. Null where they are too many for that. */
export function soughtIn(text: string, unknown: readonly string[]): Sought | null {
  const unknownWords = unknown.flatMap((run) => wordsOf(run).map(({ key }) => key));
  if (unknown.length === 0 || unknown.length > MOST_SOUGHT || unknownWords.length > MOST_SOUGHT_WORDS) return null;
  const [tidied, words] = [tidy(text), wordsOf(text)];
  // A value may have known words in it, as "North Star Sales" has.
  const wholes = words.flatMap((first, from) =>
    words.slice(from, from + LONGEST_VALUE).flatMap((last, extra) => {
      const hasUnknown = words.slice(from, from + extra + 1).some(({ key }) => unknownWords.includes(key));
      return hasUnknown ? tidied.slice(first.offset, last.offset + last.raw.length) : [];
    }),
  );
  return { parts: unknown, wholes: [...new Set(wholes)] };
}

const MOST_WORDS = 60;
const LONGEST_PHRASE = 3;

/** The reader has no use for these, but no model file would define them. */
const EVERYDAY = wordSet(`
  about actually again also anything because been being bit could does doing else explain going good got help idea
  into just kind know let like look looking looks make maybe might need please pretty quite really say see seem seems
  should some something still take than thanks their them then there these they thing things think those try very
  want way well when where whether while why will would yet`);

/** The words and short phrases of a question that neither a model nor its known values account for, in lower case. */
export function lackingWords(text: string, model: SemanticModel, values: KnownValues): string[] {
  const words = wordsOf(text).slice(0, MOST_WORDS);
  const terms = findTerms(text, words, model, values);
  const lacking = words.filter(
    (word, at) =>
      /^\p{L}{3,30}$/u.test(word.key) &&
      !SMALL_WORDS.has(word.key) &&
      !EVERYDAY.has(word.key) &&
      !isKnown(word, at, terms, model),
  );
  const phrases = runsOf(lacking, words).flatMap((run) =>
    run.length > LONGEST_PHRASE ? run.filter((word) => lacking.includes(word)).map((word) => [word]) : [run],
  );
  return [...new Set(phrases.map((run) => spelling(run).toLowerCase()))];
}
