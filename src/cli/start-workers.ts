import { setTimeout as sleep } from "node:timers/promises";
import { startDeliveryWorker } from "../../workers/delivery.ts";
import { startNotificationWorker } from "../../workers/notification.ts";
import { startRunWorker } from "../../workers/run.ts";
import { membershipThrough, startScheduleWorker } from "../../workers/schedule.ts";
import { startSweeper } from "../../workers/sweep.ts";
import type { PlatformName } from "../core/abilities.ts";
import { downloadsThrough } from "../delivery/downloads.ts";
import { remarksThrough } from "../delivery/remarks.ts";
import { scopeOf } from "../kinds/schedule/decide.ts";
import { answersDue } from "../ledger/deliveries.ts";
import type { Session } from "../ledger/session.ts";
import type { Outbox, Outboxes } from "../messages/platform.ts";
import type { Queues } from "../queue/queues.ts";
import { handOverQueue, SHARED_QUEUE } from "../runs/enqueue.ts";
import type { Executor } from "../runs/execute-run.ts";
import { startLeases } from "../runs/leases.ts";
import type { Opened } from "./open-services.ts";

const LAST_ANSWERS_MS = 10_000;
const HAND_OVERS_IN_A_WORKER = 2;
const POLL_MS = 100;

export interface Workers {
  /** Takes no new runs, gives those in hand time to finish, hands the rest back, and sends what is answered. */
  close(): Promise<void>;
}

interface WorkerOptions {
  readonly queue?: string;
  /** Without them, this process delivers nothing. */
  readonly outboxes?: Outboxes;
  /** A console's, whose schedules alone it sees to. */
  readonly workspace?: string;
  /** Resolves when a run or a job may start. */
  readonly giveWay?: () => Promise<void>;
}

export function startWorkers(
  opened: Opened,
  { queue = SHARED_QUEUE, outboxes = {}, workspace = "", giveWay = async () => {} }: WorkerOptions,
): Workers {
  const { services } = opened;
  const { concurrency, leaseSeconds, drainSeconds } = services.settings.worker;
  const leaseMs = leaseSeconds * 1_000;
  const leases = startLeases(services.ledger, leaseMs, services.log);
  const queues: Queues = {
    ...opened.queues,
    work: (name, handler, options) => opened.queues.work(name, (id) => giveWay().then(() => handler(id)), options),
  };
  const platforms = Object.entries(outboxes) as [PlatformName, Outbox][];
  const deliveries = new Map(
    platforms.map(([platform, outbox]) => [
      platform,
      startDeliveryWorker(queues, platform, { services, outbox, leaseMs }),
    ]),
  );
  const executor: Omit<Executor, "kindOf"> = {
    services,
    leases,
    remarks: remarksThrough(outboxes, services.log),
    download: downloadsThrough(outboxes),
    attend: (run, committed) => deliveries.get(run.command.place.platform)?.attend(run, committed),
  };
  const takesPresses = queue === SHARED_QUEUE || Object.keys(outboxes).length > 0;
  const runQueues = [
    { queue, concurrency },
    ...(takesPresses ? [{ queue: handOverQueue(queue), concurrency: HAND_OVERS_IN_A_WORKER }] : []),
  ];
  const runs = runQueues.map((options) => startRunWorker(opened.queues, executor, { ...options, giveWay }));
  const schedules = platforms.map(([platform, outbox]) => {
    const scheduler = {
      services,
      queue,
      scope: scopeOf({ platform, workspace }),
      membership: membershipThrough(outbox),
    };
    return startScheduleWorker(queues, scheduler, leaseMs / 5);
  });
  const notifications = startNotificationWorker({ services, outboxes }, leaseMs / 5);
  // A command that only visits the ledger may have other settings than its owners, so it must not drop their rows.
  const retains = queue === SHARED_QUEUE;
  const sweeper = startSweeper(services, { queue, everyMs: leaseMs / 5, retains });

  return {
    async close() {
      const patience = setTimeout(() => leases.handBack(), drainSeconds * 1_000);
      await Promise.all([notifications, ...schedules, ...runs].map((worker) => worker.close()));
      clearTimeout(patience);
      leases.close();
      await lastAnswersSent(services.ledger, Object.keys(outboxes)).catch((err: unknown) =>
        services.log.warn({ err }, "Any unsent answers are left to the next worker"),
      );
      await sweeper.close();
      await services.enqueue.flush();
      await Promise.all([...deliveries.values()].map((worker) => worker.close()));
    },
  };
}

/** This may be the last worker. Runs that end later are other workers', so they are not waited for. */
async function lastAnswersSent(ledger: Session, platforms: readonly string[]): Promise<void> {
  if (platforms.length === 0) return;
  const deadline = Date.now() + LAST_ANSWERS_MS;
  const dueInTime = () => answersDue(ledger, platforms, deadline - Date.now());
  let owed = await dueInTime();
  while (owed.length > 0 && Date.now() < deadline) {
    await sleep(POLL_MS);
    const due = new Set(await dueInTime());
    owed = owed.filter((id) => due.has(id));
  }
}
