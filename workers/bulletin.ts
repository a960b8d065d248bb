import type { Office } from "../src/oversight/compose-bulletin.ts";
import { sendBulletins } from "../src/oversight/send-bulletins.ts";
import { reportQueuer } from "../src/oversight/queue-reports.ts";
import { type Services, withLoaded } from "../src/runs/services.ts";
import { repeat } from "./sweep.ts";

/** Nobody waits on a bulletin, so a timer does and there is no queue. */
export function startBulletinWorker(office: Office, everyMs: number) {
  const { outboxes } = office;
  const queueReports = reportQueuer(Object.keys(outboxes));
  async function chore(services: Services): Promise<void> {
    if (!(outboxes.slack ?? outboxes.teams)) return;
    await queueReports(services);
    await sendBulletins({ services, outboxes });
  }
  const report = (err: unknown) => office.services.log.warn({ err }, "Oversight was not seen to, and will be again");
  return { close: repeat(everyMs, () => withLoaded(office.services, chore).catch(report)) };
}
