import { createAttendant } from "../src/delivery/attend.ts";
import { type Sender, deliverRun } from "../src/delivery/deliver-run.ts";
import { kindOf } from "../src/kinds/index.ts";
import type { Queues } from "../src/queue/queues.ts";
import { deliveryQueue } from "../src/runs/enqueue.ts";
import { withLoaded } from "../src/runs/services.ts";

const CONCURRENCY = 32;

export function startDeliveryWorker(queues: Queues, platform: string, sender: Omit<Sender, "kindOf">) {
  const deliver = async (runId: string) => {
    const againInMs = await withLoaded(sender.services, (services) =>
      deliverRun(runId, { ...sender, services, kindOf }),
    );
    return againInMs > 0 ? { againInMs } : undefined;
  };
  const consumer = queues.work(deliveryQueue(platform), deliver, { concurrency: CONCURRENCY });
  const attendant = createAttendant({ ...sender, kindOf }, CONCURRENCY);
  async function close(): Promise<void> {
    await attendant.close();
    await sender.services.enqueue.flush();
    await consumer.close();
  }
  return { ...attendant, close };
}
