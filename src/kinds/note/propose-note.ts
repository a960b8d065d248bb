import type { Stop } from "../../agent/next-step.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { countOf } from "../../core/text.ts";
import { insertNote, type NoteRow, notesOn } from "../../ledger/notes.ts";
import { takeTurn } from "../../ledger/session.ts";
import type { RunContext } from "../../runs/context.ts";
import { stepEvent, stepsOf } from "../../runs/job-steps.ts";
import { askerKey } from "../../runs/place.ts";
import { keepsKnowledge } from "../../runs/reading/business-note.ts";
import type { Services } from "../../runs/services.ts";
import { deciderOf } from "../adding-steps.ts";

const LIMITS = {
  noteCharacters: 500,
  notesOfSource: 40,
  /** Every question that goes to the model pays for these. */
  noteCharactersOfSource: 6_000,
  /** For each source. */
  waitingNotesOfPerson: 5,
};

const declined = (message: string): Stop => ({ reason: "declined", message });

export function noteIdOf(runId: string): string {
  return runId.replace("run_", "note_");
}

/** Why a source has no room for a note. */
export function lackOfRoom(text: string, notes: readonly NoteRow[]): string | null {
  const kept = notes.filter(({ confirmedAt }) => confirmedAt);
  const characters = kept.reduce((sum, { body }) => sum + body.text.length, text.length);
  if (kept.length < LIMITS.notesOfSource && characters <= LIMITS.noteCharactersOfSource) return null;
  const limit = `${LIMITS.notesOfSource} notes, of ${countOf(LIMITS.noteCharactersOfSource, "character")} in all`;
  return `A source holds at most ${limit}, and this one would not fit. Say “notes” to remove one.`;
}

/** Puts a note before the admins. It has no effect until one of them confirms it. */
export async function proposeNote(text: string, run: RunContext): Promise<Stop> {
  const { journal, services } = run;
  const { place, asker } = run.command;
  const source = services.sources.get(run.command.source)?.settings;
  if (!abilitiesOf(place).messages)
    return declined("An admin confirms a note with a button, so say this in chat or in the console.");
  if (!source || !keepsKnowledge(source))
    return declined("Notes are kept only for a source in footnote.yml. “footnote init” writes one.");
  if (!Object.values(services.settings.groups).some(({ admin }) => admin))
    return declined("A note needs an admin to confirm it, and the settings name none. Add a group with “admin: true”.");
  const problem = problemWith(text, services);
  if (problem) return declined(problem);

  const id = noteIdOf(run.id);
  const author = askerKey(place, asker);
  const refusal = await services.ledger.transaction(async (transaction) => {
    await takeTurn(transaction, `notes ${source.name}`);
    const notes = await notesOn(transaction, source.name);
    if (notes.some((note) => note.id === id)) return null;
    const twin = notes.find(({ body }) => body.text.toLowerCase() === text.toLowerCase());
    if (twin) return `That ${twin.confirmedAt ? "is in the notes" : "waits for an admin"} already. “notes” lists them.`;
    if (notes.filter((note) => !note.confirmedAt && note.asker === author).length >= LIMITS.waitingNotesOfPerson)
      return `You have ${LIMITS.waitingNotesOfPerson} notes waiting for an admin, which is the limit. Say “notes” to drop one.`;
    const full = lackOfRoom(text, notes);
    if (full) return full;
    const note = { id, source: source.name, runId: run.id, asker: author, body: { text, by: deciderOf(asker) } };
    await insertNote(transaction, { ...note, proposedAt: new Date(run.command.now) });
    return null;
  });
  if (refusal) return declined(refusal);
  if (stepsOf(journal.state(), "note-proposed").length === 0)
    await journal.record(stepEvent({ kind: "note-proposed" }, "Proposed a note"));
  return { reason: "errand-done" };
}

function problemWith(text: string, { sources }: Services<"sources">): string | null {
  if (text === "") return "What should I remember? Say it as in “remember: sales means net of refunds”.";
  const [, named = ""] = /^in\s+(\S+?)\s*:/i.exec(text) ?? [];
  if (sources.get(named)) return `Put “in ${named}:” at the very start, before “remember:”.`;
  if (text.length <= LIMITS.noteCharacters) return null;
  return `That note has ${countOf(text.length, "character")}, and the limit is ${LIMITS.noteCharacters}. Shorten it, or make two.`;
}
