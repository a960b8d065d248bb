import { isAdmin } from "../access/rights.ts";
import type { Session } from "../ledger/session.ts";
import { button, type Press, styledButton } from "../messages/buttons.ts";
import { type Button, buttonRow, type Message } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import { nameOf } from "../messages/wording.ts";
import { keptFrom, keptInWords } from "./kept-from.ts";
import { LONGEST_REASON, retract } from "./retract.ts";

export const ADMINS_ONLY = plainMessage("Only an admin can retract an answer.");
const WHAT_HAPPENS = "Retracting replaces this answer with a note and deletes its files. It cannot be undone.";

export function retractButton(runId: string): Button {
  return button("retract", runId, "Retract…");
}

export function retractOffer(press: Press): Button[] {
  return isAdmin(press.person, press.services.settings) ? [retractButton(press.stored.run.id)] : [];
}

export async function askToRetract(press: Press): Promise<Message> {
  return isAdmin(press.person, press.services.settings)
    ? retractionForm(press.stored.run.id, press.services.ledger)
    : ADMINS_ONLY;
}

export async function retractionForm(runId: string, ledger: Session): Promise<Message> {
  const field = { label: "Why? Optional, and shown in the note", longest: LONGEST_REASON };
  const confirm: Button = styledButton("retract-now", runId, "Retract", "danger");
  return {
    summary: WHAT_HAPPENS,
    parts: [
      { kind: "text", text: WHAT_HAPPENS + keptInWords(await keptFrom(runId, ledger)) },
      { kind: "buttons", field, buttons: [confirm] },
    ],
  };
}

export async function retractNow(press: Press): Promise<Message> {
  if (!isAdmin(press.person, press.services.settings)) return ADMINS_ONLY;
  const retraction = { by: press.person, reason: press.text?.trim() || undefined };
  const retracted = await retract(press.stored.run.id, retraction, press.services);
  if (!retracted.ok) return plainMessage(retracted.message);
  const kept = await keptFrom(press.stored.run.id, press.services.ledger);
  const buttons = [
    ...kept.tiles.map(({ id }) => styledButton("unpin", id, "Remove the tile", "danger")),
    ...kept.digests.map(({ id, body }) =>
      styledButton("delete", id, `Delete ${nameOf(body.creator)}'s digest`, "danger"),
    ),
  ];
  return { ...plainMessage(`The answer is retracted.${keptInWords(kept)}`, buttonRow(buttons)), replaces: true };
}
