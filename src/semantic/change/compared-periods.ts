import { shorten } from "../../core/text.ts";
import { Writer } from "../../facts/writer.ts";
import {
  type Calendar,
  fiscalLabel,
  isFiscalName,
  isMidnight,
  NO_FISCAL_YEAR,
  type Period,
  periodNamed,
} from "../spec/periods.ts";
import { reject } from "../spec/rejection.ts";
import type { ChangeInput } from "./change-input.ts";

export interface Sides<Value> {
  readonly before: Value;
  readonly after: Value;
}

export interface ComparedPeriods extends Sides<Period> {
  /** The later period is not over, so both were cut to the same stretch. */
  readonly likeForLike: boolean;
}

export const daysIn = ({ from, to }: Period) => to.diff(from, "days").days;

/**
 * Finished periods whole, and an unfinished one up to the start of today against as much of the earlier one. A
 * balance does not grow with the length of a period, so it needs no such cut.
 */
export function comparedPeriods(
  { period, versus }: Pick<ChangeInput, "period" | "versus">,
  calendar: Calendar,
  hasTimes: boolean,
  isOfBalances = false,
): ComparedPeriods {
  const { now } = calendar;
  const whole = periodOf(period.replace(/^(\w+)_to_date$/, "this_$1"), calendar);
  // Today's balance against a year ago is against this day last year, and not the close of that period.
  const isDayForDay = isOfBalances && period.endsWith("_to_date") && versus === "year_before";
  const after = isDayForDay ? { from: whole.from, to: now.startOf("day").plus({ day: 1 }) } : whole;
  const before = earlierPeriod(after, versus, calendar);
  if (after.from > now) reject("InvalidValue", `${periodText(after)} has not begun. Choose an earlier period.`);
  if (before.to > after.from) {
    reject(
      "InvalidValue",
      `${periodText(before)} must end before ${periodText(after)} begins, to be compared with it.`,
    );
  }
  if (after.to <= now || isOfBalances) return { before, after, likeForLike: false };

  const today = now.startOf("day");
  const end = after.from < today || !hasTimes ? today : now.startOf("minute");
  if (end <= after.from) {
    reject("InvalidValue", `No day of ${periodText(after)} is over yet. Ask about the period before it.`);
  }
  const years = after.from.year - before.from.year;
  // Going by the date keeps a leap day from moving the end.
  if (years > 0 && before.from.plus({ years }).equals(after.from) && end.minus({ years }) <= before.to) {
    return { before: { ...before, to: end.minus({ years }) }, after: { ...after, to: end }, likeForLike: true };
  }
  const length = Math.min(end.diff(after.from).toMillis(), before.to.diff(before.from).toMillis());
  const cut = ({ from }: Period) => ({ from, to: from.plus(length) });
  return { before: cut(before), after: cut(after), likeForLike: true };
}

function periodOf(text: string, calendar: Calendar): Period {
  const ends = text.split("..").map((name) => periodNamed(name, calendar));
  const [first, last] = [ends[0], ends.at(-1)];
  if (first && last && ends.length <= 2 && first.from < last.to && isMidnight(first.from) && isMidnight(last.to)) {
    return { ...first, to: last.to };
  }
  if (isFiscalName(text) && !calendar.fiscalYear) reject("InvalidValue", NO_FISCAL_YEAR);
  return reject(
    "InvalidValue",
    `"${shorten(text, 60)}" is not a period of whole days. Use last_month, this_week, last_28d, 2025-03, 2025-Q1 or 2025-03-01..2025-03-14.`,
  );
}

function earlierPeriod(after: Period, versus: string | undefined, calendar: Calendar): Period {
  if (versus === "year_before") {
    const lastDay = after.to.minus({ day: 1 }).minus({ year: 1 });
    const to = after.to.day === 1 ? after.to.minus({ year: 1 }) : lastDay.plus({ day: 1 });
    return { ...after, from: after.from.minus({ year: 1 }), to };
  }
  if (versus !== undefined) return periodOf(versus, calendar);
  const length = monthsIn(after) ? { months: monthsIn(after) } : { days: daysIn(after) };
  return { ...after, from: after.from.minus(length), to: after.from };
}

/** Zero unless it is whole calendar months. */
function monthsIn({ from, to }: Period): number {
  return from.day === 1 && to.day === 1 && isMidnight(to) ? to.diff(from, "months").months : 0;
}

/** `Mar 2025`, `Q1 2025`, `Q1 FY2025`, `2025`, `14 Mar 2025` or `1–24 Dec 2025`. */
export function periodText(period: Period, w = new Writer()): string {
  return fiscalLabel(period) ?? w.stretch(period.from, period.to);
}

/** The same, with the days of a fiscal period, which its name does not tell. */
export function periodInFull(period: Period): string {
  const [label, days] = [fiscalLabel(period), new Writer().stretch(period.from, period.to)];
  return label ? `${label} (${days})` : days;
}
