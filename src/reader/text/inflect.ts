import pluralize from "pluralize";
import { nounStem } from "../../core/noun-stem.ts";
import { wordSet } from "./words.ts";

/** Their `s` makes no plural, or their singular means something else. */
const INVARIANT = wordSet("news goods series species means arms customs windows glasses shorts blues analytics");

const IRREGULAR_PAST = new Map(
  Object.entries({
    sold: "sell",
    bought: "buy",
    spent: "spend",
    paid: "pay",
    sent: "send",
    won: "win",
    lost: "lose",
    made: "make",
  }),
);

/** For matching, where `singularName` is for showing. */
export function singular(key: string): string {
  return key.length < 4 || INVARIANT.has(key) ? key : nounStem(key);
}

/** Latin plurals, such as `data` and `media`, are used as singulars. */
export function isPlural(key: string): boolean {
  return key.length > 3 && !INVARIANT.has(key) && !key.endsWith("a") && !pluralize.isSingular(key);
}

export function plural(name: string): string {
  // The library would write SKUS, and leaves a word that ends in an accent as it is.
  return /[a-z]{2}$/.test(name) ? name.replace(/\p{L}+$/u, (word) => pluralize.plural(word)) : name.replace(/s?$/, "s");
}

/** What phrases are looked up by. Only the last word may be inflected: "orders total" is not "Order Total". */
export function phraseKey(keys: readonly string[]): string {
  return keys.map((key, at) => (at === keys.length - 1 ? singular(key) : key)).join(" ");
}

export function isPast(key: string): boolean {
  return IRREGULAR_PAST.has(key) || (key.length > 4 && key.endsWith("ed"));
}

/** What a verb shares with its nouns: `shipped`, `shipping` and `shipments` all give `ship`. */
export function root(key: string): string {
  const base = IRREGULAR_PAST.get(key) ?? singular(key);
  return (base === "sale" ? "sell" : base)
    .replace(/(?<=.{3})(?:ed|ing|ment|ion)$|(?<=.{4})al$/, "")
    .replace(/(?<=.{3})[eyi]$/, "")
    .replace(/(?<=..)([^aeiou\d])\1$/, "$1");
}

export function singularName(name: string): string {
  return name.replace(/\p{L}+$/u, (word) => (isPlural(word.toLowerCase()) ? pluralize.singular(word) : word));
}
