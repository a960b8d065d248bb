// A private reply is shown in the personal chat, but its buttons must act on the thread in which it was asked for.
import { z } from "zod";
import type { Message, Part } from "../../messages/message.ts";
import type { Pressed } from "../../messages/platform.ts";
import type { Person, Place } from "../../runs/place.ts";
import { isSigned, sign, type Signer } from "./signature.ts";

const WRAPPED = /^([\w-]{43}) (\{.*)$/s;
const ORIGIN = z.object({ id: z.string(), channel: z.string(), thread: z.string().nullable(), shared: z.boolean() });

/** Signs the place into each button's id, for this person alone. */
export function withOrigin(
  message: Message,
  { channel, thread, shared }: Place,
  person: Person,
  signer: Signer,
): Message {
  const wrap = (id: string) => {
    const origin = JSON.stringify({ id, channel, thread, shared });
    return `${sign(signer, ["button", origin, person.id])} ${origin}`;
  };
  const parts = message.parts.map((part): Part =>
    part.kind === "buttons"
      ? { ...part, buttons: part.buttons.map((button) => ({ ...button, id: wrap(button.id) })) }
      : part,
  );
  return { ...message, parts };
}

/** The press as if made where its button came from. Any other is returned as it is. */
export function atOrigin(press: Pressed, signer: Signer): Pressed {
  const [, signature = "", origin = ""] = WRAPPED.exec(press.buttonId) ?? [];
  if (!isSigned(signer, ["button", origin, press.person.id], signature)) return press;
  const { id, ...where } = ORIGIN.parse(JSON.parse(origin));
  return { ...press, buttonId: id, place: { ...press.place, ...where, direct: false } };
}
