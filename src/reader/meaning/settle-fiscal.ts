import { isFiscalName } from "../../semantic/spec/periods.ts";
import { namesIn, type Period, renamed } from "../grammar/clause.ts";
import { doubtful, type Objection, type Request } from "./request.ts";

const MIXED = "That mixes fiscal and calendar years or quarters.";

export const isFiscalPeriod = (period: Period | null) => namesIn(period).some(isFiscalName);

/** The fiscal namesake of a calendar year or quarter: `FY2025` for `2025`. Null for any other name. */
function fiscalNamesake(name: string): string | null {
  if (isFiscalName(name)) return null;
  if (/^\d{4}(?:-Q\d)?$/i.test(name)) return `FY${name}`;
  const [, count, letter] = /^last_(\d+)_?([qy])/.exec(name) ?? [];
  if (count) return `last_${count}_fiscal_${letter === "q" ? "quarters" : "years"}`;
  return /year|quarter/.test(name) ? name.replace(/year|quarter/, "fiscal_$&") : null;
}

export const hasCalendarYears = (period: Period | null) => namesIn(period).some(fiscalNamesake);

const asFiscal = (name: string) => fiscalNamesake(name) ?? name;

/** In "FY2025 by quarter" or "by fiscal quarter last year", the bare word may be of either kind, so it is asked. */
export function settleFiscal(request: Request): Request | Objection {
  const { period, grain, baseline } = request;
  const isLong = grain === "quarter" || grain === "year";
  const fiscal = isLong && request.fiscal;
  const against: Period | null = baseline?.kind === "period" ? { kind: "in", name: baseline.name } : null;
  const saysFiscal =
    fiscal || [period, against].some(isFiscalPeriod) || (baseline?.kind === "previous" && baseline.fiscal);
  const saysCalendar = (isLong && !fiscal) || [period, against].some(hasCalendarYears);
  if (!saysFiscal || !saysCalendar) return { ...request, fiscal };
  const versus = baseline?.kind === "period" ? { ...baseline, name: asFiscal(baseline.name) } : baseline;
  return doubtful(MIXED, [{ ...request, fiscal: isLong, period: renamed(period, asFiscal), baseline: versus }]);
}
