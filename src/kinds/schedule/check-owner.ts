import { claimOwnerCheck, markOwner } from "../../ledger/schedules.ts";
import type { Scheduler } from "./run-due.ts";
import type { StoredSchedule } from "./schedule.ts";

const CHECK_EVERY_MS = 3_600_000;

/**
 * Finds out that an owner has left before a slot does, and where no slot will because the schedule is paused. It looks
 * at one schedule at a time, since the look-ups share a rate limit with those that questions need.
 */
export async function checkNextOwner(scheduler: Scheduler): Promise<void> {
  const { ledger } = scheduler.services;
  const row = await claimOwnerCheck<StoredSchedule>(ledger, scheduler.scope, CHECK_EVERY_MS);
  const membership = row && (await scheduler.membership(row.body.place, row.body.creator));
  if (row && membership) await markOwner(ledger, row, membership.person === null);
}
