import type { Cell, Grain } from "../core/result-set.ts";
import type { Span, WallTime, Weekday } from "../core/wall-time.ts";
import { enquote } from "./token.ts";

export type DatePart = "hour" | "day_of_week" | "day_of_month" | "month" | "quarter" | "year";

export interface Shift {
  readonly unit: "month" | "day";
  readonly count: number;
}

/** An expression, with its column's type in lower case where it is a bare column that the catalogue knows. */
export interface Typed {
  readonly sql: string;
  readonly physical: string | null;
  /** Where `physical` is null: the types of the columns that it may be computed from, as far as they are known. */
  readonly inputs?: readonly string[];
}

export interface StoredTime extends Typed {
  readonly type: "date" | "timestamp";
}

export interface Zones {
  readonly timeZone: string;
  /** The zone of stored timestamps that carry none. */
  readonly sourceTimeZone: string;
  readonly now: WallTime;
  /** Adds a common table expression to the statement, unless the same one is there, and gives its quoted name. */
  define(this: void, name: string, body: readonly string[], options?: DefineOptions): string;
}

export interface DefineOptions {
  readonly hint?: "MATERIALIZED" | "NOT MATERIALIZED";
  readonly columns?: readonly string[];
}

/** How an engine spells what the planner writes. Every argument and result is an operand that needs no brackets. */
export interface SqlWriter {
  /** Any name as one identifier. */
  quoteName(this: void, name: string): string;
  quoteText(this: void, text: string): string;
  nonFinite(value: number): string;
  cast(sql: string, type: "text" | "double"): string;
  /** Texts end to end, and null if one is. Not an operand. */
  concat(parts: readonly string[]): string;
  /** A key of ORDER BY that puts nulls last. */
  nullsLast(key: string, direction?: "ASC" | "DESC"): string;
  /** True where `nullsLast` makes an expression of an ascending key, in which an output column cannot be named. */
  readonly sortsNullsByTest?: true;
  /** The operator that joins two SELECTs and drops repeated rows. */
  readonly unionDistinct: string;
  /** Holds where the condition is false or null. */
  notTrue(condition: string): string;
  /** Whether the keys match a row of the columns. `from` is the rest of their SELECT, after FROM. */
  among(keys: readonly string[], columns: readonly string[], from: string): string;
  /** Whether `sql` holds the text, to the letter. `operand` makes the pattern comparable with it. */
  matches(
    sql: string,
    text: string,
    position: "anywhere" | "start" | "end",
    operand: (pattern: string) => string,
  ): string;
  /** An unquoted name as the engine stores it. */
  fold(name: string): string;
  /** A column with no more rounding error than its stored digits have. */
  exact(column: Typed): string;
  text(value: Typed): string;
  /** The input of SUM or AVG, where the engine would otherwise let the total overflow. Not an operand. */
  summed?(input: string): string;
  /** A text dimension whose groups differ wherever its letters do. For an engine whose usual collations merge them. */
  toTheLetter?(value: Typed): string;
  /** Text in lower case, at least for the letters in `sample`. */
  lower(sql: string, sample: string): string;
  /** A number that division does not truncate. */
  fractional(sql: string): string;
  /** The input of AVG, where the engine would otherwise round the mean to a few decimals. */
  averaged?(input: string): string;
  round(sql: string, decimals: string): string;
  /** An aggregate: the value at a fraction of the way through the sorted inputs, interpolated and never estimated. */
  percentile(input: string, fraction: string): string;
  /** The same, but the first input with at least that fraction of them at or below it. */
  discretePercentile?(input: string, fraction: string): string;
  /** A computed number without floating-point dust, so that equal amounts compare as equal. */
  settled(sql: string): string;
  /** Equality that holds for two nulls and can still be hashed or indexed. */
  same(a: string, b: string): string;
  /**
   * `among`, with a null matching a null. An engine has it if a subquery must not name the outer row, and the planner
   * then writes no such subquery.
   */
  amongEvenNull?(keys: readonly string[], columns: readonly string[], from: string): string;
  /** Whether the keys match no row of the table. True for a null key. */
  absent(keys: readonly string[], table: string, columns: readonly string[]): string;

  /** The date, or the wall time in the configured zone. Rows outside `span` may come out wrong. */
  local(time: StoredTime, zones: Zones, span: Span): string;
  /** Conditions on the stored value itself, so that an index can serve them. */
  bound(time: StoredTime, operator: ">=" | "<", wall: WallTime, zones: Zones): string[];
  truncate(local: string, grain: Grain, weekStart: Weekday): string;
  extract(local: string, part: DatePart): string;
  /** Whole seconds or days since a fixed moment. */
  elapsed(local: string, unit: "second" | "day"): string;
  /** The first day of the month that is so many after, or before, a day's own. */
  monthStart(local: string, monthsOn: number): string;
  /** A negative count moves forward. A day that the month lacks becomes its last. */
  moveBack(local: string, shift: Shift, type: StoredTime["type"]): string;
  /** A SELECT of every date from `first` to `last`, as the column `day`. It has no rows if either is null. */
  days(first: string, last: string): string[];
}

/** `2025-03-01`, or `2025-03-01 00:00:00`. Clamped to the years that every engine reads. */
export function timeText(time: WallTime, type: StoredTime["type"]): string {
  const iso = new Date(time.toMillis()).toISOString();
  const clamped = time.year > 9999 ? "9999-12-31T23:59:59" : time.year < 1 ? "0001-01-01T00:00:00" : iso;
  return clamped.slice(0, type === "date" ? 10 : 19).replace("T", " ");
}

/** Any value as one operand. No statement can hold a NUL, so text with one is left for the guard to refuse. */
export function literal(sql: SqlWriter, value: Cell | bigint): string {
  if (value === null) return "NULL";
  if (typeof value === "string") return sql.quoteText(value);
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  if (typeof value === "number" && !Number.isFinite(value)) return sql.nonFinite(value);
  // After a minus sign, a bare negative number would start a comment.
  return value < 0 ? `(${value})` : String(value);
}

/** The standard's spellings, for an engine that follows it. Check each: MySQL reads `||` as OR, and `"a"` as text. */
export const STANDARD_SQL = {
  quoteName: (name) => enquote(name, '"'),
  quoteText: (text) => enquote(text, "'"),
  cast: (sql, type) => `CAST(${sql} AS ${type === "double" ? "double precision" : type})`,
  concat: (parts) => parts.join(" || "),
  nullsLast: (key, direction) => `${key}${direction ? ` ${direction}` : ""} NULLS LAST`,
  unionDistinct: "UNION",
  notTrue: (condition) => `${condition} IS NOT TRUE`,
  among: (keys, columns, from) =>
    `${keys.length === 1 ? keys.join("") : `(${keys.join(", ")})`} IN (SELECT ${columns.join(", ")} FROM ${from})`,
  matches(sql, text, position, operand) {
    const escaped = text.replace(/[!%_]/g, "!$&");
    const pattern = `${position === "start" ? "" : "%"}${escaped}${position === "end" ? "" : "%"}`;
    // Without an ESCAPE clause, PostgreSQL would take a backslash for one.
    return `${sql} LIKE ${operand(pattern)}${/[!\\]/.test(escaped) ? " ESCAPE '!'" : ""}`;
  },
} satisfies Partial<SqlWriter>;
