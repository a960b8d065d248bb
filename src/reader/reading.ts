import type { FiscalYear } from "../core/fiscal-year.ts";
import { distinctBy } from "../core/group-by.ts";
import type { Grain } from "../core/result-set.ts";
import { addsUpAcrossGroups, formulaOf, isAdditive } from "../semantic/model/formula.ts";
import type { QuerySpec } from "../semantic/spec/query-spec.ts";
import type { Cycle, Order, Period, Shift, Shown } from "./grammar/clause.ts";
import { identityOf, mayRepeat } from "./lexicon/things.ts";
import { phraseRequest } from "./meaning/phrase-request.ts";
import { reachOf } from "./meaning/reach.ts";
import { measuresOf, type Setting } from "./meaning/request.ts";
import type { Meaning } from "./meaning/weigh.ts";

/** A measure, by the names of its columns in the result. */
export interface ReadFigure {
  readonly column: string;
  readonly earlier: string | null;
  readonly change: string | null;
  readonly share: string | null;
  /** Whether the rows add up to the whole: it is a sum or a count, and the groups do not overlap. */
  readonly addsUp: boolean;
  /** For a ratio, the measures above and below the line. */
  readonly ratio: readonly [string, string] | null;
}

export interface ReadGroup {
  readonly column: string;
  /** The column that tells two members with one name apart. */
  readonly identity: string | null;
  /** Whether two members with one name are counted as one. */
  readonly mergesNamesakes: boolean;
}

/** How a question was understood. It is plain JSON. */
export interface Reading {
  /** Its relative periods are still relative. */
  readonly spec: QuerySpec;
  /** The names and synonyms of the fields that it uses, and the question's words for them and for values. */
  readonly terms: readonly string[];
  /** The question in full, with whatever it took from the thread. */
  readonly question: string;
  readonly follows: boolean;
  /** Its period was given without a year. */
  readonly isYearless?: true;
  readonly figures: readonly ReadFigure[];
  readonly groups: readonly ReadGroup[];
  /** The column that keeps currencies apart, where the question did not ask for it. */
  readonly currency?: string;
  readonly time: {
    readonly column: string;
    readonly grain: Grain | null;
    readonly fiscal?: boolean;
    readonly cycle: Cycle | null;
  } | null;
  readonly date: string | null;
  readonly period: Period | null;
  readonly fiscalYear?: FiscalYear;
  readonly filters: readonly {
    readonly field: string;
    readonly values: readonly string[];
    readonly negated: boolean;
  }[];
  /** `count` is null where the question asks which is first. */
  readonly ranking: {
    readonly ofTime: boolean;
    readonly direction: "highest" | "lowest";
    readonly count: number | null;
  } | null;
  readonly shift: Shift | null;
  /** The members whose share was asked for. */
  readonly part: readonly string[];
  readonly shown: Shown | null;
  readonly order?: Order;
}

/** `columns` are the names that the planner gives the spec's columns, in the order in which `writeSpec` lists them. */
export function readingOf(
  { request, settled, spec, follows, isYearless }: Meaning,
  columns: readonly string[],
  words: readonly string[],
  { model, calendar }: Setting,
): Reading {
  const { metrics, groups, grain, cycle, date, ranking, baseline, share, part } = settled;
  const unnamed = [...columns];
  const next = (wanted: unknown = true) => (wanted ? (unnamed.shift() ?? null) : null);
  const time = next(grain ?? cycle);
  const named = groups.map((group) => ({ group, column: next() ?? group.name }));
  const readGroups = named.map(({ group, column }): ReadGroup => {
    const identity = next(identityOf(model, group));
    return { column, identity, mergesNamesakes: mayRepeat(model, group) && !identity };
  });
  const isSplit = unnamed.length > metrics.length * (1 + 2 * Number(baseline !== null) + Number(share));
  const currency = next(isSplit);
  const figures = [...metrics.filter(({ per }) => !per), ...metrics.filter(({ per }) => per)].map(
    ({ measure, per }): ReadFigure => ({
      column: next() ?? measure.name,
      earlier: next(baseline),
      change: next(baseline),
      share: next(share),
      addsUp:
        !per &&
        (time === null ? addsUpAcrossGroups : isAdditive)(formulaOf(measure)) &&
        groups.every((group) => reachOf(model, [measure], group) === "one"),
      ratio: per && [measure.name, per.name],
    }),
  );

  const measures = measuresOf(settled).flatMap((measure) =>
    measure.kind === "derived" ? [measure, ...measure.uses] : [measure],
  );
  const filters = [...settled.filters, ...(part ? [part] : [])];
  const fields = [...measures, ...groups, ...filters.map(({ dimension }) => dimension), ...(date ? [date] : [])];
  const values = filters.flatMap((filter) => filter.values.filter((value) => value !== true));
  const terms = [...fields.flatMap(({ name, synonyms }) => [name, ...synonyms]), ...values, ...words];
  return {
    spec,
    terms: distinctBy(terms, (term) => term.toLowerCase()),
    question: phraseRequest({ ...settled, date: request.date ? date : null }),
    follows,
    ...(isYearless && { isYearless }),
    figures,
    groups: readGroups,
    ...(currency !== null && { currency }),
    time: time === null ? null : { column: time, grain, cycle, ...(settled.fiscal && { fiscal: true }) },
    date: date?.name ?? null,
    period: settled.period?.kind === "all" ? null : settled.period,
    ...(calendar.fiscalYear && { fiscalYear: calendar.fiscalYear }),
    filters: settled.filters.map(({ dimension, values: listed, negated }) => ({
      field: dimension.name,
      values: listed.map(String),
      negated,
    })),
    ranking: ranking && { ofTime: ranking.of === "time", direction: ranking.direction, count: ranking.count },
    shift: baseline?.shift ?? null,
    part: part?.values.map(String) ?? [],
    shown: settled.shown,
    ...(settled.order && { order: settled.order }),
  };
}
