import { DateTime } from "luxon";
import type { ResultSet } from "../core/result-set.ts";
import { ENGINES } from "../engines/engines.ts";
import { shownNameIn } from "./model/dbt-rules.ts";
import type { SemanticModel } from "./model/model.ts";
import { type PlanContext, type PlannedQuery, planQuery } from "./plan-query.ts";
import type { Comparison } from "./plan/comparisons.ts";

/** Rows this near to the periods show that the data runs through their edges. */
const MARGIN_DAYS = 31;
/** A gap smaller than this part of a period hardly moves its total. */
const SLIGHT = 0.03;
/** Where days without rows are usual, a run of them means little. This lets a weekend pass among working days. */
const USUAL_GAPS = 6;

/** A statement that finds where the data around a comparison begins and ends, and what to make of its one row. */
export interface CoverageCheck {
  readonly sql: string;
  warnings(result: ResultSet): string[];
}

const dayOf = (text: unknown) => DateTime.fromISO(String(text).slice(0, 10), { zone: "utc", locale: "en-US" });
const daysBetween = (from: DateTime, to: DateTime) => to.diff(from, "days").days;

/** A year set against one in which the data begins looks like growth. These run under the asker's policies. */
export function coverageChecks(model: SemanticModel, planned: PlannedQuery, context: PlanContext): CoverageCheck[] {
  return planned.comparisons.flatMap((comparison) => {
    const { measure, date, first, last } = comparison;
    const value = dayOf(first.from).minus({ days: MARGIN_DAYS }).toISODate();
    const end = dayOf(last.to).plus({ days: MARGIN_DAYS }).toISODate();
    const spec = {
      projections: [
        { field: date, alias: "day with rows", decorators: [{ type: "truncate", grain: "day" }] },
        { field: measure },
      ],
      filters: [{ field: date, predicate: "between", value, value_end: end }],
    };
    const days = planQuery(model, spec, { ...context, keepsGaps: true });
    if (!days.ok) return [];
    const [day, table] = ["day with rows", "days"].map(ENGINES[context.dialect].sql.quoteName);
    const sql = `SELECT MIN(${day}), MAX(${day}), COUNT(*) FROM (\n${days.value.sql}\n) AS ${table}`;
    return { sql, warnings: (result) => gapWarnings({ ...comparison, measure: shownNameIn(model, measure) }, result) };
  });
}

function gapWarnings({ measure, first, last }: Comparison, { rows: [row = []] }: ResultSet): string[] {
  const [begins, ends, days] = [dayOf(row[0]), dayOf(row[1]).plus({ day: 1 }), Number(row[2])];
  if (!begins.isValid || !ends.isValid) return [];
  const usual = USUAL_GAPS * (daysBetween(begins, ends) / days - 1);
  const gaps = [
    { period: first, from: dayOf(first.from), to: begins },
    { period: last, from: ends, to: dayOf(last.to) },
  ];
  return gaps
    .filter(({ period, from, to }) => {
      const slight = SLIGHT * daysBetween(dayOf(period.from), dayOf(period.to));
      return daysBetween(from, to) > Math.max(usual, slight);
    })
    .map(({ from, to }) => {
      const [since, until] = [from, to.minus({ day: 1 })].map((day) => day.toFormat("d LLL yyyy"));
      const when = since === until ? `on ${since}` : `from ${since} to ${until}`;
      return `The periods may not be comparable: nothing is recorded for ${measure} ${when}.`;
    });
}
