import { accept, refuse } from "../../core/refusal.ts";
import type { Message } from "../../messages/message.ts";
import type { Outbox, Sent, Whereabouts } from "../../messages/platform.ts";
import type { Place } from "../../runs/place.ts";
import { withoutPicture } from "../common/fit.ts";
import { createProgressShare } from "../common/progress-share.ts";
import type { Api } from "./api.ts";
import type { Connection } from "./connection.ts";
import { shareFile, stageFile } from "./files.ts";
import { createUpload } from "./upload.ts";
import { clearHeard, markHeard } from "./heard.ts";
import { findTagged, metadataFor, readBlocks, readRemarks } from "./history.ts";
import { LIMITS } from "./limits.ts";
import type { Content } from "./render.ts";
import { AS_WRITTEN, send } from "./send.ts";
import { deleteFile, deleteMessage, unshareFile } from "./take-back.ts";

export function createOutbox(connection: Connection): Outbox {
  const { api } = connection;
  const progressShare = createProgressShare(LIMITS);

  const outbox: Outbox = {
    progressIntervalMs: LIMITS.progressIntervalMs,

    async post({ channel, thread }, message, tag) {
      const post = (content: Content) =>
        api.write(`chat.postMessage ${channel}`, (client) =>
          client.chat.postMessage({
            ...content,
            ...AS_WRITTEN,
            channel,
            thread_ts: thread ?? undefined,
            metadata: metadataFor(tag),
            mrkdwn: false,
            unfurl_links: false,
            unfurl_media: false,
          }),
        );
      const sent = await send(message, post, connection);
      if (!sent.ok) return sent;
      return sent.value.ts ? accept(sent.value.ts) : refuse("UNCERTAIN", "Slack did not name the new message.");
    },

    async update(place, ts, message, urgency) {
      const { channel } = place;
      const retryAfterMs = urgency === "progress" ? progressShare.take(Date.now()) : 0;
      if (retryAfterMs > 0) return { ...refuse("RETRY", "Progress is giving way to answers."), retryAfterMs };

      const update = async (content: Content) => {
        const called = await api.write("chat.update", (client) =>
          client.chat.update({ ...content, ...AS_WRITTEN, channel, ts }),
        );
        progressShare.record(Date.now(), called.ok ? undefined : called.retryAfterMs);
        return called;
      };
      const editable = await withNoNewPicture(api, place, ts, message);
      const sent = editable.ok ? await send(editable.value, update, connection) : editable;
      return sent.ok ? accept(null) : sent;
    },

    async directChat(place, personId) {
      const opened = await api.read("conversations.open", (client) => client.conversations.open({ users: personId }));
      if (!opened.ok) return opened;
      const channel = opened.value.channel?.id;
      if (!channel) return refuse("REFUSED", "Slack opened no direct chat with that person.");
      return accept({ ...place, channel, thread: null, direct: true, shared: false });
    },

    markHeard: (place, ts) => markHeard(connection, place, ts),
    clearHeard: (place, ts) => clearHeard(connection, place, ts),
    membership: (place, person) => connection.directory.membership(place, person),
    upload: createUpload(api),
    stageFile: (_place, file, now = Date.now()) => stageFile(api, file, now),
    shareFile: (place, share) => shareFile(api, place, share),
    unshareFile: (place, { handle }, note) =>
      unshareFile(api, place, handle, (ts) => outbox.update(place, ts, note, "final")),
    deletePicture: (handle) => deleteFile(api, handle),
    deleteMessage: (place, ts) => deleteMessage(api, place, ts),
    locate: (place, ts) => locate(api, place, ts),
    find: (place, tag, since) => findTagged(connection, place, tag, since),
    remarks: (place, messageId, most) => readRemarks(connection, place, messageId, most),
  };
  return outbox;
}

/** Slack accepts a picture that an edit brings in, and then shows it broken. So such a chart is sent as its table. */
async function withNoNewPicture(api: Api, place: Place, ts: string, message: Message): Promise<Sent<Message>> {
  if (!message.parts.some(({ kind }) => kind === "chart")) return accept(message);
  const read = await readBlocks(api, place, ts);
  if (!read.ok && read.code !== "REFUSED") return read;
  // A message that cannot be read has nearly always been posted with its pictures.
  if (!read.ok || read.value === null) return accept(message);
  const shown = read.value;
  const parts = message.parts.flatMap((part) =>
    part.kind === "chart" && !shown.includes(part.image) ? withoutPicture(part) : [part],
  );
  return accept({ ...message, parts });
}

async function locate(api: Api, { channel, direct }: Place, ts: string | null): Promise<Sent<Whereabouts>> {
  if (direct) return accept({ url: null, open: false });
  const [info, link] = await Promise.all([
    api.read("conversations.info", (client) => client.conversations.info({ channel })),
    ts === null
      ? null
      : api.read("chat.getPermalink", (client) => client.chat.getPermalink({ channel, message_ts: ts })),
  ]);
  for (const called of [info, link]) if (called && !called.ok && called.code === "RETRY") return called;
  return accept({
    url: (link?.ok && link.value.permalink) || null,
    open: info.ok && info.value.channel?.is_private === false,
  });
}
