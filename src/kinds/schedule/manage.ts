import { isAdmin } from "../../access/rights.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { lockRun } from "../../ledger/annotations.ts";
import { markDeleted } from "../../ledger/deletions.ts";
import { lockSchedule, saveCourse, schedulesIn } from "../../ledger/schedules.ts";
import type { Session } from "../../ledger/session.ts";
import type { Visit } from "../../messages/platform.ts";
import { nameOf } from "../../messages/wording.ts";
import { type Person, type Place, workspaceKey } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import { addingSteps, deciderOf } from "../adding-steps.ts";
import { undelete } from "../undelete.ts";
import { lackOfRoom } from "./limits.ts";
import { isBusy } from "./run-due.ts";
import { nounOf, type StoredSchedule } from "./schedule.ts";
import { slotInWords } from "./timing/in-words.ts";
import { slotAfter } from "./timing/slots.ts";

export type Change = "pause" | "resume" | "run-now" | "delete" | "undelete";

interface Changing {
  readonly transaction: Session;
  readonly person: Person;
  readonly now: number;
  /** What to call it. */
  readonly name: string;
}

interface Changed {
  /** What to tell the person. */
  readonly said: string;
  /** Absent where the message that set it up still reads true. */
  readonly to?: "active" | "paused" | "deleted";
}

const CHANGES: Record<Change, (row: StoredSchedule, changing: Changing) => Promise<Changed>> = {
  async pause(row, { transaction, person, name }) {
    if (row.paused !== null) return { said: `${name} is paused already.` };
    await saveCourse(transaction, row.id, { ...row, paused: `${nameOf(person)} paused it`, askedAt: null });
    return { said: `Paused ${name}.`, to: "paused" };
  },
  async resume(row, changing) {
    if (row.paused === null) return { said: `${changing.name} is not paused.` };
    return { said: `Resumed ${changing.name}. ${await restart(row, changing)}`, to: "active" };
  },
  async "run-now"(row, { transaction, now, name }) {
    if (row.askedAt || (await isBusy(transaction, row))) return { said: `${name} is running already.` };
    await saveCourse(transaction, row.id, { ...row, askedAt: new Date(now) });
    return { said: `Running ${name} now, with its creator's access. It goes where it always does.` };
  },
  async delete(row, { transaction, person, name }) {
    await saveCourse(transaction, row.id, { ...row, askedAt: null, openRun: null });
    await markDeleted(transaction, "schedules", row.id, person.id);
    return { said: `Deleted ${name}.`, to: "deleted" };
  },
  async undelete(row, changing) {
    if (row.paused !== null) return { said: `Restored ${changing.name}. It is still paused.`, to: "paused" };
    return { said: `Restored ${changing.name}. ${await restart(row, changing)}`, to: "active" };
  },
};

async function restart(row: StoredSchedule, { transaction, now }: Changing): Promise<string> {
  const { timing } = row.body;
  const next = slotAfter(timing, now);
  await saveCourse(transaction, row.id, { ...row, paused: null, failures: 0, nextAt: new Date(next) });
  return `It runs next on ${slotInWords(next, timing.zone)} (${timing.zone}).`;
}

/** A title is its creator's question, and being an admin opens no private question. `isOpen` is of its channel. */
export function titleFor({ owner, body }: StoredSchedule, { place: here, person }: Visit, isOpen = false): string {
  const { title, content, place, alone, creator } = body;
  const isPrivate = place.direct || alone || (content.kind === "query" && content.query.personal);
  const isShown = owner === person.id || (!isPrivate && (isOpen || place.channel === here.channel));
  return isShown ? title : `${nameOf(creator)}'s ${nounOf(content)}`;
}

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
  { place, person }: Visit,
  services: Services,
): Promise<Outcome<string>> {
  const runId = id.replace("sch_", "run_");
  const changed = await addingSteps(services, async (transaction) => {
    async function change() {
      const row = await lockSchedule<StoredSchedule>(transaction, id);
      if (row?.workspace !== workspaceKey(place)) return refuse("SCHEDULE_UNKNOWN", "That schedule no longer exists.");
      if (row.owner !== person.id && !isAdmin(person, services.settings))
        return refuse("NOT_ALLOWED", "Only a schedule's creator, or an admin, can change it.");
      const full = kind === "undelete" && (await lackOfRoom(transaction, { place, person: row.body.creator }, 0));
      if (full) return full;
      const name = `“${titleFor(row, { place, person })}”`;
      const { said, to } = await CHANGES[kind](row, { transaction, person, now: services.now(), name });
      const summary = `${person.id} left the schedule ${to}`;
      if (to) await transaction.addStep(runId, { kind: "changed", to, by: deciderOf(person) }, summary);
      return accept({ scope: row.scope, said });
    }
    // Erasure locks the run before its schedule, and so must this.
    await lockRun(transaction, runId);
    return kind === "undelete" ? undelete(transaction, { table: "schedules", id, person }, change) : change();
  });
  if (!changed.ok) return changed;
  services.log.info({ scheduleId: id, change: kind, by: person.id }, "Schedule changed");
  if (kind === "run-now") services.enqueue.schedule(id, changed.value.scope);
  return accept(changed.value.said);
}
