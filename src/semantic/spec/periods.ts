import { DateTime } from "luxon";
import { type FiscalGrain, fiscalName, fiscalStartOf, type FiscalYear, monthsAhead } from "../../core/fiscal-year.ts";
import type { Grain } from "../../core/result-set.ts";
import { DAY_MS, WALL, type WallTime, wallTimeOf, type Weekday, WEEKDAYS } from "../../core/wall-time.ts";

export { instantOf, type WallTime, wallTimeOf, type Weekday, WEEKDAYS } from "../../core/wall-time.ts";

/** Half-open: `from` is inside it, and `to` is not. */
export interface Period {
  readonly from: WallTime;
  readonly to: WallTime;
  /** Set where it was asked for by a fiscal name, so that it is shown by one. */
  readonly fiscal?: FiscalYear | undefined;
}

export interface Calendar {
  readonly now: WallTime;
  readonly timeZone: string;
  readonly weekStart: Weekday;
  readonly fiscalYear?: FiscalYear | undefined;
}

export const NO_FISCAL_YEAR =
  "No fiscal year is set. An admin can give its first month as fiscalYearStart in the settings.";

const UNITS: Readonly<Record<string, Grain>> = { d: "day", w: "week", m: "month", q: "quarter", y: "year" };
const OFFSETS: Readonly<Record<string, number>> = { last: -1, this: 0, next: 1, yesterday: -1, today: 0, tomorrow: 1 };

export function calendarOf(
  context: Pick<Calendar, "timeZone" | "fiscalYear"> & { readonly now: Date; readonly weekStart?: Weekday | undefined },
): Calendar {
  const { now, timeZone, weekStart = "monday", fiscalYear } = context;
  return { now: wallTimeOf(now.getTime(), timeZone), timeZone, weekStart, fiscalYear };
}

export function startOf(time: WallTime, grain: Grain, weekStart: Weekday, fiscal?: FiscalYear): WallTime {
  if (fiscal && (grain === "quarter" || grain === "year")) return fiscalStartOf(time, grain, fiscal);
  if (grain !== "week") return time.startOf(grain);
  return time.startOf("day").minus({ days: (time.weekday - WEEKDAYS[weekStart] + 7) % 7 });
}

/** `count` periods of `grain`, of which the first is `offset` away from the current one. */
function fromNow({ now, weekStart }: Calendar, grain: Grain, offset: number, count = 1): Period {
  const from = startOf(now, grain, weekStart).plus({ [grain]: offset });
  return { from, to: from.plus({ [grain]: count }) };
}

const grainOf = (word: string | undefined) => UNITS[word?.[0] ?? ""];

/** `28d`, `3m`, `1y`: the day that was so long ago. */
export function dayAgo(text: string, { now }: Calendar): Period | null {
  const [, count, unit] = /^(\d{1,4})([dwmqy])$/i.exec(text.trim()) ?? [];
  const grain = grainOf(unit?.toLowerCase());
  if (!grain) return null;
  const from = now.startOf("day").minus({ [grain]: Number(count) });
  return { from, to: from.plus({ day: 1 }) };
}

/** A named period, such as `last_month`, or an ISO year, quarter, month, day or time. */
export function periodNamed(text: string, calendar: Calendar): Period | null {
  const name = text.trim().toLowerCase().replaceAll(" ", "_");
  if (isFiscalName(name)) return fiscalPeriod(name, calendar);
  return relativePeriod(name, calendar) ?? isoPeriod(text.trim(), calendar);
}

export const isFiscalName = (name: string) => /fiscal|^\s*fy ?_?\d/i.test(name);

/** `FY2025`, `FY2025-Q3`, or the name of relative years or quarters with `fiscal_` before its unit. */
function fiscalPeriod(name: string, calendar: Calendar): Period | null {
  const { now, fiscalYear: fiscal } = calendar;
  if (!fiscal) return null;
  const months = monthsAhead(fiscal);
  const [, fixed] = /^fy_?(\d{4}(?:[-_]q[1-4])?)$/.exec(name) ?? [];
  const relative = name.replace(/(?<=^|_)fiscal_(?=year|quarter)/, "");
  const moved = fixed
    ? isoPeriod(fixed.replace("_", "-"), calendar)
    : relativePeriod(relative, { ...calendar, now: now.plus({ months }) });
  if (!moved) return null;
  const to = name.endsWith("_to_date") ? fromNow(calendar, "day", 0).to : moved.to.minus({ months });
  return { from: moved.from.minus({ months }), to, fiscal };
}

/** `FY2025` or `Q1 FY2025`, for a period that was asked for by a fiscal name and is exactly one of those. */
export function fiscalLabel({ from, to, fiscal }: Period): string | null {
  if (!fiscal) return null;
  const isOne = (grain: FiscalGrain) =>
    from.equals(fiscalStartOf(from, grain, fiscal)) && to.equals(from.plus({ [grain]: 1 }));
  const grain = (["quarter", "year"] as const).find(isOne);
  return grain ? fiscalName(from, grain, fiscal) : null;
}

function relativePeriod(name: string, calendar: Calendar): Period | null {
  if (/^(?:yesterday|today|tomorrow)$/.test(name)) return fromNow(calendar, "day", OFFSETS[name] ?? 0);

  const [, which = "", unit] = /^(this|last|next)_(week|month|quarter|year)$/.exec(name) ?? [];
  const whole = grainOf(unit);
  if (whole) return fromNow(calendar, whole, OFFSETS[which] ?? 0);

  const started = grainOf(/^(week|month|quarter|year)_to_date$/.exec(name)?.[1]);
  if (started) return { from: fromNow(calendar, started, 0).from, to: fromNow(calendar, "day", 0).to };

  const [, count, units] = /^last_([1-9]\d{0,3})_?([dwmqy]|(?:day|week|month|quarter|year)s?)$/.exec(name) ?? [];
  const several = grainOf(units);
  return several ? fromNow(calendar, several, -Number(count), Number(count)) : null;
}

function isoPeriod(text: string, { timeZone }: Calendar): Period | null {
  const lasting = (iso: string, unit: Grain | "second"): Period | null => {
    const from = DateTime.fromISO(iso, WALL);
    return from.isValid ? { from, to: from.plus({ [unit]: 1 }) } : null;
  };
  if (/^\d{4}$/.test(text)) return lasting(text, "year");
  if (/^\d{4}-\d\d$/.test(text)) return lasting(text, "month");
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return lasting(text, "day");

  const [, year, quarter] = /^(\d{4})-Q([1-4])$/i.exec(text) ?? [];
  if (year) return lasting(`${year}-${String(Number(quarter) * 3 - 2).padStart(2, "0")}`, "quarter");

  const [time, offset] = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.0+)?)?(Z|[+-]\d\d:\d\d)?$/.exec(text) ?? [];
  const second = time ? lasting(time.replace(" ", "T"), "second") : null;
  if (!second || !offset) return second;
  const from = wallTimeOf(second.from.toMillis(), timeZone);
  return { from, to: from.plus({ second: 1 }) };
}

export function isMidnight(time: WallTime): boolean {
  return time.toMillis() % DAY_MS === 0;
}
