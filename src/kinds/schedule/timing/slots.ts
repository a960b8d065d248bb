import { instantOf, wallTimeOf, type WallTime } from "../../../semantic/spec/periods.ts";
import { LIMITS } from "../limits.ts";
import type { Timing } from "../schedule.ts";

// Slots are milliseconds since 1970. A time that the clocks skip comes an hour later on them, and one that they show
// twice comes the first time.

/** Any timing has a slot within this many days. */
const HORIZON_DAYS = 34;

function slotsOn(day: WallTime, { days, times, zone }: Timing): number[] {
  const isChosen =
    "weekdays" in days
      ? days.weekdays.includes(day.weekday)
      : day.day === (days.monthDay === "last" ? day.daysInMonth : days.monthDay);
  return isChosen ? times.map((minutes) => instantOf(day.plus({ minutes }), zone)) : [];
}

function nearestSlot(timing: Timing, instant: number, direction: 1 | -1): number {
  const today = wallTimeOf(instant, timing.zone).startOf("day");
  // A skipped time can land on the next day, so the search begins a day early.
  for (let days = -1; days <= HORIZON_DAYS; days++) {
    const slots = slotsOn(today.plus({ days: days * direction }), timing);
    const found = slots.filter((slot) => (direction === 1 ? slot > instant : slot <= instant));
    if (found.length > 0) return direction === 1 ? Math.min(...found) : Math.max(...found);
  }
  throw new Error(`A timing has no slot: ${JSON.stringify(timing)}`);
}

export function slotAfter(timing: Timing, instant: number): number {
  return nearestSlot(timing, instant, 1);
}

/** The latest slot at or before an instant. */
export function latestSlot(timing: Timing, instant: number): number {
  return nearestSlot(timing, instant, -1);
}

export function nextSlots(timing: Timing, instant: number, count: number): number[] {
  const slot = slotAfter(timing, instant);
  return count > 1 ? [slot, ...nextSlots(timing, slot, count - 1)] : [slot];
}

/** Whether a slot is still worth posting. */
export function isFresh(timing: Timing, slot: number, now: number): boolean {
  return now - slot <= Math.min((slotAfter(timing, slot) - slot) / 2, LIMITS.longestFreshMs);
}

/** Fires at least at every slot. The ledger decides whether one is due, so a job too many does no harm. */
export function cronOf({ days, times }: Timing): string {
  const listed = (values: readonly number[]) => [...new Set(values)].join(",");
  const clock = `${listed(times.map((time) => time % 60))} ${listed(times.map((time) => Math.floor(time / 60)))}`;
  if ("weekdays" in days) return `${clock} * * ${listed(days.weekdays.map((day) => day % 7))}`;
  return `${clock} ${days.monthDay === "last" ? "L" : days.monthDay} * *`;
}
