import { intersectRights, isAdmin, NO_RIGHTS, type Rights, rightsOfGroups } from "../../access/rights.ts";
import type { Settings } from "../../config/settings.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { listOf } from "../../core/text.ts";
import { latestCommandsOf, lockSchedule, saveCourse, saveOwner } from "../../ledger/schedules.ts";
import { type Session, takeTurn } from "../../ledger/session.ts";
import type { Visit } from "../../messages/platform.ts";
import { nameOf } from "../../messages/wording.ts";
import { sourcesIn } from "../../runs/admission/choose-source.ts";
import { askerKey, workspaceKey } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import { commandFrom, type StoredCommand } from "../../runs/stored-command.ts";
import { lackOfRoom } from "./limits.ts";
import { OWNER_LEFT, type Schedule, type StoredSchedule } from "./schedule.ts";
import { slotInWords } from "./timing/in-words.ts";
import { slotAfter } from "./timing/slots.ts";

/** How far back to look for a run from before the owner left. */
const RUNS_SEARCHED = 50;

/** The most that a schedule may read with, now. It shrinks with the groups that it came from, and never grows. */
export function capOf({ cap }: Schedule, { groups }: Settings): Rights | undefined {
  return cap && intersectRights(cap, rightsOfGroups(cap.groups, groups));
}

/** Makes an admin the owner of a schedule whose owner has left. Of any number of presses, the first one counts. */
export async function takeOver(
  id: string,
  taker: Visit,
  services: Services<"settings" | "ledger" | "log" | "now">,
): Promise<Outcome<string>> {
  const { place, person } = taker;
  if (!isAdmin(person, services.settings)) return refuse("NOT_ALLOWED", "Only an admin can take a schedule over.");

  const taken = await services.ledger.transaction(async (transaction) => {
    await takeTurn(transaction, `schedules ${askerKey(place, person)}`);
    const row = await lockSchedule<StoredSchedule>(transaction, id);
    if (row?.workspace !== workspaceKey(place)) return refuse("SCHEDULE_UNKNOWN", "That schedule no longer exists.");
    const obstacle = obstacleTo(row, taker, services.settings);
    if (obstacle) return refuse("NOT_TAKEN_OVER", obstacle);
    const full = await lackOfRoom(transaction, taker);
    if (full) return full;
    return accept({ from: row.owner, said: await transfer(transaction, row, taker, services) });
  });
  if (!taken.ok) return taken;
  services.log.info({ scheduleId: id, change: "take-over", by: person.id, from: taken.value.from }, "Schedule changed");
  return accept(taken.value.said);
}

function obstacleTo({ owner, ownerLeft, body }: StoredSchedule, { place, person }: Visit, { sources }: Settings) {
  if (owner === person.id) return "It is yours already.";
  if (!ownerLeft)
    return `It belongs to ${nameOf(body.creator)}, who was still here when I last looked. You can pause or delete it.`;
  if (!body.place.direct) return null;
  if (body.content.kind === "board")
    return "It sent the board of its owner's own chat with me, so it can only be deleted.";
  if (!place.direct) return "It went to its owner's own chat with me. To have it in yours, say “schedules” there.";
  const source = sources[body.source];
  return source && sourcesIn(place, [source]).length === 0 ? `${source.name} does not answer in this chat.` : null;
}

async function transfer(
  transaction: Session,
  row: StoredSchedule,
  { place, person }: Visit,
  services: Services<"settings" | "now">,
) {
  const { body: before, id } = row;
  const now = services.now();
  const hasOtherReaders = !before.alone && !before.place.direct;
  const record = { from: { id: row.owner, name: before.creator.name }, by: person.id, at: new Date(now).toISOString() };
  const schedule: Schedule = {
    ...before,
    creator: person,
    place: before.place.direct ? place : before.place,
    cap: hasOtherReaders ? await formerRights(transaction, row) : undefined,
    takeOvers: [...(before.takeOvers ?? []), record],
  };
  await saveOwner(transaction, id, person.id, schedule);

  const cap = capOf(schedule, services.settings);
  const readers = cap ? `Its channel sees no more than it did${limitInWords(cap)}.` : "It comes to you alone.";
  const lead = `“${before.title}” is yours now.`;
  if (row.paused !== null && row.paused !== OWNER_LEFT) return `${lead} ${readers} It is still paused.`;
  const next = row.paused === null ? row.nextAt.getTime() : slotAfter(before.timing, now);
  await saveCourse(transaction, id, { ...row, paused: null, failures: 0, nextAt: new Date(next) });
  const { zone } = before.timing;
  return `${lead} ${readers} It runs next on ${slotInWords(next, zone)} (${zone}).`;
}

/** From the ledger, because someone who has left is usually out of every group by now. */
async function formerRights(session: Session, { id, body }: StoredSchedule): Promise<Rights> {
  const last = (await latestCommandsOf<StoredCommand>(session, id, RUNS_SEARCHED))
    .map(commandFrom)
    .find(({ job }) => job.kind !== "slot" || !job.orphaned);
  const bounds = [body.consent?.rights, body.cap].filter((rights) => rights !== undefined);
  return bounds.reduce(intersectRights, last?.rights ?? NO_RIGHTS);
}

function limitInWords({ admin, groups }: Rights): string {
  if (admin) return "";
  return `: it reads as a member of ${groups.length > 0 ? listOf(groups) : "no group"} would. To change that, schedule it anew`;
}
