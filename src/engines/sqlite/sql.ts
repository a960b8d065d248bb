import type { Grain } from "../../core/result-set.ts";
import { instantOf, wallTimeOf, WEEKDAYS } from "../../core/wall-time.ts";
import { type DatePart, type SqlWriter, STANDARD_SQL, timeText } from "../sql-writer.ts";
import { shiftFrom } from "./zone-shifts.ts";

const field = (local: string, letter: string) => `CAST(STRFTIME('%${letter}', ${local}) AS INTEGER)`;

const PARTS: Record<DatePart, (local: string) => string> = {
  hour: (local) => field(local, "H"),
  day_of_week: (local) => `((${field(local, "w")} + 6) % 7 + 1)`,
  day_of_month: (local) => field(local, "d"),
  month: (local) => field(local, "m"),
  quarter: (local) => `((${field(local, "m")} + 2) / 3)`,
  year: (local) => field(local, "Y"),
};

const STARTS: Record<Grain, (local: string, weekday: number) => string> = {
  hour: (local) => `STRFTIME('%Y-%m-%d %H:00:00', ${local})`,
  day: (local) => `DATE(${local})`,
  week: (local, weekday) => `DATE(${local}, '-6 days', 'weekday ${weekday % 7}')`,
  month: (local) => `DATE(${local}, 'start of month')`,
  quarter: (local) => `DATE(${local}, 'start of month', '-' || ((${field(local, "m")} - 1) % 3) || ' months')`,
  year: (local) => `DATE(${local}, 'start of year')`,
};

/** DATETIME() gives UTC for text that ends in Z or an offset, and any other text as it stands. One column may hold both. */
function byOffset(sql: string, withOffset: string, without: string): string {
  if (withOffset === without) return without;
  return `CASE WHEN SUBSTR(${sql}, 11) GLOB '*[Zz+-]*' THEN ${withOffset} ELSE ${without} END`;
}

export const SQLITE_SQL: SqlWriter = {
  ...STANDARD_SQL,
  nonFinite: (value) => (Number.isNaN(value) ? "NULL" : value > 0 ? "9e999" : "(-9e999)"),
  fold: (name) => name,
  exact: ({ sql }) => sql,
  text: ({ sql, physical }) => (/char|text|clob/.test(physical ?? "") ? sql : `CAST(${sql} AS TEXT)`),
  lower(sql, sample) {
    const hasOtherLetters = sample.match(/\P{ASCII}/gu)?.some((each) => each.toLowerCase() !== each.toUpperCase());
    return hasOtherLetters ? `footnote_fold(${sql})` : `LOWER(${sql})`;
  },
  fractional: (sql) => `CAST(${sql} AS REAL)`,
  round: (sql, decimals) => `ROUND(${sql}, ${decimals})`,
  percentile: (input, fraction) => `PERCENTILE_CONT(${input}, ${fraction})`,
  settled: (sql) => `ROUND(${sql}, 9)`,
  same: (a, b) => `${a} IS ${b}`,
  absent: (keys, table, columns) => `(${STANDARD_SQL.among(keys, columns, table)}) IS NOT TRUE`,

  local({ sql, type }, zones, span) {
    if (type === "date") return `DATE(${sql})`;
    const [utc, source] = ["UTC", zones.sourceTimeZone].map((zone) => shiftFrom(zones, zone, `DATETIME(${sql})`, span));
    const shift = utc || source ? `, ${byOffset(sql, utc ?? "'+0 minutes'", source ?? "'+0 minutes'")}` : "";
    return `STRFTIME('%Y-%m-%d %H:%M:%f', ${sql}${shift})`;
  },
  bound({ sql, type }, operator, wall, { timeZone, sourceTimeZone }) {
    if (type === "date") return [`${sql} ${operator} '${timeText(wall, "date")}'`];
    const instant = instantOf(wall, timeZone);
    const utc = wallTimeOf(instant, "UTC");
    const stored = timeZone === sourceTimeZone ? wall : wallTimeOf(instant, sourceTimeZone);
    // The first is loose enough for any offset and spelling, and lets an index narrow the rows for the second.
    const loose = timeText(utc.plus({ day: operator === "<" ? 2 : -1 }), "date");
    const exact = byOffset(sql, `'${timeText(utc, type)}'`, `'${timeText(stored, type)}'`);
    return [`${sql} ${operator} '${loose}'`, `DATETIME(${sql}) ${operator} ${exact}`];
  },
  truncate: (local, grain, weekStart) => STARTS[grain](local, WEEKDAYS[weekStart]),
  extract: (local, part) => PARTS[part](local),
  elapsed: (local, unit) => (unit === "day" ? `CAST(JULIANDAY(${local}) AS INTEGER)` : field(local, "s")),
  monthStart: (local, months) => `DATE(${local}, 'start of month', '${months} months')`,
  moveBack: (local, { unit, count }, type) =>
    `${type === "date" ? "DATE" : "DATETIME"}(${local}, '${-count} ${unit}s'${unit === "month" ? ", 'floor'" : ""})`,
  days: (first, last) => [
    'WITH RECURSIVE "each day" ("day", "last") AS (',
    `  SELECT ${first}, ${last}`,
    `  UNION ALL SELECT DATE("day", '1 day'), "last" FROM "each day" WHERE "day" < "last"`,
    ")",
    'SELECT "day" FROM "each day" WHERE "day" <= "last"',
  ],
};
