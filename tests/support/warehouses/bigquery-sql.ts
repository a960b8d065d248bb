import { BIGQUERY_LEXICON } from "../../../src/engines/bigquery/lexicon.ts";
import { lex } from "../../../src/engines/token.ts";
import { hasSubqueryInJoin, toDuck } from "./duck.ts";

export const MACROS = [
  "CREATE MACRO bq_add(t, n, unit) AS t + n * CAST('1 ' || unit AS INTERVAL)",
  "CREATE MACRO bq_week(d, first) AS CAST(d AS DATE) - CAST((dayofweek(d) + 7 - first) % 7 AS INTEGER)",
  "CREATE MACRO bq_weekday(d) AS dayofweek(d) + 1",
  "CREATE MACRO bq_json(v) AS coalesce(CAST(to_json(v) AS VARCHAR), 'null')",
  "CREATE MACRO bq_contains(s, pattern) AS regexp_matches(s, pattern)",
  "CREATE MACRO bq_numeric(v) AS CAST(v AS DECIMAL(38, 9))",
  "CREATE MACRO bq_timestamp(v) AS CAST(v AS TIMESTAMPTZ)",
];

const DAYS = ["SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY"];

const moved = (type: string, sign: string) => (time: string, interval: string) => {
  const [, count, unit] = /^INTERVAL (.*) (\w+)$/is.exec(interval) ?? [];
  return `CAST(bq_add(${time}, ${sign}(${count}), '${unit}') AS ${type})`;
};

const CALLS = {
  cast(operand: string) {
    const [, value, type] = /^(.*) AS (TIMESTAMP|NUMERIC)$/is.exec(operand) ?? [];
    return type ? `bq_${type.toLowerCase()}(${value})` : `CAST(${operand})`;
  },
  date_add: moved("DATE", ""),
  date_sub: moved("DATE", "-"),
  datetime_sub: moved("DATETIME", "-"),
  date_trunc(date: string, part: string) {
    const week = /^WEEK(?:\((\w+)\))?$/.exec(part.toUpperCase());
    return week
      ? `bq_week(${date}, ${DAYS.indexOf(week[1] ?? "SUNDAY")})`
      : `CAST(DATE_TRUNC(${date}, ${part}) AS DATE)`;
  },
  extract: (operand: string) => `EXTRACT(${operand})`.replace(/^EXTRACT\(DAYOFWEEK FROM /i, "bq_weekday("),
  regexp_contains: (value: string, pattern: string) => `bq_contains(${value}, ${pattern})`,
  to_json_string: (value: string) => `bq_json(${value})`,
};

/** What DuckDB would run and BigQuery does not. */
const FOREIGN = /\b(?:filter \(|ilike|materialized|escape|union select|within group|as (?:text|double|varchar) \))/;

export function fromBigQuery(sql: string): string {
  const tokens = lex(BIGQUERY_LEXICON, sql);
  const words = tokens.map(({ kind, value }) => (kind === "word" || kind === "punctuation" ? value : "_")).join(" ");
  const odd = tokens.find(({ kind }) => kind === "invalid")?.text ?? FOREIGN.exec(words)?.[0];
  if (odd) throw new Error(`Syntax error: Unexpected "${odd}"`);
  const alias = tokens.find(({ value }, at) => tokens[at - 1]?.value === "as" && /[!"$()*,./;?@[\\\]^{}~]/.test(value));
  if (alias?.kind === "quoted") throw new Error(`Invalid field name "${alias.value}".`);
  if (hasSubqueryInJoin(BIGQUERY_LEXICON, sql)) throw new Error("Unsupported subquery with table in join predicate.");
  // DuckDB takes two structs' nulls for equal, which BigQuery does not. Its IN over several columns agrees with BigQuery.
  return toDuck(sql.replace(/(?<=\) IN \(SELECT )\((`[^()]*`)\)/g, "$1"), "bigquery", BIGQUERY_LEXICON, CALLS);
}

export function statementTypeOf(sql: string): string {
  const tokens = lex(BIGQUERY_LEXICON, sql).filter(({ text }) => text !== "(");
  if (tokens.slice(0, -1).some(({ text }) => text === ";")) return "SCRIPT";
  const [first = "", second = ""] = tokens.map(({ value }) => value.toUpperCase());
  if (/^(?:SELECT|WITH|FROM)$/.test(first)) return "SELECT";
  return /^(?:CREATE|DROP|ALTER|TRUNCATE|EXPORT|LOAD)$/.test(first) ? `${first}_${second}` : first;
}
