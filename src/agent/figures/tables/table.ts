import { formatCell } from "../../../core/format-value.ts";
import { shorten } from "../../../core/text.ts";
import type { Evidence } from "../evidence.ts";
import { type Selection, selectionOf } from "../../../facts/sql/filters.ts";
import { originsOf } from "../../../facts/sql/origins.ts";
import { boundsOf } from "../text/periods.ts";
import { type Column, columnsOf } from "./columns.ts";
import { indexLabels, type LabelIndex } from "./labels.ts";
import { isTotalLabel, spanOf, type Timeline, timelinesOf } from "./timelines.ts";

/** A cited result, indexed for checking. */
export interface Table extends Selection {
  readonly name: string;
  /** The index of every row. */
  readonly rows: readonly number[];
  readonly columns: readonly Column[];
  readonly measures: readonly Column[];
  readonly timelines: readonly Timeline[];
  readonly labels: LabelIndex;
  /** Rows that total the others. */
  readonly totals: ReadonlySet<number>;
  readonly span: readonly [number, number];
}

/** Some cells of one column. */
export interface Cells {
  readonly table: Table;
  readonly column: Column;
  readonly rows: readonly number[];
}

// Each claim of a report is checked on its own, against the same results.
const indexed = new WeakMap<Evidence["result"], { evidence: Evidence; table: Table }>();

export function tableOf(evidence: Evidence): Table {
  const known = indexed.get(evidence.result);
  const keys = ["name", "sql", "dialect", "written"] as const;
  if (known && keys.every((key) => known.evidence[key] === evidence[key])) return known.table;
  const selection = selectionOf(evidence);
  const columns = columnsOf(evidence.result, originsOf(evidence), selection.grouped);
  const rows = [...evidence.result.rows.keys()];
  const timelines = timelinesOf(columns);
  const named = columns.filter((column) => column.labels);
  const isTotal = (row: number) =>
    named.some(
      ({ cells, origin }) =>
        (cells[row] === null && selection.subtotalled) || (isTotalLabel(cells[row]) && origin.texts.length > 0),
    );
  const table: Table = {
    ...selection,
    name: evidence.name,
    rows,
    columns,
    measures: columns.filter((column) => column.amounts.length > 0),
    timelines,
    labels: indexLabels(
      named.filter((column) => !timelines.some((each) => each.columns.includes(column))),
      selection.filters,
      rows.length,
    ),
    totals: new Set(rows.filter(isTotal)),
    span: selection.usesClock ? [-Infinity, Infinity] : spanOf(selection.filters),
  };
  indexed.set(evidence.result, { evidence, table });
  return table;
}

export function axisOf(table: Table): Timeline | undefined {
  return table.timelines.find((timeline) => timeline.isAxis);
}

export function cellText({ cells, type, format, amounts }: Column, row: number): string {
  return formatCell(cells[row] ?? null, type, format ?? (amounts.length > 0 ? null : { style: "label" }));
}

/** A row as a refusal names it. */
export function rowName(table: Table, row: number): string {
  const labels = table.columns.filter((column) => column.labels).slice(0, 3);
  return labels.map((column) => shorten(cellText(column, row), 40)).join(", ");
}

/** A cell as a placeholder names it. */
export function cellName(table: Table, column: Column, row: number): string {
  const name = table.rows.length > 1 || table.columns.some(({ labels }) => labels) ? rowName(table, row) : "";
  return `${shorten(column.name, 40)}${name === "" ? "" : `[${name}]`}`;
}

/** A cell and its value, as a refusal states them. The model can copy the placeholder. */
export function cellFact(table: Table, column: Column, row: number): string {
  return `{${cellName(table, column, row)}} is ${cellText(column, row)}`;
}

/** The rows by period, earliest first. Empty where the result has no axis of time. */
export function inTimeOrder(table: Table, rows: readonly number[]): number[][] {
  const byTime = new Map<number, number[]>();
  const periods = axisOf(table)?.periods ?? [];
  for (const row of rows) {
    const start = periods[row] ? boundsOf(periods[row])[0] : null;
    if (start !== null && !byTime.get(start)?.push(row)) byTime.set(start, [row]);
  }
  // Months without a year may wrap round December, so only the result's own order can be trusted.
  const entries = periods.some((period) => period?.year) ? [...byTime].toSorted(([a], [b]) => a - b) : [...byTime];
  return entries.map(([, group]) => group);
}

/** A number that sorts these cells in time, where their row, column or statement has a year. */
export function timeOf({ table, column, rows }: Cells): number | null {
  const period = column.period ?? axisOf(table)?.periods[rows[0] ?? 0];
  if (period) return period.year ? boundsOf(period)[0] : null;
  return table.span.every(Number.isFinite) ? table.span[0] : null;
}
