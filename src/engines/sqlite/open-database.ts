import { statSync } from "node:fs";
import { createRequire } from "node:module";
import type Sqlite from "better-sqlite3";
import { accept, type Outcome } from "../../core/refusal.ts";
import { messageOf } from "../../core/text.ts";
import { LOCK_WAIT_MS, unavailable } from "../read-refusals.ts";

// Version 13 ships its binaries but crashes Node 20 as it loads. Version 12 serves both, where it could be built.
const PACKAGES =
  Number.parseInt(process.versions.node) >= 22 ? ["better-sqlite3-13", "better-sqlite3"] : ["better-sqlite3"];

export function loadLibrary(): typeof Sqlite | null {
  for (const name of PACKAGES) {
    try {
      const library = createRequire(import.meta.url)(name) as typeof Sqlite;
      // The native part is only loaded for the first database.
      new library(":memory:").close();
      return library;
    } catch {
      continue;
    }
  }
  return null;
}

const Library = loadLibrary();

/** A fresh read-only handle, so that no lock or state outlasts a request and a replaced file is seen at once. */
export function openDatabase(source: string, path: string): Outcome<Sqlite.Database, "SOURCE_UNAVAILABLE"> {
  if (!Library) {
    const remedy =
      "Install Footnote again with its optional dependencies: on Node 22 or later, " +
      "or on Node 20 with install scripts allowed and Python, make and a C++ compiler at hand.";
    return unavailable(source, "the better-sqlite3 package is missing or was not built", remedy);
  }
  try {
    const file = statSync(path, { throwIfNoEntry: false });
    if (!file?.isFile())
      return unavailable(source, `there is no file at ${path}`, "Check the path in the source's URL.");
    const database = new Library(path, { readonly: true, fileMustExist: true, timeout: LOCK_WAIT_MS });
    database.pragma("query_only = ON");
    // SQLite's own lower() knows ASCII only.
    database.function("footnote_fold", { deterministic: true, safeIntegers: true }, (value: unknown) =>
      typeof value === "string" ? value.toLowerCase() : value,
    );
    return accept(database);
  } catch (error) {
    return unreadableFile(source, path, error);
  }
}

/** A private database in a temporary file, which goes with its handle or its process. */
export function openTemporary(): Sqlite.Database {
  if (!Library) throw new Error("The better-sqlite3 package is missing.");
  return new Library("");
}

export function unreadableFile(source: string, path: string, error: unknown) {
  const remedy =
    "Check that it is an intact SQLite database, and that Footnote may read it and its -wal and -shm files.";
  return unavailable(source, `${path} cannot be read (${messageOf(error)})`, remedy);
}
