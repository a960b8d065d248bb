import type { Database, Statement } from "better-sqlite3";
import { accept, type Outcome } from "../../core/refusal.ts";
import { messageOf } from "../../core/text.ts";
import { createBatch } from "../batch.ts";
import type { ReadLimits, Sink } from "../driver.ts";
import { databaseError, lockedOut, meterRows, resultTooLarge } from "../read-refusals.ts";
import { lex } from "../token.ts";
import { readTables } from "./catalogue.ts";
import { createDecoder, sizeOf, type Stored } from "./cells.ts";
import { SQLITE_LEXICON } from "./lexicon.ts";
import { openDatabase, openTemporary, unreadableFile } from "./open-database.ts";
import { readPlan } from "./plan.ts";
import type { Answer, Answers, Request } from "../reader-protocol.ts";

type Handler<Kind extends keyof Answers> = (
  database: Database,
  request: Request,
  sink: Sink,
) => Answer<Kind> | Promise<Answer<Kind>>;

const HANDLERS: { readonly [Kind in keyof Answers]: Handler<Kind> } = {
  tables: (database) => accept(readTables(database)),
  read(database, { sql, limits }) {
    const prepared = prepareRead(database, sql);
    if (!prepared.ok) return prepared;
    const rows: Stored[][] = [];
    const decoder = scan(prepared.value, limits, (row) => rows.push(row));
    return decoder.ok ? accept(decoder.value.toResultSet(rows)) : decoder;
  },
  // The rows are spooled first: types depend on all of them, and a slow sink must not keep the file locked.
  async stream(database, { sql, limits }, sink) {
    const prepared = prepareRead(database, sql);
    if (!prepared.ok) return prepared;
    const spool = openSpool(prepared.value.columns().length);
    try {
      const decoder = scan(prepared.value, limits, spool.add);
      if (!decoder.ok) return decoder;
      for (const rows of spool.batches()) await sink(decoder.value.toResultSet(rows));
      return accept(null);
    } finally {
      spool.close();
    }
  },
  plan(database, { sql }) {
    const prepared = prepareRead(database, sql);
    return prepared.ok ? accept(readPlan(database, sql)) : prepared;
  },
};

/** Serves one request inside a reader process. */
export async function answer(request: Request, sink: Sink): Promise<Answer> {
  const opened = openDatabase(request.source, request.path);
  if (!opened.ok) return opened;
  try {
    return await HANDLERS[request.kind](opened.value, request, sink);
  } catch (error) {
    const code = error instanceof Error && "code" in error ? String(error.code) : "";
    if (/^SQLITE_(?:BUSY|LOCKED)/.test(code)) return lockedOut();
    if (/^SQLITE_(?:TOOBIG|NOMEM)/.test(code)) return resultTooLarge(request.limits);
    const isFileFault = /^SQLITE_(?:NOTADB|CORRUPT|CANTOPEN|IOERR|PERM|READONLY_)/.test(code);
    return isFileFault ? unreadableFile(request.source, request.path, error) : databaseError(messageOf(error));
  } finally {
    opened.value.close();
  }
}

function scan(statement: Statement<[], Stored[]>, limits: ReadLimits, keep: (row: Stored[]) => void) {
  const meter = meterRows(limits);
  const decoder = createDecoder(statement.columns());
  for (const row of statement.raw().safeIntegers().iterate()) {
    const refusal = meter(row.map(sizeOf));
    if (refusal) return refusal;
    decoder.see(row);
    keep(row);
  }
  return accept(decoder);
}

// A read-only handle still runs ATTACH and VACUUM INTO, and a PRAGMA takes effect as soon as it is prepared.
function prepareRead(database: Database, sql: string): Outcome<Statement<[], Stored[]>, "DATABASE_ERROR"> {
  const opening = lex(SQLITE_LEXICON, sql).find(({ value }) => !/^(?:;|explain|query|plan)$/.test(value));
  if (opening?.value === "pragma") return databaseError("A PRAGMA cannot run on a read-only source.");
  const statement = database.prepare<[], Stored[]>(sql);
  if (statement.readonly && statement.reader) return accept(statement);
  return databaseError("Only a statement that reads rows can run on a read-only source.");
}

/** Holds rows on disk, exactly and in order. */
function openSpool(width: number) {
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
