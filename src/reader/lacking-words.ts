import type { SemanticModel } from "../semantic/model/model.ts";
import { findTerms } from "./lexicon/find-terms.ts";
import type { KnownValues } from "./lexicon/value-phrases.ts";
import { isKnown, runsOf, spelling } from "./unknown-words.ts";
import { SMALL_WORDS, wordSet, wordsOf } from "./text/words.ts";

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
