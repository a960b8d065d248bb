import { exactOf, formatPeriod } from "../core/format-value.ts";
import { nearest } from "../core/nearest.ts";
import type { Cell } from "../core/result-set.ts";
import { countOf, listOf, shorten } from "../core/text.ts";
import { reject, type Selector } from "./fact.ts";
import { nameKey } from "./names.ts";
import { cellOf, type Column, isBlank, keyOf, type Row, type Span, type Table } from "./table.ts";
import { wallClock } from "./time-columns.ts";

const MOST_OFFERED = 12;
const NAMES = ["LLLL yyyy", "LLL yyyy", "LLLL", "LLL", "'Q'q yyyy", "'Q'q"];
const PERIODS = { year: /^\d{4}$/, quarter: /^\d{4}[- ]?q[1-4]$/, month: /^\d{4}-\d\d$/, day: /^\d{4}-\d\d-\d\d$/ };

/** Some rows of a result, and the columns by which they were picked. */
export interface Picked {
  readonly table: Table;
  readonly rows: readonly Row[];
  readonly by: readonly Column[];
  /** Where each of these rows is a sum: the rows that were added up. */
  readonly source?: Picked;
}

const quoted = (cell: Cell) => shorten(JSON.stringify(cell), 60);

export function findColumn(table: Table, name: string): Column {
  const ways = [
    (column: Column) => column.name === name,
    (column: Column) => nameKey(column.name) === nameKey(name),
    (column: Column) => nameKey(column.label) === nameKey(name),
  ];
  const [column, twin] = ways.map((way) => table.columns.filter(way)).find((found) => found.length > 0) ?? [];
  if (twin) reject("FACT_INVALID", `${table.name} has two columns called ${quoted(name)}. Read it again with aliases.`);
  const offered = listOf(table.columns.slice(0, 30).map((each) => quoted(each.name)));
  return column ?? reject("FACT_INVALID", `${table.name} has no column ${quoted(name)}. It has ${offered}.`);
}

/** A column of amounts. A result that has only one need not name it. */
export function findMeasure(table: Table, name: string | undefined): Column {
  const measures = table.columns.filter(({ role }) => role === "measure");
  const column = name === undefined ? (measures.length === 1 ? measures[0] : undefined) : findColumn(table, name);
  if (column && (column.role === "measure" || column.type === "number") && !column.period) return column;
  const names = measures.map((each) => quoted(each.name));
  const remedy = names.length > 0 ? `Give "column": ${listOf(names, "or")}.` : 'Use "list", "record" or "count".';
  return reject(
    "FACT_INVALID",
    `This needs a column of amounts${column ? `, and ${column.name} is none` : ""}. ${remedy}`,
  );
}

/** The rows that match. One that totals the others is left out, unless nothing else matches. */
export function pick(table: Table, selector: Selector = {}): Picked {
  if (table.rows.length === 0) reject("FACT_INVALID", `${table.name} has no rows. Say so with the kind "none".`);
  return narrow({ table, rows: table.rows, by: [] }, selector);
}

export function narrow(picked: Picked, selector: Selector): Picked {
  const { table } = picked;
  const tests = Object.entries(selector).map(([name, wanted]) => {
    const column = findColumn(table, name);
    return { column, rows: new Set([wanted].flat().flatMap((cell) => matching(table, column, cell))) };
  });
  const rows = picked.rows.filter((row) => tests.every((test) => test.rows.has(row)));
  if (rows.length === 0)
    reject(
      "FACT_INVALID",
      `No row of ${table.name} has all of ${shorten(JSON.stringify(selector), 200)} and the rest.`,
    );
  const ordinary = rows.filter(({ isTotal }) => !isTotal);
  const by = [...new Set([...picked.by, ...tests.map(({ column }) => column)])];
  return { ...picked, rows: ordinary.length > 0 ? ordinary : rows, by };
}

/** The first way of reading the value that finds a row wins, so `US` does not pick `us` where both exist. */
export function rowsWith(table: Table, column: Column, wanted: Cell): Row[] {
  const text = String(wanted).trim().toLowerCase();
  const span = periodNamed(text);
  const startOf = (row: Row) => {
    const isDate =
      column.type === "date" || column.type === "timestamp" || /^\d{4}-\d\d-\d\d/.test(`${cellOf(row, column)}`);
    return row.starts[column.index] ?? (isDate ? wallClock(String(cellOf(row, column))) : null);
  };
  const ways: ((cell: Cell, row: Row) => unknown)[] = [
    (cell) => (isBlank(wanted) ? isBlank(cell) : cell !== null && String(cell) === String(wanted)),
    (cell) => String(cell).trim().toLowerCase() === text,
    (cell) => column.type === "number" && exactOf(text)?.eq(exactOf(cell) ?? Number.NaN),
    (cell) => typeof wanted === "boolean" && cell === Number(wanted),
    (_, row) => {
      const start = startOf(row);
      if (!start?.isValid) return false;
      if (span) return start >= span.from && start < span.to;
      const name = column.period && formatPeriod(start, column.period).toLowerCase();
      const isCalendar = !column.period?.fiscal && column.period?.grain !== "year";
      const isNamed =
        isCalendar && /^[a-z]/.test(text) && NAMES.some((pattern) => start.toFormat(pattern).toLowerCase() === text);
      return name === text || isNamed || start.equals(wallClock(text.toUpperCase()));
    },
  ];
  for (const way of ways) {
    const rows = table.rows.filter((row) => way(cellOf(row, column), row));
    if (rows.length > 0) return rows;
  }
  return [];
}

function matching(table: Table, column: Column, wanted: Cell): Row[] {
  const rows = rowsWith(table, column, wanted);
  if (rows.length > 0) return rows;
  const cells = [...new Set(table.rows.map((row) => String(cellOf(row, column))))];
  const close = nearest(shorten(String(wanted), 60), cells.slice(0, 2_000));
  const offered = close.length > 0 && cells.length > MOST_OFFERED ? close : cells.slice(0, MOST_OFFERED);
  const lead = offered.length < cells.length ? "Among its values are" : "It has";
  return reject(
    "FACT_INVALID",
    `${table.name} has no row whose ${column.name} is ${quoted(wanted)}. ${lead} ${listOf(offered.map(quoted))}.`,
  );
}

function periodNamed(text: string): Span | null {
  const [grain] = Object.entries(PERIODS).find(([, pattern]) => pattern.test(text)) ?? [];
  return grain ? { from: wallClock(text), to: wallClock(text).plus({ [grain]: 1 }) } : null;
}

/** The columns in which the rows differ, of those that name them. */
export function varying({ table, rows }: Picked): Column[] {
  return table.naming.filter((column) => new Set(rows.map((row) => keyOf(row, [column]))).size > 1);
}

export function onlyRow(picked: Picked, field = "where"): Row {
  const [row, other] = picked.rows;
  if (row && !other) return row;
  const free = varying(picked).map(({ name }) => name);
  const remedy =
    free.length > 0
      ? `Narrow "${field}" by ${listOf(free)}, or add the rows up with "by" or the kind "total".`
      : "Nothing tells them apart, so read the one value.";
  return reject(
    "FACT_INVALID",
    `That is ${countOf(picked.rows.length, "row")} of ${picked.table.name}, not one. ${remedy}`,
  );
}
