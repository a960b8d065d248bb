import { createBatch } from "../batch.ts";
import { sizeOf, type Stored } from "./cells.ts";
import { openTemporary } from "./open-database.ts";

/** Holds rows on disk, exactly and in order. */
export function openSpool(width: number) {
  const database = openTemporary();
  // Each page is written once and read once, so a cache gains nothing.
  database.pragma("cache_size = -1024");
  // Columns with no declared type convert nothing.
  const columns = Array.from({ length: width }, (_, at) => `c${at}`);
  database.exec(`CREATE TABLE spool (${columns.join()}); BEGIN`);
  const insert = database.prepare<[Stored[]]>(`INSERT INTO spool VALUES (${columns.map(() => "?").join()})`);
  return {
    add: (row: Stored[]): void => void insert.run(row),
    /** The last batch may be empty. */
    *batches(): Iterable<Stored[][]> {
      const batch = createBatch<Stored[]>();
      const rows = database.prepare<[], Stored[]>("SELECT * FROM spool ORDER BY rowid").raw().safeIntegers();
      for (const row of rows.iterate()) {
        batch.add(row, row.map(sizeOf));
        if (batch.isFull()) yield batch.take();
      }
      yield batch.take();
    },
    close: (): void => void database.close(),
  };
}
