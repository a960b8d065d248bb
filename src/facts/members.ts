import type { Decimal } from "decimal.js";
import { exactOf, formatCell } from "../core/format-value.ts";
import { distinctBy } from "../core/group-by.ts";
import { capitalised } from "../core/text.ts";
import type { Amount } from "./arithmetic.ts";
import {
  cellOf,
  type Column,
  formatOf,
  inTimeOrder,
  isBlank,
  isSummary,
  keyOf,
  type Row,
  spanOf,
  type Table,
} from "./table.ts";
import { wallClock } from "./time-columns.ts";
import type { Writer } from "./writer.ts";

/** Of the members or periods that a scope lists. */
export const MOST_NAMED = 4;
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
  if (typeof cell === "boolean") return `${name.replace(/^is /, "")} ‘${text}’`;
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

/** The parts of a scope that say that a limit may have left out rows like these. */
export function amongShown(w: Writer, { shape, rows }: Table): string[] {
  return shape.cut ? [w.say.amongShown(w.count(rows.length))] : [];
}

/** Rows by name, as a part of a scope: `for North in Oct 2025`. A balance is `at` its day instead. */
export function placeOf(w: Writer, rows: readonly Row[], columns: readonly Column[], measure?: Column): string[] {
  const time = columns.find((column) => column.period && rows.every((row) => row.starts[column.index]));
  const labels = columns.filter((column) => column !== time);
  const others = labels.length > 1 ? labels.filter(({ index }) => index !== measure?.currency) : labels;
  const members = distinctBy(rows, (row) => keyOf(row, others));
  const names = members.map((row) => memberOf(w, row, others));
  const whose = others.length > 0 ? [w.say.for(w.list(names, MOST_NAMED))] : [];
  return time ? [...whose, takenAt(w, rows, measure) ?? whenOf(w, rows, time)] : whose;
}

export function takenAt(w: Writer, rows: readonly Row[], measure: Column | undefined): string | null {
  const [day, ...others] = new Set(rows.map(({ dates }) => dates[measure?.index ?? -1]));
  return day && others.length === 0 ? w.say.at(w.period(wallClock(day))) : null;
}

/**
 * When the earlier amount of a row's figure is from. A balance in a period that is not over is set against the close of
 * the one before, which may be only days ago, so it is never said to be "a year earlier" without knowing that.
 */
export function earlierPlace(w: Writer, table: Table, row: Row, column: Column, isSameDays = false): string {
  if (!column.earlier) return "";
  const { column: at, unit } = column.earlier;
  if (!column.balance) return w.say.earlier(unit, isSameDays);
  const [start, period] = [row.starts[table.axis?.index ?? -1], table.axis?.period];
  const before = row.partial && start && period ? w.during(start.minus({ [unit]: 1 }), period) : null;
  return takenAt(w, [row], table.columns[at]) ?? before ?? w.say.earlier(unit, false);
}

/** Many periods are named by their span, unless it `skips` some that the result has. */
export function whenOf(w: Writer, rows: readonly Row[], time: Column, skips = false): string {
  const periods = distinctBy(inTimeOrder(rows, time), (row) => cellOf(row, time));
  const spans = periods.flatMap((row) => spanOf(row, time) ?? []);
  const format = time.period ?? { style: "period", grain: "day" };
  const hasGaps = spans.some(({ from }, at) => at > 0 && !spans[at - 1]?.to.equals(from));
  const text =
    spans.length === 1 || skips || ((hasGaps || format.fiscal) && spans.length <= MOST_NAMED)
      ? w.list(
          spans.map(({ from }) => w.during(from, format)),
          MOST_NAMED,
        )
      : w.span(spans[0]?.from ?? null, spans.at(-1)?.to ?? null);
  const partial = periods.findLast((row) => row.partial)?.partial;
  return partial ? `${text} ${w.say.partial[partial]}` : text;
}

/** What each row is, going by the columns that tell them `apart`: a `month`, a `region`, a `customer`. */
export function nounOf(table: Table, apart: readonly Column[]): string {
  if (isSummary(table)) return "row";
  const { shape } = table;
  const columns = shape.grouped && apart.length === 0 ? table.naming : apart;
  const [first, second] = columns.filter(({ role }) => role !== "key" || columns.length === 1);
  if (first?.period && !second) return first.period.grain;
  if (!shape.grouped || !first || SURNAME.test(second?.name ?? "")) return shape.things ?? "row";
  return second
    ? "combination"
    : first.label.replace(/ (?:name|title|ID)$/i, "").replace(/^(?:name|title)$/i, shape.things ?? "row");
}
