import type { Notifier } from "../src/oversight/compose-notification.ts";
import { sendNotifications } from "../src/oversight/send-notifications.ts";
import { reportQueuer } from "../src/oversight/queue-reports.ts";
import { type Services, withLoaded } from "../src/runs/services.ts";
import { repeat } from "./sweep.ts";

/** Nobody waits on a notification, so a timer does and there is no queue. */
export function startNotificationWorker(notifier: Notifier, everyMs: number) {
  const { outboxes } = notifier;
  const queueReports = reportQueuer(Object.keys(outboxes));
  async function chore(services: Services): Promise<void> {
    if (!(outboxes.slack ?? outboxes.teams)) return;
    await queueReports(services);
    await sendNotifications({ services, outboxes });
  }
  const report = (err: unknown) => notifier.services.log.warn({ err }, "Oversight was not seen to, and will be again");
  return { close: repeat(everyMs, () => withLoaded(notifier.services, chore).catch(report)) };
}
