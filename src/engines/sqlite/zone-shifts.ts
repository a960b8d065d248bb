import type { Span } from "../../core/wall-time.ts";
import type { Zones } from "../sql-writer.ts";
import { zoneShifts } from "../zone-shifts.ts";

/**
 * The modifier that turns a wall time in `zone` into one in `timeZone`, or null if none is needed. SQLite knows no time
 * zones, so the statement carries the offsets for the years that it can meet.
 */
export function shiftFrom(zones: Zones, zone: string, time: string, span: Span): string | null {
  const { now, timeZone, define } = zones;
  if (zone === timeZone) return null;
  const shifts = zoneShifts(zones, zone, span);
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
