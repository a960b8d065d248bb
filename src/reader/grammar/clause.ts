import type { Grain } from "../../core/result-set.ts";
import type { Dimension, Measure, Table } from "../../semantic/model/model.ts";
import type { Fit } from "../lexicon/field-phrases.ts";

/** Words for a field, and the fields that they fit equally well. */
export interface Mention<Field> {
  readonly text: string;
  readonly fields: readonly Field[];
  readonly fit: Fit;
  /** The tables that it is said to belong to, in "customer region". */
  readonly owners?: readonly Table[];
}

export interface MetricMention {
  readonly measure: Mention<Measure>;
  /** What the words around it say that it is: "how many", "total", "average". */
  readonly as: "count" | "amount" | "total" | "average" | null;
  readonly per: Mention<Measure> | null;
  /** Whether its words also name things that could be listed, as "customers" does. */
  readonly isListable: boolean;
}

export interface ValueMention {
  readonly text: string;
  readonly candidates: readonly { readonly dimension: Dimension; readonly value: string | true }[];
}

/** Each name is one that a spec's `in_period` takes. */
export type Period =
  | { readonly kind: "all" }
  | { readonly kind: "in" | "since" | "before" | "after"; readonly name: string }
  | { readonly kind: "between"; readonly name: string; readonly last: string }
  | { readonly kind: "each"; readonly names: readonly string[] };

/** By the letter that a length such as `30d` ends in. */
export const UNITS: Readonly<Record<string, Grain>> = { d: "day", w: "week", m: "month", q: "quarter", y: "year" };

export const within = (name: string): Period => ({ kind: "in", name });

export function namesIn(period: Period | null): readonly string[] {
  if (!period || period.kind === "all") return [];
  return period.kind === "each" ? period.names : [period.name, ...(period.kind === "between" ? [period.last] : [])];
}

export function renamed(period: Period | null, rename: (name: string) => string): Period | null {
  if (!period || period.kind === "all") return period;
  if (period.kind === "each") return { ...period, names: period.names.map(rename) };
  return { ...period, name: rename(period.name), ...(period.kind === "between" && { last: rename(period.last) }) };
}

export const SHIFTS = ["week", "month", "quarter", "year"] as const;

export type Shift = (typeof SHIFTS)[number];

/** What a period is compared with. */
export type Baseline =
  /** "Year over year", "the same month last year". */
  | { readonly kind: "shift"; readonly shift: Shift }
  /** "The month before", "the previous period". `length` is in the form `1m`, where the words give one. */
  | { readonly kind: "previous"; readonly length: string | null; readonly fiscal?: boolean }
  | { readonly kind: "period"; readonly name: string }
  /** "Growth" or "change", with nothing to say against what. */
  | { readonly kind: "unsaid" };

export type Cycle = "day_of_week" | "hour";

export type Axis =
  | { readonly kind: "dimension"; readonly dimension: Mention<Dimension> }
  | {
      readonly kind: "time";
      readonly grain: Grain | "any";
      readonly fiscal?: boolean;
      readonly dates: readonly Dimension[] | null;
    }
  | { readonly kind: "cycle"; readonly cycle: Cycle };

export type Direction = "highest" | "lowest" | "best" | "worst";

/** `chart` is whichever fits best. */
export type Shown = "bar" | "line" | "pie" | "heatmap" | "headline" | "table" | "chart";

/** The order in which rows are shown. It never changes which rows they are. */
export interface Order {
  readonly by: "figure" | "label";
  readonly descending: boolean;
}

export interface FilterClause {
  readonly kind: "filter";
  readonly values: readonly ValueMention[];
  /** What ties it to the sentence: nothing, "in" or "for", "from", a verb, or "vs" between the values. */
  readonly link: "bare" | "in" | "from" | "verb" | "versus";
  readonly negated: boolean;
  /** "Only Germany". */
  readonly only: boolean;
  /** The dimension, in "the Rock genre". */
  readonly named: Mention<Dimension> | null;
  /** The table, in "from online orders". */
  readonly owners: readonly Table[] | null;
}

/** One thing that a question says. A rule of the grammar gives a list of these. */
export type Clause =
  /** A criterion is what something is ranked by. */
  | { readonly kind: "metrics"; readonly metrics: readonly MetricMention[]; readonly criterion: boolean }
  | { readonly kind: "share" }
  /** `each` is for words that would ask for a ranking within every group. */
  | { readonly kind: "group"; readonly axis: Axis; readonly each: boolean }
  /** What is ranked. A count of `one` is "which region", and of `some` is "top regions". */
  | {
      readonly kind: "ranked";
      readonly axis: Axis | null;
      readonly count: number | "one" | "some";
      readonly top: boolean;
    }
  | { readonly kind: "direction"; readonly direction: Direction }
  | FilterClause
  | { readonly kind: "period"; readonly period: Period }
  /** "At the end of", "right now": only a closing balance has a value at a moment. */
  | { readonly kind: "moment" }
  /** A month, a quarter or a day was given without its year. */
  | { readonly kind: "yearless" }
  /** "The month before", said of the last answer's period. */
  | { readonly kind: "step"; readonly back: Baseline }
  /** "All regions", "remove the filter". With no dimension it is every filter, or for `rows` the ranking's cut. */
  | { readonly kind: "widen"; readonly of: Mention<Dimension> | "filters" | "rows" }
  | { readonly kind: "date"; readonly dates: readonly Dimension[] }
  | { readonly kind: "baseline"; readonly baseline: Baseline }
  /** A verb with a meaning of its own, which the measure or its date must account for. */
  | { readonly kind: "verb"; readonly text: string; readonly event: string }
  /** A verb with none: "did we have". It marks a whole sentence. */
  | { readonly kind: "link" }
  /** "Overall", which in a follow-up may lift what narrowed the last answer. */
  | { readonly kind: "overall" }
  /** "What is", "show me": it opens a whole sentence. */
  | { readonly kind: "asks" }
  /** "Compare", "breakdown", "plot": one number would be no answer. */
  | { readonly kind: "spread" }
  /** "List", "who are": a count would be no answer. */
  | { readonly kind: "list" }
  | { readonly kind: "shown"; readonly shown: Shown }
  | { readonly kind: "order"; readonly order: Order }
  /** Words that lean on the last answer, and whether they change it or add to it. */
  | { readonly kind: "follows"; readonly how: "change" | "add" }
  /** Words that have a second meaning which cannot be read. */
  | { readonly kind: "unclear"; readonly message: string };
