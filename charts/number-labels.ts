import type { Decimal } from "decimal.js";
import { Exact, formatExactly } from "../src/core/format-value.ts";
import type { Value, Format } from "./chart.ts";
import { numberText } from "./labels.ts";

export const NO_DATA = "no data";

const SUFFIXES = ["", "k", "M", "B", "T"];
const COMPACT_FROM = 10_000;

const DURATION_UNITS = [
  { seconds: 86_400, name: "d" },
  { seconds: 3_600, name: "h" },
  { seconds: 60, name: "min" },
  { seconds: 1, name: "s" },
  { seconds: 0.001, name: "ms" },
] as const;

/** A value as the answer's sentences spell it, unless that would take dozens of digits. */
export function fullLabel(value: Value, format: Format): string {
  if (value === null) return NO_DATA;
  const exact = new Exact(value);
  return isExtreme(exact) ? scientific(exact, format) : numberText(exact, format);
}

/** Labels for values that are read side by side: short, with the same number of decimals, and never falsely zero. */
export function valueLabels(values: readonly Value[], format: Format): string[] {
  const exacts = values.map((value) => (value === null ? null : new Exact(value)));
  const present = exacts.filter((value) => value !== null);
  const spelling = spellingFor(present, format);
  const differ = new Set(present.map(String)).size > 1;
  const blurred = differ && new Set(present.map(spelling)).size === 1;
  return exacts.map((value) => {
    if (value === null) return NO_DATA;
    if (blurred && !isExtreme(value)) return withMinus(numberText(value, format));
    return withMinus(isExtreme(value) ? scientific(value, format) : spelling(value));
  });
}

function spellingFor(values: readonly Decimal[], format: Format): (value: Decimal) => string {
  if (format?.style === "duration") return (value) => numberText(value, format);
  const shown = values.map((value) => inShownUnits(value, format));
  if (shown.some((value) => value.abs().gte(COMPACT_FROM))) return compactSpelling(shown, format);

  const needed = Math.max(0, ...shown.map((value) => value.decimalPlaces()));
  const decimals =
    format?.style === "currency" && needed > 0 ? 2 : Math.min(needed, format?.style === "percent" ? 1 : 2);
  const allSmall = (format?.style ?? "number") === "number" && shown.every((value) => value.abs().lt(1));
  return (value) => {
    const amount = inShownUnits(value, format);
    if (amount.isZero()) return dressed("0", format);
    const losesDigits = (allSmall || amount.abs().lt(0.1)) && amount.decimalPlaces() > decimals;
    const keepsCents = format?.style === "currency" && amount.abs().gte(0.01);
    return dressed(
      losesDigits && !keepsCents ? amount.toSignificantDigits(3).toFixed() : amount.toFixed(decimals),
      format,
    );
  };
}

function compactSpelling(shown: readonly Decimal[], format: Format): (value: Decimal) => string {
  const digits = Math.max(...shown.map((value) => value.toSignificantDigits(3).precision()));
  return (value) => {
    const rounded = inShownUnits(value, format).toSignificantDigits(3);
    const thousands = thousandsIn(rounded);
    if (thousands === 0) {
      const hasCents = format?.style === "currency" && rounded.decimalPlaces() === 1;
      return dressed(hasCents ? value.toFixed(2) : rounded.toFixed(), format);
    }
    const scaled = rounded.div(1_000 ** thousands);
    return dressed(scaled.toFixed(Math.max(0, digits - 1 - scaled.e)) + SUFFIXES[thousands], format);
  };
}

/** Labels for an axis. They are never rounded, so distinct ticks never look alike. */
export function tickLabels(ticks: readonly Decimal[], format: Format): string[] {
  if (format?.style === "label") return ticks.map((tick) => tick.toFixed());
  const shown = ticks.map((tick) => inShownUnits(tick, format));
  const largest = Exact.max(...shown.map((tick) => tick.abs()));
  if (isExtreme(largest)) return shown.map((tick) => withMinus(dressed(tick.isZero() ? "0" : exponent(tick), format)));

  const { size, suffix } = tickUnit(shown, largest, format);
  const scaled = shown.map((tick) => tick.div(size));
  const needed = Math.max(...scaled.map((tick) => tick.decimalPlaces()));
  const decimals = format?.style === "currency" && suffix === "" && needed === 1 ? 2 : needed;
  return scaled.map((tick) => withMinus(dressed(tick.isZero() ? "0" : tick.toFixed(decimals) + suffix, format)));
}

function tickUnit(ticks: readonly Decimal[], largest: Decimal, format: Format) {
  const decimalsIn = (size: number): number => Math.max(...ticks.map((tick) => tick.div(size).decimalPlaces()));
  if (format?.style === "duration") {
    const unit = DURATION_UNITS.find(({ seconds }) => largest.gte(seconds) && decimalsIn(seconds) === 0);
    return { size: unit?.seconds ?? 1, suffix: ` ${unit?.name ?? "s"}` };
  }
  const thousands = thousandsIn(largest);
  const size = 1_000 ** thousands;
  const readsWell = thousands === 1 && largest.lt(COMPACT_FROM) ? decimalsIn(size) === 0 : decimalsIn(size) <= 2;
  return readsWell ? { size, suffix: SUFFIXES[thousands] ?? "" } : { size: 1, suffix: "" };
}

function thousandsIn(value: Decimal): number {
  return Math.min(SUFFIXES.length - 1, Math.max(0, Math.floor(value.e / 3)));
}

function inShownUnits(value: Decimal, format: Format): Decimal {
  return format?.style === "percent" ? value.times(100) : value;
}

function isExtreme(value: Decimal): boolean {
  return value.e >= 15 || value.e < -5;
}

function scientific(value: Decimal, format: Format): string {
  const digits = dressed(exponent(inShownUnits(value, format).toSignificantDigits(3)), format);
  return format?.style === "duration" ? `${digits} s` : digits;
}

function exponent(value: Decimal): string {
  return value.toExponential().replace("e+", "e");
}

/** Adds grouping and the format's symbol to plain digits. */
function dressed(digits: string, format: Format): string {
  if (format?.language) return inLanguage(digits, format, format.language);
  const grouped = digits.replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en-US"));
  if (format?.style === "percent") return `${grouped}%`;
  if (format?.style !== "currency") return grouped;
  const symbol = numberText(new Exact(0), format).replace(/[\d.]+$/, "");
  return grouped.replace(/^-?/, (sign) => sign + symbol);
}

function inLanguage(digits: string, format: NonNullable<Format>, language: string): string {
  const [, number = "0", decimals = "", suffix = ""] = /^(-?\d+(?:\.(\d+))?)(.*)$/.exec(digits) ?? [];
  const thousands = SUFFIXES.indexOf(suffix);
  const places = Math.min(decimals.length, 20);
  const precision: Intl.NumberFormatOptions =
    thousands > 0
      ? { notation: "compact", maximumSignificantDigits: 15 }
      : { minimumFractionDigits: places, maximumFractionDigits: places };
  if (thousands < 0)
    return formatExactly(number, language, precision) + suffix + (format.style === "percent" ? "%" : "");
  const value = new Exact(number).times(1_000 ** thousands);
  if (format.style === "percent") return formatExactly(value.div(100), language, { ...precision, style: "percent" });
  const currency = format.style === "currency" ? format.currency : undefined;
  return formatExactly(value, language, { ...precision, ...(currency && { style: "currency", currency }) });
}

function withMinus(label: string): string {
  return label.replace(/^-/, "−");
}
