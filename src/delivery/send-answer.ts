import { isDiverted } from "../access/audience.ts";
import { eventsOf } from "../agent/run-state.ts";
import { abilitiesOf } from "../core/abilities.ts";
import { accept } from "../core/refusal.ts";
import { button } from "../messages/buttons.ts";
import type { Pictures } from "../messages/draw-answer.ts";
import type { Message, Part } from "../messages/message.ts";
import type { Sent } from "../messages/platform.ts";
import { nameOf } from "../messages/wording.ts";
import { grantOf } from "../runs/grant-state.ts";
import { type Place, threadKey } from "../runs/place.ts";
import { LEASE_LOST, postOnce } from "./post-once.ts";
import { type AnswerSlot, isAmended, isAwaited, postingOf, type Round, type View } from "./round.ts";
import { uploadOnce } from "./upload-once.ts";

const WHY_HERE = "This answer is not for everyone who can read where you asked, so it is here.";

/** Delivers the last word on a run to its audience. The value says what went permanently wrong, if anything did. */
export async function sendAnswer(
  round: Round,
  { why = WHY_HERE, toAskerAlone = false } = {},
): Promise<Sent<string | null>> {
  const { place, asker } = round.stored.run.command;
  const isPrivate = isDiverted(toAskerAlone ? "asker" : round.stored.state.ending?.audience, place);
  const chat = isPrivate ? await round.outbox.directChat(place, asker.id) : null;
  if (chat && !chat.ok && chat.code !== "REFUSED") return chat;
  // Where one person has the platform to themselves, the thread is their direct chat.
  if (chat && !(chat.ok && threadKey(chat.value) === threadKey(place))) {
    const sent = await sendDirectly(round, chat, why);
    if (!sent.ok && sent.code !== "REFUSED") return sent;
    const isShared = eventsOf(round.stored.state, "shared").length > 0;
    const note = threadNote(round, sent.ok);
    const needsNote = isShared || isAwaited(round);
    const noted = needsNote ? await show(round, isShared ? "shared" : "thread", place, note) : accept(null);
    if (!noted.ok && noted.code !== "REFUSED") return noted;
    return accept(sent.ok ? null : `The direct message was refused: ${sent.message}`);
  }

  let refusal = round.delivery().threadRefused;
  if (refusal === undefined) {
    const sent = await showWithCharts(round, "thread", place, (pictures) => messageOf(round, { pictures }));
    if (sent.ok || sent.code !== "REFUSED") return sent;
    refusal = sent.message;
    if (!(await round.save({ threadRefused: refusal }))) return LEASE_LOST;
  }
  const excuse = `I could not reply where you asked. ${refusal}`;
  const instead = place.direct
    ? null
    : await sendDirectly(round, await round.outbox.directChat(place, asker.id), excuse);
  if (instead && !instead.ok && instead.code !== "REFUSED") return instead;
  return accept(instead?.ok ? `Sent to the asker directly instead: ${refusal}` : `Not delivered: ${refusal}`);
}

async function sendDirectly(round: Round, chat: Sent<Place>, why: string): Promise<Sent<null>> {
  if (!chat.ok) return chat;
  return showWithCharts(round, "direct", chat.value, (pictures) => awayFromThread(round, pictures, why));
}

async function showWithCharts(round: Round, slot: AnswerSlot, place: Place, write: (pictures: Pictures) => Message) {
  const pictures = await uploadOnce(round, place);
  return pictures.ok ? show(round, slot, place, write(pictures.value)) : pictures;
}

/** An answer is a new message, since an edit notifies nobody. Only what happens to it afterwards is an edit. */
async function show(round: Round, slot: AnswerSlot, place: Place, message: Message): Promise<Sent<null>> {
  const { outbox, stored } = round;
  const again = postingOf(round, `${slot}-again`, place);
  if (again.id === undefined) {
    const shown = await postOnce(outbox, postingOf(round, slot, place), message);
    if (shown.ok || shown.code !== "MESSAGE_GONE") return shown;
    // It was deleted, or this workspace allows no edits. A post that held the whole answer has said all that there is.
    if (outbox.find && !abilitiesOf(place).answersInPlace && !isAmended(stored)) return accept(null);
  }
  const shown = await postOnce(outbox, again, message);
  return !shown.ok && shown.code === "MESSAGE_GONE" ? accept(null) : shown;
}

function messageOf({ kind, stored }: Round, view: View): Message {
  return kind.message(stored.run.command.job, stored, view);
}

/** An answer as its asker gets it, away from the thread where they asked. */
function awayFromThread(round: Round, pictures: Pictures, why: string): Message {
  const message = messageOf(round, { pictures });
  return {
    ...message,
    parts: [{ kind: "list", title: why, items: [round.stored.run.command.question] }, ...message.parts],
  };
}

/** All that the thread gets of a private answer: a note, until its asker shares it. */
function threadNote(round: Round, sentDirectly: boolean): Message {
  const { stored } = round;
  const [shared] = eventsOf(stored.state, "shared");
  const grant = grantOf(stored.state);
  const approval: Part[] =
    grant?.offer.approvers && grant.status.is !== "approved"
      ? [
          { kind: "notice", tone: "info", text: `Running it in full needs a member of ${grant.offer.approvers}.` },
          { kind: "buttons", buttons: [button("review", stored.run.id, "Review")] },
        ]
      : [];
  if (shared) {
    const message = messageOf(round, { pictures: round.delivery().pictures ?? {}, sharedCopy: true });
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
