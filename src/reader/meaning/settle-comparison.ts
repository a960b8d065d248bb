import type { Grain } from "../../core/result-set.ts";
import { type Calendar, periodNamed } from "../../semantic/spec/periods.ts";
import { type Baseline, type Period, type Shift, SHIFTS, within } from "../grammar/clause.ts";
import { spanOf } from "./dates.ts";
import { areClosing } from "./reach.ts";
import { doubtful, impossible, measuresOf, type Objection, type Request, type Setting } from "./request.ts";
import { isFiscalPeriod } from "./settle-fiscal.ts";
import { grainOfPeriod } from "./settle-time.ts";

/** The lengths of time that a spec can step back by. */
const LENGTHS: Readonly<Record<string, Shift>> = {
  "7d": "week",
  "1w": "week",
  "1m": "month",
  "3m": "quarter",
  "1q": "quarter",
  "12m": "year",
  "4q": "year",
  "1y": "year",
};

const isShift = (grain: Grain | "any" | null): grain is Shift => SHIFTS.some((shift) => shift === grain);
const withoutFiscal = (name: string) => name.replace("fiscal_", "");
const prefixed = (isFiscal: boolean | undefined, unit: Shift) => `${isFiscal ? "fiscal_" : ""}${unit}`;
const shifted = (request: Request, shift: Shift): Request => ({ ...request, baseline: { kind: "shift", shift } });

/** Turns any baseline into a step back of one week, month, quarter or year, or into two periods side by side. */
export function settleComparison(request: Request, { calendar }: Setting): Request | Objection {
  const { baseline } = request;
  if (!baseline) return request;
  if (baseline.kind === "period" && request.period?.kind === "since")
    return impossible("An open range cannot be set against one period.");
  if (baseline.kind === "shift" && !request.period && !request.grain) {
    // A balance with no period is today's, so "a year ago" is this day last year, and not the close of that year.
    if (areClosing(measuresOf(request))) return { ...request, period: within(`${baseline.shift}_to_date`) };
    const likely = ["last_month", `last_${baseline.shift}`].map((name) => ({ ...request, period: within(name) }));
    if (request.groups.length > 0) return doubtful("For which period?", likely);
  }
  const settled =
    baseline.kind === "period"
      ? againstPeriod(request, baseline.name, calendar)
      : againstEarlier(request, baseline, calendar);
  if (settled?.baseline?.kind === "shift") return withoutOverlap(settled, settled.baseline.shift, calendar);
  if (settled) return settled;
  const usual = (["month", "year"] as const).map((shift) =>
    shifted({ ...request, grain: null, period: within(`last_${shift}`) }, shift),
  );
  return doubtful("I can compare a period with the same stretch a week, a month, a quarter or a year earlier.", usual);
}

/** The unit of a period such as `2025-03`, `month_to_date` or `last_7d`. */
function unitOf(period: Period | null, calendar: Calendar): Shift | null {
  if (period?.kind !== "in") return null;
  const grain = grainOfPeriod(period.name, calendar);
  const started = SHIFTS.find((shift) => withoutFiscal(period.name) === `${shift}_to_date`);
  return started ?? (isShift(grain) ? grain : (LENGTHS[period.name.replace("last_", "")] ?? null));
}

function isOneDay(period: Period | null, calendar: Calendar): period is Extract<Period, { name: string }> {
  return (
    period?.kind === "in" &&
    period.name !== "today" &&
    !period.name.endsWith("_to_date") &&
    grainOfPeriod(period.name, calendar) === "day"
  );
}

function againstEarlier(
  request: Request,
  baseline: Exclude<Baseline, { kind: "period" }>,
  calendar: Calendar,
): Request | null {
  if (baseline.kind === "shift") return request;
  const { period, grain } = request;
  if (baseline.kind === "unsaid" && period?.kind === "between" && !grain) {
    return againstPeriod({ ...request, period: within(period.last) }, period.name, calendar);
  }
  const said = baseline.kind === "previous" && baseline.length ? (LENGTHS[baseline.length] ?? null) : undefined;
  const unit = unitOf(period, calendar);
  if (said === null) return null;
  if (said === undefined) {
    // With both, "the previous period" could be the month before each month or the year before the year.
    if (grain && unit && baseline.kind === "previous") return null;
    if (grain) return isShift(grain) ? shifted(request, grain) : null;
    return unit && shifted(request, unit);
  }
  if (grain) return shifted(request, said);
  if (!period)
    return shifted(
      { ...request, period: within(`this_${prefixed(baseline.kind === "previous" && baseline.fiscal, said)}`) },
      said,
    );
  // "March against the previous year" is against the March before. "March against the previous quarter" is unclear.
  return said === unit || said === "year" ? shifted(request, said) : null;
}

function againstPeriod(request: Request, name: string, calendar: Calendar): Request | null {
  const back = SHIFTS.find((shift) => withoutFiscal(name) === `last_${shift}`);
  if (back && back === request.grain && !request.period) return shifted(request, back);
  const period = request.period ?? (back ? within(name.replace("last_", "this_")) : null);
  if (period?.kind !== "in") return null;
  const [own, other] = [periodNamed(period.name, calendar), periodNamed(name, calendar)];
  if (!own || !other || own.from.equals(other.from)) return null;

  const [unit, otherUnit] = [period, within(name)].map((each) => unitOf(each, calendar));
  if (unit && unit === otherUnit) {
    const [earlier, later, laterName] = own.from > other.from ? [other, own, period.name] : [own, other, name];
    const shift = [unit, "year" as const].find((each) => later.from.minus({ [each]: 1 }).equals(earlier.from));
    if (shift) return shifted({ ...request, period: within(laterName) }, shift);
  } else if (back && own.from >= other.to && (back === "year" || (back === "week" && isOneDay(period, calendar)))) {
    return shifted({ ...request, period }, back);
  }
  const grain = grainOfPeriod(name, calendar);
  const isPair = grain !== null && grain === grainOfPeriod(period.name, calendar) && !request.grain;
  return isPair ? { ...request, baseline: null, period: { kind: "each", names: [period.name, name] } } : null;
}

/** A period longer than the step is compared piece by piece, and an unfinished one only as far as it has come. */
function withoutOverlap(request: Request, shift: Shift, calendar: Calendar): Request {
  const { from = null, to = null } = spanOf(request.period, calendar) ?? {};
  const isLonger = !from || !to || to.minus({ [shift]: 1 }) > from;
  const unit = unitOf(request.period, calendar);
  const isCurrent = from && to && from <= calendar.now && calendar.now < to;
  const isFiscal = isFiscalPeriod(request.period);
  return {
    ...request,
    grain: request.grain ?? (isLonger ? shift : null),
    fiscal: request.grain ? request.fiscal : isFiscal && isLonger && (shift === "quarter" || shift === "year"),
    period:
      isCurrent && unit && !areClosing(measuresOf(request))
        ? within(`${prefixed(isFiscal, unit)}_to_date`)
        : request.period,
  };
}
