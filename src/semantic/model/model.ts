import type { ColumnType, ValueFormat } from "../../core/result-set.ts";
import type { Shift } from "../../engines/sql-writer.ts";

/** A table or column name. As in SQL, PostgreSQL folds one that is not `exact` to lower case. */
export interface SqlName {
  readonly text: string;
  readonly exact: boolean;
}

/** One scalar expression over the columns of one table, split so that each column can be qualified. */
export interface Expression {
  /** As the model file has it. */
  readonly text: string;
  readonly pieces: readonly (string | SqlName)[];
}

export type TableSource =
  | { readonly kind: "table"; readonly schema: SqlName | null; readonly name: SqlName }
  /** `reads` holds the names of the tables in its FROM clauses, in lower case and without their schemas. */
  | { readonly kind: "sql"; readonly sql: string; readonly reads: readonly string[] };

/** An entry under `tables`. One physical table in two roles is two of these. */
export interface Table {
  readonly name: string;
  readonly description: string | null;
  readonly source: TableSource;
  /** Empty where none is declared. */
  readonly key: readonly SqlName[];
  /** Other sets of columns that a join may point to. */
  readonly unique: readonly (readonly SqlName[])[];
  /** The name of the dimension that the file gives as `time`. `timeOf` also finds an inherited one. */
  readonly time: string | null;
  /** Rows that fail it are left out, along with the rows that join to them many to one. */
  readonly where: Expression | null;
  /** What readers are told of `where`. */
  readonly whereLabel: string | null;
  /** A row is live from the day of `from` to the day before that of `until`, or for ever where `until` is null. */
  readonly span: Readonly<Record<"from" | "until", { readonly sql: Expression; readonly type: TimeType }>> | null;
  /** The columns of an entity whose changes it logs. A row is live from its day until that entity's next row. */
  readonly changes: readonly SqlName[] | null;
  readonly freshness: Freshness | null;
}

export type TimeType = "date" | "timestamp";

/** How to tell whether a table's rows have stopped arriving. */
export interface Freshness {
  /** Its greatest value is how far the data reaches. */
  readonly column: Expression;
  /** How far behind the clock that may be. */
  readonly delaySeconds: number;
  /** Null where the value's own form tells. */
  readonly type: TimeType | null;
}

interface FieldBase {
  readonly name: string;
  readonly table: Table;
  readonly description: string | null;
  readonly synonyms: readonly string[];
  /** Left out of the catalogue, search and suggestions. A spec may still name it exactly. */
  readonly hidden: boolean;
  readonly format: ValueFormat | null;
  readonly dbt?: DbtOrigin;
}

export interface Dimension extends FieldBase {
  readonly kind: "dimension";
  readonly sql: Expression;
  readonly type: ColumnType;
  /** Whether its distinct values may be read. */
  readonly values: boolean;
  /** Each date stands for the period that it falls in, and shows as that period's first day. */
  readonly grain?: DateGrain;
  /** The entities in its dbt name, which choose the joins that lead to it. */
  readonly entities?: readonly string[];
  /** For a dbt entity: its column in each table that has one. */
  readonly ownIn?: ReadonlyMap<Table, Dimension>;
  /** The dimension that this is another name for, or another way to. */
  readonly original?: Dimension;
}

export type AggregateFunction = "count" | "count_distinct" | "sum" | "avg" | "min" | "max" | "percentile";

export interface Length {
  readonly unit: Shift["unit"] | "second";
  readonly count: number;
}

/** Which earlier days' rows count on a day. */
export type Accumulation =
  | { readonly kind: "all" }
  /** So many days or months, which end with that day. */
  | { readonly kind: "trailing"; readonly length: Shift }
  | {
      readonly kind: "to-date" | "first-day";
      readonly period: "week" | "month" | "quarter" | "year" | "fiscal_quarter" | "fiscal_year";
    };

/** A measure that has a value on each date, and so never adds up over time. */
export interface Balance {
  /** Which of a period's dates stand for it. */
  readonly takes: "closing" | "opening" | "average";
  /** Where not empty, each value of these columns has its own last or first date in the period. */
  readonly per: readonly SqlName[];
  /** Without one, a date has the rows that are live on it, or in a table of snapshots those that bear it. */
  readonly accumulation: Accumulation | null;
}

/** Aggregates as `to` does, over those of its rows that follow a row of `from`. Each belongs to the latest such row. */
export interface Conversion {
  readonly from: Aggregate;
  readonly to: Aggregate;
  readonly by: Join["columns"];
  readonly within: Length;
}

/** A measure computed from the rows of its own table. */
export interface Aggregate extends FieldBase {
  readonly kind: "aggregate";
  readonly agg: AggregateFunction;
  /** For `percentile`, from 0 to 1. A median is 0.5. */
  readonly fraction: number | null;
  /** Null for a count of rows, and for a conversion. */
  readonly sql: Expression | null;
  readonly where: Expression | null;
  readonly whereLabel: string | null;
  readonly balance: Balance | null;
  readonly conversion: Conversion | null;
  /** Names each row's currency. Every query of the measure is split by it. */
  readonly currency: Dimension | null;
  /** Empty, except in the copy that stands in a formula for the measure in an earlier period. */
  readonly earlier: readonly Shift[];
  readonly scale: number | null;
  /** `number`, except for the `min` or `max` of something else. */
  readonly type: ColumnType;
  readonly draft: boolean;
  readonly rules?: DbtRules;
}

export type FormulaFunction = "nullif" | "coalesce" | "round" | "abs";

/** Arithmetic over measures. */
export type Formula<Leaf = Aggregate> =
  | { readonly kind: "measure"; readonly measure: Leaf }
  | { readonly kind: "number"; readonly value: number }
  | {
      readonly kind: "operation";
      readonly operator: "+" | "-" | "*" | "/";
      readonly left: Formula<Leaf>;
      readonly right: Formula<Leaf>;
    }
  | { readonly kind: "call"; readonly name: FormulaFunction; readonly operands: readonly Formula<Leaf>[] };

/** A measure computed from other measures, after each has been aggregated. */
export interface Derived extends FieldBase {
  readonly kind: "derived";
  /** As the model file has it. */
  readonly text: string;
  /** With every derived measure in it replaced by its own formula. */
  readonly formula: Formula;
  /** Every measure that it names, directly or through others. */
  readonly uses: readonly Measure[];
  /** Also true where a measure that it uses is a draft. */
  readonly draft: boolean;
}

export type Measure = Aggregate | Derived;

export type Field = Dimension | Measure;

/** Many rows of `from` to at most one row of `to`. Only the joins of dbt entities, one to one, form cycles. */
export interface Join {
  readonly from: Table;
  readonly to: Table;
  readonly columns: readonly { readonly from: SqlName; readonly to: SqlName; readonly byDay?: true }[];
  /** The dbt entity that it is made by. */
  readonly entity?: string;
  /** `to` has a partition that `from` lacks. If it is a table of snapshots, the join repeats rows. */
  readonly lacksPartition?: boolean;
}

/** Shows an asker only the rows whose `dimension` is among their groups' `values[by]`. */
export interface FilterPolicy {
  readonly dimension: Dimension;
  readonly by: string;
}

/** Hides a field's values from everyone outside the groups in `unless`. */
export interface MaskPolicy {
  readonly field: Field;
  readonly unless: readonly string[];
}

/** A warning for every answer that depends on a part of the model. */
export interface Caution {
  readonly part: Table | Field | Join;
  readonly text: string;
  /** A question that also uses one of these has settled the point for itself. */
  readonly unlessWith: readonly Field[];
}

/** A checked model. It never changes, so anything derived from it may be cached by its identity. */
export interface SemanticModel {
  readonly path: string;
  /** By name, in the file's order. */
  readonly tables: ReadonlyMap<string, Table>;
  /** By name, as the file spells it. Names are unique whatever their case. */
  readonly fields: ReadonlyMap<string, Field>;
  readonly joins: readonly Join[];
  readonly filters: readonly FilterPolicy[];
  readonly masks: readonly MaskPolicy[];
  readonly cautions: readonly Caution[];
  readonly dbt?: {
    readonly tables: ReadonlySet<Table>;
    readonly leftOut: readonly LeftOut[];
    /** The project's saved queries, each as plain questions from the fullest to the simplest. */
    readonly questions: readonly (readonly string[])[];
  };
}

// What only a dbt project defines.

export type DateGrain = "day" | "week" | "month" | "quarter" | "year";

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
