import type { Decimal } from "decimal.js";
import { Exact } from "../core/format-value.ts";
import { shorten } from "../core/text.ts";
import { type End, type Fact, reject, type Test } from "./fact.ts";
import { findColumn, pick, type Picked } from "./select.ts";
import { amountOf, cellOf, type Column, formatOf, keyOf, type Row, type Table } from "./table.ts";

/** A cell that can be computed with. */
export interface Amount {
  readonly row: Row;
  readonly value: Decimal;
}

export const TESTS: Record<Test, (order: number) => boolean> = {
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  "=": (order) => order === 0,
};

export const READ_THEM =
  'Read them from the data. To use a number of the question, give it a column of its own and "compare" against that.';

export function assertRead(rows: readonly Row[], column: Column): void {
  if (rows.some((row) => row.typed.includes(column.index) && amountOf(row, column)))
    reject("FIGURE_NOT_IN_EVIDENCE", `${column.name} holds numbers typed into the statement. ${READ_THEM}`);
}

/** The cells that are not null. One that is no finite number could be anything, so nothing is computed around it. */
export function finiteAmounts(rows: readonly Row[], column: Column): Amount[] {
  return rows.flatMap((row) => {
    const [cell, value] = [cellOf(row, column), amountOf(row, column)];
    if (value || cell === null) return value ? [{ row, value }] : [];
    return reject(
      "FACT_MEANINGLESS",
      `${column.name} holds ${shorten(JSON.stringify(String(cell)), 40)}, which is not a finite number. The kind "list" says so.`,
    );
  });
}

export function amountsOf(rows: readonly Row[], column: Column): Amount[] {
  assertRead(rows, column);
  return finiteAmounts(rows, column);
}

/** The same, for cells that are to be set against each other. There is at least one. */
export function comparable({ table, rows }: Picked, column: Column): [Amount, ...Amount[]] {
  const [first, ...rest] = amountsOf(rows, column);
  if (!first) reject("FACT_MEANINGLESS", `${column.name} is null in those rows. The kind "list" says so.`);
  const currency = table.columns[column.currency ?? -1];
  if (currency && rest.some(({ row }) => cellOf(row, currency) !== cellOf(first.row, currency))) {
    reject(
      "FACT_MEANINGLESS",
      `${column.name} is in several currencies. Pick one by ${currency.name} in "where", or use "list".`,
    );
  }
  return [first, ...rest];
}

export function hasBothSigns(rows: readonly Row[], column: Column): boolean {
  const values = rows.flatMap((row) => amountOf(row, column) ?? []);
  return values.some((each) => each.lt(0)) && values.some((each) => each.gt(0));
}

/** Why these cells do not add up to anything, or null where they do. */
export function whyNoSum({ table, rows }: Picked, column: Column): string | null {
  if (rows.length < 2) return null;
  if (!column.adds)
    return `${column.name} does not add up: it holds averages, rates, distinct counts, running values or groups that overlap.`;
  const times = table.columns.filter(({ period, cycle }) => period ?? cycle);
  const isOverTime = new Set(rows.map((row) => `${keyOf(row, times)} ${row.dates[column.index]}`)).size > 1;
  return column.balance && isOverTime ? `${column.name} is a balance, which does not add up over time.` : null;
}

export function sumOf(picked: Picked, column: Column): Decimal {
  const why = whyNoSum(picked, column);
  if (why) reject("FACT_MEANINGLESS", `${why} Read the overall figure itself.`);
  return added(comparable(picked, column));
}

export function added(amounts: readonly Amount[]): Decimal {
  return amounts.reduce((sum, { value }) => sum.plus(value), new Exact(0));
}

export function ranked<Item extends Pick<Amount, "value">>(amounts: readonly Item[], end: End): Item[] {
  return amounts.toSorted((a, b) => (end === "highest" ? b.value.cmp(a.value) : a.value.cmp(b.value)));
}

/** Those of a ranking that are level with the one at this place. */
export function level<Item extends Pick<Amount, "value">>(order: readonly Item[], at = 0): Item[] {
  return order.filter(({ value }) => order.at(at)?.value.eq(value));
}

export function assertAlike(a: Amount, first: Column, b: Amount, second: Column): void {
  const [one, other] = [formatOf(a.row, first), formatOf(b.row, second)];
  const unitOf = (format: typeof one) => (format?.style === "currency" ? format.currency : undefined);
  const scaleOf = (format: typeof one) => (format?.style === "percent" ? (format.of ?? 1) : 0);
  const differ =
    scaleOf(one) !== scaleOf(other) ||
    (one && other && one.style !== other.style) ||
    (unitOf(one) && unitOf(other) && unitOf(one) !== unitOf(other)) ||
    (one && !other && second.amount === "count") ||
    (other && !one && first.amount === "count");
  if (differ) reject("FACT_MEANINGLESS", "Those two are in different units or currencies. State each by itself.");
}

/** The rows that a fact is about: those of its `where`, added up for each value of its `by`. */
export function rowsFor(table: Table, { where, by, column, against }: Fact): Picked {
  const picked = pick(table, where);
  if (by === undefined) return picked;
  const group = findColumn(table, by);
  if (table.shape.cut && !table.shape.cut.members?.includes(group.index))
    reject(
      "FACT_MEANINGLESS",
      `A limit cut ${table.name}, so its rows cannot be added up by ${by}. Read those totals.`,
    );
  const named = [column, against?.column].flatMap((name) => (name === undefined ? [] : findColumn(table, name)));
  const summed = column === undefined ? table.columns.filter(({ role }) => role === "measure") : named;
  // Namesakes stay apart, and so do currencies.
  const key = table.naming.find(({ role, index }) => role === "key" && index === group.index + 1);
  const kept = [group, ...(key ? [key] : []), ...summed.flatMap(({ currency }) => table.columns[currency ?? -1] ?? [])];
  const groups = new Map<string, [Row, ...Row[]]>();
  for (const row of picked.rows) if (!groups.get(keyOf(row, kept))?.push(row)) groups.set(keyOf(row, kept), [row]);
  const rows = [...groups.values()].map((members): Row => {
    const sum = (each: Column) =>
      members.every((row) => cellOf(row, each) === null) ? null : sumOf({ ...picked, rows: members }, each).toFixed();
    const [first] = members;
    const cells = table.columns.map((each) =>
      summed.includes(each) ? sum(each) : kept.includes(each) ? cellOf(first, each) : null,
    );
    return {
      ...first,
      cells,
      dates: group.period || !table.axis ? first.dates : [],
      partial: group.period ? first.partial : null,
    };
  });
  const naming = [...new Set(kept)];
  const merged = { ...table, rows, naming, axis: group.period ? group : null };
  return { table: merged, rows, by: picked.by.filter((each) => naming.includes(each)), source: picked };
}
