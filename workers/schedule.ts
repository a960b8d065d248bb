import type { Outbox } from "../src/messages/platform.ts";
import { activeSchedules } from "../src/ledger/schedules.ts";
import type { Queues } from "../src/queue/queues.ts";
import { scheduleQueue } from "../src/runs/enqueue.ts";
import { checkNextOwner } from "../src/kinds/schedule/check-owner.ts";
import { type Scheduler, runIfDue, sweepSchedules } from "../src/kinds/schedule/run-due.ts";
import type { Schedule } from "../src/kinds/schedule/schedule.ts";
import { cronOf } from "../src/kinds/schedule/timing/slots.ts";
import { repeat } from "./sweep.ts";

const CONCURRENCY = 4;
const SWEEPS_TO_A_RECONCILING = 5;

/** Job schedulers fire at each slot. The sweep takes any that they miss, as after downtime or an emptied Redis. */
export function startScheduleWorker(queues: Queues, scheduler: Scheduler, everyMs: number) {
  const report = (err: unknown) =>
    scheduler.services.log.warn({ err }, "Schedules were not seen to, and will be again");
  const consumer = queues.work(scheduleQueue(scheduler.scope), (id) => runIfDue(id, scheduler), {
    concurrency: CONCURRENCY,
  });
  const chores = [
    repeat(everyMs, () => sweepSchedules(scheduler).catch(report)),
    repeat(everyMs * SWEEPS_TO_A_RECONCILING, () => reconcile(queues, scheduler).catch(report)),
    repeat(everyMs * SWEEPS_TO_A_RECONCILING, () => checkNextOwner(scheduler).catch(report)),
  ];
  return { close: () => Promise.all([consumer.close(), ...chores.map((stop) => stop())]) };
}

/** Leaves the queue with one job scheduler for each schedule that the ledger has running. */
export async function reconcile(queues: Queues, { services, scope }: Scheduler): Promise<void> {
  const active = await activeSchedules<Schedule>(services.ledger, scope);
  const wanted = active.map(({ id, body: { timing } }) => ({
    subject: id,
    pattern: cronOf(timing),
    zone: timing.zone,
  }));
  await queues.keepRepeating(scheduleQueue(scope), wanted);
}

/** Where a platform will never tell, what was known at the schedule's creation stands. */
export function membershipThrough(outbox: Outbox): Scheduler["membership"] {
  return async (place, person) => {
    const told = await outbox.membership?.(place, person);
    if (told?.ok) return told.value;
    return told && told.code !== "REFUSED" ? null : { person, shared: place.shared };
  };
}
