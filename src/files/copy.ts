import { mkdtempSync, rmSync } from "node:fs";
import { mkdtemp, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Imported } from "./import-files.ts";
import { MOST_FILES_IN_A_FOLDER } from "./limits.ts";
import { type FileLocation, listFiles } from "./location.ts";
import { runImport } from "./run-import.ts";

/** The DuckDB file that is made of a location's files. */
export interface Copy {
  readonly path: string;
  /** Makes it again if the files have changed. Throws where they cannot be listed, or there are none or too many. */
  update(): Promise<Imported>;
}

/** For the life of the process, since a command may open one source several times. */
const copies = new Map<string, Copy>();
let root: string | undefined;

export function copyOf(location: FileLocation): Copy {
  const key = JSON.stringify(location);
  const copy = copies.get(key) ?? newCopy(location, (root ??= temporaryFolder()));
  copies.set(key, copy);
  return copy;
}

function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "footnote-files-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function newCopy(location: FileLocation, parent: string): Copy {
  const path = join(mkdtempSync(join(parent, "copy-")), "files.duckdb");
  let made: { readonly version: string; readonly imported: Promise<Imported> } | undefined;

  async function update(): Promise<Imported> {
    const { files, version } = listFiles(location);
    if (files.length === 0) throw new Error("it holds no CSV, TSV, Excel, Parquet or JSON Lines file");
    if (files.length > MOST_FILES_IN_A_FOLDER) throw new Error(`it holds more than ${MOST_FILES_IN_A_FOLDER} files`);

    async function remake(): Promise<Imported> {
      const folder = await mkdtemp(join(parent, "new-"));
      const database = join(folder, "files.duckdb");
      try {
        const imported = await runImport({ files, folder, database });
        if (imported.tables.length > 0) await rename(database, path);
        return imported;
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    }
    // One after another, so that an older copy never lands on a newer.
    if (made?.version !== version) made = { version, imported: Promise.resolve(made?.imported).then(remake, remake) };
    const latest = made;
    return latest.imported.catch((error: unknown) => {
      if (made === latest) made = undefined;
      throw error;
    });
  }
  return { path, update };
}
