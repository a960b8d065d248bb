import type { Decimal } from "decimal.js";
import type { DateTime } from "luxon";
import { labelFor } from "../../charts/labels.ts";
import { balanceDate, moneyIn } from "../core/column-traits.ts";
import { exactOf, type PeriodFormat } from "../core/format-value.ts";
import { groupBy } from "../core/group-by.ts";
import { memoise } from "../core/memoise.ts";
import type { Cell, ColumnType, ValueFormat } from "../core/result-set.ts";
import type { ColumnShape, Evidence, Shape } from "./shape.ts";
import { timeColumnsOf, wallClock } from "./time-columns.ts";

export interface Column extends Omit<ColumnShape, "label" | "format" | "typed"> {
  readonly index: number;
  readonly name: string;
  readonly label: string;
  readonly type: ColumnType;
  readonly format: ValueFormat | null;
  /** It is a balance, which never adds up over time. */
  readonly balance: boolean;
  /** Set where each cell stands for a period. */
  readonly period: PeriodFormat | null;
}

export interface Row {
  readonly cells: readonly Cell[];
  /** By column: the start of the period that the cell stands for. */
  readonly starts: readonly (DateTime | null)[];
  /** The columns whose cell was typed into the statement. */
  readonly typed: readonly number[];
  /** By column: the day on which a balance was taken. */
  readonly dates: readonly (string | null)[];
  /** Why its period is not all there: the `clock` or the `data` has not reached its end, or a `filter` cuts it. */
  readonly partial: "clock" | "data" | "filter" | null;
  readonly isTotal: boolean;
}

/** A result, indexed for facts. */
export interface Table extends Omit<Evidence, "result"> {
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
  /** The columns that it takes to name a row. */
  readonly naming: readonly Column[];
  /** The column of periods that the rows are about. */
  readonly axis: Column | null;
  /** An earlier sentence gave the small print of its scope, which goes in parentheses. */
  readonly isScopeSaid?: boolean;
}

const FIRST_NAME = /(?:first|given|fore).?name$|^vorname$/i;

export const tableOf = memoise(({ result, ...evidence }: Evidence): Table => {
  const { shape } = evidence;
  const formats = shape.columns.map(({ format }, at) => result.formats?.[at] ?? format ?? null);
  const times = timeColumnsOf({ ...result, formats }, "").filter(({ index }) => shape.columns[index]?.role === "label");
  const columns = shape.columns.map(({ typed: _typed, ...column }, index): Column => {
    const name = result.columns[index] ?? "";
    const traits = result.traits?.[index];
    return {
      ...column,
      ...(traits?.percentile && { amount: "average", adds: false }),
      ...(traits?.currency !== undefined && { currency: traits.currency }),
      balance: traits?.balance !== undefined,
      index,
      name,
      label: result.labels?.[index] ?? column.label ?? labelFor(name),
      type: result.types[index] ?? "string",
      format: formats[index] ?? null,
      period: times.find((time) => time.index === index)?.format ?? null,
    };
  });
  const typed = result.rows.map((): number[] => []);
  for (const [index, column] of shape.columns.entries()) for (const row of column.typed ?? []) typed[row]?.push(index);
  // Few columns have periods or balances, and a wide result has a million cells.
  const [none, hasBalances] = [columns.map(() => null), columns.some(({ balance }) => balance)];
  const totals = new Set(shape.totals);
  const rows = result.rows.map((cells, at): Row => {
    const starts: (DateTime | null)[] = times.length > 0 ? [...none] : none;
    for (const time of times) starts[time.index] = time.starts[at]?.isValid ? time.starts[at] : null;
    const unfinished = result.unfinished?.find(({ column, cell }) => cells[column] === cell);
    return {
      cells,
      starts,
      typed: typed[at] ?? [],
      dates: hasBalances ? columns.map(({ index }) => balanceDate(result, index, cells)) : none,
      partial: unfinished?.cause ?? (isCutByFilter(evidence, columns, starts) ? "filter" : null),
      isTotal: totals.has(at),
    };
  });
  const axis = columns.find(({ period }) => period) ?? null;
  return { ...evidence, columns, rows, axis, naming: namingOf(columns, rows, shape) };
});

function isCutByFilter(
  { shape: { period } }: Pick<Evidence, "shape">,
  columns: readonly Column[],
  starts: Row["starts"],
): boolean {
  const at = period?.column ?? -1;
  const [start, grain] = [starts[at], columns[at]?.period?.grain];
  if (!period || !start || !grain) return false;
  const { from, to } = period;
  return (from !== null && start < wallClock(from)) || (to !== null && start.plus({ [grain]: 1 }) > wallClock(to));
}

/**
 * As few labels as tell the rows apart, with their period, and last a key for namesakes. A group keeps two labels, or
 * all of them where rows that would have told it from others were left out.
 */
function namingOf(columns: readonly Column[], rows: readonly Row[], { grouped, cut, filters }: Shape): Column[] {
  const [labels, keys] = [columns.filter(({ role }) => role === "label"), columns.filter(({ role }) => role === "key")];
  const isSifted = keys.length === 0 && (cut !== null || filters.some(({ ofGroups }) => ofGroups));
  const least = !grouped ? 1 : isSifted ? labels.length : 2;
  const periods = labels.filter(({ period }) => period && (grouped || period.grain !== "day"));
  const naming = [...periods];
  const split = (groups: readonly (readonly Row[])[], column: Column) =>
    groups.flatMap((group) => [...groupBy(group, (row) => cellOf(row, column)).values()]);
  const namesakesIn = (groups: readonly (readonly Row[])[]) => groups.filter(({ length }) => length > 1);
  let namesakes = namesakesIn(periods.reduce(split, [rows]));
  const byPreference = [...labels.filter(({ period }) => !period), ...labels.filter(({ period }) => period), ...keys];
  for (const column of byPreference.filter((each) => !periods.includes(each))) {
    const isLacking =
      naming.length < least || naming.length === periods.length || FIRST_NAME.test(naming.at(-1)?.name ?? "");
    const isWanted = column.role === "label" ? isLacking : naming.length === 0;
    const apart = split(namesakes, column);
    if (isWanted || apart.length > namesakes.length) naming.push(column);
    namesakes = namesakesIn(apart);
  }
  return naming;
}

/** Whether the rows sum up whole tables, with nothing from the data to name them, and so are not the shape's `things`. */
export function isSummary({ shape, rows, naming }: Table): boolean {
  const isTyped = ({ index }: Column) => rows.length > 0 && rows.every(({ typed }) => typed.includes(index));
  return !shape.grouped && (naming.length > 0 ? naming.every(isTyped) : rows.length === 1);
}

/** Equal for rows that have the same cells in these columns. */
export function keyOf(row: Row, columns: readonly Column[]): string {
  return JSON.stringify(columns.map((column) => cellOf(row, column)));
}

export function cellOf(row: Row, { index }: Column): Cell {
  return row.cells[index] ?? null;
}

export function amountOf(row: Row, column: Column): Decimal | null {
  return exactOf(cellOf(row, column));
}

export function isBlank(cell: Cell): boolean {
  return String(cell ?? "").trim() === "";
}

export interface Span {
  readonly from: DateTime;
  readonly to: DateTime;
}

export function spanOf(row: Row, column: Column): Span | null {
  const from = row.starts[column.index];
  return from && column.period ? { from, to: from.plus({ [column.period.grain]: 1 }) } : null;
}

/** The rows that have a period, earliest first. */
export function inTimeOrder(rows: readonly Row[], { index }: Column): Row[] {
  const time = (row: Row) => row.starts[index]?.toMillis() ?? 0;
  return rows.filter((row) => row.starts[index]).sort((a, b) => time(a) - time(b));
}

/** The format of one cell, whose currency may be its row's. */
export function formatOf(row: Row, { currency, format }: Column): ValueFormat | null {
  return currency !== undefined && (format?.style ?? "currency") === "currency" ? moneyIn(row.cells[currency]) : format;
}
