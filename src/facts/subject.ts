import type { Decimal } from "decimal.js";
import { Exact, exactOf, formatCell } from "../core/format-value.ts";
import type { Amount } from "./arithmetic.ts";
import { capitalised } from "./names.ts";
import type { Subject } from "./phrases.ts";
import { type Picked, varying } from "./select.ts";
import type { Filter } from "./shape.ts";
import { cellOf, type Column, formatOf, inTimeOrder, isBlank, keyOf, type Row, spanOf, type Table } from "./table.ts";
import { wallClock } from "./time-columns.ts";
import type { Writer } from "./writer.ts";

const MOST_VALUES = 4;
const MOST_CONDITIONS = 3;
const SURNAME = /(?:last|sur|family|nach).?name$/i;

export function figureOf(w: Writer, { row, value }: Amount, column: Column): string {
  return w.figure(value, formatOf(row, column), column.amount === "count");
}

export function figuresOf(w: Writer, row: Row, values: readonly Decimal[], column: Column): string[] {
  return w.figures(values, formatOf(row, column), column.amount === "count");
}

/** A cell in full. A label that was typed into the statement is in quotes. */
export function cellText(w: Writer, row: Row, column: Column): string {
  const [cell, start] = [cellOf(row, column), row.starts[column.index]];
  if (start && column.period) return w.period(start, column.period);
  if (typeof cell === "boolean") return w.say.flags[cell ? 1 : 0];
  if (column.cycle && cell !== null) return w.cycle(column.cycle, Number(cell));
  const day =
    /^\d{4}-\d\d-\d\d(?:[T ]00:00:00(?:Z|[-+][\d:]+)?)?$/.test(String(cell)) && wallClock(String(cell).slice(0, 10));
  if (day && day.isValid) return w.period(day);
  const format = formatOf(row, column) ?? (column.role === "measure" ? null : ({ style: "label" } as const));
  const text = w.label(formatCell(cell, column.type, format, w.language));
  return row.typed.includes(column.index) && column.type === "string" ? `“${text}”` : text;
}

/** A number or a flag means nothing without its column: `store 2`. */
function labelText(w: Writer, row: Row, column: Column): string {
  const [cell, name] = [cellOf(row, column), w.say.name(column.label)];
  if (isBlank(cell)) return w.say.blank(name);
  const text = cellText(w, row, column);
  if (typeof cell === "boolean") return `${name}: ${text}`;
  if (column.period?.grain === "week" && text.startsWith("week")) return `the ${text}`;
  return exactOf(cell) && !column.period && !column.cycle ? `${name} ${text}` : text;
}

/** A row by name: `Helena Holý`, `Mug (product ID 2)`, `North (Oct 2025)`. */
export function memberOf(w: Writer, row: Row, columns: readonly Column[]): string {
  const parts: string[] = [];
  for (const column of columns.toSorted((a, b) => Number(Boolean(a.period)) - Number(Boolean(b.period)))) {
    const text = `${labelText(w, row, column)}${column.period && row.partial ? ` ${w.say.partial[row.partial]}` : ""}`;
    parts.push(SURNAME.test(column.name) && parts.length > 0 ? `${parts.pop()} ${text}` : text);
  }
  const [first = "", ...rest] = parts;
  return rest.length > 0 ? `${first} (${rest.join(", ")})` : first;
}

/** A member that opens a sentence. A label keeps its own case, so one in lower case follows its column's name. */
export function opening(w: Writer, row: Row, columns: readonly Column[]): string {
  const member = memberOf(w, row, columns);
  const [first] = columns.filter(({ period }) => !period);
  const label = first ? String(cellOf(row, first)).trim() : "";
  if (!first || label === "" || !member.startsWith(label)) return capitalised(member);
  return /^[\p{Ll}_ ]+$/u.test(label)
    ? `${capitalised(w.say.name(first.label))} ‘${label}’${member.slice(label.length)}`
    : member;
}

/** The same as a part of a scope: `for North in Oct 2025`. A balance is `at` its day instead. */
export function placeOf(w: Writer, rows: readonly Row[], columns: readonly Column[], measure?: Column): string[] {
  const time = columns.find((column) => column.period && rows.every((row) => row.starts[column.index]));
  const labels = columns.filter((column) => column !== time);
  const others = labels.length > 1 ? labels.filter(({ index }) => index !== measure?.currency) : labels;
  const members = [...new Map(rows.map((row) => [keyOf(row, others), row])).values()];
  const whose =
    others.length > 0
      ? [
          w.say.for(
            w.list(
              members.map((row) => memberOf(w, row, others)),
              MOST_VALUES,
            ),
          ),
        ]
      : [];
  return time ? [...whose, takenAt(w, rows, measure) ?? whenOf(w, rows, time)] : whose;
}

function takenAt(w: Writer, rows: readonly Row[], measure: Column | undefined): string | null {
  const [day, ...others] = new Set(rows.map(({ dates }) => dates[measure?.index ?? -1]));
  return day && others.length === 0 ? w.say.at(w.period(wallClock(day))) : null;
}

function whenOf(w: Writer, rows: readonly Row[], time: Column): string {
  const periods = [...new Map(inTimeOrder(rows, time).map((row) => [cellOf(row, time), row])).values()];
  const spans = periods.flatMap((row) => spanOf(row, time) ?? []);
  const format = time.period ?? { style: "period", grain: "day" };
  const hasGaps = spans.some(({ from }, at) => at > 0 && !spans[at - 1]?.to.equals(from));
  const text =
    spans.length === 1 || ((hasGaps || format.fiscal) && spans.length <= MOST_VALUES)
      ? w.list(spans.map(({ from }) => w.during(from, format)))
      : w.span(spans[0]?.from ?? null, spans.at(-1)?.to ?? null);
  const partial = periods.findLast((row) => row.partial)?.partial;
  return partial ? `${text} ${w.say.partial[partial]}` : text;
}

export interface Framing {
  /** The columns whose cells the sentence gives itself, so that the scope leaves them out. */
  readonly free?: readonly Column[];
  /** The sentence gives its own periods. */
  readonly isDated?: boolean;
  /** Further parts of the scope, before and after its period. */
  readonly among?: readonly string[];
}

export function subjectOf(w: Writer, picked: Picked, column: Column, framing: Framing = {}): Subject {
  const name = w.say.name(column.label);
  const amount = column.amount === "count" ? "count" : column.amount === "total" || picked.source ? "total" : "level";
  const text = w.say.subject(name, scopeOf(w, picked, framing, column));
  return {
    name,
    text,
    amount: column.balance && amount === "total" ? "level" : amount,
    tense: tenseOf(picked, column),
  };
}

function tenseOf({ table: { shape, today, axis, naming }, rows, source }: Picked, column: Column): Subject["tense"] {
  if (source) return tenseOf(source, column);
  const day = rows[0]?.dates[column.index];
  if (day) return day < today ? "past" : "present";
  if (axis && naming.includes(axis)) return rows.every(({ partial }) => partial === "clock") ? "running" : "past";
  if (!shape.period) return "present";
  if (shape.period.isMoment) return (shape.period.from ?? "") < today ? "past" : "present";
  return shape.period.to === null || shape.period.to.slice(0, 10) > today ? "running" : "past";
}

/** All that narrows these rows down: what picked them, what they share, and the statement's filters and period. */
export function scopeOf(w: Writer, picked: Picked, framing: Framing = {}, measure?: Column): string[] {
  const { free = [], isDated = false, among = [] } = framing;
  const { table, rows, by } = picked.source ?? picked;
  const changing = varying({ table, rows, by });
  const shared = table.naming.filter(
    (column) => !changing.includes(column) && (table.shape.grouped || rows.length === 1 || by.includes(column)),
  );
  const isNamedAlready = rows.length === 1 && table.naming.length > 0;
  // An amount shows its own currency.
  const isImplied = (column: Column) => isNamedAlready && column.index === measure?.currency;
  const fixed = [...new Set([...shared, ...(isNamedAlready ? [] : by)])].filter(
    (column) => !free.includes(column) && !isImplied(column),
  );
  const own = picked.source
    ? placeOf(
        w,
        picked.rows,
        picked.table.naming.filter(
          (column) => !free.includes(column) && !fixed.includes(column) && !varying(picked).includes(column),
        ),
      )
    : [];
  const time = fixed.find((column) => column.period && rows.every((row) => row.starts[column.index]));
  const whose = placeOf(
    w,
    rows,
    fixed.filter((column) => column !== time),
  );
  const isSameDate = table.shape.period?.column !== undefined;
  const day = takenAt(w, rows, measure);
  const period = isSameDate && (time || isDated) ? [] : day && !time ? [day] : periodOf(w, table);
  const when = time ? placeOf(w, rows, [time], measure) : [];
  const unsaid = (parts: readonly string[]) => parts.filter((part) => !table.isScopeSaid || !part.startsWith("("));
  const filters = filtersOf(w, table, [...fixed, ...free], measure);
  return [...own, ...whose, ...unsaid(filters), ...when, ...unsaid(period), ...among];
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

/** The column whose cells are just the values that a filter lets through. */
export function shownIn({ columns, rows }: Table, filter: Filter): Column | undefined {
  if (filter.test !== "is" || filter.negated || rows.length === 0) return undefined;
  const values = new Set(filter.values.map((value) => String(value).toLowerCase()));
  const isShown = (column: Column) =>
    rows.every((row) => row.isTotal || values.has(String(cellOf(row, column)).toLowerCase()));
  return columns.find((column) => column.role !== "measure" && isShown(column));
}

/** A filter on a column that the sentence names anyway is left out. */
function filtersOf(w: Writer, table: Table, said: readonly Column[], measure?: Column): string[] {
  const filters = table.shape.filters.filter((filter) => !said.some((column) => column === shownIn(table, filter)));
  const worded = filters.flatMap((filter) => (filter.test === "other" ? [] : [filter])).slice(0, MOST_CONDITIONS);
  const [kept, dropped, conditions]: [string[], string[], string[]] = [[], [], []];
  for (const { field, test, negated, values } of worded) {
    const texts = values.map((value) => {
      if (typeof value === "string") return test === "is" || exactOf(value) ? w.label(value) : `“${w.label(value)}”`;
      return w.figure(new Exact(value), test === "is" || /year/i.test(field) ? { style: "label" } : null, true);
    });
    const speaksForItself =
      test === "is" &&
      values.every(
        (value) =>
          (negated ? /\p{L}.|^\p{Lo}/u : /\p{Lu}.|^\p{Lo}/u).test(String(value)) &&
          !/^(?:yes|no|true|false)$/i.test(String(value)),
      );
    if (speaksForItself) (negated ? dropped : kept).push(w.list(texts, MOST_VALUES));
    else
      conditions.push(
        w.say.condition(
          w.say.name(withoutOwner(field, table)),
          test,
          negated,
          w.list(texts, MOST_VALUES, "disjunction"),
        ),
      );
  }
  // In "earnings with height over 200", the height is a player's.
  const { things, grouped } = table.shape;
  const needsOwner =
    conditions.length > 0 &&
    kept.length === 0 &&
    measure &&
    measure.amount !== "count" &&
    !grouped &&
    table.naming.length === 0;
  if (needsOwner && things) kept.push(w.say.plural(things));
  return [
    ...(kept.length > 0 ? [w.say.for(kept.join(", "))] : []),
    ...(conditions.length > 0 ? [w.say.with(w.list(conditions))] : []),
    ...(dropped.length > 0 ? [w.say.except(dropped.join(", "))] : []),
    ...(worded.length < filters.length ? [w.say.filtered] : []),
  ];
}

/** Of invoices, the `invoice status` is the `status`. */
function withoutOwner(field: string, { shape: { things } }: Table): string {
  return things && field.startsWith(`${things} `) && !field.endsWith(" ID") ? field.slice(things.length + 1) : field;
}

/** What each of these rows is: a `month`, a `region`, a `customer`. */
export function nounOf({ shape }: Table, columns: readonly Column[]): string {
  const [first, second] = columns.filter(({ role }) => role !== "key" || columns.length === 1);
  if (first?.period && !second) return first.period.grain;
  if (!shape.grouped || !first || SURNAME.test(second?.name ?? "")) return shape.things ?? "row";
  return second
    ? "combination"
    : first.label.replace(/ (?:name|title|ID)$/i, "").replace(/^(?:name|title)$/i, shape.things ?? "row");
}
