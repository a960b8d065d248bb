import { floatOf } from "../../core/format-value.ts";
import type { ResultSet } from "../../core/result-set.ts";
import type { Dialect } from "../../sources/source.ts";
import { typedRows } from "./origin.ts";
import { originsOf } from "./origins.ts";
import type { Statement } from "./statement.ts";

/**
 * The indexes of the columns that hold a number typed into the statement rather than read from the data. Typed words,
 * such as the names of buckets, are not reported; a typed number is, even where it only labels its row.
 */
export function typedColumns(dialect: Dialect, sql: string, result: ResultSet, tables?: Statement["tables"]): number[] {
  return originsOf({ dialect, sql, result, tables, written: "model" }).flatMap((origin, index) => {
    const isNumeric = result.types[index] === "number" || result.rows.every((row) => floatOf(row[index]) !== null);
    return isNumeric && typedRows(origin, result.rows, index).length > 0 ? [index] : [];
  });
}
