import { nounStem } from "../core/noun-stem.ts";

const COMMON_WORDS = new Set(
  `a about all an and any are as at be by can did do does each for from give had has have how i in is it list many me
   most much my of on or our per show tell than that the their there this to top us was we were what when where which
   who with`.split(/\s+/),
);

/** Scripts that put no space between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]+/gu;

/** The words of a name or a sentence, so reduced that `InvoiceLines`, `invoice_line` and "invoice lines" agree. */
export function searchTerms(text: string): string[] {
  return wordsOf(text).map(nounStem);
}

/** The terms of a question, without the words that any question has. */
export function tellingTerms(question: string): string[] {
  return wordsOf(question)
    .filter((word) => !COMMON_WORDS.has(word))
    .map(nounStem);
}

function wordsOf(text: string): string[] {
  const words = text
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})/gu, " ")
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase()
    .replace(UNSPACED, pairsOf)
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  return words ?? [];
}

function pairsOf(run: string): string {
  const characters = Array.from(run);
  const pairs = characters.slice(1).map((character, at) => `${characters[at]}${character}`);
  return ` ${pairs.join(" ") || run} `;
}
