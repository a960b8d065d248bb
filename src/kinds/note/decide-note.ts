import { isAdmin } from "../../access/rights.ts";
import type { Settings } from "../../config/settings.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { shorten } from "../../core/text.ts";
import { markDeleted } from "../../ledger/deletions.ts";
import { confirmNote, findNote, type NoteRow, notesOn } from "../../ledger/notes.ts";
import { findRun } from "../../ledger/runs.ts";
import { takeTurn } from "../../ledger/session.ts";
import type { Visit } from "../../messages/platform.ts";
import { askerKey } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import { addingSteps, deciderOf } from "../adding-steps.ts";
import { NOT_UNDONE, undelete } from "../undelete.ts";
import { lackOfRoom } from "./propose-note.ts";

const GONE = refuse("NOTE_UNKNOWN", "That note is no longer there. “notes” lists those that are.");

const LONGEST_QUOTE = 80;

const SAID = {
  confirmed: "is confirmed, and counts from the next question.",
  dropped: "is dropped.",
  removed: "is removed, from the next question on.",
};

const named = ({ body }: NoteRow) => `The note “${shorten(body.text, LONGEST_QUOTE)}”`;

export function mayRemoveNote(note: NoteRow, { place, person }: Visit, settings: Settings): boolean {
  return note.asker === askerKey(place, person) || isAdmin(person, settings);
}

/** Confirms a note or takes it away, and says what was done. Of any number of presses, each sees those before it. */
export async function decideNote(
  { id, keep }: { id: string; keep: boolean },
  presser: Visit,
  services: Services,
): Promise<Outcome<string>> {
  const { person } = presser;
  const found = await findNote(services.ledger, id);
  if (!found) return GONE;
  if (keep && !isAdmin(person, services.settings))
    return refuse("NOT_ALLOWED", "Only an admin can confirm a note. They see it here, and when they say “notes”.");
  if (!mayRemoveNote(found, presser, services.settings))
    return refuse("NOT_ALLOWED", "Only the person who wrote a note, or an admin, can remove it.");
  if ((await findRun(services.ledger, found.runId))?.state !== "ended")
    return refuse("NOT_ENDED", "That note is still being taken down. Try again in a moment.");

  return addingSteps(services, async (transaction) => {
    await takeTurn(transaction, `notes ${found.source}`);
    const notes = await notesOn(transaction, found.source);
    const note = notes.find((each) => each.id === id);
    if (!note) return GONE;
    if (keep && note.confirmedAt) return refuse("ALREADY_DONE", "That note is confirmed already.");
    const full = keep && lackOfRoom(note.body.text, notes);
    if (full) return refuse("NOTES_FULL", full);

    await (keep
      ? confirmNote(transaction, id, new Date(services.now()))
      : markDeleted(transaction, "notes", id, person.id));
    const decision = keep ? "confirmed" : note.confirmedAt ? "removed" : "dropped";
    const step = { kind: "note-decided", decision, by: deciderOf(person) } as const;
    await transaction.addStep(note.runId, step, `${person.id} ${decision} the note`);
    return accept(`${named(note)} ${SAID[decision]}`);
  });
}

/** Puts a note back as it was, confirmed or waiting. */
export function restoreNote(id: string, presser: Visit, services: Services): Promise<Outcome<string>> {
  const { person } = presser;
  return addingSteps(services, (transaction) =>
    undelete(transaction, { table: "notes", id, person }, async () => {
      const note = await findNote(transaction, id);
      if (!note || !mayRemoveNote(note, presser, services.settings)) return NOT_UNDONE;
      await takeTurn(transaction, `notes ${note.source}`);
      const others = (await notesOn(transaction, note.source)).filter((other) => other.id !== id);
      const full = note.confirmedAt && lackOfRoom(note.body.text, others);
      if (full) return refuse("NOTES_FULL", full);
      const step = { kind: "note-restored", by: deciderOf(person) } as const;
      await transaction.addStep(note.runId, step, `${person.id} restored the note`);
      return accept(`${named(note)} is back.`);
    }),
  );
}
