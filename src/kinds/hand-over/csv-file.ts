import type { Filed } from "../../agent/hand-over-events.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { writeFile } from "../../ledger/files.ts";
import type { RunContext } from "../../runs/context.ts";
import { csvHeader, csvRows } from "./csv.ts";

const LONGEST_NAME = 60;

export interface CsvFile {
  append(batch: ResultSet): Promise<void>;
  finish(): Promise<Filed>;
  discard(): Promise<void>;
}

/** Starts a run's file on the ledger, in place of any that an earlier attempt left. */
export async function startCsvFile({ id: runId, command, session }: RunContext): Promise<CsvFile> {
  const writer = await writeFile(session, { id: runId, runId, name: nameFor(command.question) });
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

function nameFor(question: string): string {
  const words = question.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["rows"];
  return `${Array.from(words.join("-")).slice(0, LONGEST_NAME).join("").replace(/-$/, "")}.csv`;
}
