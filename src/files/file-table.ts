import type { CatalogueColumn, CatalogueTable } from "../engines/catalogue.ts";

/** A table as it was read from a file. Events hold it, so this is a released format. */
export interface FileTable {
  /** Lower case. Quote it in SQL, since it may begin with a digit. */
  readonly name: string;
  /** The file, and the sheet where it has several: `Targets.xlsx, sheet “2026”`. */
  readonly origin: string;
  /** Each `type` is DuckDB's. */
  readonly columns: readonly Pick<CatalogueColumn, "name" | "type" | "format">[];
  readonly rowCount: number;
  /** What was assumed or left out in reading it, as sentences for the reader. */
  readonly assumptions: readonly string[];
}

/** What a reader of the table's figures is told of it. */
export function notesOn({ origin, assumptions }: Pick<FileTable, "origin" | "assumptions">): string[] {
  return assumptions.length > 0 ? [`${origin}: ${assumptions.join(" ")}`] : [];
}

/** A table of a database that was made of `files`, with what only its file says of it. */
export function asReadFrom(
  files: readonly FileTable[],
  table: CatalogueTable,
  moreNotes: readonly string[] = [],
): CatalogueTable {
  const file = files.find(({ name }) => name === table.name);
  return {
    ...table,
    isFile: true,
    columns: table.columns.map((column, at) => ({ ...column, format: file?.columns[at]?.format })),
    notes: [...(file ? notesOn(file) : []), ...moreNotes],
  };
}
