import { childEntry } from "../../core/child-entry.ts";
import type { Driver, DriverSettings } from "../driver.ts";
import { openReaders, type ReaderProgram } from "../readers.ts";
import { DUCKDB_LEXICON } from "./lexicon.ts";

export const DUCKDB_READER: ReaderProgram = {
  entry: childEntry(import.meta.url, "reader-main"),
  // DuckDB's own limit is half of this, but leaves out what functions allocate.
  memoryBytes: 2 * 1024 ** 3,
  lexicon: DUCKDB_LEXICON,
  definitionsSql: "SELECT schema_name, view_name, sql FROM duckdb_views() WHERE NOT internal",
};

export function openDriver(file: string, settings: DriverSettings): Driver {
  return openReaders(DUCKDB_READER, file, settings);
}
