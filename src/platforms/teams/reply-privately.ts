// Teams has no message that only one member of a channel sees, so a private reply goes to the personal chat.
import { setTimeout as sleep } from "node:timers/promises";
import type { Message, Part } from "../../messages/message.ts";
import { accept } from "../../core/refusal.ts";
import type { Person, Place } from "../../runs/place.ts";
import { withOrigin } from "./button-origin.ts";
import type { Connection } from "./connection.ts";
import { openPersonalChat } from "./directory.ts";
import type { Called } from "./faults.ts";
import { paginate } from "./render.ts";
import { postActivity, send, updateActivity } from "./send.ts";

const USUAL_WAIT_MS = 500;
const LONGEST_WAIT_MS = 5_000;
/** A timer can fire just before the pause that it waits for is over. */
const TIMER_MARGIN_MS = 20;

const PREFACE: Part = {
  kind: "notice",
  tone: "info",
  text: "You asked for this in another conversation. Only you can see it here.",
};

/** Whether all of the reply reached the person. It begins in place of the card `replacing`, if that is still there. */
export async function replyPrivately(
  connection: Connection,
  place: Place,
  person: Person,
  reply: Message,
  replacing?: { readonly place: Place; readonly id: string },
): Promise<boolean> {
  const missed = (reason: string) => {
    connection.log.warn({ channel: place.channel }, `A private reply was not delivered. ${reason}`);
    return false;
  };
  const chat = place.direct ? accept(place) : await persist(() => openPersonalChat(connection, place, person.id));
  if (!chat.ok) return missed(chat.message);
  const prefaced = { ...reply, parts: [PREFACE, ...reply.parts] };
  const pages = paginate(place.direct ? reply : withOrigin(prefaced, place, person, connection.settings));
  const replaced =
    replacing &&
    pages[0] &&
    (await send(connection, replacing.place, pages[0], (activity) =>
      updateActivity(connection, replacing.place, replacing.id, activity),
    ));
  for (const page of pages.slice(replaced?.ok ? 1 : 0)) {
    const sent = await persist(() =>
      send(connection, chat.value, page, (activity) => postActivity(connection, chat.value, activity)),
    );
    if (!sent.ok) return missed(sent.message);
  }
  return true;
}

/** No worker stands behind a reply to something that a person just did, so it gets one more try here. */
export async function persist<Value>(call: () => Promise<Called<Value>>): Promise<Called<Value>> {
  const called = await call();
  if (called.ok || called.code !== "RETRY") return called;
  await sleep(Math.min(called.retryAfterMs ?? USUAL_WAIT_MS, LONGEST_WAIT_MS) + TIMER_MARGIN_MS);
  return call();
}
