import type { FiscalYear } from "../../core/fiscal-year.ts";
import type { ColumnType, Grain, ValueFormat } from "../../core/result-set.ts";
import type { Span } from "../../core/wall-time.ts";
import type { DatePart, Shift } from "../../engines/sql-writer.ts";
import type {
  Aggregate,
  Balance,
  Conversion,
  DbtConversion,
  Dimension,
  Formula,
  Join,
  MetricFilter,
  MetricTerm,
  Offset,
  Table,
} from "../model/model.ts";
import type { Step } from "../model/routes.ts";
import type { Decorator } from "../spec/query-spec.ts";

export type WindowFunction = Extract<Decorator, { type: "window" }>["function"];

/** Something that each row has: a dimension, or a period or part of a date. */
export interface Attribute {
  readonly kind: "attribute";
  readonly name: string;
  readonly dimension: Dimension;
  readonly grain: Grain | null;
  readonly part: DatePart | null;
  /** Set where its `grain` or `part` is a fiscal quarter or year. */
  readonly fiscal?: FiscalYear | undefined;
  readonly type: ColumnType;
  readonly format: ValueFormat | null;
  readonly masked: boolean;
}

/** Something that each group has: a measure or a calculation. */
export interface Figure {
  readonly kind: "figure";
  readonly name: string;
  /** The measure's name or the calculation's text. */
  readonly of: string;
  readonly formula: Formula;
  readonly decorator: Exclude<Decorator, { type: "truncate" | "extract" }> | null;
  readonly type: ColumnType;
  readonly format: ValueFormat | null;
  readonly masked: boolean;
}

export type Column = Attribute | Figure;

export type Scalar = string | number | bigint | boolean;

export type TextPosition = "anywhere" | "start" | "end";

/** Only `null` holds for a null. Text is compared without case. */
export type Test =
  | { readonly kind: "null" }
  | { readonly kind: "one-of"; readonly values: readonly Scalar[] }
  | { readonly kind: "compare"; readonly operator: "<" | "<=" | ">" | ">="; readonly value: Scalar }
  | { readonly kind: "match"; readonly position: TextPosition; readonly text: string }
  | { readonly kind: "within"; readonly spans: readonly Span[] };

export interface Check<Subject> {
  readonly kind: "check";
  readonly subject: Subject;
  readonly test: Test;
  /** A negated check holds wherever the test does not, so it keeps nulls. */
  readonly negated: boolean;
}

export type Condition<Subject> =
  | Check<Subject>
  | { readonly kind: "and" | "or"; readonly parts: readonly Condition<Subject>[] };

/** Keeps or drops the rows whose `keys` are a row of `population`. A null key can be in a top N, but in no segment. */
export interface Membership {
  readonly kind: "top" | "include" | "exclude";
  readonly keys: readonly Attribute[];
  readonly population: Plan;
}

export interface RowFilter {
  readonly conditions: readonly Condition<Attribute>[];
  readonly memberships: readonly Membership[];
}

/** What a table's rows must pass whatever the spec says. */
export type Restriction =
  /** The table's own `where`. */
  | { readonly kind: "where" }
  /** A filter policy on one of its own dimensions. */
  | { readonly kind: "granted"; readonly dimension: Dimension; readonly values: readonly Scalar[] }
  /** It joins to a row that a policy lets through. */
  | { readonly kind: "parent-granted"; readonly join: Join; readonly inner: Restriction }
  /** It joins to no row that a `where` leaves out. */
  | { readonly kind: "parent-kept"; readonly join: Join; readonly inner: readonly Restriction[] };

/** One appearance of a table in a FROM clause. */
export interface Relation {
  readonly table: Table;
  readonly alias: string;
  /** How it is joined. Null for the root. */
  readonly via: { readonly step: Step; readonly from: Relation } | null;
  readonly restrictions: readonly Restriction[];
}

export interface ScanConversion extends Pick<Conversion, "by" | "within"> {
  /** The two kinds of event, whatever the query's filters are. */
  readonly from: Scan;
  readonly to: Scan;
  /** Where the later events are joined to the root, to be measured in its place. */
  readonly converted: Pick<Relation, "table" | "alias">;
}

/** What a scan does for measures of a dbt project, which are alike in their rules. */
export interface DbtScan {
  readonly filters: readonly MetricFilter[];
  /** For each metric that the filters name, its value for each entity. */
  readonly lookUps: ReadonlyMap<MetricTerm, Aggregation>;
  readonly conversion: (DbtConversion & { readonly events: Scan }) | null;
  /** Each date takes the rows of the day that these lead back to. Those that `earlier` can stand for are there instead. */
  readonly offsets: readonly Offset[];
  /** What makes a period's value: one date's rows, each date's value in turn, or the rows of all its dates together. */
  readonly dates: "one" | "each" | "all";
}

/** Measures of one table that treat time alike, aggregated at that table's grain. */
export interface Scan {
  readonly root: Relation;
  readonly joined: readonly Relation[];
  /** Where the dimensions of each table are read, and those whose dbt names choose their own joins. */
  readonly relations: ReadonlyMap<Table | Dimension, Relation>;
  readonly aggregates: readonly Aggregate[];
  /** The joins repeat the root's rows, so each must be taken once in each group, by its key. */
  readonly deduplicated: boolean;
  /** The date that puts its rows in periods. */
  readonly time: Dimension | null;
  /** What it reads for Metric Time, and for other measures' currencies. */
  readonly standIns: ReadonlyMap<Dimension, Dimension>;
  readonly balance: Balance | null;
  /** Its rows count as if they had happened so much later. */
  readonly earlier: readonly Shift[];
  readonly conversion: ScanConversion | null;
  readonly dbt: DbtScan | null;
}

/** Measures by group. Its rows are the groups that any of its scans finds. */
export interface Aggregation {
  readonly groups: readonly Attribute[];
  readonly filter: RowFilter;
  readonly scans: readonly Scan[];
  /** It also has a row for each period without one, within the dates of its tables. */
  readonly filled: boolean;
}

/** How a decorated figure follows from plain ones. */
export type Derivation =
  | { readonly kind: "share"; readonly total: Aggregation }
  | {
      readonly kind: "earlier";
      readonly earlier: Aggregation;
      readonly dimension: Dimension;
      /** The group that holds the period. Without one, the filter alone sets it. */
      readonly axis: Attribute | null;
      readonly shift: Shift;
      readonly asChange: boolean;
    }
  | { readonly kind: "rank"; readonly partition: readonly Attribute[] }
  | {
      readonly kind: "window";
      readonly function: Exclude<WindowFunction, "rank">;
      readonly formula: Formula;
      readonly axis: Attribute;
      readonly partition: readonly Attribute[];
      /** Null for a running window. */
      readonly size: number | null;
      readonly emptyIsZero: boolean;
      /** The same groups from further back, where the date filter would cut the first windows short. */
      readonly extended: Aggregation | null;
    };

export interface Ordering {
  readonly column: Column;
  readonly direction: "asc" | "desc";
}

/** A whole query as data. It knows no dialect. */
export interface Plan {
  readonly columns: readonly Column[];
  readonly aggregation: Aggregation;
  readonly derivations: ReadonlyMap<Figure, Derivation>;
  readonly having: readonly Condition<Figure>[];
  readonly order: readonly Ordering[];
  readonly limit: number | null;
  /** The currency, where `limit` would otherwise rank amounts in one against those in another. */
  readonly limitWithin: Attribute | null;
}
