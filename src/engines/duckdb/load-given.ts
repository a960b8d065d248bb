import type { DuckDBConnection } from "@duckdb/node-api";
import type { Cell, ColumnType } from "../../core/result-set.ts";
import type { GivenTable } from "../reader-protocol.ts";
import { enquote } from "../token.ts";

const DECIMAL_DIGITS = 38;
/** More decimals are those of a quotient, and would leave a product no room. */
const MOST_DECIMALS = 12;
const BIGINT_DIGITS = 18;
const DAY = /^\d{4}-\d\d-\d\d$/;
const TIME = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::[\d.]+)?(?:Z|[+-]\d\d:\d\d)?)?$/;
const ZONE = /:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;

const quote = (name: string) => enquote(name, '"');

/** Call it before the database is locked down. A step's result, such as `s1.r2`, can be named with or without quotes. */
export async function loadGiven(connection: DuckDBConnection, table: GivenTable): Promise<void> {
  const name = quote(table.name);
  if ("path" in table) {
    await connection.run(`CREATE TABLE ${name} AS FROM read_parquet(${enquote(table.path, "'")})`);
    return;
  }
  const { columns, types, rows } = table.result;
  // Cells cross as text and are cast by DuckDB, so no decimal passes through a float.
  await connection.run(`CREATE TABLE "as text" (${columns.map((_, at) => `c${at} VARCHAR`).join(", ")})`);
  const appender = await connection.createAppender("as text");
  for (const row of rows) {
    for (const cell of row) {
      if (cell === null) appender.appendNull();
      else appender.appendVarchar(String(cell));
    }
    appender.endRow();
  }
  appender.closeSync();

  const casts = columns.map((column, at) => {
    const type = typeFor(
      types[at] ?? "string",
      rows.flatMap((row) => row[at] ?? []),
    );
    return `CAST(c${at} AS ${type}) AS ${quote(column || `column${at + 1}`)}`;
  });
  await connection.run(`CREATE TABLE ${name} AS SELECT ${casts.join(", ")} FROM "as text"; DROP TABLE "as text"`);
  const [step = "", own] = table.name.split(".");
  if (own)
    await connection.run(
      `CREATE SCHEMA IF NOT EXISTS ${quote(step)}; CREATE VIEW ${quote(step)}.${quote(own)} AS FROM main.${name}`,
    );
}

/** SQLite lets any column hold text, and such a column stays text. */
function typeFor(type: ColumnType, cells: readonly Cell[]): string {
  const texts = cells.map(String);
  switch (type) {
    case "number":
      return numberType(texts);
    case "date":
    case "timestamp":
      if (type === "date" && texts.every((text) => DAY.test(text))) return "DATE";
      if (!texts.every((text) => TIME.test(text))) return "VARCHAR";
      return texts.some((text) => ZONE.test(text)) ? "TIMESTAMPTZ" : "TIMESTAMP";
    case "boolean":
      return "BOOLEAN";
    case "string":
      return "VARCHAR";
  }
}

function numberType(texts: readonly string[]): string {
  let [digits, decimals] = [0, 0];
  for (const text of texts) {
    const [, whole, fraction = ""] = /^-?(\d+)(?:\.(\d*?)0*)?$/.exec(text) ?? [];
    if (whole === undefined) return "DOUBLE";
    digits = Math.max(digits, whole.length);
    // Trailing zeros are kept where there is room, so that 39.60 stays 39.60.
    const written = text.split(".")[1]?.length ?? 0;
    decimals = Math.max(decimals, written <= MOST_DECIMALS ? written : fraction.length);
  }
  if (decimals > MOST_DECIMALS || digits + decimals > DECIMAL_DIGITS) return "DOUBLE";
  return decimals === 0 && digits <= BIGINT_DIGITS ? "BIGINT" : `DECIMAL(${DECIMAL_DIGITS}, ${decimals})`;
}
