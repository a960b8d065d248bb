import type { Grain } from "../../core/result-set.ts";
import type { Dimension, Field, Measure, SemanticModel } from "../../semantic/model/model.ts";
import type { Calendar } from "../../semantic/spec/periods.ts";
import type { Baseline, Cycle, Order, Period, Shift, Shown } from "../grammar/clause.ts";
import type { KnownValues } from "../lexicon/value-phrases.ts";

export interface Setting {
  readonly model: SemanticModel;
  readonly values: KnownValues;
  readonly calendar: Calendar;
}

export interface Metric {
  readonly measure: Measure;
  /** The count that it is divided by. */
  readonly per: Measure | null;
  /** What the asker called it. */
  readonly said: string;
}

export interface ValueFilter {
  readonly dimension: Dimension;
  readonly values: readonly (string | true)[];
  readonly negated: boolean;
}

export interface Ranking {
  /** One of the groups, or the time axis. */
  readonly of: Dimension | "time";
  readonly direction: "highest" | "lowest";
  /** Null where the question asks which is first. */
  readonly count: number | null;
}

/** One meaning of a question, with every field chosen. */
export interface Request {
  readonly metrics: readonly Metric[];
  readonly groups: readonly Dimension[];
  readonly grain: Grain | "any" | null;
  /** Whether `grain` is a fiscal quarter or year. */
  readonly fiscal: boolean;
  readonly cycle: Cycle | null;
  /** The date that periods and grains apply to, where the question names one. */
  readonly date: Dimension | null;
  readonly period: Period | null;
  readonly filters: readonly ValueFilter[];
  readonly ranking: Ranking | null;
  readonly baseline: Baseline | null;
  readonly share: boolean;
  /** The members whose share is asked for. */
  readonly part: ValueFilter | null;
  readonly shown: Shown | null;
  readonly order: Order | null;
}

/** A request that has been checked, and that leaves nothing to a default. */
export interface Settled extends Request {
  readonly grain: Grain | null;
  readonly baseline: { readonly kind: "shift"; readonly shift: Shift } | null;
}

export const NOTHING: Request = {
  metrics: [],
  groups: [],
  grain: null,
  fiscal: false,
  cycle: null,
  date: null,
  period: null,
  filters: [],
  ranking: null,
  baseline: null,
  share: false,
  part: null,
  shown: null,
  order: null,
};

/**
 * Why a meaning is not answered. An `impossible` one cannot be what the asker meant, so another may be. A `doubtful`
 * one may be, so it keeps the whole question from being answered.
 */
export interface Objection {
  readonly objection: "impossible" | "doubtful";
  readonly message: string;
  /** Requests to offer instead. */
  readonly instead: readonly Request[];
}

export function impossible(message: string, instead: readonly Request[] = []): Objection {
  return { objection: "impossible", message, instead };
}

export function doubtful(message: string, instead: readonly Request[] = []): Objection {
  return { objection: "doubtful", message, instead };
}

export function isObjection(outcome: object): outcome is Objection {
  return "objection" in outcome;
}

/** A grain in words: "month", "fiscal quarter". */
export function grainName({
  grain,
  fiscal,
}: {
  readonly grain: Grain | "any" | null;
  readonly fiscal?: boolean;
}): string {
  return `${fiscal ? "fiscal " : ""}${grain ?? "period"}`;
}

export function metricOf(measure: Measure): Metric {
  return { measure, per: null, said: measure.name };
}

export function measuresOf({ metrics }: Pick<Request, "metrics">): Measure[] {
  return metrics.flatMap(({ measure, per }) => (per ? [measure, per] : [measure]));
}

/** Those that it groups or filters by, apart from its date. */
export function dimensionsOf({ groups, filters, part }: Request): Dimension[] {
  return [...groups, ...[...filters, ...(part ? [part] : [])].map(({ dimension }) => dimension)];
}

export function fieldsOf(request: Request): Field[] {
  return [...measuresOf(request), ...dimensionsOf(request), ...(request.date ? [request.date] : [])];
}
