import type { Dimension, Measure, Table } from "../../semantic/model/model.ts";
import type { Term } from "../lexicon/find-terms.ts";
import { SMALL_WORDS } from "../text/words.ts";
import type { Mention, ValueMention } from "./clause.ts";
import { either, meanings, type Parser, term, word } from "./combinators.ts";

export function measureIn({ text, senses }: Term): Mention<Measure> | null {
  const found = senses.filter((sense) => sense.kind === "measure");
  return found[0] ? { text, fields: found.map((sense) => sense.measure), fit: found[0].fit } : null;
}

export function dimensionIn({ text, senses }: Term): Mention<Dimension> | null {
  const found = senses.filter((sense) => sense.kind === "dimension");
  return found[0] ? { text, fields: found.map((sense) => sense.dimension), fit: found[0].fit } : null;
}

function valueIn({ text, senses }: Term): ValueMention | null {
  const candidates = senses.filter((sense) => sense.kind === "value");
  return candidates.length > 0 ? { text, candidates } : null;
}

export const dimension = term(dimensionIn);

export const thing: Parser<readonly Table[]> = term(({ senses }) => {
  const tables = senses.flatMap((sense) => (sense.kind === "thing" ? sense.table : []));
  return tables.length > 0 ? tables : null;
});

/** A value beside its dimension's name, where even "5" or "in" can be nothing else. */
export const namedValue = term(valueIn);

/** A value that stands alone. A small word must be in capitals, as "IT" is, and a number must be a year. */
export const value = term((found, { words }) => {
  const { text, from } = found;
  const isShouted = words.every(({ raw }) => raw === raw.toUpperCase());
  const isCode = text === text.toUpperCase() && (text.length > 1 || from > 0) && (!isShouted || words.length === 1);
  if (SMALL_WORDS.has(text.toLowerCase()) && !isCode) return null;
  return /\p{L}/u.test(text) || isYear(text) ? valueIn(found) : null;
});

export function isYear(text: string): boolean {
  return /^(?:19|20)\d\d$/.test(text);
}

export const digitYear = word((key) => (isYear(key) ? key : null));

export const NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve".split(" ");

/** A whole number from 1 to 999. */
export const count: Parser<number> = either(
  word((key) => (/^[1-9]\d{0,2}$/.test(key) ? Number(key) : null)),
  meanings(Object.fromEntries(NUMBER_WORDS.map((name, at) => [name, at + 1]))),
  meanings({ fifteen: 15, twenty: 20, thirty: 30, fifty: 50, sixty: 60, ninety: 90 }),
);
