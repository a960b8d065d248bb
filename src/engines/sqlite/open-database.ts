import { statSync } from "node:fs";
import { createRequire } from "node:module";
import type Sqlite from "better-sqlite3";
import { accept, type Outcome } from "../../core/refusal.ts";
import { messageOf } from "../../core/text.ts";
import { LOCK_WAIT_MS, unavailable } from "../read-refusals.ts";

// Version 13 ships binaries for every later Node, but crashes Node 20 as it loads. It is not optional, because npm on
// Node 20 would then leave it out. Version 12 works only under the Node that it was built for.
const IS_NODE_20 = Number.parseInt(process.versions.node) < 22;
const PACKAGES = IS_NODE_20 ? ["better-sqlite3"] : ["better-sqlite3-13", "better-sqlite3"];

export const NO_LIBRARY = {
  cause: "the better-sqlite3 package is missing, or was not built for this version of Node",
  remedy: IS_NODE_20
    ? "Use Node 22 or later, or run `npm rebuild better-sqlite3` where Footnote is installed, with Python, make and a C++ compiler at hand."
    : "Install Footnote again.",
};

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
  if (!Library) return unavailable(source, NO_LIBRARY.cause, NO_LIBRARY.remedy);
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
