import { POSTGRES_SQL } from "../postgres/sql.ts";
import { type SqlWriter, STANDARD_SQL } from "../sql-writer.ts";

/** DuckDB follows PostgreSQL in dates and zones. Its decimals differ: they have a fixed scale, and divide as floats. */
export const DUCKDB_SQL: SqlWriter = {
  ...POSTGRES_SQL,
  quoteText: STANDARD_SQL.quoteText,
  fold: (name) => name,
  // Widened directly, a FLOAT's 1.1 becomes 1.100000023841858.
  exact: ({ sql, physical }) => (physical === "float" ? `CAST(CAST(${sql} AS VARCHAR) AS DOUBLE)` : sql),
  text: ({ sql, physical }) => (physical === "varchar" ? sql : `CAST(${sql} AS VARCHAR)`),
  lower: (sql) => `LOWER(${sql})`,
  fractional: (sql) => `CAST(${sql} AS DOUBLE)`,
  // As a float, 1.005 is a little less, and would be rounded down.
  round: (sql, decimals) => `ROUND(CAST(${sql} AS DECIMAL(38, 12)), ${decimals})`,
  // Between two decimals, the result would be cut to their scale.
  percentile: (input, fraction) => `QUANTILE_CONT(CAST(${input} AS DOUBLE), ${fraction})`,
  discretePercentile: (input, fraction) => `PERCENTILE_DISC(${fraction}) WITHIN GROUP (ORDER BY ${input})`,
  settled: (sql) => `ROUND(${sql}, 9)`,
  same: (a, b) => `(${a} IS NOT DISTINCT FROM ${b})`,
  days: (first, last) => [
    `SELECT CAST(UNNEST(GENERATE_SERIES(CAST(${first} AS timestamp), CAST(${last} AS timestamp), INTERVAL '1 day')) AS date) AS "day"`,
  ],
};
