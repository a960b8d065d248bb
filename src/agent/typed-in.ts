import type { ResultSet } from "../core/result-set.ts";
import type { Read } from "./events.ts";
import { typedColumns } from "../facts/sql/typed-columns.ts";
import { tablesOf } from "./workspace/input-origins.ts";

/** The columns whose numbers the model wrote into its statement rather than read from the data. */
export function typedColumnNames(read: Read, result: ResultSet): string[] {
  if (read.kind !== "sql" || result.forecast) return [];
  return typedColumns(read.dialect, read.sql, result, tablesOf(read)).flatMap((index) => result.columns[index] ?? []);
}
