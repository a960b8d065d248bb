import { writeFile } from "node:fs/promises";
import type { DuckDBConnection } from "@duckdb/node-api";
import { parse } from "csv-parse/sync";
import { groupBy } from "../core/group-by.ts";
import { messageOf } from "../core/text.ts";
import { enquote } from "../engines/token.ts";
import { FileFault, quoted } from "./file-fault.ts";
import { findHeadings } from "./headings.ts";
import { MOST_COLUMNS, MOST_ROWS, TOO_LONG, TOO_WIDE } from "./limits.ts";
import { countIn, rowsOf, type Staged, STAGING } from "./staging.ts";
import { MENTIONS_TOTALS } from "./stray-rows.ts";

/** In a tie the earlier wins, since a comma may be a decimal one. */
const SEPARATORS = ["\t", ";", "|", ","];
/** Put after the last row. DuckDB drops everything after an unclosed quotation mark, and says nothing. */
const END = "\u0003";
const HEAD_ROWS = 60;
const HEAD_LENGTH = 1_000_000;

interface Head {
  readonly separator: string;
  readonly rows: readonly (readonly string[])[];
  /** Where each row ends in the text's UTF-8. */
  readonly ends: readonly number[];
}

/** Stages the rows below the headings. `path` is for a copy of them, which DuckDB reads. */
export async function stageDelimited(
  connection: DuckDBConnection,
  whole: string,
  { path, separator: given }: { readonly path: string; readonly separator?: string },
): Promise<Staged> {
  const [hint = "", hinted = given] = /^"?sep=([\t;|,])"?\n/i.exec(whole) ?? [];
  const text = whole.slice(hint.length);
  const head = text.slice(0, HEAD_LENGTH);
  const { separator, rows, ends } = bestHead(head, hinted ? [hinted] : SEPARATORS);
  const { names, start, assumptions } = findHeadings(rows);
  const width = Math.max(...rows.slice(Math.max(0, start - 1)).map(({ length }) => length));
  if (width > MOST_COLUMNS) throw new FileFault(TOO_WIDE);

  const body = text.slice(Buffer.from(head).toString("utf8", 0, ends[start - 1] ?? 0).length);
  await writeFile(path, [body, `\n${END}\n`]);
  // One more than there should be, which catches a row that has too many.
  const ids = Array.from({ length: width + 1 }, (_, at) => `c${at}`);
  const lastHeaded = `c${Math.max(0, names.findLastIndex(Boolean))}`;
  const loading = load(connection, { path, separator, ids, lastHeaded, text: body });
  const mentionsTotals = MENTIONS_TOTALS.test(body);
  await loading.catch((error: unknown) => {
    throw faultOf(error);
  });
  const count = await countIn(connection, STAGING);
  if (count > MOST_ROWS + 1) throw new FileFault(TOO_LONG);
  const ended = await connection.run(`DELETE FROM ${STAGING} WHERE rowid = ${count - 1} AND c0 = '${END}'`);
  if (ended.rowsChanged === 0) throw new FileFault(UNCLOSED);
  const beyond = ids.slice(names.length).join(", ");
  const [long] = await rowsOf(
    connection,
    `SELECT ${ids.join(", ")} FROM ${STAGING} WHERE coalesce(${beyond}) IS NOT NULL LIMIT 1`,
  );
  if (long) throw tooManyCells(long.filter(Boolean).join(separator));

  return {
    columns: names.map((heading, at) => ({ id: `c${at}`, heading })),
    assumptions: [...assumptions, ...laterPart(body.slice(0, HEAD_LENGTH), separator)],
    // Where the decimal mark is a comma, spreadsheets separate with semicolons.
    usual: separator === "," && !given ? { decimals: "point" } : {},
    laidOut: { mentionsTotals },
  };
}

/** A title below an empty row, with figures below it, may head a second table. */
function laterPart(body: string, by: string): string[] {
  const [, title] = new RegExp(`\n[${by}]*\n([^${by}\n]+)[${by}]*\n(?:.*\n)?.*[${by}]\\W*\\d`).exec(body) ?? [];
  return title ? [`Read the rows below ${quoted(title)} as more of the same table, so sums include them.`] : [];
}

/** Under the separator that cuts the most rows into the same number of cells. */
function bestHead(text: string, separators: readonly string[]): Head {
  if (!/[^\s,;|"]/.test(text)) throw new FileFault("It is empty.");
  if (/^\s*<(?:!doctype|html|\?xml)|^(?:PK|%PDF)\W|^[^\n]*[^\P{Cc}\t\n]{2}/iu.test(text))
    throw new FileFault("It holds no table of text, whatever its name says. Export it again as CSV or .xlsx.");
  const scored = separators.map((separator) => {
    const head = headOf(text, separator);
    const split = head.rows.filter(({ length }) => length > 1);
    const alike = [...groupBy(split, ({ length }) => length).values()].sort((a, b) => b.length - a.length)[0] ?? [];
    // In a single column of 12,50 and 3,20 the heading has no comma.
    const isDecimal = split.every((row) => /^\D{0,3}[\d. ]+,\d+\D{0,4}$/.test(row.join(separator)));
    const isOneColumn = head.rows[0]?.length === 1 && isDecimal;
    return { head, rows: isOneColumn ? 0 : alike.length, cells: alike[0]?.length ?? 0 };
  });
  const [best] = scored.toSorted(
    (a, b) => b.rows - a.rows || Number(a.rows > 0 && a.cells === 2) - Number(b.rows > 0 && b.cells === 2),
  );
  if (!best?.head.rows.flat().some(Boolean)) throw new FileFault(UNCLOSED);
  return best.head;
}

function headOf(text: string, separator: string): Head {
  const ends: number[] = [];
  const rows = parse(text, {
    delimiter: separator,
    record_delimiter: "\n",
    to: HEAD_ROWS,
    ltrim: separator !== "\t",
    relax_quotes: true,
    relax_column_count: true,
    skip_records_with_error: true,
    on_record(record, { bytes }) {
      ends.push(bytes);
      return record.map((cell) => cell.trim());
    },
  });
  return { separator, rows, ends };
}

async function load(
  connection: DuckDBConnection,
  {
    path,
    separator,
    ids,
    lastHeaded,
    text,
  }: Record<"path" | "separator" | "lastHeaded" | "text", string> & { ids: readonly string[] },
): Promise<void> {
  // Either trimming every cell or a LIMIT would double the time.
  const isPadded = new RegExp(`^ | $|[${separator}"\\n] | [${separator}"\\n]`).test(text);
  const cells = ids.map((id) => {
    const trimmed = isPadded ? `WHEN ${id} LIKE ' %' OR ${id} LIKE '% ' THEN nullif(trim(${id}), '')` : "";
    return `CASE ${trimmed} WHEN ${id} <> '' THEN ${id} END AS ${id}`;
  });
  const limit = hasTooManyLines(text) ? `LIMIT ${MOST_ROWS + 2}` : "";
  const loadWith = (parallel: boolean) =>
    connection.run(`
      CREATE OR REPLACE TABLE ${STAGING} AS SELECT ${lastHeaded} IS NULL AS short, ${cells.join(", ")}
      FROM read_csv(${enquote(path, "'")}, auto_detect = false, header = false, delim = '${separator}', quote = '"',
        escape = '"', new_line = '\\n', null_padding = true, nullstr = '\u0001', parallel = ${parallel},
        columns = {${ids.map((id) => `${id}: 'VARCHAR'`).join(", ")}})
      ${limit}`);
  // DuckDB cannot pad short rows in parallel once it meets a line break in a cell.
  await loadWith(true).catch((error: unknown) => {
    if (!text.includes('"')) throw error;
    return loadWith(false);
  });
}

function hasTooManyLines(text: string): boolean {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0 && lines <= MOST_ROWS; at = text.indexOf("\n", at + 1)) lines++;
  return lines > MOST_ROWS;
}

const UNCLOSED = "A quotation mark in it is not closed, or has text after it. Export it again, or mend that row.";

function faultOf(error: unknown): unknown {
  const message = messageOf(error);
  const line = /Original Line: *\n?(.*)/.exec(message)?.[1];
  if (line === undefined) return error;
  if (message.includes("Expected Number of Columns")) return tooManyCells(line);
  return /quote/i.test(message) ? new FileFault(`${UNCLOSED} The row begins ${quoted(line)}.`) : error;
}

function tooManyCells(row: string): FileFault {
  return new FileFault(
    `The row ${quoted(row)} has more cells than there are headings. ` +
      "Add the missing heading, or put quotation marks around any value that holds the separator.",
  );
}
