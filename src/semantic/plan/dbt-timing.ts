import type { Shift } from "../../engines/sql-writer.ts";
import { DATE_GRAINS, isFiner } from "../model/dbt-rules.ts";
import { METRIC_TIME } from "../model/metric-time.ts";
import type { Balance, DateGrain, Offset } from "../model/model.ts";
import { reject } from "../spec/rejection.ts";
import type { Attribute, Scan } from "./plan.ts";
import { ownDimension, periodsOf } from "./timing.ts";

/** Joins a measure that does not accumulate to the calendar. */
const OF_ONE_DAY: Balance = {
  takes: "opening",
  per: [],
  accumulation: { kind: "trailing", length: { unit: "day", count: 1 } },
};

const LENGTHS: Record<DateGrain, Shift> = {
  day: { unit: "day", count: 1 },
  week: { unit: "day", count: 7 },
  month: { unit: "month", count: 1 },
  quarter: { unit: "month", count: 3 },
  year: { unit: "month", count: 12 },
};

/** The shortest period that a scan is grouped by, or null if it is not grouped by its date. */
export function grainAsked(scan: Scan, groups: readonly Attribute[]): DateGrain | null {
  const grains = periodsOf(scan, groups).map(({ grain }) => grain ?? scan.time?.grain ?? "day");
  return DATE_GRAINS.find((grain) => grains.includes(grain)) ?? (grains.length > 0 ? "day" : null);
}

/** Settles how a dbt metric meets the calendar, which in MetricFlow depends on the grain that is asked for. */
export function timedAsDbt(scan: Scan, groups: readonly Attribute[]): Scan {
  checkGrains(scan, groups);
  const { dbt, balance, aggregates } = scan;
  const [measure] = aggregates;
  if (!dbt || !measure) return scan;
  const { name } = measure;
  const [periods, grain] = [periodsOf(scan, groups), grainAsked(scan, groups)];
  const accumulates = Boolean(balance?.accumulation);
  const isFiscal = periods.some(({ fiscal }) => fiscal);

  /** Whether it takes whole periods to whole periods. Otherwise MetricFlow matches the days one by one. */
  const movesPeriods = ({ length, grain: own, isOfTotals }: Offset) => {
    if (grain === null) return length !== null && !accumulates;
    if (accumulates && !isOfTotals) return false;
    if (grain === own) return length !== null || !isFiscal;
    const period = LENGTHS[grain];
    return isOfTotals && length?.unit === period.unit && length.count % period.count === 0;
  };
  const isShift = (offset: Offset) => movesPeriods(offset) || (offset.length?.unit === "day" && !accumulates);
  const offsets = dbt.offsets.slice(0, dbt.offsets.findLastIndex((offset) => !isShift(offset)) + 1);
  const earlier = [...dbt.offsets.slice(offsets.length).flatMap(({ length }) => length ?? []), ...scan.earlier];
  const toStart = offsets.some(({ length }) => length === null);

  if ((accumulates || toStart) && periods.some(({ part }) => part))
    reject("InvalidSpec", `${name} is taken at a date, so it cannot go by a part of one. Use truncate.`);
  if (toStart && !accumulates && grain === null)
    reject("InvalidSpec", `${name} at the start of a period needs a date: project ${METRIC_TIME.name} with truncate.`);
  // MetricFlow moves a derived metric's totals, which it cannot do by a part of their period.
  const splitsTotals =
    grain !== null && grain !== "day" && dbt.offsets.some((offset) => offset.isOfTotals && !movesPeriods(offset));
  if (splitsTotals || offsets.some((offset) => offset.length?.unit !== "day" && movesPeriods(offset)))
    reject("Unresolvable", `By ${grain}, the offsets of ${name} have no one meaning. Ask for it by day.`);
  if (balance && !accumulates && offsets[0])
    reject(
      "Unresolvable",
      `${name} is non-additive, so it can be offset only by the ${offsets[0].grain}. Ask for that.`,
    );

  const timed = { ...scan, earlier, dbt: { ...dbt, offsets } };
  if (!balance) {
    if (offsets.length === 0) return timed;
    return { ...timed, balance: OF_ONE_DAY, dbt: { ...timed.dbt, dates: toStart ? "one" : "all" } };
  }
  if (!accumulates) return timed;
  if (grain === null || grain === "day") return { ...timed, balance: { ...balance, takes: "closing" } };
  const hasEveryDate = measure.rules?.listsEveryPeriod && periods.length === groups.length;
  return { ...timed, dbt: { ...timed.dbt, dates: hasEveryDate && balance.takes !== "average" ? "one" : "each" } };
}

/** Monthly rows have no days, and no weeks. */
function checkGrains(scan: Scan, groups: readonly Attribute[]): void {
  for (const { dimension: wanted, grain, part } of groups) {
    const dimension = ownDimension(scan, wanted);
    const isTime = dimension === scan.time;
    const kept = (isTime ? scan.dbt?.conversion?.grain : undefined) ?? dimension.grain;
    const unit = grain ?? part ?? dimension.grain ?? "day";
    const asked = DATE_GRAINS.find((each) => each === unit) ?? "day";
    if (!kept || !isFiner(asked, kept)) continue;
    const subject = isTime ? (scan.aggregates[0]?.name ?? dimension.name) : dimension.name;
    reject("InvalidSpec", `${subject} goes by the ${kept} in dbt. Truncate ${wanted.name} to ${kept} or longer.`);
  }
}
