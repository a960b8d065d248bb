import { isDeepStrictEqual } from "node:util";
import type { Message } from "../../messages/message.ts";
import { accept, refuse } from "../../core/refusal.ts";
import type { Place } from "../../runs/place.ts";
import type { Connection } from "./connection.ts";
import type { Outgoing } from "./connector.ts";
import type { Called } from "./faults.ts";
import { keepThumbs } from "./feedback.ts";
import { squeezed, withPictures } from "./pictures.ts";
import { render } from "./render.ts";

export async function postActivity({ api }: Connection, place: Place, activity: Outgoing): Promise<Called<string>> {
  const sent = await api.write(place, (connector, conversation) => connector.send(conversation, activity));
  // It may have been made, so no plainer one must follow it.
  if (!sent.ok) return sent.code === "UNCERTAIN" ? { ...sent, blamesContent: false } : sent;
  return sent.value.id ? accept(sent.value.id) : refuse("UNCERTAIN", "Teams did not name the new message.");
}

export async function updateActivity(
  { api }: Connection,
  place: Place,
  id: string,
  activity: Outgoing,
): Promise<Called<string>> {
  const sent = await api.write(place, (connector, conversation) => connector.update(conversation, id, activity));
  return sent.ok ? accept(id) : sent;
}

export async function deleteActivity({ api }: Connection, place: Place, id: string): Promise<Called<null>> {
  const removed = await api.write(place, (connector, conversation) => connector.remove(conversation, id));
  return removed.ok || removed.code === "MESSAGE_GONE" ? accept(null) : removed;
}

/** Sends the richest form of a message that Teams takes. A fault that is not about the content ends the attempt. */
export async function send(
  connection: Connection,
  place: Place,
  message: Message,
  call: (activity: Outgoing) => Promise<Called<string>>,
): Promise<Called<string>> {
  const whole = await withPictures(connection, message);
  let activity = render(whole, "rich");
  let called = await call(activity);
  for (const form of ["squeezed", "pictureless", "simple"] as const) {
    if (called.ok || !called.blamesContent) break;
    const plainer = render(form === "squeezed" ? await squeezed(whole) : whole, form);
    if (isDeepStrictEqual(plainer, activity)) continue;
    connection.log.warn({ form }, `Sending a plainer card. ${called.message}`);
    activity = plainer;
    called = await call(activity);
  }
  if (called.ok) await keepThumbs(connection, place, called.value, message);
  return called;
}
