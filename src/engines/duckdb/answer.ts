import type { DuckDBConnection, DuckDBPreparedStatement } from "@duckdb/node-api";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import type { Cell } from "../../core/result-set.ts";
import { messageOf } from "../../core/text.ts";
import { collectRows, type Rows, streamRows } from "../cell-rows.ts";
import type { Sink } from "../driver.ts";
import { databaseError } from "../read-refusals.ts";
import type { Answer, Request } from "../reader-protocol.ts";
import { enquote, lex } from "../token.ts";
import { readTables } from "./catalogue.ts";
import { decoderOf } from "./cells.ts";
import { createInstance, lockDown, MEMORY_LIMIT, openFile, unreadableFile } from "./database.ts";
import { DUCKDB_LEXICON } from "./lexicon.ts";
import { duckdb } from "./library.ts";
import { loadGiven } from "./load-given.ts";
import { readPlan } from "./plan.ts";

/** Serves one request inside a reader process. */
export async function answer(request: Request, sink: Sink): Promise<Answer> {
  const { source, path, given } = request;
  const opened = given ? accept(await createInstance(":memory:")) : await openFile(source, path);
  if (!opened.ok) return opened;
  const connection = await opened.value.connect();
  try {
    // A time with no zone, in a column where others have one, is read in the session's.
    if (given) await connection.run(`SET TimeZone = ${enquote(request.timeZone, "'")}`);
    for (const table of given ?? []) await loadGiven(connection, table);
    await lockDown(connection, request.timeZone);
    return request.kind === "tables" ? accept(await readTables(connection)) : await run(connection, request, sink);
  } catch (error) {
    return refusalOf(error, request);
  } finally {
    connection.closeSync();
    opened.value.closeSync();
  }
}

async function run(connection: DuckDBConnection, request: Request, sink: Sink): Promise<Answer> {
  const { kind, sql, limits, timeZone } = request;
  const prepared = await prepareRead(connection, sql);
  if (!prepared.ok) return prepared;
  try {
    if (kind === "plan") {
      const start = lex(DUCKDB_LEXICON, sql).find(({ text }) => text !== ";")?.start;
      return accept(await readPlan(connection, sql.slice(start)));
    }
    const rows = await rowsOf(prepared.value, timeZone);
    return kind === "read" ? await collectRows(rows, limits) : await streamRows(rows, limits, sink);
  } finally {
    // Until it is destroyed, it keeps the file locked.
    prepared.value.destroySync();
  }
}

async function prepareRead(
  connection: DuckDBConnection,
  sql: string,
): Promise<Outcome<DuckDBPreparedStatement, "DATABASE_ERROR">> {
  const statements = await connection.extractStatements(sql);
  const prepared = statements.count === 1 ? await statements.prepare(0) : null;
  if (prepared?.statementType === duckdb.StatementType.SELECT) return accept(prepared);
  prepared?.destroySync();
  return databaseError("Only one statement that reads rows can run on a read-only source.");
}

async function rowsOf(statement: DuckDBPreparedStatement, timeZone: string): Promise<Rows> {
  const result = await statement.stream();
  const decoders = result.columnTypes().map((type) => decoderOf(type, timeZone));
  async function* chunks(): AsyncIterable<Cell[][]> {
    for await (const chunk of result) {
      yield chunk
        .getRows()
        .map((row) => row.map((value, at) => (value === null ? null : (decoders[at]?.decode(value) ?? null))));
    }
  }
  return { columns: result.columnNames(), types: decoders.map(({ type }) => type), chunks: chunks() };
}

function refusalOf(error: unknown, { source, path }: Request): Answer {
  const message = messageOf(error).replace(/^Failed to extract statements: /, "");
  if (message.startsWith("Out of Memory Error")) {
    const remedy = "Aggregate or filter earlier, and check that every join has its condition.";
    return refuse("RESULT_TOO_LARGE", `The statement needs more than ${MEMORY_LIMIT} of memory. ${remedy}`);
  }
  if (/^(?:IO|Serialization|Data Corruption) Error/.test(message)) return unreadableFile(source, path, error);
  return databaseError(message.replace(/\n+LINE \d+:[^]*/, ""));
}
