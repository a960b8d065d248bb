import { accept } from "../core/refusal.ts";
import type { Place } from "../runs/place.ts";
import type { Message } from "../messages/message.ts";
import type { Outbox, Sent, Urgency } from "../messages/platform.ts";

export const LEASE_LOST = { ok: false, code: "RETRY", message: "Another worker took the delivery over." } as const;

/** It stays true where a crash leaves it standing above the message that it announced. */
const NOTICE = "My reply follows.";

/** A message's id; null once a post was attempted, which may or may not have been made; undefined before that. */
export type PostId = string | null | undefined;

/** One message's place on a platform, and its record on the ledger. */
export interface Posting {
  readonly place: Place;
  readonly tag: string;
  /** No attempt was made before this. */
  readonly since: Date;
  readonly id: PostId;
  /** Stores the id. False when another worker has taken over. */
  record(id: PostId): Promise<boolean>;
  /** Is told that an earlier attempt was not found, and so may yet arrive. */
  onDoubt?(): void;
}

type Poster = Pick<Outbox, "post" | "find" | "update" | "deleteMessage">;

/**
 * Shows `message` in the one post that has this tag, making the post if there is none and editing it if there is.
 * The intent is stored first, so after a crash or a lost reply the post is looked for before it is made again.
 *
 * Where posts cannot be looked for, a one-line notice is posted, and only the one whose id is stored becomes the
 * message. So all that can be doubled there is the notice, whose notification already carries the summary.
 */
export async function postOnce(
  outbox: Poster,
  posting: Posting,
  message: Message,
  urgency: Urgency = "final",
): Promise<Sent<null>> {
  const { place, tag } = posting;
  const earlier = await earlierPost(outbox, posting);
  if (!earlier.ok) return earlier;
  if (earlier.value !== posting.id && !(await posting.record(earlier.value))) return LEASE_LOST;
  if (earlier.value !== null) return outbox.update(place, earlier.value, message, urgency);

  const posted = await outbox.post(place, outbox.find ? message : noticeOf(message), tag);
  if (!posted.ok) {
    if (posted.code !== "UNCERTAIN" && posting.id === undefined) await posting.record(undefined);
    return posted;
  }
  const isRecorded = await posting.record(posted.value);
  if (outbox.find) return isRecorded ? accept(null) : LEASE_LOST;
  if (isRecorded) return outbox.update(place, posted.value, message, "final");
  await outbox.deleteMessage?.(place, posted.value);
  return LEASE_LOST;
}

/** It has the message's label and thumbs, since Teams does not say that an edit can add them. */
function noticeOf(message: Message): Message {
  const buttons = message.parts.flatMap((part) => (part.kind === "buttons" ? part.buttons : []));
  const thumbs = buttons.filter(({ thumb }) => thumb);
  return {
    ...message,
    parts: [
      { kind: "text", text: NOTICE },
      ...(thumbs.length > 0 ? [{ kind: "buttons", buttons: thumbs } as const] : []),
    ],
  };
}

/** The id of the post that was made already, or null if none is known or found. */
export async function earlierPost(outbox: Poster, posting: Posting): Promise<Sent<string | null>> {
  if (posting.id !== null || !outbox.find) return accept(posting.id ?? null);
  const found = await outbox.find(posting.place, posting.tag, posting.since);
  // Where the thread may not be read, a second message is better than none.
  if (!found.ok) return found.code === "REFUSED" ? accept(null) : found;
  if (found.value.length === 0) posting.onDoubt?.();
  return accept(found.value[0] ?? null);
}
