import { accept, type Outcome } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import { countOf } from "../core/text.ts";
import type { Shape } from "../facts/shape.ts";
import { type CoverageCheck, coverageChecks } from "../semantic/coverage.ts";
import { finishResult } from "../semantic/finish-result.ts";
import { lastDayQuery } from "../semantic/freshness/last-day.ts";
import type { PlannedQuery } from "../semantic/plan-query.ts";
import { valueHints } from "../semantic/values.ts";
import type { ReadCode } from "../sources/source.ts";
import type { Semantics } from "./context.ts";

const MOST_LOOKED_UP = 4;
const COVERAGE_UNKNOWN = "I could not check that the data covers the compared periods in full.";

export interface PlannedResult {
  readonly result: ResultSet;
  readonly shape: Shape;
  readonly warnings: readonly string[];
  readonly notes: readonly string[];
}

/** Filter values that match nothing but are close to known ones. Ask before the read: each takes a turn of its own. */
export async function hintsFor(planned: PlannedQuery, semantics: Semantics): Promise<string[]> {
  const { textFilters } = planned;
  const listed = await semantics.values(textFilters.map(({ dimension }) => dimension));
  const unlisted = textFilters
    .filter(({ dimension, position }) => !listed.has(dimension) && position === "whole")
    .slice(0, MOST_LOOKED_UP);
  const hints = unlisted.map(async (filter) => {
    const sought = { parts: [filter.value], wholes: [filter.value] };
    return valueHints({ textFilters: [filter] }, await semantics.lookUp([filter.dimension], sought));
  });
  return [...valueHints(planned, listed), ...(await Promise.all(hints)).flat()];
}

export interface PlannedRead {
  readonly semantics: Semantics;
  readonly read: (sql: string) => Promise<Outcome<ResultSet, ReadCode>>;
  readonly hints: readonly string[];
  readonly keys: Awaited<ReturnType<Semantics["checkKeys"]>>;
  /** The asker wanted no more rows than `limit`, as in "top 10", so it is no news that there are more. */
  readonly isLimitAsked?: boolean;
}

/** The rows of a planned query, with all that a reader should be told about them. */
export async function readPlanned(
  planned: PlannedQuery,
  { semantics, read, hints, keys, isLimitAsked = false }: PlannedRead,
): Promise<Outcome<PlannedResult, ReadCode>> {
  const raw = await read(planned.sql);
  if (!raw.ok) return raw;
  const { result, cut, shape } = finishResult(planned, raw.value);
  const cutShort =
    cut && !isLimitAsked
      ? [`The result was cut to its first ${countOf(result.rows.length, "row")}; there are more.`]
      : [];
  const corrections = planned.corrections.map(({ from, to }) => `I read “${from}” as ${to}.`);
  const warnings = [
    ...hints,
    ...planned.cautions,
    ...keys.warnings,
    ...(await gapsIn(coverageChecks(semantics.model, planned, semantics.context), read)),
  ];
  const probe = cut ? null : lastDayQuery(semantics.model, planned, result, semantics.context);
  const days = probe ? await read(probe) : null;
  const lastDay = days?.ok ? days.value.rows[0]?.[0] : null;
  const reached = typeof lastDay === "string" ? { ...shape, reaches: lastDay.slice(0, "2000-01-01".length) } : shape;
  return accept({
    result,
    shape: reached,
    warnings,
    notes: [...cutShort, ...corrections, ...planned.notes, ...keys.notes],
  });
}

/** A warning for each end of a comparison that the data does not reach. */
export async function gapsIn(
  checks: readonly CoverageCheck[],
  read: (sql: string) => Promise<Outcome<ResultSet>>,
): Promise<string[]> {
  const warnings: string[] = [];
  for (const check of checks) {
    const extent = await read(check.sql);
    warnings.push(...(extent.ok ? check.warnings(extent.value) : [COVERAGE_UNKNOWN]));
  }
  return warnings;
}
