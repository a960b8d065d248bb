import { eventsOf } from "../agent/run-state.ts";
import { nameOf } from "../kinds/hand-over/decisions.ts";
import { grantOf } from "../runs/grant-state.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import type { Pictures } from "../kinds/question/answer-message.ts";
import { button } from "./buttons.ts";
import { finalMessage } from "../kinds/final-message.ts";
import type { Message, Part } from "./message.ts";

/** An answer as its asker gets it, away from the thread where they asked. */
export function awayFromThread(stored: StoredRun, pictures: Pictures, why: string): Message {
  const message = finalMessage(stored, pictures);
  return { ...message, parts: [{ kind: "list", title: why, items: [stored.run.command.question] }, ...message.parts] };
}

/** All that the thread gets of a private answer: a note, until its asker shares it. */
export function threadNote(stored: StoredRun, pictures: Pictures, sentDirectly: boolean): Message {
  const [shared] = eventsOf(stored.state, "shared");
  const grant = grantOf(stored.state);
  const approval: Part[] =
    grant?.offer.approvers && grant.standing.is !== "approved"
      ? [
          { kind: "notice", tone: "info", text: `Running it in full needs a member of ${grant.offer.approvers}.` },
          { kind: "buttons", buttons: [button("review", stored.run.id, "Review")] },
        ]
      : [];
  if (shared) {
    const message = finalMessage(stored, pictures, { sharedCopy: true });
    return {
      ...message,
      parts: [
        { kind: "notice", tone: "info", text: `${nameOf(shared.by)} shared this answer.` },
        ...message.parts,
        ...approval,
      ],
    };
  }
  const text = sentDirectly
    ? "This answer is not for everyone who can read here, so I sent it to the person who asked as a direct message."
    : "This answer is not for everyone who can read here, and I could not send it as a direct message. Ask me in one.";
  return { summary: text, parts: [{ kind: "text", text }, ...approval] };
}
