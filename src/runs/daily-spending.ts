import { DateTime } from "luxon";
import type { DailyRoom } from "../agent/context.ts";
import type { Session } from "../ledger/session.ts";
import { spendingOf } from "../ledger/spending.ts";
import type { Run } from "./command.ts";
import { askerKey, workspaceKey } from "./place.ts";

/** The calendar day around an instant, in a zone. */
function dayOf(instant: Date, zone: string): { from: Date; until: Date } {
  const start = DateTime.fromJSDate(instant, { zone }).startOf("day");
  return { from: start.toJSDate(), until: start.plus({ days: 1 }).startOf("day").toJSDate() };
}

/** A run spends from the day on which it was admitted. */
export async function dailyRoom(session: Session, { id, command, admittedAt }: Run): Promise<DailyRoom | null> {
  const { ceilings, place, asker, timeZone } = command;
  const caps = [
    { limit: "user-daily", cap: ceilings.userDailyUsd, by: "asker", key: askerKey(place, asker) },
    { limit: "workspace-daily", cap: ceilings.workspaceDailyUsd, by: "workspace", key: workspaceKey(place) },
  ] as const;

  const rooms: DailyRoom[] = [];
  for (const { limit, cap, by, key } of caps) {
    if (cap === undefined) continue;
    const others = await spendingOf(session, { by, key, ...dayOf(admittedAt, timeZone), exceptRun: id });
    rooms.push({ limit, usd: cap - others.usd, atBestUsd: cap - others.usd + others.reservedUsd });
  }
  const [tightest] = rooms.toSorted((a, b) => a.atBestUsd - b.atBestUsd);
  return tightest ? { ...tightest, usd: Math.min(...rooms.map(({ usd }) => usd)) } : null;
}
