import { distance } from "fastest-levenshtein";
import type { SemanticModel } from "../semantic/model/model.ts";
import type { Sought } from "../semantic/values.ts";
import { KEYWORDS } from "./grammar/combinators.ts";
import { fieldPhrases } from "./lexicon/field-phrases.ts";
import { findTerms, type Term } from "./lexicon/find-terms.ts";
import { eventKey } from "./lexicon/things.ts";
import { type KnownValues, sampledDimensions } from "./lexicon/value-phrases.ts";
import type { Setting } from "./meaning/request.ts";
import { isPast } from "./text/inflect.ts";
import { SMALL_WORDS, tidy, type Word, wordSet, wordsOf } from "./text/words.ts";

type Run = readonly Word[];

/** Whether anything could account for a word, in some other question if not in this one. */
export function isKnown({ key }: Word, at: number, terms: readonly Term[], model: SemanticModel): boolean {
  const { events, roots } = fieldPhrases(model);
  const isVerb = isPast(key) && (events.has(eventKey([key])) || roots.has(eventKey([key])));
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

/** Questions that are nearly the asker's: with misspellings mended, or else without the words in the way. */
export function nearQuestions(text: string, unknownRuns: readonly Run[], setting: Setting): string[] {
  if (unknownRuns.length === 0 || unknownRuns.length > 2) return [];
  const words = wordsOf(text);
  const rewritten = (replace: (run: Run) => readonly [first: Word | undefined, text: string]) =>
    unknownRuns.reduceRight((question, run) => {
      const [[first, replacement], last] = [replace(run), run.at(-1)];
      return first && last
        ? question.slice(0, first.offset) + replacement + question.slice(last.offset + last.raw.length)
        : question;
    }, tidy(text));
  const wordBefore = (run: Run) => words.findLast(({ offset }) => offset < (run[0]?.offset ?? 0));
  return [
    rewritten((run) => [run[0], respelt(spelling(run), setting)]),
    rewritten((run) => [run[0], ""]),
    rewritten((run) => [KEYWORDS.has(wordBefore(run)?.key ?? "") ? wordBefore(run) : run[0], ""]),
  ];
}

function respelt(typed: string, { model, values }: Setting): string {
  const wanted = typed.toLowerCase();
  const known = [
    ...fieldPhrases(model).senses.keys(),
    ...sampledDimensions(model, values).flatMap(([, each]) => each),
    ...KEYWORDS,
  ];
  const tolerance = wanted.length < 5 ? 1 : 2;
  const [closest] = known
    .filter(({ length }) => Math.abs(length - wanted.length) <= tolerance)
    .map((candidate) => ({ candidate, edits: distance(wanted, candidate.toLowerCase()) }))
    .filter(({ edits }) => edits <= tolerance)
    .sort((a, b) => a.edits - b.edits);
  const [longer, rival] = known.filter((candidate) => `${candidate.toLowerCase()} `.startsWith(`${wanted} `));
  return closest?.candidate ?? (rival === undefined ? longer : undefined) ?? typed;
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
