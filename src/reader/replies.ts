// What is typed after Footnote has asked which.
import type { SemanticModel } from "../semantic/model/model.ts";
import { namesMeasure } from "./lexicon/find-terms.ts";
import { singular } from "./text/inflect.ts";
import { keysOf, SMALL_WORDS, wordSet } from "./text/words.ts";

const QUESTION_WORD = /^(?:(?:what|how)(?! about)|who|which|when|where|why|list|count)\b/;
const POINTS_BACK = /\b(?:one|ones|that|those|it|they|them)\b/;
const FILLERS = wordSet(", one please yes mean meant use using thanks");
const AGREES = /^(?:yes|yeah|yep|y|sure|ok|okay|right|correct)(?: ,)?(?: please)?$/;
const ORDINALS = ["first", "second", "third", "fourth"];

/** Whether words that could not be read were meant as a question of their own, and not as a change to an earlier one. */
export function soundsWhole(text: string, model: SemanticModel | null): boolean {
  const said = keysOf(text).join(" ");
  return (QUESTION_WORD.test(said) && !POINTS_BACK.test(said)) || (model !== null && namesMeasure(text, model));
}

const tellingIn = (text: string) => keysOf(text).filter((key) => !SMALL_WORDS.has(key) && !FILLERS.has(key));

/** The one option that a reply names: by its place, by words that no other has, or by all that sets it apart. */
export function optionNamed<Option extends { readonly label: string }>(
  reply: string,
  options: readonly Option[],
): Option | undefined {
  const words = tellingIn(reply);
  if (options.length === 1 && AGREES.test(keysOf(reply).join(" "))) return options[0];
  if (words.length === 0) return undefined;
  const holding = options.filter(({ label }) =>
    words.every((word) => keysOf(label).map(singular).includes(singular(word))),
  );
  if (holding.length === 0 && words.length === 1) return options[ORDINALS.indexOf(words[0] ?? "")];
  if (holding.length === options.length) return undefined;
  // "Revenue" is not "net revenue" where both are offered.
  const isShared = (word: string) => holding.every(({ label }) => keysOf(label).includes(word));
  const [only, other] = holding.filter(({ label }) => tellingIn(label).every(isShared));
  return other ? undefined : only;
}

/** The questions that a reply may make of one that lacked something: a period, or what to rank by. */
export function completions(question: string, reply: string): string[] {
  const stem = question.replace(/[\s?!.]+$/, "");
  return [`${stem} ${reply}`, `${stem} by ${reply}`];
}

/** Whether no figure rests on what was declined: it was a view, or is said again, as "only Germany" is by "only West". */
export function isSuperseded(declined: string, text: string): boolean {
  const [opening = ""] = keysOf(declined);
  return opening === "as" || (opening === keysOf(text)[0] && /^(?:only|just|without|by)$/.test(opening));
}
