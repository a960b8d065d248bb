import type { Decimal } from "decimal.js";
import { Exact, formatCell, formatNumber } from "../src/core/format-value.ts";
import type { Cell } from "../src/core/result-set.ts";
import { clockAt } from "./calendar.ts";
import type { Format, TimeAxis, XAxis } from "./chart.ts";
import { LIMITS } from "./limits.ts";

const ACRONYMS = /\b(?:id|usd|eur|gbp|mrr|arr|aov|ltv|cac|nps|sku|vat|gdp|ytd|roi|ctr|dau|mau|api|url)\b/g;

/** Control characters and direction overrides would break a line or reorder its neighbours. */
export function oneLine(text: string): string {
  return text
    .replace(/[\u202A-\u202E\u2066-\u2069]/g, "")
    .replace(/\p{Surrogate}/gu, "\uFFFD")
    .replace(/[\p{Cc}\s]+/gu, " ")
    .trim();
}

/** `total_revenue` and `TotalRevenue` become `Total revenue`. An expression or a written phrase is left alone. */
export function humanise(column: string): string {
  if (!/^[\p{L}\p{N}_.]+$/u.test(column)) return labelOf(column);
  const words = column
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|[_.]+/gu, " ")
    .trim()
    .split(" ")
    .map((word) => (/^\p{Lu}{2,4}$/u.test(word) && /\p{Ll}/u.test(column) ? word : word.toLowerCase()))
    .join(" ")
    .replace(ACRONYMS, (acronym) => acronym.toUpperCase())
    .replace(/ (ms|kg|km|USD|EUR|GBP)$/, " ($1)")
    .replace(/ pct$/, " (%)");
  return labelOf(words.replace(/^./u, (first) => first.toUpperCase()) || column);
}

const SPELLED_OUT: readonly (readonly [RegExp, string])[] = [
  [/^(.+) (p\d\d)$/i, "$2 $1"],
  [/\bp50\b/i, "median"],
  [/\bp(\d[05]|99)\b/i, "$1th percentile"],
  [/\bavg\b/i, "average"],
  [/\bqty\b/i, "quantity"],
  [/^(?:num|n|nb|cnt) /i, "number of "],
  [/ cnt$/i, " count"],
];

/** As `humanise`, and with its abbreviations spelled out: `first_response_p50` is `Median first response`. */
export function labelFor(name: string): string {
  if (!/^[\p{L}\p{N}_.]+$/u.test(name) || /^\p{Lu}[\p{Lu}\d]{1,4}$/u.test(name)) return labelOf(name);
  const words = SPELLED_OUT.reduce((text, [short, long]) => text.replace(short, long), inSentence(humanise(name)));
  return words.replace(/^./u, (first) => first.toUpperCase());
}

export function numberText(value: Decimal, format: Format): string {
  return formatNumber(value, format?.style === "number" ? null : format, format?.language);
}

/** A name as it reads in the middle of an English sentence. */
export function inSentence(name: string, language?: string): string {
  if (language) return name;
  // In "Order Date" every capital is the title's. In "Revenue in Germany" only the first is.
  const isTitle = /^\p{Lu}\p{L}*(?: \p{Lu}\p{L}*)+$/u.test(name);
  return name.replace(isTitle ? /(?<!\S)\p{Lu}(?=\p{Ll})/gu : /^\p{Lu}(?=\p{Ll})/u, (first) => first.toLowerCase());
}

/** An overlong label loses its middle, since paths and product names often differ only at the end. */
export function labelOf(cell: Cell): string {
  if (cell === null) return "(no value)";
  const characters = Array.from(oneLine(String(cell)));
  if (characters.length <= LIMITS.labelLength) return characters.join("") || "(empty)";
  const half = LIMITS.labelLength / 2;
  return `${characters.slice(0, half).join("")}…${characters.slice(1 - half).join("")}`;
}

export function timeLabel(
  time: number,
  { grain, fiscal, language }: Pick<TimeAxis, "grain" | "fiscal" | "language">,
): string {
  const clock = clockAt(time);
  if (grain) return formatCell(clock.toISO(), "timestamp", { style: "period", grain, fiscal }, language);
  return clock.toFormat("d LLL yyyy HH:mm:ss.SSS").replace(/(?::00)?\.000$/, "");
}

/** The full name of one place on an axis. */
export function placeLabel(x: XAxis, place: number): string {
  if (x.kind === "category") return x.labels[place] ?? "";
  const position = x.positions[place] ?? 0;
  return x.kind === "time" ? timeLabel(position, x) : numberText(new Exact(position), x.format);
}
