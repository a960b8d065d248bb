import type { Decimal } from "decimal.js";
import { Exact } from "../../core/format-value.ts";
import { nearest } from "../../core/nearest.ts";
import { countOf, listOf, shorten } from "../../core/text.ts";
import { added, assertAlike, assertRead, comparable, sumOf, ranked } from "../arithmetic.ts";
import { reject } from "../fact.ts";
import { assertInOrder } from "../kinds/pairs.ts";
import { nameKey } from "../names.ts";
import { findColumn, findMeasure, type Picked, rowsWith } from "../select.ts";
import { cellOf, type Column, inTimeOrder, type Row, type Table } from "../table.ts";
import { callOf, referenceOf, splitList, unquoted } from "./syntax.ts";

/** Some cells of one column. */
export interface Cells extends Picked {
  readonly column: Column;
}

/** What a placeholder comes to. `column` prints as its cells do, and a `change` is a fraction or in their own unit. */
export interface Computed {
  readonly value: Decimal;
  readonly style: "column" | "plain" | "percent" | "difference" | "change";
  readonly cells: Cells;
}

const POSITION = /^(highest|max|lowest|min|first|last)\b[\s(]*([^]*?)\)?$/i;
const OTHER_NAMES = new Map(
  Object.entries({ total: "sum", avg: "average", mean: "average", max: "highest", min: "lowest", diff: "difference" }),
);

const invalid = (message: string) => reject("FACT_INVALID", message);
const hasColumn = ({ columns }: Table, name: string) =>
  columns.some((column) => nameKey(column.name) === nameKey(name));

/** Whether the text names cells and is no operation. An unaliased column can be called `sum(total)`. */
export function namesCells(text: string, tables: readonly Table[]): boolean {
  const { column } = referenceOf(text);
  return (
    !callOf(text) ||
    tables.some(({ columns }) => columns.some(({ name }) => name.includes("(") && nameKey(name) === nameKey(column)))
  );
}

/** `revenue[USA, 2025]`, `r2.revenue`, `country[highest revenue]`. */
export function cellsOf(text: string, tables: readonly Table[]): Cells {
  const { result, column: name, selector } = referenceOf(text);
  const cited = tables.filter((table) => result === null || table.name === result);
  const holders = cited.filter((table) => hasColumn(table, name));
  const fitting = holders.filter(
    (table) => !selector || partsOf(table, selector).every((part) => POSITION.test(part) || labelled(table, part)),
  );
  const [table = holders[0] ?? cited[0], other] = fitting;
  if (!table) return invalid(`${result ?? "A result"} must be cited before a placeholder can use it.`);
  if (other)
    invalid(
      `${table.name} and ${other.name} each have that column. Say which, as in ${table.name}.${shorten(text, 80)}.`,
    );
  const column = findColumn(table, name);
  if (table.rows.length === 0) invalid(`${table.name} has no rows. Say that nothing was found.`);

  const parts = selector ? partsOf(table, selector) : [];
  const position = parts.find((part) => !labelled(table, part) && POSITION.test(part));
  const picks = parts.flatMap((part) =>
    part === position ? [] : (labelled(table, part) ?? invalid(noSuchRow(table, unquoted(part)))),
  );
  // Labels of one column are alternatives, and those of different columns narrow each other.
  const matching = table.rows.filter((row) =>
    picks.every(({ by }) => picks.some((pick) => pick.by === by && pick.rows.includes(row))),
  );
  const ordinary = matching.filter(({ isTotal }) => !isTotal);
  if (matching.length === 0) invalid(`No row of ${table.name} is all of ${shorten(selector ?? "", 80)}.`);
  const cells = {
    table,
    column,
    rows: ordinary.length > 0 ? ordinary : matching,
    by: [...new Set(picks.map(({ by }) => by))],
  };
  return position
    ? atPosition({ ...cells, rows: /^last/i.test(position) && !table.axis ? matching : cells.rows }, position)
    : cells;
}

const partsOf = (table: Table, selector: string) => (labelled(table, selector) ? [selector] : splitList(selector));

/** The rows that have a label, in whichever column: `USA`, `region=West`, or `Helena Holý` across two. */
function labelled(table: Table, written: string): { by: Column; rows: readonly Row[] } | null {
  const text = unquoted(written);
  const [, name = "", value = ""] = /^([^=]{1,60})=([^]+)$/.exec(text) ?? [];
  const isNamed = name !== "" && hasColumn(table, name);
  const naming = table.columns.filter(
    ({ role, amount }) => role !== "measure" || (table.shape.grouped && amount === "level"),
  );
  for (const by of isNamed ? [findColumn(table, name.trim())] : naming) {
    const rows = rowsWith(table, by, isNamed ? unquoted(value) : text);
    if (rows.length > 0) return { by, rows };
  }
  const [first, second] = table.naming;
  const rows =
    first && second ? table.rows.filter((row) => `${cellOf(row, first)} ${cellOf(row, second)}` === text) : [];
  return first && rows.length > 0 ? { by: first, rows } : null;
}

function noSuchRow({ name, naming, rows }: Table, label: string): string {
  const close = nearest(
    shorten(label, 60),
    new Set(naming.flatMap((column) => rows.map((row) => shorten(String(cellOf(row, column)), 60)))),
  );
  return `${name} has no row "${shorten(label, 60)}".${close.length > 0 ? ` Did you mean ${listOf(close, "or")}?` : ""}`;
}

function atPosition(cells: Cells, position: string): Cells {
  const { table, rows } = cells;
  const [, written = "", name = ""] = POSITION.exec(position) ?? [];
  const word = written.toLowerCase();
  if (word === "first" || word === "last") {
    const { axis } = table;
    const edge = (axis ? inTimeOrder(rows, axis) : rows).at(word === "first" ? 0 : -1);
    return {
      ...cells,
      rows: rows.filter((row) => row === edge || (axis && edge && cellOf(row, axis) === cellOf(edge, axis))),
    };
  }
  const column = findMeasure(
    table,
    name ? unquoted(name) : cells.column.role === "measure" ? cells.column.name : undefined,
  );
  const order = extreme({ ...cells, column }, /^(?:highest|max)$/.test(word) ? "highest" : "lowest");
  return { ...cells, rows: order.filter(({ value }) => order[0]?.value.eq(value)).map(({ row }) => row) };
}

function extreme(cells: Cells, end: "highest" | "lowest") {
  const { kept } = cells.table.shape.cut ?? {};
  if (kept?.column === cells.column.index && kept.end !== end)
    invalid(`A limit cut off the ${end} end of ${cells.table.name}. Query for it.`);
  return ranked(comparable(cells, cells.column), end);
}

/** The one row, or rows that all have the same cell. */
export function onlyCell({ table, column, rows }: Cells): Row {
  const [row] = rows;
  if (!row || rows.some((other) => cellOf(other, column) !== cellOf(row, column)))
    return invalid(`That names ${countOf(rows.length, "row")} of ${table.name}. Name one by its labels.`);
  if (cellOf(row, column) === null) invalid(`${column.name} is null in that row. Say that it is missing.`);
  assertRead([row], column);
  return row;
}

function amountsIn(text: string, tables: readonly Table[]): Cells {
  const cells = cellsOf(text, tables);
  if (cells.column.role !== "measure")
    invalid(`${cells.column.name} names rows and is not an amount. Use a numeric column.`);
  return cells;
}

/** The value of what stands between a placeholder's braces. */
export function compute(text: string, tables: readonly Table[], isOperand = false): Computed {
  const call = namesCells(text, tables) ? null : callOf(text);
  if (!call) {
    const cells = amountsIn(text, tables);
    return { value: comparable({ ...cells, rows: [onlyCell(cells)] }, cells.column)[0].value, style: "column", cells };
  }
  const name = OTHER_NAMES.get(call.name) ?? call.name;
  const [first = "", second] = call.operands;
  if (name === "count") {
    const cells = cellsOf(first, tables);
    if (cells.column.role === "measure" || second)
      invalid("count() counts the different labels in one column. To add amounts up, use sum().");
    return {
      value: new Exact(new Set(cells.rows.flatMap((row) => cellOf(row, cells.column) ?? [])).size),
      style: "plain",
      cells,
    };
  }
  if (name === "sum" || name === "average" || name === "highest" || name === "lowest")
    return aggregate(
      name,
      call.operands.map((operand) => amountsIn(operand, tables)),
    );
  if (name !== "difference" && name !== "ratio" && name !== "share" && name !== "change")
    return invalid(
      `There is no ${call.name}(). Use sum, average, highest, lowest, count, difference, ratio, share or change.`,
    );
  if (isOperand) invalid(`${name}() cannot stand inside another operation. Compute that in the query.`);
  const valueOf = (operand: string) => compute(operand, tables, true);
  if (name === "share") return share(valueOf(callOf(first) ? first : `sum(${first})`), second ? valueOf(second) : null);
  const at = (edge: string) => (first.endsWith("]") ? `${first.slice(0, -1)}, ${edge}]` : `${first}[${edge}]`);
  const [a, b, extra] = (name === "change" && !second ? [at("first"), at("last")] : call.operands).map(valueOf);
  return a && b && !extra
    ? pair(name, a, b)
    : invalid(`${name}() takes two values, as in ${name}(revenue[2024], revenue[2025]).`);
}

function alike(a: Cells, b: Cells): void {
  assertAlike(comparable(a, a.column)[0], a.column, comparable(b, b.column)[0], b.column);
}

function aggregate(name: "sum" | "average" | "highest" | "lowest", all: readonly Cells[]): Computed {
  const [cells = invalid(`${name}() needs a column.`)] = all;
  for (const [at, each] of all.entries()) {
    alike(cells, each);
    if (
      all.slice(0, at).some(({ column, rows }) => column === each.column && rows.some((row) => each.rows.includes(row)))
    )
      invalid("That counts a row twice. Name each row once.");
  }
  const amounts = all.flatMap((each) => comparable(each, each.column));
  if (name === "average" && all.some(({ column }) => column.amount === "average"))
    invalid(
      `${cells.column.name} already holds averages or rates, whose average is not the overall one. Query that itself.`,
    );
  const rowsOf = (column: Column) => ({
    ...cells,
    rows: all.flatMap((each) => (each.column === column ? each.rows : [])),
  });
  const values = {
    sum: () =>
      Exact.sum(...[...new Set(all.map(({ column }) => column))].map((column) => sumOf(rowsOf(column), column))),
    average: () => added(amounts).div(amounts.length),
    highest: () => Exact.max(...all.map((each) => extreme(each, "highest")[0]?.value ?? 0)),
    lowest: () => Exact.min(...all.map((each) => extreme(each, "lowest")[0]?.value ?? 0)),
  };
  return { value: values[name](), style: "column", cells };
}

function quotient(part: Decimal, base: Decimal): Decimal {
  if (base.gt(0)) return part.div(base);
  return invalid(
    `Its base is ${base.isZero() ? "zero" : "negative"}, so it has no meaning. Use difference(), or give both values.`,
  );
}

function share(part: Computed, given: Computed | null): Computed {
  const { table, column, rows, by } = part.cells;
  const all = { ...part.cells, rows: table.rows.filter(({ isTotal }) => !isTotal) };
  if (
    given?.cells.column === column &&
    !given.cells.rows[0]?.isTotal &&
    !rows.every((row) => given.cells.rows.includes(row))
  )
    invalid(
      "The second value of share() is the whole. For several rows, write share(revenue[USA, Canada]); to compare two, use ratio().",
    );
  if (!given && by.length > 1)
    invalid("It could be a share of several wholes. Give one, as in share(revenue[USA, 2025], sum(revenue[2025])).");
  if (!given && rows.length >= all.rows.length)
    invalid("That is every row. Name the part, or give its whole as a second value.");
  if (part.value.lt(0) || (!given && comparable(all, column).some(({ value }) => value.lt(0))))
    invalid(`${column.name} has negative amounts, so it has no shares. Give the amounts.`);
  return { ...part, value: quotient(part.value, given?.value ?? sumOf(all, column)), style: "percent" };
}

function pair(name: "difference" | "ratio" | "change", a: Computed, b: Computed): Computed {
  if (name === "ratio") return { ...a, value: quotient(a.value, b.value), style: "plain" };
  alike(a.cells, b.cells);
  if (name === "difference") return { ...a, value: a.value.minus(b.value), style: "difference" };
  const [[from], [to], { axis }] = [a.cells.rows, b.cells.rows, a.cells.table];
  if (from && to && axis && a.cells.table === b.cells.table) assertInOrder(from, to, axis);
  const gap = b.value.minus(a.value);
  return { ...a, value: a.cells.column.format?.style === "percent" ? gap : quotient(gap, a.value), style: "change" };
}
