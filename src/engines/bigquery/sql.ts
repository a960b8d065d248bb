import { type SqlWriter, STANDARD_SQL } from "../sql-writer.ts";
import { dateOf, escaped, partName, type Storage, timeSql } from "../warehouse-sql.ts";

const quote = (text: string) => escaped(text, "'");

const STORAGE: Readonly<Record<string, Storage>> = { timestamp: "instant", datetime: "wall", date: "date" };

export const BIGQUERY_SQL: SqlWriter = {
  ...STANDARD_SQL,
  // No column can be named with these marks, even in backticks, so only the planner's own names are changed.
  quoteName: (name) =>
    `\`${name
      .replaceAll("(", "<")
      .replaceAll(")", ">")
      .replace(/[^\p{L}\p{N}\p{M}\p{Pc}\p{Pd} &%=+:'<>#|]/gu, "_")}\``,
  quoteText: quote,
  nonFinite: (value) => `CAST('${String(value).replace("Infinity", "inf")}' AS FLOAT64)`,
  cast: (sql, type) => `CAST(${sql} AS ${type === "double" ? "FLOAT64" : "STRING"})`,
  unionDistinct: "UNION DISTINCT",
  among: (keys, columns, from) =>
    keys.length === 1
      ? STANDARD_SQL.among(keys, columns, from)
      : `(${keys.join(", ")}) IN (SELECT (${columns.join(", ")}) FROM ${from})`,
  // LIKE has no ESCAPE clause here. Its escape is always the backslash.
  matches(sql, text, position, operand) {
    if (position === "anywhere") return `STRPOS(${sql}, ${operand(text)}) > 0`;
    return `${position === "start" ? "STARTS_WITH" : "ENDS_WITH"}(${sql}, ${operand(text)})`;
  },
  fold: (name) => name,
  exact: ({ sql }) => sql,
  text: ({ sql, physical }) => (physical === "string" ? sql : `CAST(${sql} AS STRING)`),
  lower: (sql) => `LOWER(${sql})`,
  // A quotient of NUMERIC keeps only nine decimals, which is few digits of a small share.
  fractional: (sql) => `CAST(${sql} AS FLOAT64)`,
  round: (sql, decimals) => `ROUND(CAST(${sql} AS NUMERIC), ${decimals})`,
  // PERCENTILE_CONT is only a window function, and APPROX_QUANTILES estimates.
  percentile(input, fraction) {
    const place = `(COUNT(${input}) - 1) * ${fraction}`;
    const sorted = `ARRAY_AGG(CAST(${input} AS FLOAT64) IGNORE NULLS ORDER BY CAST(${input} AS FLOAT64))`;
    const at = (rounding: string) => `${sorted}[SAFE_OFFSET(CAST(${rounding}(${place}) AS INT64))]`;
    return `(${at("FLOOR")} + (${at("CEIL")} - ${at("FLOOR")}) * (${place} - FLOOR(${place})))`;
  },
  settled: (sql) => `CAST(${sql} AS NUMERIC)`,
  // An outer join or an EXISTS is refused unless it has a plain equality.
  same: (a, b) => `TO_JSON_STRING(${a}) = TO_JSON_STRING(${b})`,
  absent(keys, table, columns) {
    const matches = keys.map((key, at) => `${columns[at]} = ${key}`);
    return `NOT EXISTS (SELECT 1 FROM ${table} WHERE ${matches.join(" AND ")})`;
  },

  ...timeSql({
    quote,
    storageOf: ({ physical }) => STORAGE[physical ?? ""] ?? "unknown",
    wallType: "DATETIME",
    shown: (instant, zone) => `DATETIME(${instant}, ${zone})`,
    moved: (wall, from, to) => `DATETIME(TIMESTAMP(${wall}, ${from}), ${to})`,
    inSession: (value) => value,
    isInstant: (value) => `REGEXP_CONTAINS(CAST(${value} AS STRING), ':[0-9.]+[-+]')`,
    instant: (utc) => `TIMESTAMP '${utc}+00'`,
  }),
  truncate(local, grain, weekStart) {
    if (grain === "hour") return `DATETIME_TRUNC(${local}, HOUR)`;
    if (grain === "day") return dateOf(local);
    return `DATE_TRUNC(${dateOf(local)}, ${(grain === "week" ? `week(${weekStart})` : grain).toUpperCase()})`;
  },
  extract: (local, part) =>
    part === "day_of_week"
      ? `(MOD(EXTRACT(DAYOFWEEK FROM ${local}) + 5, 7) + 1)`
      : `EXTRACT(${partName(part)} FROM ${local})`,
  elapsed: (local, unit) => (unit === "day" ? `UNIX_DATE(${local})` : `UNIX_SECONDS(TIMESTAMP(${local}, 'UTC'))`),
  monthStart: (local, months) => `DATE_ADD(DATE_TRUNC(${dateOf(local)}, MONTH), INTERVAL ${months} MONTH)`,
  moveBack: (local, { unit, count }, type) =>
    `${type === "date" ? "DATE" : "DATETIME"}_SUB(${local}, INTERVAL ${count} ${unit.toUpperCase()})`,
  days: (first, last) => ["SELECT `day`", `FROM UNNEST(GENERATE_DATE_ARRAY(${first}, ${last})) AS \`day\``],
};
