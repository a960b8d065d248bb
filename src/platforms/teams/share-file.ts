import { type Posting, postOnce } from "../../delivery/post-once.ts";
import type { Message, Part } from "../../messages/message.ts";
import type { FileShare, Outbox, Sent } from "../../messages/platform.ts";
import { accept, refuse } from "../../core/refusal.ts";
import { dropMemo, findMemo, keepMemo } from "../../ledger/teams-memos.ts";
import type { Place } from "../../runs/place.ts";
import { clip } from "../common/clip.ts";
import type { Connection } from "./connection.ts";
import { nameIn, openPersonalChat } from "./directory.ts";
import { linkTo } from "./download.ts";
import { inertOutsideCard } from "./inert.ts";
import { LIMITS } from "./limits.ts";
import { activityOf, render } from "./render.ts";
import { deleteActivity, postActivity, updateActivity } from "./send.ts";
import { sign } from "./signature.ts";

/**
 * A bot can hand over a file only in a personal chat, with the person's consent. Anyone who holds a link can use it,
 * so one is given only for a file that is meant for a thread, where that chat is closed to Footnote.
 */
export async function shareFile(
  connection: Connection,
  outbox: Outbox,
  place: Place,
  share: FileShare,
): Promise<Sent<null>> {
  const { file, tag } = share;
  const comment = clip(share.comment, LIMITS.fileComment);
  const tell = async (note: string, ...more: Part[]): Promise<Sent<null>> => {
    const { ledger } = connection;
    const key = postKey(place, tag);
    const posting: Posting = {
      place,
      tag,
      since: new Date(),
      id: await findMemo(ledger, key),
      record: async (id) => !id || (await keepMemo(ledger, key, id)) === id,
    };
    const parts: Part[] = [{ kind: "text", text: comment }, { kind: "notice", tone: "info", text: note }, ...more];
    const told = await postOnce(outbox, posting, { summary: comment || file.name, parts });
    if (told.ok || told.code !== "MESSAGE_GONE") return told;
    await dropMemo(ledger, key);
    return refuse("RETRY", "The new message was deleted before it could be filled in.");
  };

  const offered = await offer(connection, place, { ...share, comment });
  if (offered.ok) {
    if (place.direct) return offered;
    const recipient = (await nameIn(connection, place, share.recipientId)) ?? "the person who asked";
    const told = await tell(`Teams takes files only in personal chats, so I sent ${file.name} to ${recipient}.`);
    return told.ok || told.code === "REFUSED" ? offered : told;
  }
  if (offered.code !== "REFUSED" || place.direct) return offered;

  const url = linkTo(connection, file.id);
  if (!url) return refuse("REFUSED", `${offered.message} With FOOTNOTE_PUBLIC_URL set, a link would be given instead.`);
  const label = `Download ${clip(file.name, LIMITS.buttonLabel)}`;
  return tell(`Anyone who has this link can use it for ${LIMITS.linkHours} hours.`, { kind: "link", label, url });
}

/** Replaces the card in the thread and deletes any offer still open. A copy in someone's OneDrive is out of reach. */
export async function unshareFile(
  connection: Connection,
  place: Place,
  share: Omit<FileShare, "file" | "comment">,
  note: Message,
): Promise<Sent<null>> {
  const { ledger } = connection;
  const told = await findMemo(ledger, postKey(place, share.tag));
  const replaced = told === null ? null : await updateActivity(connection, place, told, render(note, "rich"));
  if (replaced && !replaced.ok && replaced.code !== "MESSAGE_GONE") return replaced;

  const offered = await findMemo(ledger, offerKey(share.handle, share));
  if (offered === null) return accept(null);
  const chat = place.direct ? accept(place) : await openPersonalChat(connection, place, share.recipientId);
  return chat.ok ? deleteActivity(connection, chat.value, offered) : chat;
}

function postKey(place: Place, tag: string): string {
  return `post ${JSON.stringify([place.channel, place.thread, tag])}`;
}

function offerKey(fileId: string, { tag, recipientId }: Pick<FileShare, "tag" | "recipientId">): string {
  return `offer ${JSON.stringify([fileId, tag, recipientId])}`;
}

/** A lost reply can leave two of these cards. They stand for one offer, and the file is saved once between them. */
async function offer(connection: Connection, place: Place, share: FileShare): Promise<Sent<null>> {
  const { ledger, settings } = connection;
  const { file, tag, recipientId, comment } = share;
  const key = offerKey(file.id, share);
  if (await findMemo(ledger, key)) return accept(null);
  const chat = place.direct ? accept(place) : await openPersonalChat(connection, place, recipientId);
  if (!chat.ok) return chat;

  const signature = sign(settings, ["consent", file.id, tag, recipientId]);
  const content = {
    description: inertOutsideCard(comment),
    sizeInBytes: file.bytes,
    acceptContext: { file: file.id, tag, signature },
    declineContext: {},
  };
  const card = { contentType: "application/vnd.microsoft.teams.card.file.consent", name: file.name, content };
  const posted = await postActivity(connection, chat.value, activityOf(comment || file.name, card));
  if (!posted.ok) return posted;
  await keepMemo(ledger, key, posted.value);
  return accept(null);
}
