import type { MessageMetadata } from "@slack/web-api";
import type { Sent } from "../../messages/platform.ts";
import { accept } from "../../core/refusal.ts";
import type { Place, Remark } from "../../runs/place.ts";
import type { Api } from "./api.ts";
import { clip } from "../common/clip.ts";
import type { Connection } from "./connection.ts";
import { decodeText, mentionedIn } from "./decode-text.ts";
import { LIMITS } from "./limits.ts";
import { isFromPerson } from "./parse-event.ts";

interface Entry {
  readonly ts?: string;
  readonly user?: string;
  readonly bot_id?: string;
  readonly subtype?: string;
  readonly text?: string;
  readonly blocks?: readonly object[];
  readonly files?: readonly { readonly id?: string }[];
  readonly metadata?: { readonly event_type?: string; readonly event_payload?: { readonly tag?: unknown } };
}

interface Page {
  readonly messages?: readonly Entry[];
  readonly response_metadata?: { readonly next_cursor?: string };
}

const EVENT_TYPE = "footnote_message";
/** Our clock and Slack's need not agree. */
const CLOCK_MARGIN_MS = 300_000;

export function metadataFor(tag: string): MessageMetadata {
  return { event_type: EVENT_TYPE, event_payload: { tag } };
}

export function findTagged(
  { api, self }: Connection,
  place: Place,
  tag: string,
  since: Date,
): Promise<Sent<readonly string[]>> {
  return findEntries(api, place, since, (entry) => tagOf(entry, self) === tag);
}

/** Footnote's own messages among the latest there. */
export async function listTagged(
  { api, self }: Connection,
  place: Place,
): Promise<Sent<{ ts: string; tag: string }[]>> {
  const read = await readEntries(api, place, {}, () => false);
  if (!read.ok) return read;
  return accept(
    read.value.flatMap((entry) => {
      const tag = tagOf(entry, self);
      return entry.ts && typeof tag === "string" ? [{ ts: entry.ts, tag }] : [];
    }),
  );
}

function tagOf({ user, bot_id, metadata }: Entry, self: Connection["self"]): unknown {
  const isOurs = user === self.userId || (bot_id !== undefined && bot_id === self.botId);
  return isOurs && metadata?.event_type === EVENT_TYPE ? metadata.event_payload?.tag : undefined;
}

/** The id of the message there that shows a file, or null if there is none. */
export async function findShared(api: Api, place: Place, fileId: string, since: Date): Promise<Sent<string | null>> {
  const found = await findEntries(api, place, since, ({ files = [] }) => files.some(({ id }) => id === fileId));
  return found.ok ? accept(found.value[0] ?? null) : found;
}

async function findEntries(
  api: Api,
  place: Place,
  since: Date,
  isIt: (entry: Entry) => boolean,
): Promise<Sent<readonly string[]>> {
  const oldest = (Math.max(0, since.getTime() - CLOCK_MARGIN_MS) / 1_000).toFixed(6);
  const read = await readEntries(api, place, { oldest }, (entries) => entries.some(isIt));
  return read.ok ? accept(read.value.filter(isIt).flatMap(({ ts }) => ts ?? [])) : read;
}

/** A message's blocks as JSON, in which the id of each file that it shows appears. Null if it is not there. */
export async function readBlocks(api: Api, place: Place, ts: string): Promise<Sent<string | null>> {
  const read = await readEntries(api, place, { oldest: ts, latest: ts, inclusive: true }, () => true);
  if (!read.ok) return read;
  const entry = read.value.find((each) => each.ts === ts);
  return accept(entry ? JSON.stringify(entry.blocks ?? []) : null);
}

export async function readRemarks(
  { api, self, directory }: Connection,
  place: Place,
  messageId: string | null,
  most: number,
): Promise<Sent<readonly Remark[]>> {
  if (most <= 0 || (messageId !== null && messageId === place.thread)) return accept([]);
  const isRemark = (entry: Entry): boolean =>
    isFromPerson(entry, self.userId) &&
    Boolean(entry.text) &&
    (messageId === null || Number(entry.ts) < Number(messageId));
  // A channel comes newest first, but a thread oldest first, so a thread must be read to its end.
  const isEnough = (entries: readonly Entry[]): boolean =>
    place.thread === null && entries.filter(isRemark).length >= most;
  const read = await readEntries(api, place, { latest: messageId ?? undefined }, isEnough);
  if (!read.ok) return read;

  const latest = read.value.filter(isRemark).slice(-most);
  const people = [...latest.flatMap(({ user }) => user ?? []), ...latest.flatMap(({ text = "" }) => mentionedIn(text))];
  const names = await directory.names(people.filter((id) => id !== self.userId));
  const remarks = latest.map(({ user = "", text = "" }) => ({
    author: names.get(user) ?? "Someone",
    text: clip(decodeText(text, self.userId, names), LIMITS.remark),
  }));
  return accept(remarks.filter(({ text }) => text !== ""));
}

/** The messages of a thread, or of the top level of a chat, oldest first. */
async function readEntries(
  api: Api,
  { channel, thread }: Place,
  range: { readonly oldest?: string; readonly latest?: string; readonly inclusive?: boolean },
  isEnough: (entries: readonly Entry[]) => boolean,
): Promise<Sent<readonly Entry[]>> {
  // Slack repeats a thread's parent on every page.
  const entries = new Map<string | undefined, Entry>();
  let cursor: string | undefined;
  for (let pages = 0; pages < LIMITS.historyPages; pages++) {
    const query = { channel, ...range, cursor, limit: LIMITS.historyPage, include_all_metadata: true };
    const page = await (thread === null
      ? api.read<Page>("conversations.history", (client) => client.conversations.history(query))
      : api.read<Page>("conversations.replies", (client) => client.conversations.replies({ ...query, ts: thread })));
    if (!page.ok) return page.error === "thread_not_found" ? accept([]) : page;

    for (const entry of page.value.messages ?? []) entries.set(entry.ts, entry);
    cursor = page.value.response_metadata?.next_cursor;
    if (!cursor || isEnough([...entries.values()])) break;
  }
  return accept([...entries.values()].sort((a, b) => Number(a.ts) - Number(b.ts)));
}
