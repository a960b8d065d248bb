import { Info } from "luxon";
import { offsetAt, type Span } from "../core/wall-time.ts";
import type { Zones } from "./sql-writer.ts";

/** From the wall time `since` (milliseconds, as if UTC) on, the other zone's clocks are `minutes` ahead. */
interface ZoneShift {
  readonly since: number;
  readonly minutes: number;
}

/** A change of the clocks that was undone within this time would be missed. */
const PROBE_MS = 6 * 86_400_000;
const FIRST_ZONE_YEAR = 1970;
const ZONE_YEARS_AHEAD = 10;

const changesByYear = new Map<string, readonly number[]>();

/** The instants at which a zone's offset changes in a year. JavaScript cannot list them, so they are searched for. */
function changesIn(zoneName: string, year: number): readonly number[] {
  const key = `${zoneName} ${year}`;
  const known = changesByYear.get(key);
  if (known) return known;
  const zone = Info.normalizeZone(zoneName);
  const changes: number[] = [];
  const end = Date.UTC(year + 1, 0);
  for (let start = Date.UTC(year, 0); start < end; start += PROBE_MS) {
    let [before, after] = [start, Math.min(start + PROBE_MS, end)];
    const offset = zone.offset(before);
    if (zone.offset(after) === offset) continue;
    while (after - before > 1_000) {
      const middle = before + Math.floor((after - before) / 2_000) * 1_000;
      if (zone.offset(middle) === offset) before = middle;
      else after = middle;
    }
    changes.push(after);
  }
  changesByYear.set(key, changes);
  return changes;
}

/**
 * How to turn wall times of one zone into those of another, oldest first; the first reaches back for ever. A time
 * that `from` skips or repeats is read as PostgreSQL reads it.
 */
function shiftsIn(from: string, to: string, firstYear: number, lastYear: number): ZoneShift[] {
  const years = Array.from({ length: lastYear - firstYear + 1 }, (_, at) => firstYear + at);
  const changes = years.flatMap((year) => [...changesIn(from, year), ...changesIn(to, year)]).sort((a, b) => a - b);
  return [Date.UTC(firstYear, 0), ...changes]
    .map((instant) => {
      const offset = offsetAt(from, instant);
      return { since: instant + offset, minutes: (offsetAt(to, instant) - offset) / 60_000 };
    })
    .filter(({ minutes }, at, all) => minutes !== all[at - 1]?.minutes);
}

/** For an engine that may know no zones: the shifts from `zone` to the configured one, in the years that a span can meet. */
export function zoneShifts({ now, timeZone }: Zones, zone: string, { from, to }: Span): ZoneShift[] {
  const clamp = (year: number) => Math.min(Math.max(year, FIRST_ZONE_YEAR), now.year + ZONE_YEARS_AHEAD);
  const first = clamp(from?.minus({ day: 2 }).year ?? -Infinity);
  return shiftsIn(zone, timeZone, first, Math.max(first, clamp(to?.plus({ day: 2 }).year ?? Infinity)));
}
