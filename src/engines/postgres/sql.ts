import { instantOf, wallTimeOf, WEEKDAYS } from "../../core/wall-time.ts";
import { type DatePart, type SqlWriter, STANDARD_SQL, type StoredTime, timeText } from "../sql-writer.ts";
import { enquote, foldCase } from "../token.ts";

const PARTS: Record<DatePart, string> = {
  hour: "HOUR",
  day_of_week: "ISODOW",
  day_of_month: "DAY",
  month: "MONTH",
  quarter: "QUARTER",
  year: "YEAR",
};

/** The E form means the same whatever standard_conforming_strings is, wherever the statement is pasted. */
const quote = (text: string) =>
  text.includes("\\") ? `E${enquote(text.replaceAll("\\", "\\\\"), "'")}` : enquote(text, "'");

function storageOf({ physical }: StoredTime): "instant" | "wall" | "date" | "unknown" {
  if (physical === "date") return "date";
  if (!physical?.startsWith("timestamp")) return "unknown";
  return /with time zone|^timestamptz/.test(physical) ? "instant" : "wall";
}

function offsetText(milliseconds: number): string {
  return `${milliseconds < 0 ? "-" : "+"}${new Date(Math.abs(milliseconds)).toISOString().slice(11, 19).replace(/:00$/, "")}`;
}

export const POSTGRES_SQL: SqlWriter = {
  ...STANDARD_SQL,
  quoteText: quote,
  nonFinite: (value) => `'${value}'::float8`,
  fold: foldCase,
  exact({ sql, physical }) {
    // A real summed as such keeps 7 digits, and cast straight to numeric keeps 6. Its text has them all.
    if (physical === "real") return `CAST(CAST(${sql} AS text) AS numeric)`;
    return physical === "money" ? `CAST(${sql} AS numeric)` : sql;
  },
  text: ({ sql, physical }) => (/^(?:text|character)[^[]*$/.test(physical ?? "") ? sql : `CAST(${sql} AS text)`),
  lower(sql, sample) {
    // Under the C locale LOWER() knows only ASCII.
    const letters = new Set(sample.match(/\P{ASCII}/gu)?.flatMap((letter) => [letter, letter.toUpperCase()]));
    const capitals = [...letters].filter((each) => /^\p{Lu}$/u.test(each) && /^\P{ASCII}$/u.test(each.toLowerCase()));
    if (capitals.length === 0) return `LOWER(${sql})`;
    const small = capitals.map((letter) => letter.toLowerCase());
    return `TRANSLATE(LOWER(${sql}), ${quote(capitals.join(""))}, ${quote(small.join(""))})`;
  },
  fractional: (sql) => `CAST(${sql} AS numeric)`,
  round: (sql, decimals) => `ROUND(CAST(${sql} AS numeric), ${decimals})`,
  percentile: (input, fraction) => `CAST(PERCENTILE_CONT(${fraction}) WITHIN GROUP (ORDER BY ${input}) AS numeric)`,
  discretePercentile: (input, fraction) => `PERCENTILE_DISC(${fraction}) WITHIN GROUP (ORDER BY ${input})`,
  settled: (sql) => sql,
  // IS NOT DISTINCT FROM would force a nested loop.
  same: (a, b) => `ARRAY[${a}] = ARRAY[${b}]`,
  absent(keys, table, columns) {
    const matches = keys.map((key, at) => `${columns[at]} = ${key}`);
    return `NOT EXISTS (SELECT 1 FROM ${table} WHERE ${matches.join(" AND ")})`;
  },

  local(time, { timeZone, sourceTimeZone }) {
    const { sql, type } = time;
    const storage = storageOf(time);
    const shown = (instant: string) => `(${instant} AT TIME ZONE ${quote(timeZone)})`;
    if (type === "date") return storage === "date" ? sql : `CAST(${storage === "instant" ? shown(sql) : sql} AS date)`;
    if (storage === "instant") return shown(sql);
    const wall = storage === "wall" ? sql : `CAST(${sql} AS timestamp)`;
    // Should an unknown type be an instant, the cast shows it in the session's zone, which is `timeZone`.
    if (storage === "date" || timeZone === sourceTimeZone) return wall;
    const instant = `${wall} AT TIME ZONE ${quote(sourceTimeZone)}`;
    if (storage === "wall") return shown(instant);
    const isInstant = `CAST(PG_TYPEOF(${sql}) AS text) = 'timestamp with time zone'`;
    return shown(`CASE WHEN ${isInstant} THEN CAST(${sql} AS timestamptz) ELSE ${instant} END`);
  },
  bound(time, operator, wall, { timeZone, sourceTimeZone }) {
    const storage = storageOf(time);
    const compare = (literal: string) => [`${time.sql} ${operator} ${literal}`];
    if (time.type === "date" && storage !== "instant") return compare(quote(timeText(wall, "date")));
    if (storage === "date") return compare(`TIMESTAMP ${quote(timeText(wall, "timestamp"))}`);
    const instant = instantOf(wall, timeZone);
    const stored = wallTimeOf(instant, storage === "instant" ? timeZone : sourceTimeZone);
    if (storage === "wall") return compare(quote(timeText(timeZone === sourceTimeZone ? wall : stored, "timestamp")));
    // A timestamp without a zone ignores the literal's offset, so this suits either type.
    return compare(quote(timeText(stored, "timestamp") + offsetText(stored.toMillis() - instant)));
  },
  truncate(local, grain, weekStart) {
    if (grain === "hour") return `DATE_TRUNC('hour', ${local})`;
    if (grain === "day") return `CAST(${local} AS date)`;
    const lead = grain === "week" ? (8 - WEEKDAYS[weekStart]) % 7 : 0;
    if (lead === 0) return `CAST(DATE_TRUNC('${grain}', ${local}) AS date)`;
    return `(CAST(DATE_TRUNC('week', ${local} + INTERVAL '${lead} days') AS date) - ${lead})`;
  },
  extract: (local, part) => `CAST(EXTRACT(${PARTS[part]} FROM ${local}) AS integer)`,
  elapsed: (local, unit) => (unit === "day" ? `(${local} - DATE '1970-01-01')` : `EXTRACT(EPOCH FROM ${local})`),
  monthStart: (local, months) =>
    `CAST(DATE_TRUNC('month', CAST(${local} AS timestamp)) + INTERVAL '${months} months' AS date)`,
  moveBack: (local, { unit, count }, type) => `CAST(${local} - INTERVAL '${count} ${unit}s' AS ${type})`,
  days: (first, last) => [
    'SELECT CAST("moment" AS date) AS "day"',
    `FROM GENERATE_SERIES(CAST(${first} AS timestamp), CAST(${last} AS timestamp), INTERVAL '1 day') AS "moment"`,
  ],
};
