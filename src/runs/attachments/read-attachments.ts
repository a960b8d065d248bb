import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Stop } from "../../agent/next-step.ts";
import { eventsOf } from "../../agent/run-state.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { countOf, listOf, shorten } from "../../core/text.ts";
import { howToSettle } from "../../files/conventions.ts";
import { type FileTable, notesOn } from "../../files/file-table.ts";
import { formatOf, notRead, unknownFormat } from "../../files/formats.ts";
import type { GivenFile } from "../../files/import-files.ts";
import { MOST_FILE_BYTES, MOST_FILES_IN_A_MESSAGE, TOO_LARGE } from "../../files/limits.ts";
import { prepareImport, runImport } from "../../files/run-import.ts";
import { withScratchFolder } from "../../files/scratch-folder.ts";
import { findFile } from "../../ledger/files.ts";
import type { RunContext } from "../context.ts";
import { tableFileId } from "./attached-tables.ts";
import { type Attachment, attachmentFileId, hasDataFile, storeBytes } from "./attachment.ts";

const COLUMNS_NAMED = 12;

/** Makes tables of the files that came with a question, once. Where the question cannot go ahead, it says why. */
export async function readAttachments(run: RunContext): Promise<Stop | null> {
  const { attachments = [], question } = run.command;
  if (attachments.length === 0) return null;
  if (eventsOf(run.journal.state(), "attached").length === 0) {
    const asked = await withScratchFolder((folder) => makeTables(run, attachments, folder));
    if (asked) return asked;
  }
  const { tables = [], unread = [] } = eventsOf(run.journal.state(), "attached").at(0) ?? {};
  // An answer without the spreadsheet would be to another question. A screenshot is seldom the point.
  if (tables.length === 0 && (hasDataFile(attachments) || question === ""))
    return { reason: "declined", message: unread.join(" ") };
  if (question !== "") return null;
  return { reason: "declined", message: [...tables.flatMap(describe), "What would you like to know?"].join("\n") };
}

function describe(table: FileTable): string[] {
  const names = table.columns.map(({ name }) => shorten(name, 40));
  const more = names.length > COLUMNS_NAMED ? [`${names.length - COLUMNS_NAMED} more`] : [];
  const columns = listOf([...names.slice(0, COLUMNS_NAMED), ...more]);
  return [`I have read ${table.origin}: ${countOf(table.rowCount, "row")}, with ${columns}.`, ...notesOn(table)];
}

/** Records what was read, or else returns the question that has to be answered first. */
async function makeTables(run: RunContext, attachments: readonly Attachment[], folder: string): Promise<Stop | null> {
  const files: (GivenFile & { readonly index: number })[] = [];
  const unread: string[] = [];
  const fetched: { readonly id: string; readonly runId: string; readonly name: string; readonly path: string }[] = [];
  if (hasDataFile(attachments)) prepareImport();
  for (const [index, attachment] of attachments.entries()) {
    const { name, conventions, firstRun: runId = run.id } = attachment;
    const [id, path] = [attachmentFileId(runId, index), join(folder, `attachment-${index}`)];
    const put = await putOnDisk(run, attachment, { index, id, path });
    if (!put.ok) unread.push(notRead(name, put.message));
    else files.push({ name, path, conventions, index });
    if (put.ok && put.value === "fetched") fetched.push({ id, runId, name, path });
  }

  const imported = await runImport({ files, folder }, run.signal);
  const { ambiguity, message, path } = imported.unread.find((each) => each.ambiguity) ?? {};
  const open = files.find((file) => file.path === path);
  if (ambiguity && open) {
    if (!abilitiesOf(run.command.place).messages)
      return { reason: "declined", message: `${message} ${howToSettle(ambiguity, open.conventions ?? {})}` };
    // The answer may come after the platform's link has expired.
    for (const file of fetched) await storeBytes(run.session, file, await readFile(file.path));
    const choices = ambiguity.options.map(({ convention, meaning }) => ({
      label: meaning,
      question: run.command.question,
      settles: { attachment: open.index, conventions: { [ambiguity.topic]: convention } },
    }));
    return { reason: "declined", message: `${message} Which is it?`, choices };
  }

  // They are erased with the message that brought them, whoever pressed a button since.
  const runId = attachments[0]?.firstRun ?? run.id;
  for (const [number, { name }] of imported.tables.entries()) {
    const rows = await readFile(join(folder, `${number}.parquet`));
    await storeBytes(run.session, { id: tableFileId(run.id, name), runId, name }, rows);
  }
  unread.push(...imported.unread.map((each) => each.message));
  await run.journal.record({ type: "attached", tables: imported.tables, unread });
  return null;
}

/** Writes the file as it came to `path`: from the ledger, or else from its platform. */
async function putOnDisk(
  run: RunContext,
  { name, bytes = 0, handle, cause }: Attachment,
  { index, id, path }: { readonly index: number; readonly id: string; readonly path: string },
): Promise<Outcome<"stored" | "fetched">> {
  const no = (why: string) => refuse("NOT_READ", why);
  if (cause) return no(cause);
  if (!formatOf(name)) return no(unknownFormat(name));
  if (bytes > MOST_FILE_BYTES) return no(TOO_LARGE);
  if (index >= MOST_FILES_IN_A_MESSAGE) return no(`I read at most ${MOST_FILES_IN_A_MESSAGE} files of one message.`);

  const stored = await findFile(run.session, id);
  if (stored) return writeFile(path, stored.read()).then(() => accept("stored"));
  if (handle === undefined) return no("It is no longer stored. Attach it again.");
  const downloaded = await run.download(handle);
  return downloaded.ok ? writeFile(path, downloaded.value).then(() => accept("fetched")) : downloaded;
}
