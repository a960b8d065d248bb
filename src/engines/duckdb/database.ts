import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { accept, type Outcome } from "../../core/refusal.ts";
import { messageOf } from "../../core/text.ts";
import type { ReadCode } from "../driver.ts";
import { LOCK_WAIT_MS, lockedOut, unavailable } from "../read-refusals.ts";
import { isDuckDbFile } from "./file.ts";
import { duckdb } from "./library.ts";
import { DUCKDB_SQL } from "./sql.ts";

export const MEMORY_LIMIT = "1GiB";
const LOCK_RETRY_MS = 100;

/** A database that neither loads an extension nor spills to disk. It can reach files until `lockDown`. */
export function createInstance(path: string, options: Record<string, string> = {}): Promise<DuckDBInstance> {
  return duckdb.DuckDBInstance.create(path, {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    allow_community_extensions: "false",
    temp_directory: "",
    memory_limit: MEMORY_LIMIT,
    ...options,
  });
}

/** From here on the database opens no file, changes no setting and writes nothing. */
export async function lockDown(connection: DuckDBConnection, timeZone: string): Promise<void> {
  await connection.run(`
    SET GLOBAL TimeZone = ${DUCKDB_SQL.quoteText(timeZone)};
    -- ICU would take another calendar from the locale, and 1/0 would be a figure.
    SET GLOBAL Calendar = 'gregorian';
    SET GLOBAL ieee_floating_point_ops = false;
    SET enable_external_access = false;
    -- Without this, COPY may still overwrite the database's own file and log.
    SET disabled_filesystems = 'LocalFileSystem';
    SET lock_configuration = true;
    BEGIN TRANSACTION READ ONLY`);
}

/** A fresh read-only instance, so that no lock or state outlasts a request and a replaced file is seen at once. */
export async function openFile(source: string, path: string): Promise<Outcome<DuckDBInstance, ReadCode>> {
  for (let waitedMs = 0; waitedMs <= LOCK_WAIT_MS; waitedMs += LOCK_RETRY_MS) {
    try {
      if (!statSync(path, { throwIfNoEntry: false })?.isFile())
        return unavailable(source, `there is no file at ${path}`, "Check the path in the source's URL.");
      if (!isDuckDbFile(path))
        return unavailable(source, `${path} is not a DuckDB database`, "Check the source's URL.");
      return accept(await createInstance(path, { access_mode: "READ_ONLY" }));
    } catch (error) {
      if (!/Could not set lock|being used by another process/.test(messageOf(error)))
        return unreadableFile(source, path, error);
    }
    await sleep(LOCK_RETRY_MS);
  }
  return lockedOut();
}

export function unreadableFile(source: string, path: string, error: unknown) {
  const remedy = "Check that it is an intact DuckDB database, and that Footnote may read it and its .wal file.";
  return unavailable(source, `${path} cannot be read (${messageOf(error)})`, remedy);
}
