import { Info } from "luxon";
import { offsetAt, type Span } from "../../core/wall-time.ts";
import type { Zones } from "../sql-writer.ts";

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
function zoneShifts(from: string, to: string, firstYear: number, lastYear: number): ZoneShift[] {
  const years = Array.from({ length: lastYear - firstYear + 1 }, (_, at) => firstYear + at);
  const changes = years.flatMap((year) => [...changesIn(from, year), ...changesIn(to, year)]).sort((a, b) => a - b);
  return [Date.UTC(firstYear, 0), ...changes]
    .map((instant) => {
      const offset = offsetAt(from, instant);
      return { since: instant + offset, minutes: (offsetAt(to, instant) - offset) / 60_000 };
    })
    .filter(({ minutes }, at, all) => minutes !== all[at - 1]?.minutes);
}

/**
 * The modifier that turns a wall time in `zone` into one in `timeZone`, or null if none is needed. SQLite knows no time
 * zones, so the statement carries the offsets for the years that it can meet.
 */
export function shiftFrom(
  { now, timeZone, define }: Zones,
  zone: string,
  time: string,
  { from, to }: Span,
): string | null {
  if (zone === timeZone) return null;
  const clamp = (year: number) => Math.min(Math.max(year, FIRST_ZONE_YEAR), now.year + ZONE_YEARS_AHEAD);
  const first = clamp(from?.minus({ day: 2 }).year ?? -Infinity);
  const shifts = zoneShifts(zone, timeZone, first, Math.max(first, clamp(to?.plus({ day: 2 }).year ?? Infinity)));
  const modifier = (minutes: number) => `'${minutes < 0 ? "" : "+"}${minutes} minutes'`;
  if (shifts.length === 1) return shifts[0]?.minutes ? modifier(shifts[0].minutes) : null;

  const text = (wall: number) => `'${new Date(wall).toISOString().slice(0, 19).replace("T", " ")}'`;
  const rows = shifts.map(({ since, minutes }, at) => {
    const next = shifts[at + 1];
    const bounds = [
      at === 0 ? "'0000-01-01 00:00:00'" : text(since),
      next ? text(next.since - 1_000) : "'9999-12-31 23:59:59'",
    ];
    return {
      age: Math.abs(now.toMillis() - since) * (since > now.toMillis() ? 10 : 1),
      sql: `(${bounds.join(", ")}, ${modifier(minutes)})`,
    };
  });
  // The lookup stops at its first match, and most rows are recent.
  const values = rows.sort((a, b) => a.age - b.age).map(({ sql }, at) => (at < rows.length - 1 ? `${sql},` : sql));
  const table = define(`${zone} to ${timeZone}`, ["VALUES", ...values.map((row) => `  ${row}`)], {
    hint: "MATERIALIZED",
    columns: ["since", "until", "shift"],
  });
  return `(SELECT "shift" FROM ${table} WHERE ${time} BETWEEN "since" AND "until")`;
}
