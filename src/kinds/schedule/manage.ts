import { isAdmin } from "../../access/rights.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { deleteSchedule, lockSchedule, saveCourse, schedulesIn } from "../../ledger/schedules.ts";
import type { Session } from "../../ledger/session.ts";
import { nameOf } from "../../messages/wording.ts";
import { type Person, type Place, workspaceKey } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import { isBusy } from "./run-due.ts";
import type { StoredSchedule } from "./schedule.ts";
import { slotInWords } from "./timing/in-words.ts";
import { slotAfter } from "./timing/slots.ts";

export type Change = "pause" | "resume" | "run-now" | "delete";

interface Changing {
  readonly transaction: Session;
  readonly person: Person;
  readonly now: number;
}

/** Each returns what to tell the person. */
const CHANGES: Record<Change, (row: StoredSchedule, changing: Changing) => Promise<string>> = {
  async pause(row, { transaction, person }) {
    if (row.paused !== null) return "It is paused already.";
    await saveCourse(transaction, row.id, { ...row, paused: `${nameOf(person)} paused it`, askedAt: null });
    return "Paused. Say “schedules” to resume it.";
  },
  async resume(row, { transaction, now }) {
    if (row.paused === null) return "It is not paused.";
    const { timing } = row.body;
    const next = slotAfter(timing, now);
    await saveCourse(transaction, row.id, { ...row, paused: null, failures: 0, nextAt: new Date(next) });
    return `Resumed. It runs next on ${slotInWords(next, timing.zone)} (${timing.zone}).`;
  },
  async "run-now"(row, { transaction, now }) {
    if (row.askedAt || (await isBusy(transaction, row))) return "It is running already.";
    await saveCourse(transaction, row.id, { ...row, askedAt: new Date(now) });
    return "Running it now, with its creator's access. It goes where it always does.";
  },
  async delete(row, { transaction }) {
    await deleteSchedule(transaction, row.id);
    return "Deleted.";
  },
};

/** A person's own schedules in a workspace, or for an admin everybody's, their own first. */
export async function schedulesFor(
  place: Place,
  person: Person,
  { ledger, settings }: Services<"settings" | "ledger">,
): Promise<StoredSchedule[]> {
  const owner = isAdmin(person, settings) ? null : person.id;
  const rows = await schedulesIn<StoredSchedule>(ledger, workspaceKey(place), owner);
  return rows.toSorted((a, b) => Number(b.owner === person.id) - Number(a.owner === person.id));
}

export async function changeSchedule(
  { id, kind }: { id: string; kind: Change },
  { place, person }: { place: Place; person: Person },
  services: Services,
): Promise<Outcome<string>> {
  const changed = await services.ledger.transaction(async (transaction) => {
    const row = await lockSchedule<StoredSchedule>(transaction, id);
    if (row?.workspace !== workspaceKey(place)) return refuse("SCHEDULE_UNKNOWN", "That schedule no longer exists.");
    if (row.owner !== person.id && !isAdmin(person, services.settings))
      return refuse("NOT_ALLOWED", "Only a schedule's creator, or an admin, can change it.");
    return accept({ scope: row.scope, said: await CHANGES[kind](row, { transaction, person, now: services.now() }) });
  });
  if (!changed.ok) return changed;
  services.log.info({ scheduleId: id, change: kind, by: person.id }, "Schedule changed");
  if (kind === "run-now") services.enqueue.schedule(id, changed.value.scope);
  return accept(changed.value.said);
}
