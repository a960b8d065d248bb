import type { FiscalYear } from "./fiscal-year.ts";

/**
 * One exact value.
 *
 * - `number` columns: a JavaScript number for floats and for integers up to 2^53, and a string for decimals, larger
 *   integers, `NaN` and the infinities.
 * - `date` columns: `YYYY-MM-DD`.
 * - `timestamp` columns: `YYYY-MM-DDTHH:mm:ss[.f]`, followed by an offset only where the database's type has one.
 *   SQLite's are kept as stored, so they may have a space for the `T`.
 *
 * No cell depends on the time zone of the process.
 */
export type Cell = string | number | boolean | null;

export type ColumnType = "string" | "number" | "boolean" | "date" | "timestamp";

export type Grain = "hour" | "day" | "week" | "month" | "quarter" | "year";

/** How a column is shown to people. It never changes a stored cell. */
export type ValueFormat =
  /** `currency` is an ISO 4217 code. Without one, amounts get two decimals and no symbol. */
  | { readonly style: "currency"; readonly currency?: string }
  /** The cell is a fraction, so that 0.12 is 12%, unless it is already out `of` 100. */
  | { readonly style: "percent"; readonly of?: 100 }
  /** The cell is a number of seconds. */
  | { readonly style: "duration" }
  /** The number names something (a year, an id), so it is never grouped, shortened or added up. */
  | { readonly style: "label" }
  /** The date or timestamp is the start of a period of this length. Only a quarter or a year can be `fiscal`. */
  | { readonly style: "period"; readonly grain: Grain; readonly fiscal?: FiscalYear | undefined };

/** A period that is not all there: the `clock` has not reached its end, or the `data` has not, or a `filter` cuts it. */
export interface UnfinishedPeriod {
  /** The index of the column that holds it, and the cell that stands for it there. */
  readonly column: number;
  readonly cell: Cell;
  /** `Mar 2025`. */
  readonly label: string;
  readonly cause: "clock" | "data" | "filter";
}

/** What limits the arithmetic on a column of figures. Read it through `column-traits.ts`. */
export interface ColumnTraits {
  /** It is a level, such as stock or a year-to-date total, or is computed from levels alone. Its periods never add up. */
  readonly balance?: {
    /** The indexes of the columns that hold its periods. */
    readonly by: readonly number[];
    /** The day on which each period's figures were taken, by the JSON of those cells. An average has none. */
    readonly dates: Readonly<Record<string, string>>;
  };
  /** It is a median or another percentile, or is computed from one. No two cells add up or average. */
  readonly percentile?: true;
  /** The index of the column that names each row's currency. Rows that differ there are never added or ranked. */
  readonly currency?: number;
}

/** The order that rows are shown in, where that is not their own. */
export interface RowOrder {
  readonly column: string;
  readonly descending: boolean;
}

/** A complete result. Columns are positional, so two with one name both survive. */
export interface ResultSet {
  readonly columns: readonly string[];
  readonly types: readonly ColumnType[];
  readonly rows: readonly (readonly Cell[])[];
  /** One entry for each column, where a semantic model or the author of an ad-hoc statement gave them. */
  readonly formats?: readonly (ValueFormat | null)[];
  /** One entry for each column. Absent where none has any. */
  readonly traits?: readonly (ColumnTraits | null)[];
  /** What readers see in place of each column's name, where the author of an ad-hoc statement said. */
  readonly labels?: readonly (string | null)[];
  /** As they stood when it was read. Absent where there is none. */
  readonly unfinished?: readonly UnfinishedPeriod[];
  /** The text that another system replied with, from which the rows were taken. */
  readonly said?: string;
  /** Set where the rows are estimates, each with its period first and the two ends of its interval last. */
  readonly forecast?: {
    readonly measure: string;
    /** The share of outcomes that the interval is meant to hold. */
    readonly level: number;
    /** The latest of the periods and amounts that it was made from. */
    readonly actuals: readonly (readonly [Cell, Cell])[];
  };
}

/** Empty cells come last either way. */
export function sortedBy(result: ResultSet, order: RowOrder | undefined): ResultSet {
  if (!order) return result;
  const { column, descending } = order;
  const at = result.columns.indexOf(column);
  const compare = (a: Cell, b: Cell) =>
    result.types[at] === "number" ? Number(a) - Number(b) : String(a).localeCompare(String(b), "en", { numeric: true });
  const rows = result.rows.toSorted((first, second) => {
    const [a, b] = [first[at] ?? null, second[at] ?? null];
    return a === null || b === null ? Number(a === null) - Number(b === null) : compare(a, b) * (descending ? -1 : 1);
  });
  return { ...result, rows };
}
