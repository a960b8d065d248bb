import type { Decimal } from "decimal.js";
import { Exact } from "../core/format-value.ts";
import { literally } from "../core/text.ts";

const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cf}]|[^\P{Cc}\n\t]/gu;
const JOINS_SCRIPT = /^[^\p{ASCII}\p{N}]$/u;
const NUMERAL = /\d+(?:[.,'’]\d+| \d{3}(?![\d]))*/g;
const SUFFIX = /^(?:\s?(%|percent\b|per cent\b)|\s?(k|m|b|bn|mn|thousand|million|billion)\b)/i;
const SCALES: Readonly<Record<string, number>> = { k: 1e3, t: 1e3, m: 1e6, b: 1e9 };

/** A run of digits in a text. */
export interface Numeral {
  readonly text: string;
  /** `1.250` is one number in English and another in German. `places` are the decimals that it shows. */
  readonly readings: readonly { readonly value: Decimal; readonly places: number }[];
  readonly scale: number;
  readonly isPercent: boolean;
}

/** Without the characters that could hide, split or reorder digits. Those that shape a script or an emoji stay. */
export function visible(text: string): string {
  return text.replace(INVISIBLE, (character, at: number) =>
    "\u200c\u200d\ufe0f".includes(character) &&
    JOINS_SCRIPT.test(text[at - 1] ?? " ") &&
    !/\p{N}/u.test(text[at + 1] ?? "")
      ? character
      : "",
  );
}

/** In lower case, with the digits of every script, and such forms as `²` and `½`, as ASCII. */
function folded(text: string): string {
  return visible(text)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\P{N}\d]/gu, (digit) => {
      // Unicode gives each script's ten digits in order, and some scripts one after the other.
      let zero = digit.codePointAt(0) ?? 0;
      while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
      return String(((digit.codePointAt(0) ?? 0) - zero) % 10);
    })
    .replace(/٫/g, ".")
    .replace(/٬/g, ",")
    .replace(/\s+/g, " ");
}

function readingsOf(digits: string): Numeral["readings"] {
  return [".", ","].flatMap((point) => {
    const [whole = "", fraction = "", extra] = digits.split(point);
    const isGrouped = /^\d+$|^\d{1,3}(?:\D\d\d)*(?:\D\d{3})+$/.test(whole);
    // Nobody writes five as 5,000.
    if (point === "," && fraction.length === 3 && whole !== "0") return [];
    if (!isGrouped || extra !== undefined || /\D/.test(fraction)) return [];
    return [{ value: new Exact(`${whole.replace(/\D/g, "")}.${fraction || 0}`), places: fraction.length }];
  });
}

/** Those that are no part of one of `names`, such as `Area 51` or `Q3 2025`. */
export function numeralsIn(text: string, names: Iterable<string> = []): Numeral[] {
  let rest = folded(text);
  if (!/\d/.test(rest)) return [];
  const withDigits = [...new Set(names)].filter((name) => /\p{N}/u.test(name)).map((name) => folded(name).trim());
  for (const name of withDigits.filter((each) => rest.includes(each)).sort((a, b) => b.length - a.length)) {
    const isBare = /^\d+$/.test(name);
    const [before, after] = [
      `(?<!\\d|\\d[.,]${isBare ? "|\\p{Sc}" : ""})`,
      `(?!\\d|[.,]\\d${isBare ? "| ?[%\\p{Sc}]|[kmb]\\b" : ""})`,
    ];
    rest = rest.replace(new RegExp(`${before}${literally(name)}${after}`, "gu"), "·");
  }
  return [...rest.matchAll(NUMERAL)].flatMap(({ 0: digits, index }) => {
    const [, percent, scale = ""] = SUFFIX.exec(rest.slice(index + digits.length)) ?? [];
    const unit = { scale: SCALES[scale.charAt(0)] ?? 1, isPercent: percent !== undefined };
    // What is no number as a whole, such as `1,2,3` or `24.12.2026`, is several.
    const parts = readingsOf(digits).length > 0 ? [digits] : digits.split(/\D/);
    return parts.map((part) => ({ text: part, readings: readingsOf(part), ...unit }));
  });
}

/** Every value that the numerals of these texts may stand for. */
export function valuesIn(...texts: readonly (string | null | undefined)[]): Decimal[] {
  return texts
    .flatMap((text) => [...numeralsIn(text ?? ""), ...numeralsIn(text?.replace(/[, ]/g, ";") ?? "")])
    .flatMap(({ readings, scale, isPercent }) =>
      readings.flatMap(({ value }) => [value, value.times(scale), ...(isPercent ? [value.div(100)] : [])]),
    );
}

/** Whether the numeral is one of these values exactly. A fraction may be given as a percentage. */
export function repeats({ readings, scale, isPercent }: Numeral, values: readonly Decimal[]): boolean {
  const meant = readings.flatMap(({ value }) => [value.times(scale), ...(isPercent ? [value.div(100)] : [])]);
  return meant.some((each) => values.some((value) => value.abs().eq(each)));
}

/** Whether the numeral is this value, rounded to the precision that it shows. */
export function shows({ readings, scale, isPercent }: Numeral, value: Decimal): boolean {
  const sizes = [value.abs().div(scale), ...(isPercent ? [value.abs().times(100)] : [])];
  return readings.some((shown) => sizes.some((size) => size.toDecimalPlaces(shown.places).eq(shown.value)));
}
