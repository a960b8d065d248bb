import type { ChartSpec } from "../../charts/spec.ts";
import type { ResultSet } from "../core/result-set.ts";
import { listOf } from "../core/text.ts";
import type { SemanticModel } from "../semantic/model/model.ts";
import { calendarOf } from "../semantic/spec/periods.ts";
import { assumptionsOf } from "./finding/assumptions.ts";
import { breakdownClaims } from "./finding/breakdown.ts";
import { chooseChart } from "./finding/choose-chart.ts";
import { headlineClaims } from "./finding/headline.ts";
import { type Sheet, sheetOf } from "./finding/sheet.ts";
import { seriesClaims, trendClaims } from "./finding/trend.ts";
import { nameOf, scopeText } from "./finding/wording.ts";
import { spanOf } from "./meaning/dates.ts";
import type { Reading } from "./reading.ts";
import { capitalised } from "./text/words.ts";

export interface FindingContext {
  readonly model: SemanticModel;
  /** The clock and the zone with which the spec was planned. */
  readonly now: Date;
  readonly timeZone: string;
  /** Those of the read. Under any, such as a period that the data covers only in part, no change is worked out. */
  readonly warnings?: readonly string[];
}

/** What `present_answer` and `compose_report` take. Every figure in a claim is a placeholder. */
export interface Finding {
  readonly chart: ChartSpec | null;
  /** At least one, each citing the result. */
  readonly claims: string[];
  readonly assumptions: string[];
}

/** The chart and the sentences for a reading's result, as `finishResult` gives it. */
export function writeFinding(reading: Reading, result: ResultSet, context: FindingContext): Finding {
  const { now, timeZone, warnings = [] } = context;
  const calendar = calendarOf({ now, timeZone, weekStart: reading.weekStart, fiscalYear: reading.fiscalYear });
  const span = spanOf(reading.period, calendar) ?? { from: null, to: null };
  const sheet = { ...sheetOf(reading, result, calendar, span), isComparable: warnings.length === 0 };
  const claims = claimsOf(sheet);
  return {
    chart: chooseChart(sheet),
    claims: (claims.length > 0 ? claims : [plainClaim(sheet)]).map(capitalised),
    assumptions: assumptionsOf(sheet),
  };
}

function claimsOf(sheet: Sheet): string[] {
  const { groups, time, ranking } = sheet.reading;
  if (!time) return groups.length > 0 ? breakdownClaims(sheet) : headlineClaims(sheet);
  if (time.cycle || ranking?.ofTime) return breakdownClaims(sheet);
  return groups.length > 0 ? seriesClaims(sheet) : trendClaims(sheet);
}

/** Where there is nothing to single out. */
function plainClaim(sheet: Sheet): string {
  const { figures } = sheet.reading;
  const subject = `${listOf(figures.map(nameOf))}${scopeText(sheet)}`;
  const isEmpty = sheet.rows.every((row) => figures.every(({ column }) => row.cell(column) === null));
  return isEmpty ? `nothing is recorded for ${subject}.` : `the result shows ${subject} in full.`;
}
