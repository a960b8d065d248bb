import type { Grain } from "../../core/result-set.ts";
import { listOf } from "../../core/text.ts";
import type { Span } from "../../core/wall-time.ts";
import { METRIC_TIME } from "../../semantic/model/metric-time.ts";
import type { Measure } from "../../semantic/model/model.ts";
import { timeOf } from "../../semantic/model/routes.ts";
import { type Calendar, periodNamed, startOf } from "../../semantic/spec/periods.ts";
import type { Period } from "../grammar/clause.ts";
import { isDate, thingOf } from "../lexicon/things.ts";
import { ownDate, saysArrivals, spanOf } from "./dates.ts";
import { aggregatesOf, areClosing, reachOf } from "./reach.ts";
import {
  doubtful,
  impossible,
  measuresOf,
  type Metric,
  type Objection,
  type Request,
  type Setting,
} from "./request.ts";
import { isFiscalPeriod } from "./settle-fiscal.ts";

const MOST_DAYS_BY_DAY = 92;
const MOST_DAYS_BY_HOUR = 7;

function isTimed({ period, grain, cycle, baseline }: Request): boolean {
  return (period !== null && period.kind !== "all") || grain !== null || cycle !== null || baseline !== null;
}

/** It looks back from a period, or sets what happened in one against a balance. */
function needsPeriod(measure: Measure): boolean {
  const aggregates = aggregatesOf([measure]);
  const balances = aggregates.filter(({ balance }) => balance).length;
  return aggregates.some(({ earlier }) => earlier.length > 0) || (balances > 0 && balances < aggregates.length);
}

/** A balance has no "all time", and today's is the latest that there is. */
export function settleBalances(request: Request): Request | Objection {
  const { period } = request;
  const [measures, untimed] = [measuresOf(request), { ...request, period: null }];
  const needy = measures.find(needsPeriod);
  if (isTimed(request)) {
    const isNow = period?.kind === "in" && period.name === "today" && !isTimed(untimed);
    return isNow && !needy && areClosing(measures) ? untimed : request;
  }
  if (needy) {
    const periods = ["last_month", "last_quarter", "last_year"].map((name): Request => ({
      ...request,
      period: { kind: "in", name },
    }));
    return doubtful(`${needy.name} needs a period.`, periods);
  }
  const balance = aggregatesOf(measures).find((aggregate) => aggregate.balance && !aggregate.balance.accumulation);
  return balance && period
    ? doubtful(`${balance.name} is a balance, so it has no total over time.`, [untimed, { ...untimed, grain: "any" }])
    : request;
}

/** Gives a request the date that its periods apply to. */
export function settleDate(request: Request, { model }: Setting): Request | Objection {
  if (!isTimed(request)) return { ...request, date: null };
  const measures = measuresOf(request);
  const names = listOf(measures.map(({ name }) => name));
  if (request.date && request.date !== METRIC_TIME) {
    return reachOf(model, measures, request.date) === "one"
      ? request
      : impossible(`A row of ${names} has no one ${request.date.name}.`);
  }
  const own = ownDate(model, measures);
  const [first] = measures;
  const dates = first
    ? thingOf(model, first.table)
        .fields.filter((field) => field.kind === "dimension")
        .filter(isDate)
    : [];
  const named = dates.filter(({ hidden }) => !hidden).map((date) => ({ ...request, date }));
  if (!own) {
    if (measures.every(({ table }) => !timeOf(model, table)))
      return impossible(`The model gives ${names} no date to go by.`, named);
    const separate = request.metrics.map((metric) => ({ ...request, metrics: [metric] }));
    return doubtful(`${names} do not go by the same date.`, separate);
  }
  const { date, isStanding } = own;
  const isPlain = ({ measure, said, per }: Metric) =>
    !per &&
    (ownDate(model, [measure])?.isStanding === false ||
      saysArrivals(model, measure, said) ||
      aggregatesOf([measure]).some(({ conversion }) => conversion));
  if (isStanding && !request.metrics.every(isPlain)) {
    const untimed = { ...request, period: null, grain: null, cycle: null, baseline: null };
    return doubtful(
      `${names} would go by ${date === METRIC_TIME ? "the day that each began" : date.name} here, which may not be what you mean.`,
      [...named, untimed],
    );
  }
  return { ...request, date: request.date ?? date };
}

/** Checks the period, and gives a grain to "over time" and to a list of periods. */
export function settleGrain(request: Request, { calendar }: Setting): Request | Objection {
  const period = upToDate(request);
  const span = spanOf(period, calendar);
  if (!span) return doubtful("That is not a period: it names a day that does not exist, or ends before it begins.");
  const days = daysIn(span, calendar);
  if (request.grain === "hour" && days > MOST_DAYS_BY_HOUR) {
    return doubtful("That could mean every single hour, or the hours of the day.", [
      { ...request, grain: null, cycle: "hour" },
    ]);
  }
  if (period?.kind === "each") {
    const [grain, other] = new Set(period.names.map((name) => grainOfPeriod(name, calendar)));
    if (!grain || other !== undefined) return impossible("Those periods are not of one length.");
    return {
      ...request,
      period,
      grain: request.cycle ? null : request.grain === "any" ? "month" : (request.grain ?? grain),
      fiscal: request.fiscal || (!request.grain && !request.cycle && isFiscalPeriod(period)),
    };
  }
  if (request.grain !== "any") return { ...request, period };
  const shift = request.baseline?.kind === "shift" && request.baseline.shift !== "year" ? request.baseline.shift : null;
  const fiscal = shift === "quarter" && isFiscalPeriod(period);
  return { ...request, period, fiscal, grain: shift ?? (days <= MOST_DAYS_BY_DAY ? "day" : "month") };
}

/** As whole years, "the last two years" would leave out all of this one, and the same goes for weeks. */
function upToDate({ period, grain }: Request): Period | null {
  const weeks = period?.kind === "in" && grain !== "week" ? /^last_(\d+)w$/.exec(period.name)?.[1] : undefined;
  if (weeks) return { kind: "in", name: `last_${Number(weeks) * 7}d` };
  const years = period?.kind === "in" && grain !== "year" ? /^last_(\d+)y$/.exec(period.name)?.[1] : undefined;
  if (!years) return period;
  return { kind: "in", name: grain === "quarter" ? `last_${Number(years) * 4}q` : `last_${Number(years) * 12}m` };
}

function daysIn({ from, to }: Span, { now }: Calendar): number {
  return from ? Math.min(to?.diff(from, "days").days ?? Infinity, Math.abs(now.diff(from, "days").days)) : Infinity;
}

const GRAINS: readonly Grain[] = ["day", "week", "month", "quarter", "year"];

/** The calendar unit that a period is exactly one of. */
export function grainOfPeriod(name: string, calendar: Calendar): Grain | null {
  const span = periodNamed(name, calendar);
  if (!span) return null;
  const isOne = (grain: Grain) =>
    span.from.equals(startOf(span.from, grain, calendar.weekStart, span.fiscal)) &&
    span.to.equals(span.from.plus({ [grain]: 1 }));
  return GRAINS.find(isOne) ?? null;
}

/** Whether a period is no longer than one step of a trend. */
export function holdsOnlyOne(period: Period | null, grain: Grain | "any", calendar: Calendar): boolean {
  const { from = null, to = null } = spanOf(period, calendar) ?? {};
  return grain !== "any" && from !== null && to !== null && to <= from.plus({ [grain]: 1 });
}
