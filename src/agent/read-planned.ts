import { accept, type Outcome } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import { countOf } from "../core/text.ts";
import type { Shape } from "../facts/shape.ts";
import { type CoverageCheck, coverageChecks } from "../semantic/coverage.ts";
import { finishResult } from "../semantic/finish-result.ts";
import type { PlannedQuery } from "../semantic/plan-query.ts";
import { valueHints } from "../semantic/values.ts";
import type { ReadCode } from "../sources/source.ts";
import type { Semantics } from "./context.ts";

const COVERAGE_UNKNOWN = "I could not check that the data covers the compared periods in full.";

export interface PlannedResult {
  readonly result: ResultSet;
  readonly shape: Shape;
  readonly warnings: readonly string[];
  readonly notes: readonly string[];
}

/** Filter values that match nothing but are close to known ones. Ask before the read: each takes a turn of its own. */
export async function hintsFor(planned: PlannedQuery, semantics: Semantics): Promise<string[]> {
  return valueHints(planned, await semantics.values(planned.textFilters.map(({ dimension }) => dimension)));
}

export interface PlannedRead {
  readonly semantics: Semantics;
  readonly read: (sql: string) => Promise<Outcome<ResultSet, ReadCode>>;
  readonly hints: readonly string[];
  /** The asker wanted no more rows than `limit`, as in "top 10", so it is no news that there are more. */
  readonly isLimitAsked?: boolean;
}

/** The rows of a planned query, with all that a reader should be told about them. */
export async function readPlanned(
  planned: PlannedQuery,
  { semantics, read, hints, isLimitAsked = false }: PlannedRead,
): Promise<Outcome<PlannedResult, ReadCode>> {
  const raw = await read(planned.sql);
  if (!raw.ok) return raw;
  const { result, cut, shape } = finishResult(planned, raw.value);
  const cutShort =
    cut && !isLimitAsked
      ? [`The result was cut to its first ${countOf(result.rows.length, "row")}; there are more.`]
      : [];
  const corrections = planned.corrections.map(({ from, to }) => `I read “${from}” as ${to}.`);
  const warnings = [...hints, ...(await gapsIn(coverageChecks(semantics.model, planned, semantics.context), read))];
  return accept({ result, shape, warnings, notes: [...cutShort, ...corrections, ...planned.notes] });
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
