import { createHash } from "node:crypto";
import { backOffMs } from "../core/back-off.ts";
import { accept, refuse } from "../core/refusal.ts";
import { messageOf } from "../core/text.ts";
import { earlierPost, type Posting, postOnce } from "../delivery/post-once.ts";
import {
  type NotificationRow,
  leaseNotification,
  readdressNotification,
  releaseNotification,
  savePost,
} from "../ledger/notifications.ts";
import type { Sent } from "../messages/platform.ts";
import { type Notification, platformOfId } from "./notification.ts";
import { composeNotification, type Notifier } from "./compose-notification.ts";
import { isAdminNow } from "./queue-reports.ts";

/** Longer than all the calls of one send can take. */
const LEASE_MS = 180_000;
const BACK_OFF = { firstMs: 1_000, longestMs: 600_000 };
/** About a week. A refusal is tried again too, since inviting Footnote to the channel mends the usual one. */
const MOST_FAULTS = 1_000;
/** Leaves the rest to the next pass, so that one pass never holds a shutdown up for long. */
const MOST_AT_ONCE = 10;

/** Sends the notifications that are due. Any number of workers may do so at once. */
export async function sendNotifications(notifier: Notifier): Promise<void> {
  const { ledger, log, settings } = notifier.services;
  // What was posted must follow an erasure or a retraction even after oversight is switched off.
  const editsOnly = !settings.oversight.channel && !settings.oversight.weeklyReport;
  const terms = { platforms: Object.keys(notifier.outboxes), leaseMs: LEASE_MS, editsOnly };
  for (let count = 0; count < MOST_AT_ONCE; count++) {
    const row = await leaseNotification<Notification>(ledger, terms);
    if (!row) return;
    const sent = await send(row, notifier).catch((error: unknown): Sent<never> => refuse("RETRY", messageOf(error)));
    if (sent.ok) {
      await releaseNotification(ledger, row, {});
      continue;
    }
    const backoffMs = backOffMs(BACK_OFF, row.faults, sent.retryAfterMs);
    const againInMs = row.faults < MOST_FAULTS ? backoffMs : undefined;
    log.warn({ bulletin: row.key, reason: sent.message, againInMs }, "A message for oversight was not sent");
    await releaseNotification(ledger, row, { problem: sent.message, againInMs });
  }
}

async function send(row: NotificationRow<Notification>, notifier: Notifier): Promise<Sent<unknown>> {
  const { ledger } = notifier.services;
  // A report takes seconds to make, so none is made for someone who may not have it.
  if ("admin" in row.body && !(await isAdminNow(row.body.admin, notifier.services)))
    return refuse("REFUSED", `${row.body.admin} is no longer an admin.`);
  const composed = await composeNotification(row.body, notifier);
  if (!composed.ok) return composed;
  const { outbox, place, message } = composed.value;
  const tag = `bulletin-${createHash("sha256").update(row.key).digest("hex").slice(0, 32)}`;

  const posting: Posting = {
    place,
    tag,
    since: row.at,
    id: row.attempted ? row.messageId : undefined,
    record: (id) => savePost(ledger, row, id),
  };
  const { body } = row;
  const { channel } = notifier.services.settings.oversight;
  // Word can wait for days, in which the settings may come to name another channel.
  if ("channel" in body && body.channel !== channel) {
    const earlier = await earlierPost(outbox, posting);
    if (!earlier.ok) return earlier;
    if (earlier.value === null) {
      if (channel)
        await readdressNotification(ledger, row, { platform: platformOfId(channel), body: { ...body, channel } });
      return refuse("RETRY", `${body.channel} is no longer the data team's channel.`);
    }
  }
  const sent = await postOnce(outbox, posting, message);
  // Whoever deleted it has read it.
  return !sent.ok && sent.code === "MESSAGE_GONE" ? accept(null) : sent;
}
