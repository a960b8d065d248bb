// A press of Teams' own thumbs names only the message, so the buttons that they stand for are kept under its id.
import { z } from "zod";
import { parseJson } from "../../core/json.ts";
import { findMemo, keepMemo } from "../../ledger/teams-memos.ts";
import type { Message } from "../../messages/message.ts";
import type { Place } from "../../runs/place.ts";
import { thumbsOf } from "../common/thumbs.ts";
import type { Connection } from "./connection.ts";

const KEPT = z.object({ up: z.string(), down: z.string(), thread: z.string().nullable() });
const FORM = z.object({ feedbackText: z.string() });
/** The form's fields come as JSON in a string or, by the SDK's types, as an object. */
const SUBMITTED = z.object({
  actionName: z.literal("feedback"),
  actionValue: z.object({
    reaction: z.enum(["like", "dislike"]),
    feedback: z
      .preprocess((form) => (typeof form === "string" ? parseJson(form) : form), FORM)
      .optional()
      .catch(undefined),
  }),
});

export interface Feedback {
  readonly messageId: string;
  readonly thumb: "up" | "down";
  readonly text: string | undefined;
}

const keyOf = ({ channel }: Place, messageId: string) => `thumbs ${JSON.stringify([channel, messageId])}`;

/** Never throws: the message is out by now, and a fault would have it sent again. */
export async function keepThumbs({ ledger, log }: Connection, place: Place, id: string, message: Message) {
  const thumbs = thumbsOf(message);
  if (!thumbs) return;
  const kept = JSON.stringify({ up: thumbs.up.id, down: thumbs.down.id, thread: place.thread });
  await keepMemo(ledger, keyOf(place, id), kept).catch((err: unknown) =>
    log.warn({ err }, "Teams' own thumbs on a message will not be counted"),
  );
}

/** Reads the value of a `message/submitAction`. */
export function feedbackOf(value: unknown, messageId: string | null | undefined): Feedback | null {
  const given = SUBMITTED.safeParse(value).data?.actionValue;
  if (!given || !messageId) return null;
  return { messageId, thumb: given.reaction === "like" ? "up" : "down", text: given.feedback?.feedbackText };
}

/** The press that feedback amounts to, or null if its message is not known. */
export async function asPress({ ledger }: Connection, place: Place, { messageId, thumb, text }: Feedback) {
  const memo = await findMemo(ledger, keyOf(place, messageId));
  if (memo === null) return null;
  const kept = KEPT.parse(JSON.parse(memo));
  return { buttonId: kept[thumb], text, place: { ...place, thread: kept.thread } };
}
