import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createScratchDatabase } from "../../src/engines/scratch-database.ts";
import type { Conventions } from "../../src/files/conventions.ts";
import { importFiles } from "../../src/files/import-files.ts";
import { withScratchFolder } from "../../src/files/scratch-folder.ts";

export const database = await (await createScratchDatabase()).connect();

/** What a file is read as. `rows` and `types` are of its first table, with `|` between cells. */
export function read(content: string | Uint8Array, name = "sales.csv", conventions?: Conventions) {
  return withScratchFolder(async (folder) => {
    const path = join(folder, "given");
    await writeFile(path, content);
    const { tables, unread } = await importFiles({ files: [{ name, path, conventions }], folder });
    const rows = tables.length > 0 ? (await database.runAndReadAll(`FROM '${folder}/0.parquet'`)).getRows() : [];
    return {
      tables,
      unread,
      headings: tables[0]?.columns.map((column) => column.name).join("|"),
      types: tables[0]?.columns.map(({ type }) => type).join("|"),
      rows: rows.map((row) => row.map((cell) => (cell === null ? "" : String(cell))).join("|")),
      said: [...tables.flatMap(({ assumptions }) => assumptions), ...unread.map(({ message }) => message)].join(" "),
    };
  });
}
