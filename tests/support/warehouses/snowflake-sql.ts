import { SNOWFLAKE_LEXICON } from "../../../src/engines/snowflake/lexicon.ts";
import { lex, type Token } from "../../../src/engines/token.ts";
import { hasSubqueryInJoin, toDuck } from "./duck.ts";

export const MACROS = [
  "CREATE MACRO sf_add(unit, n, t) AS cast_to_type(t + CAST(n AS INTEGER) * CAST('1 ' || unit AS INTERVAL), t)",
  "CREATE MACRO sf_diff(unit, a, b) AS date_diff(unit, CAST(a AS TIMESTAMP), CAST(b AS TIMESTAMP))",
  "CREATE MACRO sf_trunc(unit, t) AS cast_to_type(date_trunc(unit, t), t)",
  "CREATE MACRO sf_shown(zone, t) AS timezone(zone, CAST(t AS TIMESTAMPTZ))",
  "CREATE MACRO sf_moved(source, zone, t) AS timezone(zone, timezone(source, CAST(t AS TIMESTAMP)))",
  "CREATE MACRO sf_type(v) AS CASE typeof(v) WHEN 'TIMESTAMP WITH TIME ZONE' THEN 'TIMESTAMP_LTZ' ELSE typeof(v) END",
  "CREATE MACRO sf_like(s, pattern) AS regexp_full_match(s, pattern)",
  "CREATE MACRO sf_starts(s, start) AS starts_with(s, start)",
  "CREATE MACRO sf_flatten(items) AS TABLE SELECT unnest(items) AS value",
  "CREATE MACRO dayofweekiso(d) AS isodow(d)",
  // The mean of NUMBER keeps six more decimals than its input.
  "CREATE MACRO sf_avg(v) AS CASE WHEN typeof(min(v)) = 'DOUBLE' THEN avg(v) ELSE round(avg(v), 6) END",
];

const CALLS = {
  avg: (value: string) => (value.endsWith("AS DOUBLE)") ? `AVG(${value})` : `sf_avg(${value})`),
  cast: (operand: string) =>
    `CAST(${operand.replace(/ TIMESTAMP_L?TZ$/i, " TIMESTAMPTZ").replace(/ TIMESTAMP_NTZ$/i, " TIMESTAMP")})`,
  convert_timezone: (...operands: string[]) =>
    `${operands.length === 2 ? "sf_shown" : "sf_moved"}(${operands.join(", ")})`,
  date_trunc: (unit: string, time: string) => `sf_trunc(${unit}, ${time})`,
  dateadd: (unit: string, count: string, time: string) => `sf_add('${unit}', ${count}, ${time})`,
  datediff: (unit: string, from: string, to: string) => `sf_diff('${unit}', ${from}, ${to})`,
  flatten: (input: string) => `sf_flatten(${input.replace(/^INPUT =>/i, "")})`,
  regexp_like: (value: string, pattern: string) => `sf_like(${value}, ${pattern})`,
  startswith: (value: string, start: string) => `sf_starts(${value}, ${start})`,
  to_variant: (value: string) => value,
  typeof: (value: string) => `sf_type(${value})`,
};

/** What DuckDB would run and Snowflake does not. */
const FOREIGN = /\b(?:filter \(|is (?:not )?(?:true|false)|materialized|window _ as)/;

const nameOf = ({ kind, value }: Token) => (kind === "quoted" ? value : value.toUpperCase());

/** `names` are those of the tables and their columns. DuckDB ignores case, so that is checked here. */
export function fromSnowflake(sql: string, names: readonly string[]): string {
  const tokens = lex(SNOWFLAKE_LEXICON, sql);
  const words = tokens.map(({ kind, value }) => (kind === "word" || kind === "punctuation" ? value : "_")).join(" ");
  const odd = tokens.find(({ kind }) => kind === "invalid")?.text ?? FOREIGN.exec(words)?.[0];
  if (odd) throw new Error(`syntax error: unexpected '${odd}'.`);
  if (hasSubqueryInJoin(SNOWFLAKE_LEXICON, sql)) throw new Error("Unsupported subquery type cannot be evaluated");

  const defined = tokens.filter(
    (_, at) => tokens[at - 1]?.value === "as" || (tokens[at + 1]?.value === "as" && tokens[at + 2]?.text === "("),
  );
  const known = new Set([...names, ...defined.map(nameOf)]);
  const miscased = tokens.find(
    (token, at) =>
      (token.kind === "quoted" || (token.kind === "word" && [at - 1, at + 1].some((by) => tokens[by]?.text === "."))) &&
      !known.has(nameOf(token)) &&
      [...known].some((name) => name.toLowerCase() === token.value.toLowerCase()),
  );
  if (miscased) throw new Error(`invalid identifier '${miscased.text}'`);
  return toDuck(sql, "snowflake", SNOWFLAKE_LEXICON, CALLS);
}
