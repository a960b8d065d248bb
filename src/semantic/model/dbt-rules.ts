import type { Shift } from "../../engines/sql-writer.ts";
import type { Aggregate, Dimension, Expression, Field, Formula } from "./model.ts";

/** Shortest first. */
export const DATE_GRAINS = ["day", "week", "month", "quarter", "year"] as const;

export type DateGrain = (typeof DATE_GRAINS)[number];

export const isFiner = (a: DateGrain, b: DateGrain) => DATE_GRAINS.indexOf(a) < DATE_GRAINS.indexOf(b);

/** What is known of a field that a dbt project defines. */
export interface DbtOrigin {
  readonly label: string | null;
  /** What to change, and where: `metric revenue (models/metrics.yml), on the model orders`. Null for a dimension. */
  readonly place: string | null;
  /** In words, for a field with no description. */
  readonly definition: string;
}

/** A metric or a dimension that cannot be computed as dbt means it. */
export interface LeftOut {
  readonly kind: "metric" | "dimension";
  readonly name: string;
  readonly label: string | null;
  /** A sentence. */
  readonly reason: string;
}

/** A dimension, or a period of a date. */
export interface DimensionTerm {
  readonly dimension: Dimension;
  readonly grain: DateGrain | null;
}

/** A metric over all the rows of the entity that a row belongs to. */
export interface MetricTerm {
  readonly name: string;
  readonly formula: Formula;
  readonly entity: Dimension;
}

/** A condition in a metric's definition: SQL around what its template names. */
export interface MetricFilter {
  readonly text: string;
  readonly pieces: readonly (string | DimensionTerm | MetricTerm)[];
}

/** A date shows the value of an earlier one: so long before it, or without a `length` the start of its period. */
export interface Offset {
  readonly grain: DateGrain;
  readonly length: Shift | null;
  /** It is of a derived metric or a ratio, which MetricFlow moves only once it is aggregated. */
  readonly isOfTotals: boolean;
}

/** Each row of `to` belongs to the latest row that it follows, among those that pass the query's filters. */
export interface DbtConversion {
  readonly to: Aggregate;
  readonly by: readonly Readonly<Record<"from" | "to", Expression>>[];
  readonly within: Shift | null;
  /** Both events' times are cut to this before they are compared. */
  readonly grain: DateGrain;
}

/**
 * What MetricFlow does with an aggregate. One that has these is null wherever it has no rows, and its filters and the
 * query's apply before the date of a balance is chosen.
 */
export interface DbtRules {
  readonly time: Dimension | null;
  readonly filters: readonly MetricFilter[];
  /** Innermost first. */
  readonly offsets: readonly Offset[];
  /** The date column of the project's time spine, whose ends bound every calendar. */
  readonly spine: Dimension | null;
  /** `join_to_timespine`: periods with no rows are listed too. */
  readonly listsEveryPeriod: boolean;
  /** `fill_nulls_with`, which the formula around it applies. */
  readonly fill: number | null;
  /** A percentile is one of the values, and is not interpolated. */
  readonly isDiscrete: boolean;
  readonly conversion: DbtConversion | null;
}

export const termsOf = (filters: readonly MetricFilter[]) =>
  filters.flatMap(({ pieces }) => pieces.filter((piece) => typeof piece !== "string"));

export const leftOutInWords = ({ kind, name, reason }: LeftOut) => `The dbt ${kind} ${name} is left out. ${reason}`;

/** What readers call a field: its dbt label, or else its name in words, without an entity that it repeats. */
export function shownName({ name, dbt }: Pick<Field, "name" | "dbt">): string {
  if (!dbt) return name;
  const words = name.replace(/^(.+)__\1(?=_)/, "$1").replace(/_+/g, " ");
  return dbt.label ?? words.charAt(0).toUpperCase() + words.slice(1);
}
