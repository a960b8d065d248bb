import type { Field, SemanticModel } from "../semantic/model/model.ts";
import { fieldOf } from "./lexicon/field-phrases.ts";
import { findTerms } from "./lexicon/find-terms.ts";
import { root } from "./text/inflect.ts";
import { keysOf, keysOfName, wordsOf } from "./text/words.ts";

/** A question about what a word means, or about what there is to ask. It is plain JSON. */
export interface About {
  /** Fields, or else a word that only the notes may explain. Empty for all that the source holds. */
  readonly about: readonly string[];
  /** It asks about the last answer's measures. */
  readonly follows: boolean;
}

export const isAbout = (reading: unknown): reading is About =>
  typeof reading === "object" && reading !== null && "about" in reading;

const MOST_FIELDS = 4;
const MOST_CHARACTERS = 200;

const COURTESY =
  /^(?:(?:hi|hey|so|ok|and|sorry|please|,|can you|could you|tell me|remind me|wait) )+|(?: (?:,|please|exactly|here|again))+$/g;
const STOCK = "(?:data|metrics|measures|kpis|fields|dimensions|numbers|information|tables)";
const HELD =
  "(?:(?:do|can) (?:we|you|i) (?:have|see|use|ask about|ask for|track|know)|(?:is|are) (?:there|available|defined))";

const OVERVIEW = [
  /^what (?:else |kinds? of questions |questions )?(?:can|could|should) i ask(?: you)?(?: about)?$/,
  new RegExp(`^(?:what|which) (?:(?:kinds?|sorts?) of |other )?${STOCK} ${HELD}$`),
  new RegExp(`^(?:(?:list|show|show me)(?: all)?(?: the| our)?(?: available)? )?(?:metrics|measures|kpis|dimensions)$`),
  /^what (?:is|'s) in (?:the|this|our) (?:data|database|source)$/,
];

/** These ask for a meaning whatever the word is. */
const MEANING = [
  /^what (?:does|do) (?:the (?:word|term) |an? |the )?(.+?) (?:mean|stand for|measure|include|cover)$/,
  /^what (?:do (?:we|you) mean by|is meant by|counts as(?: an?)?|(?:is|'s) included in|goes into) (.+)$/,
  /^how (?:is|are|was|'s) (?:the |our |an? )?(.+?) (?:defined|calculated|computed|measured|counted|worked out)$/,
  /^how (?:do|did) (?:we|you) (?:define|calculate|compute|measure|count) (?:the |our |an? )?(.+)$/,
  /^(?:define|(?:what (?:is|'s) )?(?:the |our )?(?:definition|meaning) of) (?:an? )?(.+)$/,
  /^(?:what|how) (?:else )?can i (?:split|break down|break|group|slice|filter) (.+?)(?: down)?(?: by)?$/,
];

/** These do only where the words are exactly one field. "What is our revenue?" asks for the figure. */
const OF_A_FIELD = /^(?:what (?:is|'s|are)(?: an?)?|whats|explain) (.+)$/;
const OF_A_DIMENSION = [
  new RegExp(`^(?:what|which) (.+?) (?:${HELD}|exist)$`),
  /^(?:list(?: all)?(?: the| our)?|what are (?:the|our)) (.+)$/,
];
const THIS = /^(?:this|that|it|these|those|they)(?: (?:number|figure|metric)s?)?$/;

interface Scope {
  readonly model: SemanticModel | null;
  /** The measures of the thread's last answer. */
  readonly measured: readonly string[];
}

/** Null unless the whole question is one of these. */
export function readAbout(text: string, { model, measured }: Scope): About | null {
  const said = text.length > MOST_CHARACTERS ? "" : keysOf(text).join(" ").replace(COURTESY, "");
  if (OVERVIEW.some((frame) => frame.test(said))) return { about: [], follows: false };
  if (!model) return null;
  const subjectIn = (frames: readonly RegExp[]) => frames.map((frame) => frame.exec(said)?.[1]).find(Boolean);
  const about = (fields: readonly Field[]): About | null =>
    fields.length > 0 ? { about: fields.slice(0, MOST_FIELDS).map(({ name }) => name), follows: false } : null;

  const word = subjectIn(MEANING);
  if (word && THIS.test(word)) return measured.length > 0 ? { about: measured, follows: true } : null;
  if (word) {
    const fields = about(fieldsCalled(word, model)) ?? about(fieldsWith(word, model));
    return fields ?? { about: [asTyped(word, text)], follows: false };
  }
  const listed = fieldsCalled(subjectIn(OF_A_DIMENSION) ?? "", model);
  return (
    about(fieldsCalled(subjectIn([OF_A_FIELD]) ?? "", model)) ??
    about(listed.filter((field) => field.kind === "dimension" && field.values))
  );
}

function asTyped(keys: string, text: string): string {
  const words = wordsOf(text);
  return keys
    .split(" ")
    .map((key) => words.find((word) => word.key === key)?.raw ?? key)
    .join(" ");
}

function fieldsCalled(words: string, model: SemanticModel): Field[] {
  const all = wordsOf(words);
  const senses =
    findTerms(words, all, model, new Map()).find(({ from, to }) => from === 0 && to === all.length)?.senses ?? [];
  const named = senses.filter((sense) => "fit" in sense && sense.fit === "named");
  return [...new Set((named.length > 0 ? named : senses).flatMap((sense) => fieldOf(sense) ?? []))];
}

/** "Active" is a word of Active Users, and of Customers where those are also called active customers. */
function fieldsWith(words: string, model: SemanticModel): Field[] {
  const wanted = keysOf(words).map(root);
  const hasAll = (name: string) => wanted.every((each) => keysOfName(name).map(root).includes(each));
  return [...model.fields.values()].filter(({ name, synonyms, hidden }) => !hidden && [name, ...synonyms].some(hasAll));
}
