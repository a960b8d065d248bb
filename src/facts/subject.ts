import { Exact, exactOf, formatExactly } from "../core/format-value.ts";
import { DAY_MS } from "../core/wall-time.ts";
import { MOST_NAMED, placeOf, takenAt, whenOf } from "./members.ts";
import { nameKey } from "./names.ts";
import type { Subject } from "./phrases.ts";
import { type Picked, varying } from "./select.ts";
import type { Filter } from "./shape.ts";
import { amountOf, cellOf, type Column, inTimeOrder, spanOf, type Table } from "./table.ts";
import { wallClock } from "./time-columns.ts";
import type { Writer } from "./writer.ts";

const MOST_CONDITIONS = 3;
const YEAR = /\b(?:19|20)\d\d\b/;

export interface Framing {
  /** The columns whose cells the sentence gives itself, so that the scope leaves them out. */
  readonly free?: readonly Column[];
  /** The sentence gives its own periods. */
  readonly isDated?: boolean;
  /** Further parts of the scope, which follow its period. */
  readonly among?: readonly string[];
}

export function subjectOf(w: Writer, picked: Picked, column: Column, framing: Framing = {}): Subject {
  const name = w.say.name(column.label);
  const amount = column.amount === "count" ? "count" : column.amount === "total" || picked.source ? "total" : "level";
  // A name such as "artists with no albums" or "spend in 2025" already holds some of the scope.
  const scope = scopeOf(w, picked, framing, column)
    .filter((part) => !` ${name} `.includes(` ${part} `))
    .map((part) => (YEAR.test(name) && YEAR.test(part) && !part.includes("(") ? `(${part})` : part));
  const text = w.say.subject(name, scope);
  return {
    name,
    text,
    amount: column.balance && amount === "total" ? "level" : amount,
    tense: tenseOf(picked, column),
  };
}

/** A column with amounts in periods that have not begun, such as a target or a forecast, does not build up as time passes. */
function looksAhead({ rows, axis, today }: Table, column: Column): boolean {
  if (!axis) return false;
  const tomorrow = Date.parse(today) + DAY_MS;
  return rows.some(
    (row) => (row.starts[axis.index]?.toMillis() ?? 0) >= tomorrow && amountOf(row, column)?.isZero() === false,
  );
}

function tenseOf({ table, rows, source }: Picked, column: Column): Subject["tense"] {
  const { shape, today, axis, naming } = table;
  if (source) return tenseOf(source, column);
  const day = rows[0]?.dates[column.index];
  if (day) return day < today ? "past" : "present";
  if (axis && looksAhead(table, column) && rows.some((row) => (spanOf(row, axis)?.to ?? 0) > wallClock(today)))
    return "present";
  if (axis && naming.includes(axis)) return rows.every(({ partial }) => partial === "clock") ? "running" : "past";
  if (!shape.period) return "present";
  if (shape.period.isMoment) return (shape.period.from ?? "") < today ? "past" : "present";
  return shape.period.to === null || shape.period.to.slice(0, 10) > today ? "running" : "past";
}

/** All that narrows these rows down: what picked them, what they share, and the statement's filters and period. */
export function scopeOf(w: Writer, picked: Picked, framing: Framing = {}, measure?: Column): string[] {
  const { free = [], isDated = false, among = [] } = framing;
  const source = picked.source ?? picked;
  const { table } = source;
  const isAhead = measure !== undefined && looksAhead(table, measure);
  const rows = source.rows.map((row) => (isAhead && row.partial === "clock" ? { ...row, partial: null } : row));
  const fixed = fixedIn(source, measure).filter((column) => !free.includes(column));
  const time = fixed.find((column) => column.period && rows.every((row) => row.starts[column.index]));
  const labels = fixed.filter((column) => column !== time);
  // Of rows that are sums, one may have been picked by the very column that they were added up by.
  const groups = picked.source
    ? fixedIn(picked).filter((column) => !free.includes(column) && !fixed.includes(column))
    : [];

  const day = takenAt(w, rows, measure);
  const isPeriodSaid =
    table.shape.period?.column !== undefined && (time !== undefined || isDated || groups.some(({ period }) => period));
  const unsaid = (parts: readonly string[]) => parts.filter((part) => !table.isScopeSaid || !part.startsWith("("));
  return [
    ...placeOf(w, rows, labels),
    ...placeOf(w, picked.rows, groups),
    ...unsaid(filtersOf(w, table, [...fixed, ...free], measure)),
    ...(time ? [day ?? whenOf(w, rows, time, skipsPeriods(source, time))] : []),
    ...(isPeriodSaid ? [] : day && !time ? [day] : unsaid(periodOf(w, table))),
    ...among,
  ];
}

/** The columns by which the rows were picked, and those of their name that they share. */
function fixedIn(picked: Picked, measure?: Column): Column[] {
  const { table, rows, by } = picked;
  // One row is known by its name, and its amount shows its currency.
  if (rows.length === 1 && table.naming.length > 0)
    return table.naming.filter(({ index }) => index !== measure?.currency);
  const changing = varying(picked);
  const shared = table.shape.grouped ? table.naming.filter((column) => !changing.includes(column)) : [];
  return [...new Set([...shared, ...by])];
}

function skipsPeriods({ table, rows }: Picked, time: Column): boolean {
  const own = new Set(rows.map((row) => cellOf(row, time)));
  const isOwn = inTimeOrder(table.rows, time).map((row) => own.has(cellOf(row, time)));
  return isOwn.slice(isOwn.indexOf(true), isOwn.lastIndexOf(true)).includes(false);
}

function periodOf(w: Writer, { shape: { period }, today }: Table): string[] {
  if (!period) return [];
  const [from, to] = [period.from, period.to].map((bound) => (bound === null ? null : wallClock(bound)));
  if (period.isMoment && from) return [w.say.at(w.period(from))];
  const isRunning = from && to && from <= wallClock(today) && to > wallClock(today).plus({ day: 1 });
  const text = period.name ? w.say.during(period.name, "year") : w.span(from ?? null, to ?? null);
  return [
    isRunning ? `${text} ${w.say.partial.clock}` : text,
    ...(period.by ? [w.say.goingBy(w.say.name(period.by))] : []),
  ];
}

function holdsField({ of, name, label }: Column, { field }: Worded): boolean {
  return (of ?? [name, label]).some((each) => nameKey(each) === nameKey(field));
}

/** The column of a filter's own field, where its cells are just the values that the filter lets through. */
export function shownIn({ columns, rows }: Table, filter: Filter): Column | undefined {
  if (filter.test !== "is" || filter.negated || rows.length === 0) return undefined;
  const values = new Set(filter.values.map((value) => String(value).toLowerCase()));
  const isShown = (column: Column) =>
    rows.every((row) => row.isTotal || values.has(String(cellOf(row, column)).toLowerCase()));
  return columns.find((column) => column.role !== "measure" && holdsField(column, filter) && isShown(column));
}

/** Whether a column's cells spell out the one value that a filter lets through, as `Helena Holý` does `Holý`. */
function isSpelledBy(column: Column, { rows }: Table, filter: Worded): boolean {
  if (filter.negated || rows.length === 0 || !speaksForItself(filter)) return false;
  return filter.values.every((value) => rows.every((row) => ` ${cellOf(row, column)} `.includes(` ${value} `)));
}

/** A filter on a field that the sentence names anyway is left out. */
function filtersOf(w: Writer, table: Table, said: readonly Column[], measure?: Column): string[] {
  const spelling = (filter: Worded) =>
    said.filter((column) => table.naming.includes(column) && isSpelledBy(column, table, filter));
  const isSaid = (filter: Filter) =>
    said.some((column) => column === shownIn(table, filter)) ||
    (filter.test === "is" && spelling(filter).some((column) => holdsField(column, filter)));
  const filters = table.shape.filters.filter((filter) => !isSaid(filter));
  const worded = filters
    .map(alternativesOf)
    .filter((each) => each.length > 0)
    .slice(0, MOST_CONDITIONS);
  const valuesOf = (filter: Worded) => filter.values.map((value) => valueText(w, value, filter));
  const conditionOf = (filter: Worded) => {
    const [field, values] = [withoutOwner(filter.field, table), w.list(valuesOf(filter), MOST_NAMED, "disjunction")];
    return w.say.condition(w.say.name(field), filter.test, filter.negated, values, filter.isCount);
  };
  const [kept, dropped, conditions]: [string[], string[], string[]] = [[], [], []];
  for (const alternatives of worded) {
    const [filter, other] = alternatives;
    // Beside the brand North Face, the region North needs its field.
    if (filter && !other && speaksForItself(filter) && spelling(filter).length === 0)
      (filter.negated ? dropped : kept).push(w.list(valuesOf(filter), MOST_NAMED));
    else {
      const text = w.list(alternatives.map(conditionOf), MOST_CONDITIONS, "disjunction");
      conditions.push(other && worded.length > 1 ? `(${text})` : text);
    }
  }
  // In "earnings with height over 200", the height is a player's.
  const { things, grouped } = table.shape;
  const isOverall = measure !== undefined && measure.amount !== "count" && !grouped && table.naming.length === 0;
  if (things && isOverall && conditions.length > 0 && kept.length === 0) kept.push(w.say.plural(things));
  return [
    ...(kept.length > 0 ? [w.say.for(kept.join(", "))] : []),
    ...(conditions.length > 0 ? [w.say.with(w.list(conditions))] : []),
    ...(dropped.length > 0 ? [w.say.except(dropped.join(", "))] : []),
    ...(worded.length < filters.length ? [w.say.filtered] : []),
  ];
}

type Worded = Exclude<Filter, { test: "other" }>;

/** The short conditions of which a row must meet one. None where the filter cannot be put so. */
function alternativesOf(filter: Filter): Worded[] {
  if (filter.test !== "other") return [filter];
  const { either = [] } = filter;
  const short = either.filter((each) => each.test !== "other");
  return short.length === either.length && short.length <= MOST_CONDITIONS ? short : [];
}

function valueText(w: Writer, value: string | number, { field, test }: Worded): string {
  if (typeof value === "string") return test === "is" || exactOf(value) ? w.label(value) : `“${w.label(value)}”`;
  return test === "is" || /year/i.test(field) ? new Exact(value).toFixed() : formatExactly(value, w.language);
}

/** "For Germany" and "excluding void" need no field, where "for open" and "for 2" do. */
function speaksForItself({ test, negated, values }: Worded): boolean {
  const name = negated ? /\p{L}.|^\p{Lo}/u : /\p{Lu}.|^\p{Lo}/u;
  return (
    test === "is" && values.map(String).every((value) => name.test(value) && !/^(?:yes|no|true|false)$/i.test(value))
  );
}

/** Of invoices, the `invoice status` is the `status`. */
function withoutOwner(field: string, { shape: { things } }: Table): string {
  return things && field.startsWith(`${things} `) && !field.endsWith(" ID") ? field.slice(things.length + 1) : field;
}
