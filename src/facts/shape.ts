import type { ResultSet, ValueFormat } from "../core/result-set.ts";

/** A result that facts may be asked of. */
export interface Evidence {
  /** `r1`, or `s2.r1`. */
  readonly name: string;
  readonly result: ResultSet;
  readonly shape: Shape;
  /** `YYYY-MM-DD`: the day of the read, in the run's time zone. */
  readonly today: string;
  /** The read has a warning, so a rise or a fall between its periods may only be missing data. */
  readonly isDoubtful?: boolean;
}

/**
 * What a result's rows do not say about themselves. It comes from the plan of a spec or from the text of a statement,
 * never from a model. A spec's is stored with its read, so this is a released format.
 */
export interface Shape {
  /** One for each column of the result. */
  readonly columns: readonly ColumnShape[];
  readonly filters: readonly Filter[];
  readonly period: Period | null;
  readonly cut: Cut | null;
  /** Each row is a group, which all its labels name together. Otherwise it is a record. */
  readonly grouped: boolean;
  /** What each record is. */
  readonly things?: string;
  /** The indexes of the rows that total the others. */
  readonly totals?: readonly number[];
  /** `YYYY-MM-DD`: the last day that the data is known to have. Without it, a series that stops early may stop short. */
  readonly reaches?: string;
  /** The filters can leave out periods between those shown, so one with no row need not have been empty. */
  readonly skipsPeriods?: true;
  /** The rows explain how this measure changed between two periods. */
  readonly change?: { readonly measure: string; readonly before: Compared; readonly after: Compared };
  /** The rows are estimates: a period, its estimate, and the two ends of its interval. */
  readonly forecast?: Forecast;
}

export type ForecastMethod = "level" | "trend" | "seasonal-naive" | "seasonal-level" | "seasonal-trend";

export interface Forecast {
  /** The label of what is estimated. */
  readonly measure: string;
  readonly method: ForecastMethod;
  /** The share of outcomes that its intervals should hold. */
  readonly level: number;
  /** What the method missed by on the past, as a share of what happened. */
  readonly error: number;
  /** The index of the first row that was asked for. Those before it lead up from the last whole period. */
  readonly from: number;
  /** Of the rows asked for, where they add up. */
  readonly total?: readonly [estimate: string, low: string, high: string];
}

/** Half-open wall times, with the name of a fiscal period. */
export interface Compared {
  readonly from: string;
  readonly to: string;
  readonly name?: string;
}

export interface ColumnShape {
  /** A `key` tells namesakes apart, and a `detail` neither names its row nor is an amount. */
  readonly role: "label" | "key" | "measure" | "detail";
  /** Where the column's name will not do. */
  readonly label?: string;
  /** The fields that its cells are made of, as a filter names them. Without it, its own name is the field's. */
  readonly of?: readonly string[];
  /** Where the result gives none. */
  readonly format?: ValueFormat;
  /** A `count` or a `total` grows with the rows behind it. An `average` has no mean. A `level` is any other amount. */
  readonly amount?: "count" | "total" | "average" | "level";
  /** Its cells add up to the value for their rows together. */
  readonly adds?: boolean;
  /** A group that has none of it has no row. */
  readonly sparse?: boolean;
  /** Its numbers stand for these. Monday and January are 1. */
  readonly cycle?: "weekday" | "month";
  /** The column that holds its value of one `unit` before. */
  readonly earlier?: { readonly column: number; readonly unit: "week" | "month" | "quarter" | "year" };
  /** The column that holds its share of a whole, which may be wider than the result. */
  readonly share?: number;
  /** The column that holds each row's currency code. */
  readonly currency?: number;
  /** The indexes of the rows whose cell was typed into the statement, and not read. */
  readonly typed?: readonly number[];
}

export type FilterTest = "is" | "<" | "<=" | ">" | ">=" | "contains" | "starts" | "ends" | "empty" | "true";

export type Filter =
  | {
      readonly field: string;
      readonly test: FilterTest;
      readonly negated: boolean;
      readonly values: readonly (string | number)[];
      /** Its field is a number of things. */
      readonly isCount?: boolean;
      /** It drops groups, after they were added up. */
      readonly ofGroups?: boolean;
    }
  /** One that takes more than a few words to say, unless it lets through what `either` of a few short ones does. */
  | { readonly test: "other"; readonly ofGroups?: boolean; readonly either?: readonly Filter[] };

/** Half-open wall times, unbounded where null. */
export interface Period {
  readonly from: string | null;
  readonly to: string | null;
  /** The date that it goes by, where a reader could not assume it. */
  readonly by?: string;
  /** The column whose periods are cut from the same date. */
  readonly column?: number;
  /** It is one day, on which the rows were live. */
  readonly isMoment?: boolean;
  /** It is a fiscal quarter or year of this name. */
  readonly name?: string;
}

/** A limit may have left rows out. */
export interface Cut {
  /** What an ad-hoc statement sorted by, in words, whether or not it is a column of the result. */
  readonly by?: { readonly name: string; readonly end: "highest" | "lowest" };
  /** The rows are all those at one end of this column. Null where they are not known to be. */
  readonly kept: { readonly column: number; readonly end: "highest" | "lowest" } | null;
  /** The members of these columns were kept or left out with all their rows. */
  readonly members?: readonly number[];
}
