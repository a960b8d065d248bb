import { endedRunsIn } from "../../ledger/runs.ts";
import type { Session } from "../../ledger/session.ts";
import { dropMemo, findMemo, keepMemo } from "../../ledger/teams-memos.ts";
import { stepsOf } from "../../runs/job-steps.ts";
import { type Person, type Place, threadKey } from "../../runs/place.ts";
import { runsFrom } from "../../runs/stored-command.ts";
import { loadRun, loadState, type StoredRun } from "../../runs/stored-run.ts";

const RUNS_LOOKED_AT = 12;

const keyOf = (place: Place, person: Person) => `pointed ${threadKey(place)} ${person.id}`;

/** Makes this the answer that the person's "this" means, until the thread has a new one. */
export async function pointAt(runId: string, place: Place, person: Person, session: Session): Promise<void> {
  await dropMemo(session, keyOf(place, person));
  await keepMemo(session, keyOf(place, person), `${await latestIn(place, session)} ${runId}`, runId);
}

/** What "this" means in "pin this" and "send this every Friday". */
export async function answerMeant(place: Place, person: Person, session: Session): Promise<StoredRun | null> {
  const latest = await latestIn(place, session);
  const [latestThen, pointed] = (await findMemo(session, keyOf(place, person)))?.split(" ") ?? [];
  const id = latestThen === latest ? pointed : latest;
  return id ? loadRun(session, id) : null;
}

/** Empty where there is none. */
async function latestIn(place: Place, session: Session): Promise<string> {
  const query = { thread: threadKey(place), withEvent: "briefed", most: RUNS_LOOKED_AT };
  for (const { id, command } of await runsFrom(endedRunsIn(session, query))) {
    if (command.job.kind === "proposal") continue;
    if (stepsOf(await loadState(session, id, "facts"), "schedule-asked").length === 0) return id;
  }
  return "";
}
