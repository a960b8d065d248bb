// Teams has no message that only one member of a channel sees, so a private reply goes to the personal chat.
import type { Message, Part } from "../../messages/message.ts";
import { accept } from "../../core/refusal.ts";
import type { Person, Place } from "../../runs/place.ts";
import { tryTwice } from "../common/try-again.ts";
import { withOrigin } from "./button-origin.ts";
import type { Connection } from "./connection.ts";
import { openPersonalChat } from "./directory.ts";
import { paginate } from "./render.ts";
import { postActivity, send, updateActivity } from "./send.ts";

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
  const chat = place.direct ? accept(place) : await tryTwice(() => openPersonalChat(connection, place, person.id));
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
    const sent = await tryTwice(() =>
      send(connection, chat.value, page, (activity) => postActivity(connection, chat.value, activity)),
    );
    if (!sent.ok) return missed(sent.message);
  }
  return true;
}
