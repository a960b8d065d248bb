import { formatIn } from "../../src/core/column-traits.ts";
import { exactOf } from "../../src/core/format-value.ts";
import { nearest } from "../../src/core/nearest.ts";
import { accept, type Outcome, type Refusal, refuse } from "../../src/core/refusal.ts";
import type { Cell, ColumnTraits, ColumnType, ResultSet } from "../../src/core/result-set.ts";
import { listOf, shorten } from "../../src/core/text.ts";
import type { ChartRefusalCode, Format } from "../chart.ts";
import { labelFor, labelOf } from "../labels.ts";
import type { ChartSpec } from "../spec.ts";

export interface Column {
  readonly name: string;
  /** What a reader sees for its name. */
  readonly label: string;
  /** Absent for English. */
  readonly language?: string | undefined;
  readonly type: ColumnType;
  readonly format: Format;
  readonly cells: readonly Cell[];
}

export interface ChartColumns {
  readonly x: Column;
  readonly y: readonly Column[];
  readonly series: Column | undefined;
  readonly target?: Column | undefined;
  /** Those that the spec does not name. */
  readonly others: readonly Column[];
}

const MOST_LISTED = 40;

/** Leaves room to stack values and round an axis outwards without overflowing a float. */
const LARGEST_EXPONENT = 300;

export function columnOf(result: ResultSet, index: number, language: string | undefined): Column {
  const name = result.columns[index] ?? "";
  const own = formatIn(result, index, result.rows[0] ?? []);
  const isOf100 = own?.style === "percent" && own.of !== undefined;
  const format: Format = isOf100 ? { style: "percent" } : own;
  const cells = result.rows.map((row) => row[index] ?? null);
  return {
    name,
    label: labelOf(result.labels?.[index] ?? labelFor(name)),
    language,
    type: result.types[index] ?? "string",
    format: language ? { ...(format ?? { style: "number" }), language } : format,
    cells: isOf100 ? cells.map((cell) => exactOf(cell)?.div(100).toFixed() ?? cell) : cells,
  };
}

export function findColumns(
  spec: ChartSpec,
  result: ResultSet,
  language?: string,
): Outcome<ChartColumns, ChartRefusalCode> {
  const all = result.columns.map((_, index) => columnOf(result, index, language));
  const found: Column[] = [];
  const targetName = typeof spec.target === "string" ? spec.target : undefined;
  // A target that is also given as a y is drawn once, as the target.
  const ys = spec.y.length > 1 ? spec.y.filter((name) => name !== targetName) : spec.y;
  for (const name of [spec.x ?? "", ...ys, spec.series ?? [], targetName ?? []].flat()) {
    const column = findColumn(name, all);
    if (!column.ok) return column;
    if (found.includes(column.value)) {
      return mismatch(`${quoted(name)} is used twice. Give x, each y and series a different column.`);
    }
    found.push(column.value);
  }
  const [x, ...rest] = found;
  if (!x) throw new Error("A chart spec always names x.");
  const currencies = (column: Column) =>
    new Set(result.rows.map((row) => JSON.stringify(formatIn(result, all.indexOf(column), row))));
  const mixed = rest.find((column) => result.traits && currencies(column).size > 1);
  if (mixed)
    return mismatch(`${quoted(mixed.name)} is in several currencies, which cannot share a scale. Present a table.`);
  const summed = rest.find((column) => isFalseWhole(spec, result.traits?.[all.indexOf(column)], all.indexOf(x)));
  if (summed) return mismatch(`The values of ${quoted(summed.name)} do not add up to a whole. Use bar or line.`);
  const others = all.filter((column) => !found.includes(column));
  const target = targetName === undefined ? undefined : rest.pop();
  return accept({ x, y: rest.slice(0, ys.length), series: rest[ys.length], target, others });
}

/** Whether the chart would add percentiles together, or the periods of a balance. */
function isFalseWhole({ type }: ChartSpec, traits: ColumnTraits | null | undefined, x: number): boolean {
  const addsAlongX = type === "pie" || type === "waterfall";
  return traits?.percentile ? addsAlongX || type === "stacked-bar" : addsAlongX && !!traits?.balance?.by.includes(x);
}

export function findColumn(name: string, all: readonly Column[]): Outcome<Column, ChartRefusalCode> {
  const exact = all.filter((column) => column.name === name);
  // PostgreSQL lowers an unquoted alias, so a model often names a column in the case that it typed.
  const matches = exact.length > 0 ? exact : all.filter((column) => column.name.toLowerCase() === name.toLowerCase());
  if (matches.length > 1) {
    return mismatch(`${matches.length} columns are named ${quoted(name)}. Query again with a distinct alias for each.`);
  }
  if (matches[0]) return accept(matches[0]);

  const names = all.map((column) => column.name);
  const [guess] = nearest(name, names, 1);
  const hint = guess === undefined ? "Use one of those." : `Did you mean ${quoted(guess)}?`;
  return refuse(
    "CHART_COLUMN_NOT_IN_RESULT",
    `The result has no column ${quoted(name)}. Its columns are ${listed(all)}. ${hint}`,
  );
}

export function refuseUnlessNumeric(column: Column, others: readonly Column[]): Refusal<ChartRefusalCode> | undefined {
  const notNumeric = (why: string) => refuse("CHART_COLUMN_NOT_NUMERIC", `${quoted(column.name)} ${why}`);
  if (column.cells.every((cell) => cell === null)) return undefined;
  if (!isMeasure(column)) {
    const measures = others.filter(isMeasure);
    const choice = measures.length > 0 ? `Use a numeric column (${listed(measures)})` : "Present a table";
    const holds = column.type === "number" ? "labels" : `${column.type} values`;
    return notNumeric(`holds ${holds}, not amounts. ${choice}, or query again and count it or cast it to a number.`);
  }
  const odd = column.cells.find((cell) => cell !== null && !isDrawable(cell));
  if (odd === undefined) return undefined;
  return notNumeric(`holds ${quoted(String(odd))}, which cannot be drawn. Query again with NULL for such values.`);
}

export function isDrawable(cell: Cell): boolean {
  const exact = exactOf(cell);
  return exact !== null && Math.abs(exact.e) <= LARGEST_EXPONENT;
}

function isMeasure(column: Column): boolean {
  return column.type === "number" && column.format?.style !== "label";
}

function listed(columns: readonly Column[]): string {
  const names = columns.slice(0, MOST_LISTED).map((column) => quoted(column.name));
  return listOf(columns.length > MOST_LISTED ? [...names, `${columns.length - MOST_LISTED} more`] : names);
}

export function quoted(text: string): string {
  return JSON.stringify(shorten(text, 80));
}

export function mismatch(message: string): Refusal<"CHART_SHAPE_MISMATCH"> {
  return refuse("CHART_SHAPE_MISMATCH", message);
}
