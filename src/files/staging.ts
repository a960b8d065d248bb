import type { DuckDBConnection } from "@duckdb/node-api";
import type { Conventions } from "./conventions.ts";

/** Where a file's cells wait as text, in columns `c0`, `c1`…, until their types are known. */
export const STAGING = "memory.staging";

export interface Staged {
  readonly columns: readonly StagedColumn[];
  readonly assumptions: readonly string[];
  /** How the kind of file is nearly always written. */
  readonly usual: Conventions;
  /** It was laid out for people, and so may have totals and footnotes. Its column `short` marks a row that lacks cells. */
  readonly laidOut: { readonly mentionsTotals: boolean } | null;
}

export interface StagedColumn {
  readonly id: string;
  /** Empty where it has none. */
  readonly heading: string;
  /** The file stores it as numbers, so its decimal mark is known. */
  readonly isStoredAsNumbers?: boolean;
}

export async function rowsOf(connection: DuckDBConnection, sql: string): Promise<(string | null)[][]> {
  const rows = (await connection.runAndReadAll(sql)).getRows();
  return rows.map((row) => row.map((value) => (value === null ? null : String(value))));
}

export async function valuesOf(connection: DuckDBConnection, sql: string): Promise<string[]> {
  return (await rowsOf(connection, sql)).flat().filter((value) => value !== null);
}

export async function countIn(connection: DuckDBConnection, from: string): Promise<number> {
  return Number((await valuesOf(connection, `SELECT count(*) FROM ${from}`))[0]);
}
