import { type Calendar, periodNamed, type WallTime } from "../../semantic/spec/periods.ts";
import { type Baseline, type Period, renamed, UNITS } from "../grammar/clause.ts";
import { NAME_FORMATS } from "../grammar/periods.ts";
import { spanOf } from "./dates.ts";
import type { Request } from "./request.ts";
import { isFiscalPeriod } from "./settle-fiscal.ts";

/** A stretch of whole days by the shortest name that it has. */
export function periodOver(from: WallTime, to: WallTime): Period {
  const unit = (["day", "month", "quarter", "year"] as const).find(
    (each) => from.equals(from.startOf(each)) && to.equals(from.plus({ [each]: 1 })),
  );
  if (unit) return { kind: "in", name: from.toFormat(NAME_FORMATS[unit]) };
  const format = NAME_FORMATS[from.day === 1 && to.day === 1 ? "month" : "day"];
  return { kind: "between", name: from.toFormat(format), last: to.minus({ day: 1 }).toFormat(format) };
}

/** "The month before", "a year ago". Null where it could mean two things, as "the month before" a whole year could. */
export function steppedBack(period: Period | null, back: Baseline, calendar: Calendar): Period | null {
  const { from, to } = spanOf(period, calendar) ?? {};
  if (!from || !to || period?.kind === "each" || isFiscalPeriod(period)) return null;
  if (back.kind === "shift") {
    const [start, end] = [from.minus({ [back.shift]: 1 }), to.minus({ [back.shift]: 1 })];
    return end <= from ? periodOver(start, end) : null;
  }
  if (back.kind !== "previous" || back.fiscal) return null;
  const isSoFar = period?.kind === "in" && period.name.endsWith("_to_date");
  const lengths = Object.entries(UNITS).flatMap(([letter, unit]) => {
    const count = back.length ? (back.length.endsWith(letter) ? Number.parseInt(back.length) : 0) : 1;
    return count > 0 ? [{ [unit]: count }] : [];
  });
  const own = lengths.find((length) => from.plus(length).equals(to));
  if (own && !isSoFar) return periodOver(from.minus(own), from);
  return back.length === "1y" ? steppedBack(period, { kind: "shift", shift: "year" }, calendar) : null;
}

/** What was said with no year, put into the year of an earlier period. Nothing where that spans several. */
export function inYearOf(earlier: Period | null, said: Request, calendar: Calendar): Request[] {
  const { from, to } = spanOf(earlier, calendar) ?? {};
  if (!from || !to || from.year !== to.minus({ day: 1 }).year) return [];
  const moved = (name: string) => {
    const other = name.replace(/^\d{4}(?=-)/, String(from.year));
    return (periodNamed(other, calendar)?.from ?? calendar.now) <= calendar.now ? other : name;
  };
  const { period, baseline } = said;
  return [
    {
      ...said,
      period: renamed(period, moved),
      baseline: baseline?.kind === "period" ? { ...baseline, name: moved(baseline.name) } : baseline,
    },
  ];
}
