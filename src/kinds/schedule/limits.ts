import { type Refusal, refuse } from "../../core/refusal.ts";
import { schedulesIn } from "../../ledger/schedules.ts";
import type { Session } from "../../ledger/session.ts";
import type { Visit } from "../../messages/platform.ts";
import { workspaceKey } from "../../runs/place.ts";

const HOUR_MS = 3_600_000;

/** Every bound on boards, schedules and alerts. */
export const LIMITS = {
  /** As many as fit one message on every platform. */
  tilesOnBoard: 8,
  schedulesOfPerson: 20,
  shortestIntervalMinutes: 60,
  failuresInARow: 3,
  /** Both in characters. */
  title: 150,
  timingText: 200,
  /** How long a request waits for its confirmation. */
  confirmWithinMs: 24 * HOUR_MS,
  /** A missed slot is fresh for half the time to the next one, and at most this long. */
  longestFreshMs: 12 * HOUR_MS,
} as const;

/** A refusal where a person would have too many schedules, with so many more. */
export async function lackOfRoom(session: Session, { place, person }: Visit, more = 1): Promise<Refusal | null> {
  const most = LIMITS.schedulesOfPerson;
  if ((await schedulesIn(session, workspaceKey(place), person.id)).length + more <= most) return null;
  return refuse("TOO_MANY_SCHEDULES", `You have ${most} schedules, which is the limit. Say “schedules” to delete one.`);
}
