import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import type { DuckDBConnection } from "@duckdb/node-api";
import { listOf, messageOf, shorten } from "../core/text.ts";
import { createScratchDatabase } from "../engines/scratch-database.ts";
import { enquote } from "../engines/token.ts";
import type { Ambiguity, Conventions } from "./conventions.ts";
import { stageDelimited } from "./delimited.ts";
import { FileFault, quoted } from "./file-fault.ts";
import type { FileTable } from "./file-table.ts";
import { claimName, type Format, formatOf, notRead, tableNameOf, unknownFormat } from "./formats.ts";
import { stageJsonLines } from "./json-lines.ts";
import * as limits from "./limits.ts";
import { countIn, rowsOf, type Staged, valuesOf } from "./staging.ts";
import { plainText, textOf } from "./text.ts";
import { namesFor, typedRows, type TypedRows } from "./typed-table.ts";
import type { SheetCells } from "./workbook.ts";

export interface GivenFile {
  /** What its owner calls it. */
  readonly name: string;
  readonly path: string;
  readonly conventions?: Conventions;
}

export interface ImportRequest {
  readonly files: readonly GivenFile[];
  /** An empty folder. */
  readonly folder: string;
  /** A DuckDB file to make of all the tables. Without one, table number N becomes `N.parquet` in the folder. */
  readonly database?: string;
}

export interface Imported {
  readonly tables: readonly FileTable[];
  readonly unread: readonly Unread[];
}

export interface Unread {
  readonly path: string;
  /** Names the file or the sheet, and the cause. */
  readonly message: string;
  readonly ambiguity?: Ambiguity;
}

/** A table that a file holds. */
interface Part {
  readonly sheet?: string;
  rows(): Promise<TypedRows>;
}

interface Reader {
  readonly connection: DuckDBConnection;
  readonly conventions: Conventions;
  /** A path to keep text at, until the next table is read. */
  readonly scratch: string;
}

/** Makes tables of files. It takes memory and time without a bound, so call it through `runImport`. */
export async function importFiles(request: ImportRequest): Promise<Imported> {
  const { files, folder, database } = request;
  const instance = await createScratchDatabase();
  const connection = await instance.connect();
  const tables: FileTable[] = [];
  const unread: Unread[] = [];
  const taken = new Set<string>();

  async function keep(name: string, origin: string, { sql, formats, assumptions }: TypedRows): Promise<void> {
    const described = await rowsOf(connection, `DESCRIBE ${sql}`);
    // Three times as fast. Rows change places only in a table of over 100,000.
    await connection.run("SET preserve_insertion_order = false");
    const writing = connection.run(
      database
        ? `CREATE TABLE kept.${enquote(name, '"')} AS ${sql}`
        : `COPY (${sql}) TO ${enquote(join(folder, `${tables.length}.parquet`), "'")} (PARQUET_VERSION v2)`,
    );
    const { rowsChanged: rowCount } = await writing.finally(() => connection.run("RESET preserve_insertion_order"));
    const columns = described.map(([column, type], at) => ({
      name: column ?? "",
      type: type ?? "",
      format: formats?.[at],
    }));
    tables.push({ name, origin, columns, rowCount: rowCount || (await countIn(connection, `(${sql})`)), assumptions });
  }

  try {
    await connection.run("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'");
    // Choosing among these takes longer than writing the rows.
    await connection.run("SET disabled_compression_methods = 'fsst,dict_fsst,zstd,dictionary,rle,bitpacking'");
    if (database) await connection.run(`ATTACH ${enquote(database, "'")} AS kept`);
    for (const { name: file, path, conventions = {} } of files) {
      const reader = { connection, conventions, scratch: join(folder, "text") };
      const blame = (origin: string) => (error: unknown) => {
        const fault = faultOf(error, path);
        unread.push({ path, message: notRead(origin, fault.message), ambiguity: fault.ambiguity });
        return [];
      };
      for (const part of await partsOf(file, path, reader).catch(blame(file))) {
        const origin = part.sheet === undefined ? file : `${file}, sheet ${quoted(part.sheet)}`;
        const name = claimName(tableNameOf(file, part.sheet), taken, "_");
        await part
          .rows()
          .then((rows) => keep(name, origin, rows))
          .catch(blame(origin));
      }
    }
    return { tables, unread };
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

function faultOf(error: unknown, path: string): FileFault {
  if (error instanceof FileFault) return error;
  const [message = ""] = messageOf(error).replaceAll(path, "the file").split("\n");
  if (message.startsWith("Out of Memory")) return new FileFault(limits.TOO_HARD);
  return new FileFault(`Reading it failed (${shorten(message, 200)}). Check that it is whole, or export it again.`);
}

async function partsOf(name: string, path: string, reader: Reader): Promise<Part[]> {
  const format = formatOf(name);
  if (!format) throw new FileFault(unknownFormat(name));
  const { size } = await stat(path);
  if (size > limits.MOST_FILE_BYTES) throw new FileFault(limits.TOO_LARGE);
  if (size === 0) throw new FileFault("It is empty.");
  return PARTS[format](path, reader);
}

const PARTS: Record<Format, (path: string, reader: Reader) => Part[] | Promise<Part[]>> = {
  delimited: (path, reader) => [
    textPart(path, reader, (text) => stageDelimited(reader.connection, text, { path: reader.scratch })),
  ],
  "json-lines": (path, reader) => [
    textPart(path, reader, (text) => stageJsonLines(reader.connection, text, reader.scratch)),
  ],
  parquet: (path, { connection }) => [{ rows: () => parquetRows(connection, path) }],
  workbook: sheetParts,
};

function textPart(path: string, reader: Reader, stage: (text: string) => Promise<Staged>): Part {
  return {
    async rows() {
      const { text, assumptions } = textOf(await readFile(path));
      const rows = await typedRows(reader.connection, await stage(text), reader.conventions);
      return { ...rows, assumptions: [...assumptions, ...rows.assumptions] };
    },
  };
}

/** Parquet has its own types, and nothing is assumed. */
async function parquetRows(connection: DuckDBConnection, path: string): Promise<TypedRows> {
  // DuckDB takes a path for a pattern.
  const file = enquote(path.replace(/[*?[]/g, "[$&]"), "'");
  const rows = `read_parquet(${file}, hive_partitioning = false)`;
  const [bytes] = await valuesOf(connection, `SELECT sum(total_uncompressed_size) FROM parquet_metadata(${file})`);
  if (Number(bytes) > limits.MOST_UNZIPPED_BYTES) throw new FileFault(limits.TOO_LARGE_UNZIPPED);
  if ((await countIn(connection, rows)) > limits.MOST_ROWS) throw new FileFault(limits.TOO_LONG);
  const headings = await valuesOf(connection, `SELECT column_name FROM (DESCRIBE FROM ${rows})`);
  if (headings.length > limits.MOST_COLUMNS) throw new FileFault(limits.TOO_WIDE);
  const { names, renamed } = namesFor(headings.map((heading) => heading.trim()));
  return { sql: `FROM ${rows} AS file(${names.map((name) => enquote(name, '"')).join(", ")})`, assumptions: renamed };
}

async function sheetParts(path: string, reader: Reader): Promise<Part[]> {
  const sheets = (await import("./workbook.ts")).sheetsOf(await readFile(path));
  const hidden = sheets.filter(({ isHidden }) => isHidden).map(({ name }) => quoted(name));
  const skipped =
    hidden.length > 0 ? [`Skipped the hidden sheet${hidden.length > 1 ? "s" : ""} ${listOf(hidden)}.`] : [];
  const filled = sheets
    .flatMap((sheet) => (sheet.isHidden ? [] : { name: sheet.name, cells: sheet.read() }))
    .filter(({ cells }) => cells.rows.length > 0);
  if (filled.length === 0) throw new FileFault("It is empty.");
  return filled.map(({ name, cells }) => ({
    sheet: filled.length > 1 ? name : undefined,
    async rows() {
      const staged = await stageDelimited(reader.connection, asCsv(cells), { path: reader.scratch, separator: "," });
      const columns = staged.columns.map((column, at) => ({ ...column, isStoredAsNumbers: cells.fractional.has(at) }));
      const assumptions = [...skipped, ...staged.assumptions, ...cells.assumptions];
      return typedRows(reader.connection, { ...staged, columns, assumptions }, reader.conventions);
    },
  }));
}

/** So that a sheet is read by the same rules as the CSV that Excel would make of it. */
function asCsv({ rows }: SheetCells): string {
  const width = rows.reduce((most, row) => Math.max(most, row?.length ?? 0), 0);
  const lines = rows.flatMap((row = [], at) => {
    const cells = Array.from({ length: width }, (_, column) => row[column] ?? "");
    const line = cells.map((cell) => (/[",\n\r]/.test(cell) ? enquote(cell, '"') : cell)).join(",");
    return at > 0 && !rows[at - 1] ? ["", line] : line;
  });
  return plainText(`${lines.join("\n")}\n`);
}
