import type { SourceSettings } from "../../config/settings.ts";
import { type NoteRow, notesOn } from "../../ledger/notes.ts";
import type { RunContext } from "../context.ts";

/** Knowledge is kept under a source's name, and the sample or a `--db` may share one with another database. */
export function keepsKnowledge({ adHoc, madeUp }: SourceSettings): boolean {
  return !adHoc && !madeUp;
}

export async function confirmedNotes({ hasNotes, session }: RunContext, source: SourceSettings): Promise<NoteRow[]> {
  if (hasNotes === false || !keepsKnowledge(source)) return [];
  return (await notesOn(session, source.name)).filter(({ confirmedAt }) => confirmedAt);
}

/** The note in the settings, followed by those that were remembered in chat. */
export async function businessNote(run: RunContext, source: SourceSettings): Promise<string | null> {
  const remembered = (await confirmedNotes(run, source)).map(({ body }) => `- ${body.text}`);
  return [...(source.note ? [source.note] : []), ...remembered].join("\n") || null;
}
