import type { Reading } from "./reading.ts";
import { root } from "./text/inflect.ts";
import { keysOfName, SMALL_WORDS } from "./text/words.ts";

/** Too common in names to show that a sentence is about one. */
const GENERIC = new Set("total average number count name date id".split(" ").map(root));

/** Showing a note needlessly costs little, and missing one can make an answer wrong. So one word of a term is enough. */
function rootsIn(text: string): string[] {
  return keysOfName(text)
    .filter((key) => /[\p{L}\d]/u.test(key) && key !== "'s" && !SMALL_WORDS.has(key))
    .map(root);
}

/**
 * The sentences of a business note that mention a term of the question, in any inflection. A sentence that opens by
 * referring back ("It excludes tax.") comes along with the one before it.
 */
export function notesMentioning(note: string, { terms }: Pick<Reading, "terms">): string[] {
  const wanted = new Set(
    terms.flatMap((term) => {
      const roots = rootsIn(term);
      const telling = roots.filter((each) => !GENERIC.has(each));
      return telling.length > 0 ? telling : roots;
    }),
  );
  const found: string[] = [];
  let isAbout = false;
  for (const sentence of sentencesOf(note)) {
    const refersBack: boolean = isAbout && /^(?:it|its|they|their|this|that|these|those)\b/i.test(sentence);
    isAbout = refersBack || rootsIn(sentence).some((each) => wanted.has(each));
    if (isAbout) found.push(sentence);
  }
  return found;
}

/** A line break ends a sentence only before a capital, a quote, a list mark or another break: notes are often wrapped. */
function sentencesOf(note: string): string[] {
  return note
    .split(/(?<=[.!?]["'”’)]?)(?<!\b(?:e\.g|i\.e|vs|incl|excl)\.)\s+|\n\s*(?=[\n\p{Lu}"“*•-])/u)
    .map((sentence) =>
      sentence
        .replace(/^\s*[*•-]\s+/, "")
        .replace(/\s+/g, " ")
        .trim(),
    )
    .filter((sentence) => sentence !== "");
}
