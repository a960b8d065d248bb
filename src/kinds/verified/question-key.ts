import { createHash } from "node:crypto";

/** A word, a number with the marks inside it, or a sign that means something. All else is punctuation. */
const TOKEN = /[\p{L}\p{M}_]+|(?:(?<![\p{L}\p{N}.])\.)?\p{N}+(?:[.,:]\p{N}+)*|!(?==)|[\p{S}%‰#&@*/()[\]-]/gu;
const BRACKET = /^[()[\]]$/;

/** A question's words without case, spacing or punctuation, but with all that tells `> 5` from `< 5`, `-5` and `.5`. */
export function wordsOf(question: string): string[] {
  const text = question
    .normalize("NFC")
    .toLowerCase()
    .replace(/[‐‑‒–−]/g, "-")
    .replace(/(?<=\p{L})['’](?=\p{L})|`/gu, "")
    .replace(/(?<=\p{L})-(?=[\p{L}\p{N}])|(?<=\p{N})-(?=\p{L})|-{2,}(?=\s)/gu, " ");
  const tokens = [...(text.match(TOKEN) ?? [])];
  const bracketsGroup = tokens.some((token) => /^(?:[-+*/×÷^]|or|not|minus|plus|times|divided)$/.test(token));
  return bracketsGroup ? tokens : tokens.filter((token) => !BRACKET.test(token));
}

/** Equal for two questions that count as the same. */
export function questionKey(question: string): string {
  return createHash("sha256").update(wordsOf(question).join(" ")).digest("hex");
}

/** Whether a question has a phrase in it, word for word. */
export function mentions(question: string, phrase: string): boolean {
  return ` ${wordsOf(question).join(" ")} `.includes(` ${wordsOf(phrase).join(" ")} `);
}
