import { join, resolve } from "node:path";
import { loadDatabase, type TestDatabase } from "./postgres.ts";

const folder = process.env["FOOTNOTE_TEST_DATA"];

/** The folder of public data sets. Tests that need it are skipped without it. */
export const DATA = folder ? resolve(folder) : undefined;

/** A private copy of the database that a script in `DATA` builds. */
export async function loadPublicDatabase(script: string): Promise<TestDatabase> {
  if (!DATA) throw new Error("Set FOOTNOTE_TEST_DATA to the folder of public data sets.");
  return loadDatabase(join(DATA, script));
}
