import { accept, refuse } from "../../core/refusal.ts";
import type { Outbox, Whereabouts } from "../../messages/platform.ts";
import type { Place } from "../../runs/place.ts";
import { createCache } from "../common/cache.ts";
import { createProgressShare, type ProgressShare } from "../common/progress-share.ts";
import { unlessOutage } from "../common/unless-outage.ts";
import { download } from "./attachments.ts";
import type { Connection } from "./connection.ts";
import { createDirectory, openPersonalChat } from "./directory.ts";
import { LIMITS } from "./limits.ts";
import { storePicture } from "./pictures.ts";
import { deleteActivity, postActivity, send, updateActivity } from "./send.ts";
import { shareFile, unshareFile } from "./share-file.ts";

export function createOutbox(connection: Connection): Outbox {
  const directory = createDirectory(connection);
  const shares = createCache<ProgressShare>();

  /** Teams counts its rate limits for each chat or channel. */
  function shareIn(channel: string): ProgressShare {
    const share = shares.get(channel) ?? createProgressShare(LIMITS);
    shares.set(channel, share);
    return share;
  }

  const outbox: Outbox = {
    progressIntervalMs: LIMITS.progressIntervalMs,
    picturePixels: LIMITS.picturePixels,
    inlinePictures: true,

    download: (address, signal) => download(connection.settings, address, signal),
    post: (place, message) =>
      unlessOutage("RETRY", () =>
        send(connection, place, message, (activity) => postActivity(connection, place, activity)),
      ),

    async update(place, id, message, urgency) {
      const share = shareIn(place.channel);
      const retryAfterMs = urgency === "progress" ? share.take(Date.now()) : 0;
      if (retryAfterMs > 0) return { ...refuse("RETRY", "Progress is giving way to answers."), retryAfterMs };
      const sent = await unlessOutage("RETRY", () =>
        send(connection, place, message, (activity) => updateActivity(connection, place, id, activity)),
      );
      share.record(Date.now(), sent.ok ? undefined : sent.retryAfterMs);
      return sent.ok ? accept(null) : sent;
    },

    upload: (_place, { png, runId }) => unlessOutage("RETRY", () => storePicture(connection, png, runId)),
    // The bytes stay in the ledger until someone accepts the file or follows its link.
    stageFile: async (_place, file) => accept(file.id),
    shareFile: (place, share) => unlessOutage("UNCERTAIN", () => shareFile(connection, outbox, place, share)),
    unshareFile: (place, share, note) => unlessOutage("RETRY", () => unshareFile(connection, place, share, note)),
    locate: async (place, messageId) => accept(locate(place, messageId)),
    membership: (place, person) => directory.membership(place, person),
    directChat: (place, personId) => openPersonalChat(connection, place, personId),
    deleteMessage: (place, id) => deleteActivity(connection, place, id),
    async markHeard(place) {
      await connection.api.read(place, (connector, conversation) => connector.typing(conversation));
    },
    // A bot can list neither its own messages nor anyone else's.
    remarks: async () => accept([]),
  };
  return outbox;
}

/** Teams gives a bot no link to a message, but documents how to write one. */
function locate({ workspace, channel, thread, direct, closed, shared }: Place, messageId: string | null): Whereabouts {
  const open = thread !== null && !direct && !closed && !shared;
  if (direct || messageId === null) return { url: null, open };
  const query = new URLSearchParams(
    thread === null ? { context: '{"contextType":"chat"}' } : { tenantId: workspace, parentMessageId: thread },
  );
  const path = [channel, messageId].map(encodeURIComponent).join("/");
  return { url: `https://teams.microsoft.com/l/message/${path}?${query.toString()}`, open };
}
