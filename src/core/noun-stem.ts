import pluralize from "pluralize";

/**
 * A form that a lower-case noun's singular and plural share, which is not always a word. Going by way of the plural
 * makes the two agree even where the singular is guessed wrong: `valve` and `valves` both give `valf`.
 */
export function nounStem(word: string): string {
  return word.length < 3 ? word : pluralize.singular(pluralize.plural(pluralize.singular(word)));
}
