import { isDiverted } from "../access/audience.ts";
import type { RunState } from "../agent/run-state.ts";
import type { Run } from "./command.ts";
import type { Session } from "../ledger/session.ts";
import { loadState, type StoredRun } from "./stored-run.ts";

const QUESTION_MARK = /[?？؟]/;

/** A thread's last run, if it declined this person's question there: what they say next may be their reply. */
export async function declineAwaiting(
  session: Session,
  last: Run | null | undefined,
  askerId: string,
): Promise<StoredRun | null> {
  if (last?.status !== "declined" || last.withdrawn || last.command.asker.id !== askerId) return null;
  const state = await loadState(session, last.id, "facts");
  return isDiverted(state.ending?.audience, last.command.place) ? null : { run: last, state };
}

/** A model asked, so a reply in any words can be understood. */
export function isAskedByModel({ decline }: RunState): boolean {
  return decline !== null && (decline.reason === "ambiguous" || QUESTION_MARK.test(decline.message));
}
