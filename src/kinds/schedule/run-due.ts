import { cappedBy, coversRights } from "../../access/rights.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { findDeliveries } from "../../ledger/deliveries.ts";
import { dueSchedules, lockSchedule, markOwner, saveCourse } from "../../ledger/schedules.ts";
import type { Session } from "../../ledger/session.ts";
import { admitIn } from "../../runs/admission/admit.ts";
import type { Question } from "../../runs/admission/question.ts";
import type { SlotJob } from "../../runs/job.ts";
import type { Person, Place, Membership } from "../../runs/place.ts";
import { viewerOf } from "../../runs/reading/viewer.ts";
import { type Config, type Services, withCurrent } from "../../runs/services.ts";
import { hasLapsed } from "../../runs/user-groups/members.ts";
import { OWNER_LEFT, type Schedule, type StoredSchedule } from "./schedule.ts";
import { capOf } from "./take-over.ts";
import { isFresh, latestSlot, slotAfter } from "./timing/slots.ts";

/** Anything younger has probably been enqueued. */
const GRACE_MS = 2_000;

/** What sees to the schedules of one scope. */
export interface Scheduler {
  readonly services: Services;
  readonly scope: string;
  /** Where its runs are queued. */
  readonly queue: string;
  /** Null while the platform cannot tell. The slot then waits. */
  membership(place: Place, creator: Person): Promise<Membership | null>;
}

/** Admits whatever the ledger says is overdue. Any number of processes may do so at once. */
export async function sweepSchedules(scheduler: Scheduler): Promise<void> {
  const { services, scope } = scheduler;
  for (const scheduleId of await dueSchedules(services.ledger, scope, new Date(services.now() - GRACE_MS))) {
    await runIfDue(scheduleId, scheduler).catch((err: unknown) =>
      services.log.warn({ scheduleId, err }, "A schedule could not be started, and will be tried again"),
    );
  }
}

/** Admits a schedule's latest slot if it is due, fresh and not behind a run of its own, and moves on to the next. */
export function runIfDue(id: string, scheduler: Scheduler): Promise<void> {
  return withCurrent(scheduler.services, (services) => admitSlot(id, { ...scheduler, services }));
}

async function admitSlot(id: string, scheduler: Scheduler): Promise<void> {
  const { services } = scheduler;
  const seen = await lockSchedule<StoredSchedule>(services.ledger, id);
  if (!seen || !(seen.askedAt || isDue(seen, services.now()))) return;
  // Under rights that have only lapsed, a digest would be short of rows and an alert would cry wolf.
  if (hasLapsed(seen.body.creator, services.settings)) return;
  const membership = await scheduler.membership(seen.body.place, seen.body.creator);
  if (!membership) return;

  const admitted = await services.ledger.transaction(async (transaction) => {
    const row = await lockSchedule<StoredSchedule>(transaction, id);
    const now = services.now();
    // It may have been taken over since its creator was looked up.
    if (row?.owner !== seen.owner || !(row.askedAt || isDue(row, now))) return null;
    if (row.ownerLeft !== !membership.person) await markOwner(transaction, row, !membership.person);
    const course = {
      ...row,
      askedAt: null,
      nextAt: isDue(row, now) ? new Date(slotAfter(row.body.timing, now)) : row.nextAt,
    };
    const slot = slotToRun(row, now);
    const skipped = slot === null ? "stale" : (await isBusy(transaction, row)) ? "busy" : null;
    if (slot === null || skipped) {
      services.log.info({ scheduleId: id, reason: skipped }, "A slot was skipped");
      await saveCourse(transaction, id, course);
      return null;
    }
    const run = await admitIn(transaction, questionFor(row, slot, membership, scheduler), services);
    const outcome = membership.person ? { openRun: run.admission.runId } : { paused: OWNER_LEFT, openRun: null };
    await saveCourse(transaction, id, { ...course, ...outcome });
    return run;
  });
  admitted?.announce();
}

function isDue({ paused, nextAt }: StoredSchedule, now: number): boolean {
  return paused === null && nextAt.getTime() <= now;
}

function slotToRun(row: StoredSchedule, now: number): number | null {
  const { timing, content } = row.body;
  const slot = isDue(row, now) ? latestSlot(timing, now) : null;
  // A waiting alert looks again between its slots.
  if (slot !== null && row.memory?.waiting) return Math.max(slot, row.nextAt.getTime());
  // A late digest is clutter, but a late alert is still news.
  if (slot !== null && (content.kind === "alert" || isFresh(timing, slot, now))) return slot;
  return row.askedAt?.getTime() ?? null;
}

/** Whether its last run is still being worked on or delivered. */
export async function isBusy(session: Session, { openRun }: StoredSchedule): Promise<boolean> {
  return openRun !== null && (await findDeliveries(session, [openRun])).some(({ settled }) => !settled);
}

function questionFor(
  row: StoredSchedule,
  slot: number,
  membership: Membership,
  { services, queue }: Scheduler,
): Question {
  const { id: scheduleId, body: schedule, memory } = row;
  const { place, content, title, source } = schedule;
  const asker = membership.person ?? schedule.creator;
  const job: SlotJob = {
    kind: "slot",
    scheduleId,
    schedule,
    memory,
    asked: row.askedAt !== null,
    orphaned: !membership.person,
  };
  return {
    origin: {
      kind: "slot",
      scheduleId,
      slot: new Date(slot).toISOString(),
      readers: readersOf(schedule, asker, membership, services),
    },
    text: content.kind === "question" ? content.text : title,
    // A console has only threads, so there it goes where it was asked for.
    place: { ...place, shared: membership.shared, thread: abilitiesOf(place).channels ? null : place.thread },
    asker,
    cap: capOf(schedule, services.settings),
    source,
    forModel: content.kind === "question" && !content.plain,
    job,
    queue,
  };
}

function readersOf(schedule: Schedule, creator: Person, { shared }: Membership, services: Config) {
  const { consent, alone, source, cap } = schedule;
  if (!consent) return alone ? "creator" : "usual";
  const { rights, policies } = viewerOf(creator, source, services);
  const isSameSource =
    consent.policies === policies && consent.private === services.sources.get(source)?.settings.private;
  const stillHolds = isSameSource && coversRights(consent.rights, cappedBy(cap, rights)) && (consent.shared || !shared);
  return stillHolds ? "channel" : "creator";
}
