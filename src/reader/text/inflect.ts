import { wordSet } from "./words.ts";

/** Their `s` makes no plural, or their singular means something else. */
const INVARIANT = wordSet("news goods series species means arms customs windows glasses shorts blues analytics");

const IRREGULAR_PLURALS = new Map(Object.entries({ people: "person", children: "child", men: "man", women: "woman" }));

const IRREGULAR_PAST = new Map(
  Object.entries({ sold: "sell", bought: "buy", spent: "spend", paid: "pay", sent: "send", won: "win", lost: "lose" }),
);

/** A form that a noun's singular and plural share. It is not always a word: `movie` and `movies` give `movy`. */
export function singular(key: string): string {
  if (key.length < 4 || INVARIANT.has(key)) return key;
  return (IRREGULAR_PLURALS.get(key) ?? key)
    .replace(/(?<![su])s$/, "")
    .replace(/ie$/, "y")
    .replace(/(?<=ss|us|x|ch|sh)e$/, "");
}

export function isPlural(key: string): boolean {
  return IRREGULAR_PLURALS.has(key) || (/[^su]s$/.test(key) && singular(key) !== key);
}

export function plural(name: string): string {
  if (isPlural(name.toLowerCase()) || /\b(?:staff|personnel|equipment)$/i.test(name)) return name;
  if (/[^aeiou]y$/.test(name)) return `${name.slice(0, -1)}ies`;
  return /(?:s|x|ch|sh)$/.test(name) ? `${name}es` : `${name}s`;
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

/** For showing, where `singular` is for matching. */
export function singularName(name: string): string {
  if (!isPlural(name.toLowerCase().split(" ").at(-1) ?? "")) return name;
  return name.replace(/(?<=[^aeiouv])ies$/, "y").replace(/(?<=ss|us|x|ch|sh)es$|s$/, "");
}
