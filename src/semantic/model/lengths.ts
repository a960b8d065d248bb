import { countOf } from "../../core/text.ts";
import type { Shift } from "../../engines/sql-writer.ts";
import type { Length } from "./model.ts";

const MOST_UNITS = 1_000;

const UNITS: Readonly<Record<string, Length>> = {
  year: { unit: "month", count: 12 },
  quarter: { unit: "month", count: 3 },
  month: { unit: "month", count: 1 },
  week: { unit: "day", count: 7 },
  day: { unit: "day", count: 1 },
  hour: { unit: "second", count: 3_600 },
  minute: { unit: "second", count: 60 },
};

export const SHIFT_FORM = `1 to ${MOST_UNITS} days, weeks, months, quarters or years`;

/** `7 days`, `1 month` or `30 minutes`. Units are spelled out, since `m` is a month in a spec and a minute in a delay. */
export function parseLength(text: string): Length | null {
  const [, digits, word = ""] = /^(\d+) *([a-z]+?)s?$/.exec(text.toLowerCase()) ?? [];
  const [count, one] = [Number(digits), Object.hasOwn(UNITS, word) ? UNITS[word] : undefined];
  return one && count >= 1 && count <= MOST_UNITS ? { unit: one.unit, count: count * one.count } : null;
}

/** A length of whole days or months. */
export function parseShift(text: string): Shift | null {
  const length = parseLength(text);
  return length && length.unit !== "second" ? { unit: length.unit, count: length.count } : null;
}

export function lengthInWords({ unit, count }: Length): string {
  if (unit !== "second") return countOf(count, unit);
  return count % 3_600 === 0 ? countOf(count / 3_600, "hour") : countOf(count / 60, "minute");
}
