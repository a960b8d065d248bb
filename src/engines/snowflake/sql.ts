import { WEEKDAYS } from "../../core/wall-time.ts";
import { type SqlWriter, STANDARD_SQL } from "../sql-writer.ts";
import { dateOf, escaped, partName, type Storage, timeSql } from "../warehouse-sql.ts";

const quote = (text: string) => escaped(text, "'");

const STORAGE: Readonly<Record<string, Storage>> = {
  timestamp_ltz: "instant",
  timestamp_tz: "instant",
  timestamp_ntz: "wall",
  date: "date",
};

export const SNOWFLAKE_SQL: SqlWriter = {
  ...STANDARD_SQL,
  quoteText: quote,
  nonFinite: (value) => `CAST('${String(value).replace("Infinity", "inf")}' AS DOUBLE)`,
  cast: (sql, type) => `CAST(${sql} AS ${type === "double" ? "DOUBLE" : "VARCHAR"})`,
  // There is no IS TRUE.
  notTrue: (condition) => `NOT COALESCE(${condition}, FALSE)`,
  matches(sql, text, position, operand) {
    const test = { anywhere: "CONTAINS", start: "STARTSWITH", end: "ENDSWITH" }[position];
    return `${test}(${sql}, ${operand(text)})`;
  },
  fold: (name) => name.replace(/[a-z]+/g, (letters) => letters.toUpperCase()),
  exact: ({ sql }) => sql,
  text: ({ sql, physical }) => (physical === "varchar" ? sql : `CAST(${sql} AS VARCHAR)`),
  lower: (sql) => `LOWER(${sql})`,
  // A quotient of NUMBER keeps only six more decimals than its dividend, and a percentile only three.
  fractional: (sql) => `CAST(${sql} AS DOUBLE)`,
  averaged: (input) => `CAST(${input} AS DOUBLE)`,
  percentile: (input, fraction) => `PERCENTILE_CONT(${fraction}) WITHIN GROUP (ORDER BY CAST(${input} AS DOUBLE))`,
  round: (sql, decimals) => `ROUND(CAST(${sql} AS NUMBER(38, 12)), ${decimals})`,
  discretePercentile: (input, fraction) => `PERCENTILE_DISC(${fraction}) WITHIN GROUP (ORDER BY ${input})`,
  settled: (sql) => `ROUND(${sql}, 9)`,
  same: (a, b) => `${a} IS NOT DISTINCT FROM ${b}`,
  absent(keys, table, columns) {
    const matches = keys.map((key, at) => `${columns[at]} = ${key}`);
    return `NOT EXISTS (SELECT 1 FROM ${table} WHERE ${matches.join(" AND ")})`;
  },

  ...timeSql({
    quote,
    storageOf: ({ physical }) => STORAGE[physical ?? ""] ?? "unknown",
    wallType: "TIMESTAMP_NTZ",
    shown: (instant, zone) => `CAST(CONVERT_TIMEZONE(${zone}, ${instant}) AS TIMESTAMP_NTZ)`,
    moved: (wall, from, to) => `CONVERT_TIMEZONE(${from}, ${to}, ${wall})`,
    // A TIMESTAMP_TZ would otherwise keep the wall time of its own offset.
    inSession: (value) => `CAST(${value} AS TIMESTAMP_LTZ)`,
    isInstant: (value) => `TYPEOF(TO_VARIANT(${value})) IN ('TIMESTAMP_LTZ', 'TIMESTAMP_TZ')`,
    instant: (utc) => `CAST('${utc}+00:00' AS TIMESTAMP_TZ)`,
  }),
  truncate(local, grain, weekStart) {
    if (grain === "hour") return `DATE_TRUNC('hour', ${local})`;
    if (grain === "day") return dateOf(local);
    if (grain !== "week") return `DATE_TRUNC('${grain}', ${dateOf(local)})`;
    return `DATEADD(DAY, -MOD(DAYOFWEEKISO(${local}) + ${7 - WEEKDAYS[weekStart]}, 7), ${dateOf(local)})`;
  },
  // DAYOFWEEK, like truncating to a week, follows the account's WEEK_START.
  extract: (local, part) => `${part === "day_of_week" ? "DAYOFWEEKISO" : partName(part)}(${local})`,
  elapsed: (local, unit) => `DATEDIFF(${unit.toUpperCase()}, CAST('1970-01-01' AS DATE), ${local})`,
  monthStart: (local, months) => `DATEADD(MONTH, ${months}, DATE_TRUNC('month', ${dateOf(local)}))`,
  // ADD_MONTHS would take the last day of a month to the last day of the other.
  moveBack: (local, { unit, count }) => `DATEADD(${unit.toUpperCase()}, ${-count}, ${local})`,
  // GENERATOR takes only a constant.
  days: (first, last) => [
    'SELECT DATEADD(DAY, CAST(STEPS.VALUE AS INTEGER), ENDS."first") AS "day"',
    `FROM (SELECT ${first} AS "first", ${last} AS "last") AS ENDS,`,
    '  LATERAL FLATTEN(INPUT => ARRAY_GENERATE_RANGE(0, DATEDIFF(DAY, ENDS."first", ENDS."last") + 1)) AS STEPS',
  ],
};
