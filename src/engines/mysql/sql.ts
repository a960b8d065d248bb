import type { Grain } from "../../core/result-set.ts";
import { instantOf, type Span, wallTimeOf, WEEKDAYS } from "../../core/wall-time.ts";
import {
  type DatePart,
  type SqlWriter,
  STANDARD_SQL,
  type StoredTime,
  timeText,
  type Typed,
  type Zones,
} from "../sql-writer.ts";
import { enquote } from "../token.ts";
import { zoneShifts } from "../zone-shifts.ts";

/** What TO_SECONDS() gives for 1 January 1970. */
const EPOCH_SECONDS = 62_167_219_200;

const PARTS: Record<DatePart, (local: string) => string> = {
  hour: (local) => `HOUR(${local})`,
  day_of_week: (local) => `(WEEKDAY(${local}) + 1)`,
  day_of_month: (local) => `DAYOFMONTH(${local})`,
  month: (local) => `MONTH(${local})`,
  quarter: (local) => `QUARTER(${local})`,
  year: (local) => `YEAR(${local})`,
};

const formatted = (local: string, format: string, type = "DATE") =>
  `CAST(DATE_FORMAT(${local}, '${format}') AS ${type})`;

const STARTS: Record<Grain, (local: string, weekday: number) => string> = {
  hour: (local) => formatted(local, "%Y-%m-%d %H:00:00", "DATETIME"),
  day: (local) => `DATE(${local})`,
  week: (local, weekday) => `(DATE(${local}) - INTERVAL ((WEEKDAY(${local}) + ${8 - weekday}) % 7) DAY)`,
  month: (local) => formatted(local, "%Y-%m-01"),
  quarter: (local) => `(${formatted(local, "%Y-01-01")} + INTERVAL (QUARTER(${local}) - 1) QUARTER)`,
  year: (local) => formatted(local, "%Y-01-01"),
};

/** The usual collations take `a`, `A` and `á` for one letter. */
const toTheLetter = ({ sql }: Pick<Typed, "sql">) => `CONVERT(${sql} USING utf8mb4) COLLATE utf8mb4_bin`;

/** Whether it is a TIMESTAMP, which the session shows in UTC. SQL cannot tell one from a DATETIME, so its inputs must. */
function isInstant({ sql, physical, inputs = [], type }: StoredTime): boolean {
  if (physical) return physical.startsWith("timestamp");
  if (type === "date" || /\bconvert_tz\s*\(/i.test(sql)) return false;
  const has = (prefix: string) => inputs.some((input) => input.startsWith(prefix));
  return (has("timestamp") || /\bfrom_unixtime\s*\(/i.test(sql)) && !has("datetime");
}

/** CONVERT_TZ() gives null on a server without its zone tables, so the statement carries the offsets itself. */
function shifted(time: string, zone: string, zones: Zones, span: Span): string {
  const shifts = zone === zones.timeZone ? [] : zoneShifts(zones, zone, span);
  const minutes = shifts.map((shift) => Math.round(shift.minutes));
  if (shifts.length <= 1) return minutes[0] ? `(${time} + INTERVAL ${minutes[0]} MINUTE)` : time;
  const changes = shifts.slice(1).map(({ since }) => since / 1_000 + EPOCH_SECONDS);
  const place = `INTERVAL(TO_SECONDS(${time}), ${changes.join(",")}) + 1`;
  return `(${time} + INTERVAL CAST(ELT(${place}, ${minutes.join(",")}) AS SIGNED) MINUTE)`;
}

export const MYSQL_SQL: SqlWriter = {
  ...STANDARD_SQL,
  quoteName: (name) => enquote(name, "`"),
  quoteText: (text) => enquote(text.replaceAll("\\", "\\\\"), "'"),
  nonFinite: (value) => (Number.isNaN(value) ? "NULL" : `(${Math.sign(value) * Number.MAX_VALUE})`),
  cast: (sql, type) => `CAST(${sql} AS ${type === "text" ? "CHAR" : "DOUBLE"})`,
  concat: (parts) => `CONCAT(${parts.join(", ")})`,
  nullsLast: (key, direction) => (direction === "DESC" ? `${key} DESC` : `${key} IS NULL, ${key}`),
  sortsNullsByTest: true,
  fold: (name) => name,
  exact({ sql, physical }) {
    if (physical?.startsWith("bit")) return `CAST(${sql} AS UNSIGNED)`;
    if (!physical?.startsWith("float")) return sql;
    // A FLOAT of 0.15 does not equal 0.15. Its text does, but has only 6 digits, so it serves only where they are all.
    const shown = `CAST(${sql} AS CHAR)`;
    return `IF(CAST(${shown} AS FLOAT) = ${sql}, CAST(${shown} AS DOUBLE), ${sql})`;
  },
  text: toTheLetter,
  toTheLetter: (value) => (/^(?:\w*char|\w*text)\b/.test(value.physical ?? "text") ? toTheLetter(value) : value.sql),
  lower: (sql) => `LOWER(${sql})`,
  // Division never truncates, and the session gives a quotient 20 decimals.
  fractional: (sql) => `(${sql})`,
  // A DOUBLE would round half to even.
  round: (sql, decimals) => `ROUND(CAST(${sql} AS DECIMAL(65, 20)), ${decimals})`,
  percentile(input, fraction) {
    // There is no such aggregate. The driver refuses a list that the server had to cut.
    const list = `GROUP_CONCAT(${input} ORDER BY ${input})`;
    const place = `(${fraction} * (COUNT(${input}) - 1))`;
    const at = (rounded: string) =>
      `CAST(SUBSTRING_INDEX(SUBSTRING_INDEX(${list}, ',', ${rounded}(${place}) + 1), ',', -1) AS DECIMAL(50, 15))`;
    return `(${at("FLOOR")} * (1 - ${place} % 1) + ${at("CEIL")} * (${place} % 1))`;
  },
  settled: (sql) => sql,
  same: (a, b) => `${a} <=> ${b}`,
  absent(keys, table, columns) {
    const matches = keys.map((key, at) => `${columns[at]} = ${key}`);
    return `NOT EXISTS (SELECT 1 FROM ${table} WHERE ${matches.join(" AND ")})`;
  },

  local(time, zones, span) {
    // The casts also make a null of the zero date.
    const stored = `CAST(${time.sql} AS DATETIME(6))`;
    if (time.type === "date")
      return `CAST(${isInstant(time) ? shifted(stored, "UTC", zones, span) : time.sql} AS DATE)`;
    if (time.physical === "date") return stored;
    return shifted(stored, isInstant(time) ? "UTC" : zones.sourceTimeZone, zones, span);
  },
  bound(time, operator, wall, { timeZone, sourceTimeZone }) {
    const isDay = time.type === "date" || time.physical === "date";
    const zone = isInstant(time) ? "UTC" : isDay ? timeZone : sourceTimeZone;
    const stored = zone === timeZone ? wall : wallTimeOf(instantOf(wall, timeZone), zone);
    const limit = `${time.sql} ${operator} TIMESTAMP '${timeText(stored, "timestamp")}'`;
    // The zero date stands for none, and would come before every other.
    return operator === "<" ? [limit, `${time.sql} >= DATE '0001-01-01'`] : [limit];
  },
  truncate: (local, grain, weekStart) => STARTS[grain](local, WEEKDAYS[weekStart]),
  extract: (local, part) => PARTS[part](local),
  elapsed: (local, unit) => `${unit === "day" ? "TO_DAYS" : "TO_SECONDS"}(${local})`,
  monthStart: (local, months) => `(${formatted(local, "%Y-%m-01")} + INTERVAL ${months} MONTH)`,
  moveBack: (local, { unit, count }, type) =>
    `CAST(${local} - INTERVAL ${count} ${unit.toUpperCase()} AS ${type === "date" ? "DATE" : "DATETIME(6)"})`,
  days: (first, last) => [
    "WITH RECURSIVE `each day` (`day`, `last`) AS (",
    `  SELECT ${first}, ${last}`,
    "  UNION ALL SELECT `day` + INTERVAL 1 DAY, `last` FROM `each day` WHERE `day` < `last`",
    ")",
    "SELECT `day` FROM `each day` WHERE `day` <= `last`",
  ],
};
