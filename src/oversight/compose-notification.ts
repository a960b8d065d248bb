import { accept, refuse } from "../core/refusal.ts";
import { type Delivery, threadPost } from "../delivery/round.ts";
import { findDeliveries } from "../ledger/deliveries.ts";
import { latestCommandOn } from "../ledger/people.ts";
import { votesOn } from "../ledger/votes.ts";
import type { Message } from "../messages/message.ts";
import type { Outbox, Outboxes, Sent, Whereabouts } from "../messages/platform.ts";
import type { Place } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";
import type { StoredCommand } from "../runs/stored-command.ts";
import { loadRun, type StoredRun } from "../runs/stored-run.ts";
import { type Notification, platformOfId, type Escalation, type WeeklyNotification } from "./notification.ts";
import { escalationMessage } from "./escalation-message.ts";
import { rejectionMessage } from "./reload-alarm.ts";
import { reportMessage } from "./report-message.ts";
import { weekOf } from "./week.ts";
import { weeklyReport } from "./weekly-report.ts";

export interface Notifier {
  readonly services: Services;
  readonly outboxes: Outboxes;
}

export interface Composed {
  readonly outbox: Outbox;
  readonly place: Place;
  readonly message: Message;
}

const UNKNOWN: Whereabouts = { url: null, open: false };

/** A notification as it should read now, and where it goes. */
export async function composeNotification(notification: Notification, notifier: Notifier): Promise<Sent<Composed>> {
  const channel = "admin" in notification ? notification.admin : notification.channel;
  const platform = platformOfId(channel);
  const outbox = notifier.outboxes[platform];
  if (!outbox) return refuse("RETRY", `This worker has no credentials for ${platform}.`);
  // Teams tells its address only with something that a person says.
  const { workspace = "", reference } =
    (await latestCommandOn<StoredCommand>(notifier.services.ledger, platform))?.place ?? {};
  const place: Place = { platform, workspace, reference, channel, thread: null, direct: false, shared: false };
  if (notification.kind === "reload") {
    const chat = await outbox.directChat(place, notification.admin);
    return chat.ok ? accept({ outbox, place: chat.value, message: rejectionMessage(notification) }) : chat;
  }
  return notification.kind === "week"
    ? composeWeek(notification, outbox, place, notifier)
    : composeEscalation(notification, outbox, place, notifier);
}

async function composeEscalation(
  escalation: Escalation,
  outbox: Outbox,
  place: Place,
  notifier: Notifier,
): Promise<Sent<Composed>> {
  const { ledger } = notifier.services;
  const stored = await loadRun(ledger, escalation.runId);
  if (!stored) return refuse("REFUSED", `The run ${escalation.runId} has gone from the ledger.`);
  const asked = stored.run.command.place;
  const [where, sender, readers, votes] = await Promise.all([
    whereaboutsOf(stored, notifier),
    notifier.outboxes[asked.platform]?.membership?.(asked, escalation.from),
    // Where the platform will not say who reads the channel, it repeats what it was told.
    outbox.membership?.({ ...place, shared: true }, escalation.from),
    votesOn(ledger, escalation.runId),
  ]);
  for (const told of [where, sender, readers]) if (told && !told.ok && told.code !== "REFUSED") return told;

  const { url, open } = where.ok ? where.value : UNKNOWN;
  const message = escalationMessage(escalation, {
    stored,
    name: (sender?.ok && sender.value.person?.name) || escalation.from.id,
    vote: votes.find(({ voter }) => voter === escalation.from.id),
    where: { url, open: open && readers?.ok === true && !readers.value.shared },
  });
  return accept({ outbox, place, message });
}

async function whereaboutsOf({ run }: StoredRun, { services, outboxes }: Notifier): Promise<Sent<Whereabouts>> {
  const { place } = run.command;
  const [delivery] = await findDeliveries<Delivery>(services.ledger, [run.id]);
  const messageId = threadPost(delivery?.progress ?? {}) ?? place.thread;
  return outboxes[place.platform]?.locate?.(place, messageId) ?? accept(UNKNOWN);
}

async function composeWeek(
  { week, admin }: WeeklyNotification,
  outbox: Outbox,
  anywhere: Place,
  { services, outboxes }: Notifier,
): Promise<Sent<Composed>> {
  const chat = await outbox.directChat(anywhere, admin);
  if (!chat.ok) return chat;
  const report = await weeklyReport(weekOf(week, services.settings), services, async (place) => {
    const located = await outboxes[place.platform]?.locate?.(place, null);
    return located?.ok === true && located.value.open;
  });
  return accept({ outbox, place: chat.value, message: reportMessage(report) });
}
