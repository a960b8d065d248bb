import { Decimal } from "decimal.js";
import { LRUCache } from "lru-cache";
import { DateTime } from "luxon";
import { fiscalName } from "./fiscal-year.ts";
import type { Cell, ColumnType, Grain, ValueFormat } from "./result-set.ts";

/** Wide enough that adding or multiplying `DECIMAL(38)` values loses nothing. */
export const Exact = Decimal.clone({ precision: 80, rounding: Decimal.ROUND_HALF_UP });

/** Any closer, and the gap is the dust of float arithmetic. */
const MOST_PLACES = 8;
const DECIMAL_TEXT = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?$/i;

/** The exact value of a finite numeric cell, or null. */
export function exactOf(cell: Cell | undefined): Decimal | null {
  if (typeof cell === "number") return Number.isFinite(cell) ? new Exact(cell) : null;
  return typeof cell === "string" && DECIMAL_TEXT.test(cell) ? new Exact(cell) : null;
}

/** The nearest float to `exactOf`, in a fraction of its time. */
export function floatOf(cell: Cell | undefined): number | null {
  if (typeof cell === "number") return Number.isFinite(cell) ? cell : null;
  return typeof cell === "string" && DECIMAL_TEXT.test(cell) ? Number(cell) : null;
}

/** A cell as a reader sees it in a sentence or a table. `language` is a BCP 47 tag. */
export function formatCell(cell: Cell, type: ColumnType, format: ValueFormat | null = null, language = "en"): string {
  if (cell === null) return "–";
  if (format?.style === "period") {
    const start = DateTime.fromISO(String(cell).replace(" ", "T"), { zone: "utc", setZone: true, locale: "en-US" });
    return start.isValid ? formatPeriod(start, format, language) : String(cell);
  }
  if (type === "timestamp") return String(cell).replace(/(?<=\d)T(?=\d)/, " ");
  const value = type === "number" ? exactOf(cell) : null;
  return value ? formatNumber(value, format, language) : String(cell);
}

/** Grouped, and rounded to two decimals or, below 1, to three significant digits. */
export function formatNumber(value: Decimal, format: ValueFormat | null = null, language = "en"): string {
  switch (format?.style) {
    case "label":
      return value.toFixed();
    case "percent": {
      const percent = format.of ? value : value.times(100);
      const shown = new Exact(shortOf(100, percent, rounded(percent, 1, 2)));
      return formatExactly(shown.div(100), language, { style: "percent", ...ALL_DIGITS });
    }
    case "duration":
      return formatDuration(value, language);
    case "currency":
      return formatMoney(value, format.currency, language);
    default:
      return formatExactly(shortOf(1, value, rounded(value, 2, 3)), language);
  }
}

const ALL_DIGITS = { maximumFractionDigits: 20 };
const numberFormats = new LRUCache<string, Intl.NumberFormat>({ max: 500 });

/** Intl formats a numeric string exactly, where a number would lose digits past 2^53. */
export function formatExactly(
  value: Decimal.Value,
  language: string,
  options: Intl.NumberFormatOptions = ALL_DIGITS,
): string {
  const exact = new Exact(value);
  // Twenty decimals are the most that Intl gives, but it finds significant digits anywhere.
  const isTiny = exact.decimalPlaces() > 20 && exact.abs().lt(1e-15) && options.style !== "currency";
  const all = { ...options, ...(isTiny && { maximumSignificantDigits: 3 }), signDisplay: "negative" } as const;
  const key = language + JSON.stringify(all);
  const format = numberFormats.get(key) ?? new Intl.NumberFormat([language, "en"], all);
  numberFormats.set(key, format);
  return format.format(exact.toFixed() as `${number}`);
}

function rounded(value: Decimal, decimals: number, digitsBelowOne: number): string {
  return (value.abs().lt(1) ? value.toSignificantDigits(digitsBelowOne) : value.toDecimalPlaces(decimals)).toFixed();
}

/** 99.96% is not 100%: a value just short of the whole keeps the digits that show it. */
function shortOf(whole: number, value: Decimal, text: string): string {
  if (value.gte(whole) || Number(text) !== whole) return text;
  const places = -new Exact(whole).minus(value).e;
  return places > MOST_PLACES ? text : value.toDecimalPlaces(places).toFixed();
}

function formatMoney(value: Decimal, currency: string | undefined, language: string): string {
  const roundsAway = value.abs().lt(0.005) && value.abs().gte(10 ** -MOST_PLACES);
  return formatExactly(value, language, {
    ...(currency ? { style: "currency", currency } : { minimumFractionDigits: 2, maximumFractionDigits: 2 }),
    ...(roundsAway && { maximumSignificantDigits: 2 }),
  });
}

function formatDuration(seconds: Decimal, language: string): string {
  if (seconds.lt(0)) return `-${formatDuration(seconds.abs(), language)}`;
  if (seconds.lt(60)) return `${formatExactly(rounded(seconds, 1, 2), language)} s`;
  const pair = (unitSeconds: number, perLarge: number, large: string, small: string): string => {
    const units = seconds.div(unitSeconds).round();
    const rest = units.mod(perLarge);
    const whole = `${formatExactly(units.divToInt(perLarge), language)} ${large}`;
    return rest.isZero() ? whole : `${whole} ${formatExactly(rest, language)} ${small}`;
  };
  if (seconds.lt(3_600)) return pair(1, 60, "min", "s");
  return seconds.lt(86_400) ? pair(60, 60, "h", "min") : pair(3_600, 24, "d", "h");
}

const PERIOD_PATTERNS: Record<Grain, string> = {
  hour: "d LLL yyyy HH:mm",
  day: "d LLL yyyy",
  week: "'week of' d LLL yyyy",
  month: "LLL yyyy",
  quarter: "'Q'q yyyy",
  year: "yyyy",
};

const dateFormats = new LRUCache<string, Intl.DateTimeFormat>({ max: 100 });

export type PeriodFormat = Extract<ValueFormat, { style: "period" }>;

export const isEnglish = (language: string) => /^en\b/i.test(language);

/** `Mar 2025`, `Q1 FY2025`. In a language other than English a week is its first and last day, which needs no word. */
export function formatPeriod(start: DateTime, { grain, fiscal }: PeriodFormat, language = "en"): string {
  if (fiscal && (grain === "quarter" || grain === "year")) return fiscalName(start, grain, fiscal);
  if (isEnglish(language) || grain === "year") return start.toFormat(PERIOD_PATTERNS[grain], { locale: "en-US" });
  if (grain === "quarter") return `${/^(?:fr|es|pt|it)\b/i.test(language) ? "T" : "Q"}${start.quarter} ${start.year}`;
  const key = `${language} ${grain}`;
  const format =
    dateFormats.get(key) ??
    new Intl.DateTimeFormat([language, "en"], {
      timeZone: "UTC",
      calendar: "gregory",
      year: "numeric",
      month: "long",
      ...(grain !== "month" && { day: "numeric" }),
      ...(grain === "hour" && { hour: "2-digit", minute: "2-digit" }),
    });
  dateFormats.set(key, format);
  const wall = start.setZone("utc", { keepLocalTime: true });
  return grain === "week"
    ? format.formatRange(wall.toMillis(), wall.plus({ days: 6 }).toMillis())
    : format.format(wall.toMillis());
}
