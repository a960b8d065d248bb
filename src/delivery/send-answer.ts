import { isDiverted } from "../access/audience.ts";
import { eventsOf } from "../agent/run-state.ts";
import { accept } from "../core/refusal.ts";
import { type Place, threadKey } from "../runs/place.ts";
import { finalMessage } from "../kinds/final-message.ts";
import type { Pictures } from "../kinds/question/answer-message.ts";
import type { Message } from "../messages/message.ts";
import type { Sent } from "../messages/platform.ts";
import { awayFromThread, threadNote } from "../messages/private-answer.ts";
import { LEASE_LOST, postOnce } from "./post-once.ts";
import { type AnswerSlot, isAmended, postingOf, type Round } from "./round.ts";
import { uploadOnce } from "./upload-once.ts";

const WHY_HERE = "This answer is not for everyone who can read where you asked, so it is here.";

/** Delivers the last word on a run to its audience. The value says what went permanently wrong, if anything did. */
export async function sendAnswer(
  round: Round,
  { why = WHY_HERE, toAskerAlone = false } = {},
): Promise<Sent<string | null>> {
  const { place, asker, handOver, unattended } = round.stored.run.command;
  const isPrivate = isDiverted(toAskerAlone ? "asker" : round.stored.state.ending?.audience, place);
  const chat = isPrivate ? await round.outbox.directChat(place, asker.id) : null;
  if (chat && !chat.ok && chat.code !== "REFUSED") return chat;
  // Where one person has the platform to themselves, the thread is their direct chat.
  if (chat && !(chat.ok && threadKey(chat.value) === threadKey(place))) {
    const sent = await sendDirectly(round, chat, why);
    if (!sent.ok && sent.code !== "REFUSED") return sent;
    const isShared = eventsOf(round.stored.state, "shared").length > 0;
    const note = threadNote(round.stored, round.delivery().pictures ?? {}, sent.ok);
    const needsNote = isShared || !(handOver || unattended);
    const noted = needsNote ? await show(round, isShared ? "shared" : "thread", place, note) : accept(null);
    if (!noted.ok && noted.code !== "REFUSED") return noted;
    return accept(sent.ok ? null : `The direct message was refused: ${sent.message}`);
  }

  let refusal = round.delivery().threadRefused;
  if (refusal === undefined) {
    const sent = await showWithCharts(round, "thread", place, (pictures) => finalMessage(round.stored, pictures));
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
  return showWithCharts(round, "direct", chat.value, (pictures) => awayFromThread(round.stored, pictures, why));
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
    if (outbox.find && !outbox.answersInPlace && !isAmended(stored)) return accept(null);
  }
  const shown = await postOnce(outbox, again, message);
  return !shown.ok && shown.code === "MESSAGE_GONE" ? accept(null) : shown;
}
