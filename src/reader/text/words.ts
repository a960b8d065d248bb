import { memoiseText } from "../../core/memoise.ts";

/** A word, a number, an ISO date or a symbol. Any pause, such as a colon or a question mark, has the key `,`. */
export interface Word {
  readonly raw: string;
  /** In lower case, without accents, and in one spelling where there are several. */
  readonly key: string;
  /** Where it starts in the tidied text. */
  readonly offset: number;
  /** Whether a hyphen joins it to the word before. */
  readonly hyphenated: boolean;
}

const TOKEN = new RegExp(
  [
    String.raw`\d{4}-\d\d(?:-\d\d)?(?![\p{L}\d])`,
    String.raw`\d+(?:[.,]\d+)+(?![\p{L}\d])`,
    String.raw`(?<=[\p{L}\d])'(?:s|re|d)(?![\p{L}\d])`,
    String.raw`[\p{L}\p{M}\d]+(?:'(?!(?:s|re|d)(?![\p{L}\d]))\p{L}+)*`,
    // A hyphen between two words only parts them. Anywhere else it may be a minus or a range.
    String.raw`(?<![\p{L}\d])-|-(?![\p{L}\d])|(?<=\d)-(?=\d)`,
    String.raw`!(?=[^\s!?])\S`,
    String.raw`[^\s\p{L}\p{M}\d"'._\x60-]`,
  ].join("|"),
  "giu",
);

const PAUSES = new Set(",;:?!()");

const SPELLINGS: ReadonlyMap<string, string> = new Map(
  Object.entries({ "&": "and", avg: "average", versus: "vs", pct: "percent", qty: "quantity", cancelled: "canceled" }),
);

/** Straightens quotes and dashes, and folds the variants of a character, such as full-width digits. */
export function tidy(text: string): string {
  return text
    .normalize("NFKC")
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”„«»]/g, '"')
    .replace(/[‐‑–—]/g, "-")
    .replace(/\p{Cf}/gu, "");
}

/** Only quotes, full stops, underscores and joining hyphens are dropped: any other symbol could carry meaning. */
export function wordsOf(text: string): Word[] {
  return [...tidy(text).matchAll(TOKEN)].map(({ 0: raw, index: offset, input }) => ({
    raw,
    key: keyOf(raw),
    offset,
    hyphenated: /\p{L}-$/u.test(input.slice(Math.max(0, offset - 2), offset)),
  }));
}

function keyOf(raw: string): string {
  if (PAUSES.has(raw)) return ",";
  const plain = raw
    .toLowerCase()
    .normalize("NFD")
    .replace(/(?<=[a-z])\p{M}+/gu, "");
  return SPELLINGS.get(plain) ?? plain;
}

/** The keys of a name or a value, without the pauses at its end. */
export function keysOf(text: string): string[] {
  const keys = wordsOf(text).map(({ key }) => key);
  return keys.slice(0, keys.findLastIndex((key) => key !== ",") + 1);
}

/** As `keysOf`, for a name that may be written `InvoiceLine`. */
export function keysOfName(name: string): string[] {
  return [...keysByName(name)];
}

const keysByName = memoiseText((name) => keysOf(name.replace(/(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll})/gu, " ")));

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Words that hold a sentence together. Some are also codes: IN, OR, ME, IT. */
export const SMALL_WORDS = wordSet(`
  a an the of in on at to by for from with per and or but not no non is are was were be do did has had have
  i me my we our it its you so as if vs hi ok that this`);

/** A name as it stands in the middle of a sentence: `Net Revenue` is lowered, `MRR` is not. */
export function inSentence(name: string): string {
  return name.replace(/(?<![\p{L}\d])\p{Lu}\p{Ll}+(?![\p{L}\d])/gu, (word) => word.toLowerCase());
}
