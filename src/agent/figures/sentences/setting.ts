import type { Decimal } from "decimal.js";
import type { FiscalYear } from "../../../core/fiscal-year.ts";
import type { ProseContext } from "../evidence.ts";
import type { Filter } from "../../../facts/sql/filters.ts";
import type { Column } from "../tables/columns.ts";
import { hasHonestDigits } from "../tables/labels.ts";
import { type Table, tableOf } from "../tables/table.ts";
import { periodOfFilter } from "../tables/timelines.ts";
import { readNumber } from "../text/numbers.ts";
import { inCalendar, parsePeriod, type Period, readPeriod } from "../text/periods.ts";
import { type Term, termsOf } from "../text/terms.ts";
import { FUNCTION_WORDS, senseOf, wordsOfName } from "../text/vocabulary.ts";

/** A number that was put into the run rather than read from the data. */
export interface Given {
  readonly value: Decimal;
  readonly source: "question" | "note" | "filter";
  /** The senses of the words that it follows, as "store" in `store_id = 2`. */
  readonly named: readonly string[];
  /** The sense of the word after it, as "day" in "30 days". */
  readonly unit: string;
  readonly operator: string;
}

/** Everything that a text is checked against. */
export interface Setting {
  /** Prose defines and describes; a claim asserts. */
  readonly kind: "claim" | "prose";
  readonly tables: readonly Table[];
  readonly givens: readonly Given[];
  /** Periods that the question, the note or a filter names. */
  readonly periods: readonly Period[];
  /** The years that the evidence can speak of. */
  readonly years: ReadonlySet<number>;
  readonly today: Period;
  /** Absent where a result numbers its periods itself, as "FY2025" then names a row by that number. */
  readonly fiscalYear: FiscalYear | undefined;
  /** The senses of the words of the question and the note. */
  readonly asked: ReadonlySet<string>;
  /** The senses of the words of the statements and their columns. */
  readonly schema: ReadonlySet<string>;
}

export function settingOf(kind: Setting["kind"], context: ProseContext): Setting {
  const { cited, question, note, today } = context;
  const tables = cited.map(tableOf);
  const [asked, noted] = [termsOf(question), termsOf(note ?? "")];
  const filters = tables.flatMap((table) => table.filters);
  const columns = tables.flatMap((table) => table.columns);
  const now = parsePeriod(today) ?? {};
  const dated = tables.flatMap(({ timelines }) => timelines.flatMap((line) => line.columns));
  const hasOwnNumbers = dated.some(({ cells }) =>
    cells.some((cell) => cell !== null && !/^\d{4}-\d\d/.test(String(cell))),
  );
  const fiscalYear = hasOwnNumbers ? undefined : context.fiscalYear;
  const spoken = [...periodsIn(asked), ...periodsIn(noted), ...columns.flatMap(({ period }) => period ?? [])].map(
    (period) => inCalendar(period, fiscalYear),
  );
  const names = [...tables.flatMap((table) => table.names), ...columns.map(({ name }) => name)];
  const isRelative =
    tables.some((table) => table.usesClock) || /\b(?:this|last|past|ago|ytd|today|yesterday)\b/i.test(question);
  const recent = isRelative && now.year ? [now.year, now.year - 1, now.year - 2] : [];
  return {
    kind,
    tables,
    givens: [
      ...givensIn(asked, "question"),
      ...givensIn(noted, "note"),
      ...[...filters, ...columns.flatMap((column) => bucketsOf(column, filters))].flatMap(givensOfFilter),
    ],
    periods: [...spoken, ...filters.flatMap((filter) => periodOfFilter(filter) ?? [])],
    years: new Set([
      ...spoken.flatMap(({ year }) => year ?? []),
      ...recent,
      ...tables.flatMap((table) => yearsOf(table, now)),
    ]),
    today: now,
    fiscalYear,
    asked: new Set([...asked, ...noted].map(({ text }) => senseOf(text))),
    schema: new Set(names.flatMap(wordsOfName).map(senseOf)),
  };
}

function periodsIn(terms: readonly Term[]): Period[] {
  return terms.flatMap(
    (term, at) => readPeriod(terms, at)?.period ?? (term.kind === "numeral" ? (parsePeriod(term.text) ?? []) : []),
  );
}

function yearsOf({ timelines, filters, span }: Table, today: Period): number[] {
  const shown = timelines.flatMap(({ periods }) => [...new Set(periods.flatMap((period) => period?.year ?? []))]);
  const filtered = filters.flatMap((filter) => periodOfFilter(filter)?.year ?? []);
  const all = [...shown, ...filtered, ...(span[0] > 0 && span[1] === Infinity && today.year ? [today.year] : [])];
  const [first, last] = [Math.min(...all) - (span[0] < 0 && span[1] < Infinity ? 1 : 0), Math.max(...all)];
  return all.length > 0 ? Array.from({ length: last - first + 1 }, (_, offset) => first + offset) : [];
}

function givensIn(terms: readonly Term[], source: Given["source"]): Given[] {
  const givens: Given[] = [];
  for (let at = 0; at < terms.length;) {
    const date = readPeriod(terms, at);
    const written = date ? null : readNumber(terms, at);
    const named = terms.slice(Math.max(0, at - 2), at).findLast((term) => term.kind === "word")?.text ?? "the";
    const unit = senseOf(terms.slice(written?.end ?? 0).find((term) => term.text !== "-")?.text ?? "");
    for (const { value } of written?.readings.filter(({ form }) => form !== "duration") ?? []) {
      givens.push({ value, source, named: FUNCTION_WORDS.has(named) ? [] : [senseOf(named)], unit, operator: "" });
    }
    at = date?.end ?? written?.end ?? at + 1;
  }
  return givens;
}

/** The labels of buckets, such as "3-5 min", restate the statement's conditions in the reader's units. */
function bucketsOf(column: Column, filters: readonly Filter[]): Filter[] {
  const texts = column.labels
    ? column.origin.texts.filter((text) => hasHonestDigits(termsOf(text), column, filters))
    : [];
  return texts.map((text) => ({ text, column: "", operator: "" }));
}

function givensOfFilter({ text, column, operator }: Filter): Given[] {
  const named = wordsOfName(column).map(senseOf);
  const terms = termsOf(text.replace(/^[-+]/, ""));
  return givensIn(terms, "filter").map((given) => ({ ...given, operator, named: [...given.named, ...named] }));
}
