import pluralize from "pluralize";
import { memoiseText } from "./memoise.ts";

/**
 * A form that a lower-case noun's singular and plural share, which is not always a word. Going by way of the plural
 * makes the two agree even where the singular is guessed wrong: `valve` and `valves` both give `valf`.
 */
export const nounStem = memoiseText((word) =>
  word.length < 3 ? word : pluralize.singular(pluralize.plural(pluralize.singular(word))),
);
