import type { Filed } from "../../agent/hand-over-events.ts";
import type { Cell, ResultSet } from "../../core/result-set.ts";
import { writeFile } from "../../ledger/files.ts";
import type { RunContext } from "../../runs/context.ts";
import { querySpecSchema } from "../../semantic/spec/query-spec.ts";
import { titleOf } from "../saved/save-answer.ts";

const LONGEST_NAME = 60;

export interface CsvFile {
  append(batch: ResultSet): Promise<void>;
  finish(): Promise<Filed>;
  discard(): Promise<void>;
}

/** Starts a run's file on the ledger, in place of any that an earlier attempt left. */
export async function startCsvFile(run: RunContext, spec: unknown): Promise<CsvFile> {
  const { id: runId, command, session, services } = run;
  // A follow-up's own words ("now by month") would not tell one file from another.
  const planned = querySpecSchema.safeParse(spec).data;
  const title = planned ? titleOf(planned, services.sources.get(command.source)?.model ?? null) : command.question;
  const writer = await writeFile(session, { id: runId, runId, name: nameFor(title) });
  let rowCount: number | null = null;
  return {
    async append(batch) {
      await writer.write(Buffer.from((rowCount === null ? csvHeader(batch.columns) : "") + csvRows(batch)));
      rowCount = (rowCount ?? 0) + batch.rows.length;
    },
    async finish() {
      const { id, name, bytes } = await writer.finish();
      return { id, name, bytes, rowCount: rowCount ?? 0 };
    },
    discard: () => writer.discard(),
  };
}

function nameFor(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["rows"];
  return `${Array.from(words.join("-")).slice(0, LONGEST_NAME).join("").replace(/-$/, "")}.csv`;
}

/** Without it, Excel reads the file in the machine's legacy code page. */
const BYTE_ORDER_MARK = "\uFEFF";
const NUMBER = /^-?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;

/** Apostrophes are skipped as well, so that taking one off always gives the value back. */
const SKIPPED = String.raw`[\s\p{Cc}\p{Cf}']`;
const EQUALS = "=＝﹦";
const SIGNS = String.raw`+\-@＋－＠﹢﹣﹫`;
const FORMULA = new RegExp(`^(?:'*[\\t\\r]|${SKIPPED}*[${EQUALS}${SIGNS}])`, "u");

/** Where lists are split at semicolons, Excel misses our quotes and starts a cell after each semicolon or line break. */
const INNER_START = new RegExp(`([;\\r\\n])((?:(?![\\r\\n])${SKIPPED}|")*([${EQUALS}${SIGNS}]))`, "gu");
/** A function call or a link to another program. Without one, an inner sign is a list's dash or a telephone number. */
const CALL = /\w\(|\|/;

/** The start of a file. */
export function csvHeader(columns: readonly string[]): string {
  return `${BYTE_ORDER_MARK}${columns.map(textField).join(",")}\r\n`;
}

/** Whole lines, so that batches can be joined as they are. */
export function csvRows({ types, rows }: ResultSet): string {
  return rows.map((row) => `${row.map((cell, at) => field(cell, types[at] === "number")).join(",")}\r\n`).join("");
}

function field(cell: Cell, isNumeric: boolean): string {
  if (cell === null) return "";
  return typeof cell !== "string" || (isNumeric && NUMBER.test(cell)) ? String(cell) : textField(cell);
}

// Always quoted: that tells empty text from null, and keeps Excel from taking a file that starts with ID for SYLK.
function textField(text: string): string {
  return `"${disarm(text).replaceAll('"', '""')}"`;
}

function disarm(text: string): string {
  if (NUMBER.test(text)) return text;
  const hasCall = CALL.test(text);
  const inside = text.replace(INNER_START, (whole, separator: string, start: string, sign: string) =>
    hasCall || EQUALS.includes(sign) ? `${separator}'${start}` : whole,
  );
  return FORMULA.test(text) ? `'${inside}` : inside;
}
