import type { Dialect } from "./dialects.ts";
import type { DriverOptions } from "./driver.ts";
import { DUCKDB_READER } from "./duckdb/driver.ts";
import type { Answer, GivenTable } from "./reader-protocol.ts";
import { openPool } from "./readers.ts";

export const WORKSPACE_DIALECT: Dialect = "duckdb";

const pool = openPool(DUCKDB_READER);

/** Runs a statement in a locked database that is made for it, holds these tables alone, and is gone afterwards. */
export function readGiven(
  sql: string,
  given: readonly GivenTable[],
  { limits, timeZone, signal }: DriverOptions,
): Promise<Answer<"read">> {
  return pool.ask({ kind: "read", source: "workspace", path: "", given, sql, limits, timeZone }, signal);
}

/** The tables that a statement which has passed the guard asks for. */
export async function tablesWanted(sql: string): Promise<string[]> {
  return (await import("./duckdb/guard.ts")).tablesNamedIn(sql);
}
