import type { FileTable } from "../files/file-table.ts";

/** The files that came with a question have been read. Their rows are in the ledger's files. A released format. */
export interface AttachedEvent {
  readonly type: "attached";
  readonly tables: readonly FileTable[];
  /** For each file that gave no table, a sentence that names it and the cause. */
  readonly unread: readonly string[];
}
