import type { DuckDBConnection } from "@duckdb/node-api";
import { enquote } from "../engines/token.ts";

/** A table's rows in a Parquet file that Footnote wrote. */
export interface TableOnDisk {
  readonly name: string;
  readonly path: string;
}

/** Call it before the database is locked down. */
export async function loadTable(connection: DuckDBConnection, { name, path }: TableOnDisk): Promise<void> {
  await connection.run(`CREATE TABLE ${enquote(name, '"')} AS FROM read_parquet(${enquote(path, "'")})`);
}
