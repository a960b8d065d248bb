import { isAdmin } from "../../access/rights.ts";
import type { Settings, SourceSettings } from "../../config/settings.ts";
import { countOf } from "../../core/text.ts";
import { type NoteRow, notesOn } from "../../ledger/notes.ts";
import { LISTINGS, styledButton } from "../../messages/buttons.ts";
import { buttonRow, type Message, type Part } from "../../messages/message.ts";
import { plainMessage } from "../../messages/plain-message.ts";
import type { Visit } from "../../messages/platform.ts";
import { day, nameOf } from "../../messages/wording.ts";
import { sourcesFor } from "../../runs/admission/choose-source.ts";
import { stepsOf } from "../../runs/job-steps.ts";
import type { NoteJob } from "../../runs/job.ts";
import type { Person, Place } from "../../runs/place.ts";
import { keepsKnowledge } from "../../runs/reading/business-note.ts";
import type { Services } from "../../runs/services.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { narrowed } from "../narrowed.ts";
import { mayRemoveNote } from "./decide-note.ts";
import { noteIdOf } from "./propose-note.ts";

const NONE = "There are no notes here yet. Add one as in “remember: sales means net of refunds”.";
const NEEDS = "Adding one takes a source and an admin in footnote.yml, which “footnote init” writes.";
const NONE_KEPT = `There are no notes here. ${NEEDS}`;

/** Whether “remember:” would be taken for any of these sources. */
export function takesNotes(sources: readonly SourceSettings[], { groups }: Settings): boolean {
  return sources.some(keepsKnowledge) && Object.values(groups).some(({ admin }) => admin);
}

/** A note as it was proposed, and then what became of it. Null where it was declined. */
export function noteMessage({ text }: NoteJob, { run, state }: StoredRun): Message | null {
  if (state.ending?.stopReason !== "errand-done" || stepsOf(state, "note-proposed").length === 0) return null;
  const { source } = run.command;
  const steps = stepsOf(state, "note-decided", "note-restored");
  const decided = steps
    .flatMap((step, index) => (step.kind === "note-decided" && steps[index + 1]?.kind !== "note-restored" ? step : []))
    .at(-1);
  if (decided && decided.decision !== "confirmed")
    return plainMessage(`${nameOf(decided.by)} ${decided.decision} this note.`);

  const summary = decided ? `Added to the notes on ${source}` : `Add this to the notes on ${source}?`;
  const id = noteIdOf(run.id);
  const rest: Part[] = decided
    ? [{ kind: "footer", text: `Confirmed by ${nameOf(decided.by)}. “notes” lists them all.` }]
    : [
        {
          kind: "text",
          text: `Once an admin confirms it, everyone who can ask about ${source} can read it, and their answers follow it.`,
        },
        {
          kind: "buttons",
          buttons: [
            styledButton("keep-note", id, "Confirm", "primary"),
            styledButton("drop-note", id, "Cancel", "danger"),
          ],
        },
      ];
  return { summary, parts: [{ kind: "list", title: summary, items: [text] }, ...rest] };
}

/** The reply to `notes`, for one person's eyes. One that waits is shown only to its writer and to admins. */
export async function notesMessage(
  place: Place,
  person: Person,
  services: Services<"settings" | "ledger">,
  words = "",
): Promise<Message> {
  const sources = sourcesFor(place, person, services.settings);
  const isTheirs = (note: NoteRow) => mayRemoveNote(note, { place, person }, services.settings);
  const stored = await Promise.all(sources.filter(keepsKnowledge).map(({ name }) => notesOn(services.ledger, name)));
  const visible = stored.flat().filter((note) => note.confirmedAt !== null || isTheirs(note));
  const fixed = sources.flatMap(({ name, note }): Part[] =>
    note && !words ? [{ kind: "list", title: `In the settings of ${name}`, items: [note] }] : [],
  );
  const canAdd = takesNotes(sources, services.settings);
  if (visible.length + fixed.length === 0) return plainMessage(canAdd ? NONE : NONE_KEPT);

  const waitingFirst = visible.toSorted((a, b) => Number(a.confirmedAt !== null) - Number(b.confirmedAt !== null));
  const { listed, rest } = narrowed(waitingFirst, {
    words,
    command: "notes",
    textOf: (note) => `${note.source} ${note.body.text}`,
  });
  const parts = listed.flatMap((note) => noteParts(note, { place, person }, services.settings, LISTINGS.list));
  const summary = `${countOf(visible.length, "note")} from chat${rest}. ${canAdd ? "“remember: …” adds one." : NEEDS}`;
  return plainMessage(summary, [...fixed, ...parts]);
}

export function noteParts(note: NoteRow, reader: Visit, settings: Settings, listing: number): Part[] {
  const { id, source, body, confirmedAt, proposedAt } = note;
  const when = day((confirmedAt ?? proposedAt).toISOString(), settings.timeZone);
  const title = `${confirmedAt ? "Added" : "Waiting for an admin: proposed"} by ${nameOf(body.by)} on ${when}, for ${source}`;
  const mayConfirm = !confirmedAt && isAdmin(reader.person, settings);
  const buttons = [
    ...(mayConfirm ? [styledButton("keep-note", id, "Confirm", "primary", listing)] : []),
    ...(mayRemoveNote(note, reader, settings) ? [styledButton("drop-note", id, "Remove", "danger", listing)] : []),
  ];
  return [{ kind: "list", title, items: [body.text] }, ...buttonRow(buttons)];
}
