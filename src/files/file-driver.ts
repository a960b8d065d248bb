import { mkdtempSync, rmSync } from "node:fs";
import { mkdtemp, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { messageOf } from "../core/text.ts";
import type { Driver, DriverOptions, DriverSettings, ReadCode } from "../engines/driver.ts";
import { ENGINES } from "../engines/engines.ts";
import { cancelled, unavailable } from "../engines/read-refusals.ts";
import { howToSettle } from "./conventions.ts";
import { notesOn } from "./file-table.ts";
import type { Imported } from "./import-files.ts";
import { MOST_FILES_IN_A_FOLDER } from "./limits.ts";
import { type FileLocation, listFiles } from "./location.ts";
import { runImport } from "./run-import.ts";

/** The DuckDB file that is made of a location's files. */
interface Copy {
  readonly folder: string;
  made?: { readonly version: string; readonly imported: Promise<Imported> };
}

/** For the life of the process, since a command may open one source several times. */
const copies = new Map<string, Copy>();

process.once("exit", () => {
  for (const { folder } of copies.values()) rmSync(folder, { recursive: true, force: true });
});

const WARM_UP = { limits: { rows: 1, bytes: 1, timeoutMs: 1_000 }, timeZone: "UTC" };

const databaseOf = ({ folder }: Copy) => join(folder, "files.duckdb");

/** DuckDB's driver, on a copy of the files that is made again whenever they change. */
export async function openFileDriver(location: FileLocation, settings: DriverSettings): Promise<Driver> {
  const key = JSON.stringify(location);
  const copy = copies.get(key) ?? { folder: mkdtempSync(join(tmpdir(), "footnote-files-")) };
  copies.set(key, copy);
  const driver = await ENGINES[location.dialect].openDriver({ path: databaseOf(copy) }, settings);

  // Has a reader process start while the files are being read, though it will find nothing to open.
  const started = copy.made ? null : driver.tables({ ...WARM_UP, signal: new AbortController().signal });

  async function whenCurrent<Value>(
    { signal }: DriverOptions,
    use: (imported: Imported) => Promise<Outcome<Value, ReadCode>>,
  ): Promise<Outcome<Value, ReadCode>> {
    // Others may be waiting for the same copy, so only the wait is given up.
    const aborted = new Promise<null>((resolve) => signal.addEventListener("abort", () => resolve(null)));
    const imported = await Promise.race([bringUpToDate(copy, location, settings.name), aborted]);
    if (!imported) return cancelled();
    return imported.ok ? use(imported.value) : imported;
  }

  return {
    tables: (options) =>
      whenCurrent(options, async (imported) => {
        const tables = await driver.tables(options);
        if (!tables.ok) return tables;
        const leftOut = causesIn(imported, location);
        return accept(
          tables.value.map((table) => {
            const notes = imported.tables.filter(({ name }) => name === table.name).flatMap(notesOn);
            return { ...table, notes: [...notes, ...leftOut] };
          }),
        );
      }),
    survey: (options) => whenCurrent(options, () => driver.survey(options)),
    read: (sql, options) => whenCurrent(options, () => driver.read(sql, options)),
    stream: (sql, options, sink) => whenCurrent(options, () => driver.stream(sql, options, sink)),
    plan: (sql, options) => whenCurrent(options, () => driver.plan(sql, options)),
    async close() {
      await started;
      await driver.close();
    },
  };
}

const MOST_CAUSES = 3;

function causesIn({ unread }: Imported, { conventions }: FileLocation): string[] {
  const causes = unread.map(({ message, ambiguity }) =>
    ambiguity ? `${message} ${howToSettle(ambiguity, conventions)}` : message,
  );
  const more = causes.length - MOST_CAUSES;
  return [...causes.slice(0, MOST_CAUSES), ...(more > 0 ? [`Nor did I read ${more} more.`] : [])];
}

async function bringUpToDate(copy: Copy, location: FileLocation, source: string): Promise<Outcome<Imported, ReadCode>> {
  const { path } = location;
  try {
    const { files, version } = listFiles(location);
    if (files.length === 0)
      return unavailable(source, `${path} holds no CSV, TSV, Excel, Parquet or JSON Lines file`, "Check the path.");
    if (files.length > MOST_FILES_IN_A_FOLDER)
      return unavailable(source, `${path} holds more than ${MOST_FILES_IN_A_FOLDER} files`, "Name a smaller folder.");

    const remake = async () => {
      const folder = await mkdtemp(join(copy.folder, "new-"));
      try {
        const imported = await runImport({ files, folder, database: databaseOf({ folder }) });
        if (imported.tables.length > 0) await rename(databaseOf({ folder }), databaseOf(copy));
        return imported;
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    };
    // One after another, so that an older copy never lands on a newer.
    if (copy.made?.version !== version)
      copy.made = { version, imported: Promise.resolve(copy.made?.imported).then(remake, remake) };
    const imported = await copy.made.imported;
    return imported.tables.length > 0
      ? accept(imported)
      : refuse("SOURCE_UNAVAILABLE", causesIn(imported, location).join(" "));
  } catch (error) {
    copy.made = undefined;
    return unavailable(source, `${path} cannot be read (${messageOf(error)})`, "Check the path in the source's URL.");
  }
}
