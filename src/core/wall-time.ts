import { LRUCache } from "lru-cache";
import { DateTime, Info } from "luxon";

export const DAY_MS = 86_400_000;
export const WALL = { zone: "utc", locale: "en-US" };

const offsets = new LRUCache<string, number, readonly [string, number]>({
  max: 10_000,
  memoMethod: (_key, _stale, { context: [timeZone, instant] }) =>
    Math.round(Info.normalizeZone(timeZone).offset(instant) * 60_000),
});

/** How many milliseconds a zone's clocks are ahead of UTC. Asking Intl costs more than all the rest of planning. */
export function offsetAt(timeZone: string, instant: number): number {
  return offsets.memo(`${timeZone} ${instant}`, { context: [timeZone, instant] });
}

export const WEEKDAYS = {
  monday: 1,
  tuesday: 2,
  wednesday: 3,
  thursday: 4,
  friday: 5,
  saturday: 6,
  sunday: 7,
} as const;

export type Weekday = keyof typeof WEEKDAYS;

/**
 * A reading of the wall clock in the configured zone. It is held as if it were UTC, so that calendar arithmetic never
 * meets a daylight-saving gap, and becomes an instant only when SQL is written.
 */
export type WallTime = DateTime;

/** Half-open, and unbounded where null. */
export interface Span {
  readonly from: WallTime | null;
  readonly to: WallTime | null;
}

export function wallTimeOf(instant: number, timeZone: string): WallTime {
  return DateTime.fromMillis(instant + offsetAt(timeZone, instant), WALL);
}

/** The first moment at which the zone's clocks show this time. One that they skip is read by the offset before. */
export function instantOf(wall: WallTime, timeZone: string): number {
  const shown = wall.toMillis();
  const [before, after] = [shown - offsetAt(timeZone, shown - DAY_MS), shown - offsetAt(timeZone, shown + DAY_MS)];
  const fits = (instant: number) => instant + offsetAt(timeZone, instant) === shown;
  return !fits(before) && fits(after) ? after : before;
}
