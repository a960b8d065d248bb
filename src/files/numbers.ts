import { enquote } from "../engines/token.ts";
import type { Notation } from "./conventions.ts";

const CURRENCY = String.raw`[A-Z]{0,3}\p{Sc}|\$[A-Z]{2}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|AED|kr\.?|zł|Kč|Fr\.`;
/** None of them scales its number, as the k of 12k does. */
const UNIT = "%|kg|lbs?|km|cm|mm|ml|kWh|ms|min|hrs?|hours?|days?|pcs|units?|°[CF]";
const NUMBER = new RegExp(
  String.raw`^(?<open>[(+\-−–]?) ?(?<before>${CURRENCY})? *(?<inner>[(\-−–]?)(?<digits>[.,]?\d(?:[\d.,'’ ]*\d)?)` +
    String.raw`(?:[eE](?<exponent>[+-]?\d{1,3}))?(?<close>[)\-]?) ?(?<after>${CURRENCY}|${UNIT})?(?<last>[)\-]?)$`,
  "u",
);
export const IS_UNIT = new RegExp(`^(?:${CURRENCY}|${UNIT})$`, "u");

const WRITTEN = {
  point: /^(?<whole>\d*|[1-9]\d{0,2}(?<by>[, '’])\d{3}(?:\k<by>\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(?<part>\d+))?$/,
  comma: /^(?<whole>\d*|[1-9]\d{0,2}(?<by>[. '’])\d{3}(?:\k<by>\d{3})*)(?:,(?<part>\d+))?$/,
};
type Mark = keyof typeof WRITTEN;
const MARKS: readonly Mark[] = ["point", "comma"];

/** Past this many decimals a figure was computed, and products of it would overflow a DECIMAL. */
const MOST_EXACT_DECIMALS = 9;

interface Size {
  readonly whole: number;
  readonly decimals: number;
}

export interface WrittenNumber {
  readonly text: string;
  /** With their marks, but no sign or unit. */
  readonly digits: string;
  readonly unit: string | undefined;
  /** Under each decimal mark that it can be read with. */
  readonly sizes: Partial<Record<Mark, Size>>;
  /** It has a leading zero, or the length of a phone or account number, and so is a name. */
  readonly isCode: boolean;
}

export function parseNumber(text: string): WrittenNumber | null {
  const { open, inner, close, last, before, after, digits = "", exponent } = NUMBER.exec(text)?.groups ?? {};
  if (!digits || !/^(?:[+\-−–]|\(\))?$/.test([open, inner, close, last].join(""))) return null;
  const sizes: WrittenNumber["sizes"] = {};
  for (const mark of MARKS) {
    const { whole, part = "" } = WRITTEN[mark].exec(digits)?.groups ?? {};
    if (whole === undefined) continue;
    const shift = Number(exponent ?? 0);
    sizes[mark] = { whole: whole.replace(/\D/g, "").length + shift, decimals: Math.max(0, part.length - shift) };
  }
  const isCode = /^0\d|^\d{19,}$/.test(digits) || /^\+[\d ]{9,}$/.test(text);
  return sizes.point || sizes.comma ? { text, digits, unit: before ?? after, sizes, isCode } : null;
}

/** One way to read a whole column. */
export interface Reading {
  readonly convention: Notation;
  /** Converts the text in `column`. */
  sql(column: string): string;
}

/** The readings that fit all of these, which stand for every value of a column. */
export function numberReadings(numbers: readonly WrittenNumber[]): Reading[] {
  const isPercent = numbers.some(({ unit }) => unit === "%");
  return MARKS.filter((mark) => numbers.every(({ sizes }) => sizes[mark])).map((mark) => {
    const most = (key: keyof Size) => Math.max(1, ...numbers.map(({ sizes }) => (sizes[mark]?.[key] ?? 0) + 1)) - 1;
    const type = typeFor(most("whole"), most("decimals") + (isPercent ? 2 : 0));
    const isBare = numbers.every(({ text }) => (mark === "point" ? /^-?[\d.]+$/ : /^-?\d+$/).test(text));
    return {
      convention: mark,
      sql(column) {
        if (isBare) return `CAST(${column} AS ${type})`;
        const figure = `regexp_extract(${column}, ${enquote(String.raw`[.,]?\d(?:[\d.,'’ ]*\d)?(?:[eE][+-]?\d+)?`, "'")})`;
        const digits = `replace(regexp_replace(${figure}, '[${mark === "point" ? "," : "."}''’ ]', '', 'g'), ',', '.')`;
        const isNegative = String.raw`regexp_matches(${column}, '[(−–]|(?:^|[^eE])-')`;
        return `CAST(if(${isNegative}, '-', '') || ${digits}${isPercent ? " || 'e-2'" : ""} AS ${type})`;
      },
    };
  });
}

function typeFor(whole: number, decimals: number): string {
  if (decimals > MOST_EXACT_DECIMALS || whole + decimals > 38) return "DOUBLE";
  if (whole + decimals > 18) return `DECIMAL(38,${decimals})`;
  return decimals === 0 ? "BIGINT" : `DECIMAL(18,${decimals})`;
}

/** `1.234` is `1234` with a decimal comma. */
export function numberMeaning(digits: string, convention: Notation): string {
  return digits
    .replace(convention === "point" ? /[^\d.]/g : /[^\d,]/g, "")
    .replace(",", ".")
    .replace(/\.0+$|(?<=\.\d*[1-9])0+$/, "");
}
