import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Audience } from "../../access/audience.ts";
import { visibilityOf } from "../../access/history.ts";
import { eventsOf } from "../../agent/run-state.ts";
import type { FileTable } from "../../files/file-table.ts";
import { withScratchFolder } from "../../files/scratch-folder.ts";
import { findFile, type StoredFile } from "../../ledger/files.ts";
import { endedRunsIn } from "../../ledger/runs.ts";
import type { RunWithSource } from "../context.ts";
import { parentOf } from "../job.ts";
import { readRun, runsFrom } from "../stored-command.ts";
import { asPastRun, loadState, type StoredRun } from "../stored-run.ts";

/** The latest messages with files that a thread remembers. */
const MESSAGES_REMEMBERED = 10;

export interface AttachedTable extends FileTable {
  /** The run whose question brought the file. */
  readonly runId: string;
  /** With `asker`, it came with a question that was answered privately, and what is made from it is private too. */
  readonly audience: Audience;
  /** Its rows, as Parquet. */
  readonly stored: StoredFile;
}

/** A table's rows in a Parquet file. */
interface TableOnDisk {
  readonly name: string;
  readonly path: string;
}

export const tableFileId = (runId: string, table: string) => `${runId} table ${table}`;

/** The tables of the thread's files that this asker may use, oldest first. A newer one replaces its namesake. */
export async function attachedTables(
  run: Pick<RunWithSource, "id" | "thread" | "hasThread" | "command" | "session" | "journal" | "terms">,
): Promise<AttachedTable[]> {
  const { session, command } = run;
  const withState = async (other: StoredRun["run"]) => ({
    run: other,
    state: await loadState(session, other.id, "facts"),
  });
  const parentId = parentOf(command.job);
  const parent = parentId === null ? null : await readRun(session, parentId);
  const query = { thread: (parent ?? run).thread, withEvent: "attached", most: MESSAGES_REMEMBERED };
  const rows = !parent && run.hasThread === false ? [] : await runsFrom(endedRunsIn(session, query));
  const earlier = await Promise.all(rows.toReversed().map(withState));
  const viewer = { id: command.asker.id, ...run.terms };
  const holders = [
    ...earlier.flatMap((stored) => {
      const past = asPastRun(stored);
      const isVisible = visibilityOf(viewer, past) !== "nothing";
      return isVisible ? { runId: stored.run.id, state: stored.state, audience: past.audience } : [];
    }),
    {
      runId: parent?.id ?? run.id,
      state: parent ? (await withState(parent)).state : run.journal.state(),
      audience: "thread" as const,
    },
  ];

  const tables = new Map<string, AttachedTable>();
  for (const { runId, state, audience } of holders) {
    for (const table of eventsOf(state, "attached").flatMap((event) => event.tables)) {
      // Retention, retraction and erasure all take the rows away.
      const stored = await findFile(session, tableFileId(runId, table.name));
      tables.delete(table.name);
      if (stored) tables.set(table.name, { ...table, runId, audience, stored });
    }
  }
  return [...tables.values()];
}

/** Puts the tables where a child process can read them, for as long as `use` takes. */
export function withTablesOnDisk<Value>(
  tables: readonly Pick<AttachedTable, "name" | "stored">[],
  use: (onDisk: readonly TableOnDisk[]) => Promise<Value>,
): Promise<Value> {
  return withScratchFolder(async (folder) => {
    const onDisk: TableOnDisk[] = [];
    for (const { name, stored } of tables) {
      const path = join(folder, `${onDisk.length}.parquet`);
      await writeFile(path, stored.read());
      onDisk.push({ name, path });
    }
    return use(onDisk);
  });
}
