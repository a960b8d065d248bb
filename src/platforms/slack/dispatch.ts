import { createHash } from "node:crypto";
import type { ReceiverEvent } from "@slack/bolt";
import type { Logger } from "pino";
import { messageOf } from "../../core/text.ts";
import type { Message } from "../../messages/message.ts";
import type { Inbox, Outbox, Said, Visit } from "../../messages/platform.ts";
import type { Place } from "../../runs/place.ts";
import { createCache } from "../common/cache.ts";
import { attachmentsOf } from "./attachments.ts";
import type { Connection } from "./connection.ts";
import { decodeText, mentionedIn } from "./decode-text.ts";
import { greet } from "./greet.ts";
import { fillHomeTab, publishHome } from "./home-tab.ts";
import { type Incoming, parseDeletion, parseEvent } from "./parse-event.ts";
import { replyPrivately } from "./reply-privately.ts";
import { isSampleButton, pressSample } from "./samples.ts";
import { parseGroupChange } from "./user-groups.ts";

/** Rejects, leaving the event unacknowledged, unless the inbox took it or it is to be ignored. */
export type Dispatch = (event: Pick<ReceiverEvent, "body" | "ack">) => Promise<void>;

type Written = Extract<Incoming, { text: string }>;

export function createDispatch(connection: Connection, inbox: Inbox, outbox: Outbox): Dispatch {
  const replied = createCache<true>();
  const heard = createCache<{ readonly as: string; readonly reply: Promise<Message | null> }>();

  /** A mention comes as two kinds of event. The later shares the outcome of the earlier, unless that is a failure. */
  async function hear(incoming: Incoming): Promise<Message | null> {
    const tell = () => tellInbox(connection, inbox, incoming);
    if (incoming.kind !== "said" || incoming.direct) return tell();
    const twin = heard.get(keyOf(incoming));
    if (twin && twin.as !== incoming.as) return twin.reply.catch(tell);
    const reply = tell();
    heard.set(keyOf(incoming), { as: incoming.as, reply });
    return reply;
  }

  /** Copies and retries of one message get one private reply between them. */
  function isFirstReply(incoming: Incoming): boolean {
    if (incoming.kind !== "said") return true;
    const key = keyOf(incoming);
    if (replied.get(key)) return false;
    replied.set(key, true);
    return true;
  }

  return async (event) => {
    const change = parseGroupChange(event.body);
    if (change) await inbox.groupChanged(change);
    const deleted = parseDeletion(event.body);
    if (deleted) {
      const place = { platform: "slack", workspace: connection.self.teamId, channel: deleted.channel } as const;
      await inbox.deleted({ place, messageId: deleted.ts });
    }
    const incoming = parseEvent(event.body, connection.self.userId);
    if (incoming?.kind === "pressed" && isSampleButton(incoming.buttonId)) {
      await acknowledge(event, connection.log);
      return replyPrivately(connection, incoming, await pressSample(connection, incoming.channel, incoming.buttonId));
    }
    const reply = incoming && (await hear(incoming));
    await acknowledge(event, connection.log);
    if (incoming?.kind === "pressed" && incoming.inHomeTab && reply) return publishHome(connection, incoming, reply);
    if (incoming && reply && isFirstReply(incoming)) await replyPrivately(connection, incoming, reply);
    await fillHomeTab(event.body, connection, inbox).catch((error: unknown) =>
      connection.log.warn(`The Home tab was not filled. ${messageOf(error)}`),
    );
    await greet(event.body, connection, inbox, outbox).catch((error: unknown) =>
      connection.log.warn(`A greeting was left out. ${messageOf(error)}`),
    );
  };
}

function keyOf({ channel, ts, text }: Written): string {
  return `${channel} ${ts} ${createHash("sha256").update(text).digest("hex")}`;
}

async function tellInbox(connection: Connection, inbox: Inbox, incoming: Incoming): Promise<Message | null> {
  switch (incoming.kind) {
    case "said":
      return inbox.said(await saidOf(connection, incoming));
    case "overheard": {
      const place = placeOf(connection, incoming, false);
      await inbox.overheard({ place, authorId: incoming.user, read: () => saidOf(connection, incoming) });
      return null;
    }
    case "pressed":
      return inbox.pressed({
        ...(await visitOf(connection, incoming)),
        buttonId: incoming.buttonId,
        text: incoming.typed,
        values: incoming.values,
      });
    case "stopped":
      return inbox.stopped(await visitOf(connection, incoming));
  }
}

async function saidOf(connection: Connection, written: Written): Promise<Said> {
  const { self, directory } = connection;
  const mentioned = mentionedIn(written.text).filter((id) => id !== self.userId);
  const [visit, names, attachments] = await Promise.all([
    visitOf(connection, written),
    directory.names(mentioned),
    written.files && attachmentsOf(connection.api, written.files),
  ]);
  const text = decodeText(written.text, self.userId, names);
  return { ...visit, messageId: written.ts, text, ...(attachments && { attachments }) };
}

async function visitOf(connection: Connection, incoming: Incoming): Promise<Visit> {
  const { directory } = connection;
  const [person, sharedChannel] = await Promise.all([
    directory.person(incoming.user, incoming.userTeam),
    !incoming.direct && directory.isShared(incoming.channel, incoming.shared),
  ]);
  const shared = incoming.direct ? person.outsider === "external" : sharedChannel;
  return { place: placeOf(connection, incoming, shared), person };
}

/** An event from a shared channel can carry the other organisation's team id. */
function placeOf({ self }: Connection, { channel, thread, direct }: Incoming, shared: boolean): Place {
  return { platform: "slack", workspace: self.teamId, channel, thread, direct, shared };
}

async function acknowledge(event: Pick<ReceiverEvent, "ack">, log: Logger): Promise<void> {
  try {
    await event.ack();
  } catch (error) {
    log.warn(`A Slack event was handled, but the acknowledgement was lost: ${messageOf(error)}`);
  }
}
