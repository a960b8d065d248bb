import { childEntry } from "../../core/child-entry.ts";
import type { Driver, DriverSettings } from "../driver.ts";
import { openReaders, type ReaderProgram } from "../readers.ts";
import { SQLITE_LEXICON } from "./lexicon.ts";

const READER: ReaderProgram = {
  entry: childEntry(import.meta.url, "reader-main"),
  memoryBytes: 1024 ** 3,
  lexicon: SQLITE_LEXICON,
  definitionsSql: "SELECT NULL, name, sql FROM sqlite_schema WHERE type = 'view' OR sql LIKE 'CREATE VIRTUAL %'",
};

/** SQLite cannot be interrupted, so only killing its process stops a statement. */
export const openDriver = (file: string, settings: DriverSettings): Driver => openReaders(READER, file, settings);
