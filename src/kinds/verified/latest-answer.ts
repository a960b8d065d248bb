import { endedRunsBy, endedRunsIn } from "../../ledger/runs.ts";
import type { Session } from "../../ledger/session.ts";
import { askerKey, type Person, type Place, threadKey } from "../../runs/place.ts";
import { runsFrom } from "../../runs/stored-command.ts";
import { loadState, type StoredRun } from "../../runs/stored-run.ts";

const LOOKED_AT = 12;

/** The last reply to a question that stands in a conversation. A direct chat also gets its person's private answers. */
export async function latestAnswer(session: Session, place: Place, person: Person): Promise<StoredRun | null> {
  const thread = threadKey(place);
  const runs = place.direct
    ? await runsFrom(endedRunsBy(session, askerKey(place, person), LOOKED_AT))
    : await runsFrom(endedRunsIn(session, { thread, withEvent: "briefed", most: 1 }));
  for (const run of runs) {
    const state = await loadState(session, run.id, "facts");
    if (state.briefing && (run.thread === thread || state.ending?.audience === "asker")) return { run, state };
  }
  return null;
}
