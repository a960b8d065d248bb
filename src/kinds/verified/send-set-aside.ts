import { accept } from "../../core/refusal.ts";
import { type Round, type Slot, tell } from "../../delivery/round.ts";
import { findVerified } from "../../ledger/verified-answers.ts";
import { styledButton } from "../../messages/buttons.ts";
import { type Message, warning } from "../../messages/message.ts";
import type { Sent } from "../../messages/platform.ts";
import { answerOf } from "../../runs/answer.ts";
import { stepsOf } from "../../runs/job-steps.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { labelOf, type Verification, verifiedAnswerOf } from "./verified-answer.ts";

const REMEDY =
  "The question is answered the ordinary way for now. Ask it again, and verify the new answer to replace this one.";

/** Tells whoever verified the run's answer, once, that its query has stopped working. */
export async function sendSetAside(round: Round): Promise<Sent<null>> {
  const { ledger } = round.services;
  for (const { id, by } of stepsOf(round.stored.state, "set-aside")) {
    const slot = id as Slot;
    const row = await findVerified<Verification>(ledger, id);
    if (!row) continue;
    const summary = `I set aside an answer that you verified for ${row.source}: ${labelOf(verifiedAnswerOf(row), true)}`;
    const message: Message = {
      summary,
      parts: [
        warning(summary),
        { kind: "text", text: `${row.setAside}\n${REMEDY}` },
        { kind: "buttons", buttons: [styledButton("unverify", id, "Unverify", "danger")] },
      ],
    };
    const chat = await round.outbox.directChat(round.stored.run.command.place, by.id);
    const told = chat.ok ? await tell(round, slot, chat.value, message) : chat;
    if (!told.ok && told.code !== "REFUSED") return told;
  }
  return accept(null);
}

/** Word of a verification is not worth the chart of an old answer whose rows retention has dropped. */
export function wouldLoseItsRows({ state }: StoredRun): boolean {
  const latest = { ...state, events: state.events.slice(-1) };
  return stepsOf(latest, "verified", "unverified", "set-aside").length > 0 && answerOf(state).shown?.result === null;
}
