import type { Inbox } from "../../messages/platform.ts";
import { shorten } from "../../core/text.ts";
import { addEntry, replaceEntry } from "../../ledger/console.ts";
import type { Session } from "../../ledger/session.ts";
import { LIMITS } from "./limits.ts";
import type { EntryBody } from "./protocol.ts";
import { placeAt, roomOf, type Seat } from "./seat.ts";

interface TypedQuestion {
  /** Chosen by the page, and the same each time that it sends this question. */
  readonly id: string;
  readonly thread: string;
  readonly text: string;
}

/**
 * The question is stored before the inbox hears it, so that it stands above its answer. Every step can be repeated,
 * and a repeat goes by what was stored first.
 */
export async function takeQuestion(
  typed: TypedQuestion,
  { ledger, inbox, seat }: { ledger: Session; inbox: Inbox; seat: Seat },
): Promise<void> {
  const room = roomOf(seat);
  const { id } = typed;
  const { thread, body } = await addEntry<EntryBody>(ledger, {
    room,
    id,
    thread: typed.thread,
    title: titleOf(typed.text),
    body: { kind: "question", text: typed.text, received: false },
  });
  if (body.kind !== "question" || body.received) return;

  const message = await inbox.said({
    place: placeAt(seat, thread),
    person: seat.person,
    messageId: id,
    text: body.text,
  });
  if (message)
    await addEntry<EntryBody>(ledger, { room, id: `${id}:reply`, thread, body: { kind: "message", message } });
  await replaceEntry(ledger, room, id, { ...body, received: true } satisfies EntryBody);
}

function titleOf(text: string): string {
  return shorten(text.replace(/[\s\p{Cc}]+/gu, " ").trim(), LIMITS.titleLength) || "Empty question";
}
