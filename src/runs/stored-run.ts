import { isDiverted } from "../access/audience.ts";
import type { PastRun } from "../access/history.ts";
import { readsCovered } from "../agent/conclude.ts";
import type { RunEvent } from "../agent/events.ts";
import { eventsOf, foldRun, type RunState } from "../agent/run-state.ts";
import { readEvents } from "../ledger/events.ts";
import type { Session } from "../ledger/session.ts";
import type { Run } from "./command.ts";
import { readRun } from "./stored-command.ts";

export interface StoredRun {
  readonly run: Run;
  readonly state: RunState;
}

/** Rows and transcript are loaded only for a run that has ended. Progress needs the facts alone. */
export async function loadRun(session: Session, id: string): Promise<StoredRun | null> {
  const run = await readRun(session, id);
  if (!run) return null;
  if (run.state === "ended") return { run, state: await loadState(session, id, "all") };
  const events = run.lastSeq > 0 ? await readEvents<RunEvent>(session, id, "facts") : [];
  return { run, state: foldRun(events.slice(0, run.lastSeq)) };
}

export async function loadState(session: Session, id: string, parts: "facts" | "all"): Promise<RunState> {
  return foldRun(await readEvents<RunEvent>(session, id, parts));
}

/** Its answer went to its asker alone, who has yet to share it with the thread. */
export function isShareable({ run, state }: StoredRun): boolean {
  return isDiverted(state.ending?.audience, run.command.place) && eventsOf(state, "shared").length === 0;
}

/** What the access rules need to know of a run. One that has not ended has no audience but its asker. */
export function asPastRun({ run: { command }, state }: StoredRun): PastRun {
  return {
    askerId: command.asker.id,
    rights: state.briefing?.rights ?? command.rights,
    audience: eventsOf(state, "shared").length > 0 ? "thread" : (state.ending?.audience ?? "asker"),
    covered: readsCovered(command, state),
    policies: state.briefing?.policies ?? "",
    otherSources: state.otherSources,
  };
}
