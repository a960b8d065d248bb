// Apart from the table of engines, so that `footnote --help` can name them without loading them.

/** Every dialect, with the short form of its address. */
export const ADDRESSES = {
  postgres: "postgres://…",
  mysql: "mysql://…",
  duckdb: "duckdb:path",
  snowflake: "snowflake://…",
  bigquery: "bigquery://…",
  clickhouse: "clickhouse://…",
  sqlite: "sqlite:path",
} as const;

export type Dialect = keyof typeof ADDRESSES;

export const DIALECTS = Object.keys(ADDRESSES) as readonly Dialect[];

/** A model file names no engine. Its expressions are read in this dialect, and a spec is tried in it. */
export const MODEL_DIALECT: Dialect = "postgres";

/** A table's `sql` is judged by these wherever one can read it, so that a further dialect never rejects a model file. */
export const FIRST_DIALECTS: readonly Dialect[] = ["postgres", "sqlite"];

/** Spreadsheets and other files are read into a database of this dialect. */
export const FILE_DIALECT: Dialect = "duckdb";
