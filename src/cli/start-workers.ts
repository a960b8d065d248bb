import { setTimeout as sleep } from "node:timers/promises";
import { startBulletinWorker } from "../../workers/bulletin.ts";
import { startDeliveryWorker } from "../../workers/delivery.ts";
import { startRunWorker } from "../../workers/run.ts";
import { standingThrough, startScheduleWorker } from "../../workers/schedule.ts";
import { startSweeper } from "../../workers/sweep.ts";
import type { Outboxes } from "../messages/platform.ts";
import { remarksThrough } from "../delivery/remarks.ts";
import { answersDue } from "../ledger/deliveries.ts";
import type { Session } from "../ledger/session.ts";
import { handOverLane, SHARED_LANE } from "../runs/doorbell.ts";
import { startHolds } from "../runs/holds.ts";
import { scopeOf } from "../kinds/schedule/decide.ts";
import type { Opened } from "./open-services.ts";

const LAST_ANSWERS_MS = 10_000;
const HAND_OVERS_IN_A_WORKER = 2;
const POLL_MS = 100;

export interface Workers {
  /** Takes no new runs, gives those in hand time to finish, hands the rest back, and sends what is answered. */
  close(): Promise<void>;
}

interface WorkerOptions {
  readonly lane?: string;
  /** Without them, this process delivers nothing. */
  readonly outboxes?: Outboxes;
  /** A console's, whose schedules alone it sees to. */
  readonly workspace?: string;
}

export function startWorkers(
  { services, queues }: Opened,
  { lane = SHARED_LANE, outboxes = {}, workspace = "" }: WorkerOptions,
): Workers {
  const { concurrency, leaseSeconds, drainSeconds } = services.settings.worker;
  const leaseMs = leaseSeconds * 1_000;
  const holds = startHolds(services.ledger, leaseMs, services.log);
  const executor = { services, holds, remarks: remarksThrough(outboxes, services.log) };
  const takesPresses = lane === SHARED_LANE || Object.keys(outboxes).length > 0;
  const lanes = [
    { lane, concurrency },
    ...(takesPresses ? [{ lane: handOverLane(lane), concurrency: HAND_OVERS_IN_A_WORKER }] : []),
  ];
  const runs = lanes.map((options) => startRunWorker(queues, executor, options));
  const deliveries = Object.entries(outboxes).map(([platform, outbox]) =>
    startDeliveryWorker(queues, platform, { services, outbox, leaseMs }),
  );
  const schedules = Object.entries(outboxes).map(([platform, outbox]) => {
    const keeper = { services, lane, scope: scopeOf({ platform, workspace }), standing: standingThrough(outbox) };
    return startScheduleWorker(queues, keeper, leaseMs / 5);
  });
  const bulletins = startBulletinWorker({ services, outboxes }, leaseMs / 5);
  // A command that only visits the ledger may have other settings than its owners, so it must not drop their rows.
  const retains = lane === SHARED_LANE;
  const sweeper = startSweeper(services, { lane, everyMs: leaseMs / 5, retains });

  return {
    async close() {
      const patience = setTimeout(() => holds.handBack(), drainSeconds * 1_000);
      await Promise.all([bulletins, ...schedules, ...runs].map((worker) => worker.close()));
      clearTimeout(patience);
      holds.close();
      await lastAnswersSent(services.ledger, Object.keys(outboxes)).catch((err: unknown) =>
        services.log.warn({ err }, "Any unsent answers are left to the next worker"),
      );
      await sweeper.close();
      await services.doorbell.quiet();
      await Promise.all(deliveries.map((worker) => worker.close()));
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
