import type { Decimal } from "decimal.js";
import { exactOf } from "../../core/format-value.ts";
import type { Cell, ResultSet } from "../../core/result-set.ts";
import type { Calendar } from "../../semantic/spec/periods.ts";
import type { Span } from "../meaning/dates.ts";
import type { Reading } from "../reading.ts";
import { inSentence } from "../text/words.ts";

/** A result, with the question that it answers. */
export interface Sheet {
  readonly reading: Reading;
  readonly result: ResultSet;
  readonly calendar: Calendar;
  readonly span: Span;
  readonly rows: readonly Row[];
  /** Every label of a group, in lower case. A word of a claim that is also a label would be taken to name that row. */
  readonly labels: ReadonlySet<string>;
  /** False where a rise or a fall between its periods may only be missing data. */
  readonly isComparable: boolean;
}

/** One row, and how a claim may speak of it. */
export interface Row {
  readonly cell: (column: string) => Cell;
  readonly amount: (column: string | null) => Decimal | null;
  /** A placeholder's name for one of its cells: `Revenue["Region=West"]`. */
  readonly at: (column: string) => string;
  /** The same for the cells of all the rows of its group. */
  readonly inGroup: (column: string) => string;
  /** Its groups and its period, as a claim writes them. */
  readonly member: string;
  readonly when: string;
  /** False where one of its groups has no value. */
  readonly isNamed: boolean;
  /** False where a label cannot stand in a placeholder. Such a row is left to the table. */
  readonly isQuotable: boolean;
}

const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const LONGEST_LABEL = 120;

export function sheetOf(
  reading: Reading,
  result: ResultSet,
  calendar: Calendar,
  span: Span,
): Omit<Sheet, "isComparable"> {
  const rows = result.rows.map((cells) => rowOf(reading, result, cells));
  const labels = new Set(
    rows.flatMap(({ cell }) => reading.groups.map(({ column }) => String(cell(column)).toLowerCase())),
  );
  return { reading, result, calendar, span, rows, labels };
}

function rowOf({ groups, time, figures, ranking }: Reading, result: ResultSet, cells: readonly Cell[]): Row {
  const cell = (column: string) => cells[result.columns.indexOf(column)] ?? null;
  const keys = groups.map(({ column, identity }) => identity ?? column);
  const selectors = (columns: readonly string[]) =>
    columns.map((column) => `"${column}=${String(cell(column))}"`).join(", ");
  const columnOf = (column: string) => result.rows.map((row) => row[result.columns.indexOf(column)] ?? null);
  const isNameable = keys.every((column) =>
    cell(column) === null ? !columnOf(column).includes("null") : fitsPlaceholder(cell(column)),
  );
  // The first row of a sorted result can be named by its place, whatever its label.
  const sorted = figures[0]?.column ?? "";
  const isFirstAlone =
    cells === result.rows[0] &&
    !time &&
    String(cell(sorted)) !== String(result.rows[1]?.[result.columns.indexOf(sorted)]);
  const byPlace = !isNameable && isFirstAlone && figures.length === 1 && cell(sorted) !== null;
  const selector = byPlace
    ? `${ranking?.direction === "lowest" ? "min" : "max"} ${sorted}`
    : selectors([...keys, ...(time ? [time.column] : [])]);
  const at = (column: string) => (selector === "" ? column : `${column}[${selector}]`);

  const labelOf = (column: string) => {
    const value = cell(column);
    if (value === null || String(value).trim() === "") return `the group with no ${inSentence(column)}`;
    if (typeof value !== "string") return `${inSentence(column)} {${at(column)}}`;
    if (!exactOf(value)) return `{${at(column)}}`;
    // Among nothing but numbers, a placeholder would print a postcode as an amount, with a comma in it.
    const isAllDigits = columnOf(column).every((other) => other === null || exactOf(other));
    return `${inSentence(column)} ${isAllDigits ? value : `{${at(column)}}`}`;
  };
  return {
    cell,
    amount: (column) => (column === null ? null : exactOf(cell(column))),
    at,
    inGroup: (column) => `${column}[${selectors(keys)}]`,
    get member() {
      return groups.map(({ column }) => labelOf(column)).join(" with ");
    },
    when: time ? whenOf(time, cell(time.column), at) : "",
    isNamed: groups.every(({ column }) => String(cell(column) ?? "").trim() !== ""),
    isQuotable: (isNameable || byPlace) && (!time || cell(time.column) !== null),
  };
}

function whenOf({ column, cycle, grain }: NonNullable<Reading["time"]>, cell: Cell, at: Row["at"]): string {
  if (cycle === "day_of_week") return WEEKDAYS[Number(cell) - 1] ?? "";
  return `${cycle === "hour" ? "hour " : grain === "week" ? "the " : ""}{${at(column)}}`;
}

function fitsPlaceholder(cell: Cell): boolean {
  const text = String(cell);
  return (
    text.length <= LONGEST_LABEL &&
    text !== "" &&
    text !== "null" &&
    text === text.trim() &&
    !/[{}[\]"\p{C}]|^['`]/u.test(text)
  );
}

/** The rows that have this amount, from the highest or from the lowest. */
export function ranked(rows: readonly Row[], column: string, direction: "highest" | "lowest" = "highest"): Row[] {
  const sign = direction === "highest" ? -1 : 1;
  return rows
    .flatMap((row) => {
      const amount = row.amount(column);
      return amount ? [{ row, amount }] : [];
    })
    .sort((a, b) => sign * a.amount.cmp(b.amount))
    .map(({ row }) => row);
}

/** Those at the head of a ranking that have the same amount. */
export function level(order: readonly Row[], column: string): Row[] {
  const best = order[0]?.amount(column);
  return order.filter((row) => best && row.amount(column)?.eq(best));
}
