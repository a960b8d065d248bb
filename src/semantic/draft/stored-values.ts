import type { ColumnType } from "../../core/result-set.ts";
import type { Types, UnenforcedTypes } from "../../engines/engine.ts";
import type { Column, ColumnCounts } from "./draft.ts";
import { ADDITIVE, DATE_WORDS, DELETION, FLAG, LIVE_FLAG, MONEY, TEST_FLAG } from "./vocabulary.ts";
import { phraseOf, type Words } from "./words.ts";

export const YES = "'1', 'true', 't', 'yes', 'y'";
export const NO = "'0', 'false', 'f', 'no', 'n'";

interface Stored {
  readonly reference: string;
  readonly words: Words;
  readonly declared: ColumnType;
  readonly counts: ColumnCounts | null;
}

type Value = Pick<Column, "sql" | "type" | "doubts">;

const isTime = ({ words, declared }: Stored) =>
  DATE_WORDS.ends(words) || declared === "date" || declared === "timestamp";

/** A column's type by what it holds, and the SQL that gives its values as that type. */
export function valueOf(types: Types, stored: Stored): Value {
  const { reference, words, declared, counts } = stored;
  const as = (type: ColumnType, sql = reference) => ({ type, sql, doubts: [] });
  if (!counts?.filled) return as(declared);
  const all = (count: number | undefined) => count === counts.filled;

  if (isTime(stored) && all(counts.unixSeconds)) return as("timestamp", types.fromUnixSeconds(reference));
  if (isTime(stored) && all(counts.unixMilliseconds))
    return as("timestamp", types.fromUnixSeconds(`${reference} / 1000`));
  const isFlag = FLAG.isIn(words) || [TEST_FLAG, LIVE_FLAG, DELETION].some((names) => names.isAllOf(words));
  if (all(counts.bits) && declared === "boolean") return as("boolean");
  if (all(counts.bits) && isFlag) return as("boolean", `${reference} = 1`);
  if (all(counts.truths) && (isFlag || declared === "boolean")) return as("boolean", `lower(${reference}) IN (${YES})`);
  if (!types.unenforced) return as(declared);
  if (all(counts.dates)) return as("date");
  if (all(counts.timestamps)) return as("timestamp");
  if (all(counts.numbers)) return as("number");
  return mixedValue(types.unenforced, stored, counts) ?? as("string");
}

/** Where most values are dates or numbers in one spelling or another. Blanks stand for null. */
function mixedValue(types: UnenforcedTypes, stored: Stored, counts: ColumnCounts): Value | null {
  const { reference, words, declared } = stored;
  const { filled, blanks = 0, numbers = 0, numerals = 0, dates = 0, timestamps = 0 } = counts;
  const read = (fitting: number, noun: string, type: ColumnType, sql: string): Value | null => {
    const misfits = filled - blanks - fitting;
    if (fitting <= misfits) return null;
    const doubt = {
      caution: `Some values of ${phraseOf(words)} are not ${noun}s, and count as empty.`,
      remedy: `mend those values, or convert them in \`sql\``,
    };
    return { type, sql, doubts: misfits > 0 ? [doubt] : [] };
  };
  const epochs = isTime(stored) || timestamps > 0 ? (counts.unixSeconds ?? 0) + (counts.unixMilliseconds ?? 0) : 0;
  const type = epochs === 0 && dates === timestamps ? "date" : "timestamp";
  // Codes are often all digits too, so text is taken for numbers only with a further sign.
  const isNumeric = declared === "number" || numbers > 0 || MONEY.ends(words) || ADDITIVE.ends(words);
  return (
    read(timestamps + epochs, "date", type, types.anyTime(reference, type)) ??
    (isNumeric ? read(numbers + numerals, "number", "number", types.anyNumber(reference)) : null)
  );
}
