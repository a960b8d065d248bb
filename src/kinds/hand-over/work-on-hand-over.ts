import { unfinishedNote } from "../../../charts/check/mark-unfinished.ts";
import type { Stop } from "../../agent/next-step.ts";
import { eventsOf, type RunState } from "../../agent/run-state.ts";
import { ageWarningsOf } from "../../agent/timeliness.ts";
import { answerOf } from "../../runs/answer.ts";
import type { RunContext } from "../../runs/context.ts";
import { grantOf } from "../../runs/grant-state.ts";
import type { HandOverJob } from "../../runs/job.ts";
import { withSource } from "../../runs/reading/with-source.ts";
import { loadState } from "../../runs/stored-run.ts";
import { startCsvFile } from "./csv-file.ts";
import { runInFull } from "./run-in-full.ts";

const HANDED_OVER: Stop = { reason: "handed-over" };

/** Carries out a download or an approved offer. */
export async function workOnHandOver({ of, rows }: HandOverJob, run: RunContext): Promise<Stop> {
  if (eventsOf(run.journal.state(), "filed").length > 0) return HANDED_OVER;
  const parent = await loadState(run.session, of, rows === "download" ? "all" : "facts");
  if (rows === "download") return fileRowsRead(parent, run);
  const grant = grantOf(parent);
  if (!grant) throw new Error(`The run ${of} made no offer.`);
  return withSource(run, (run) => runInFull(grant.offer, parent, run));
}

async function fileRowsRead(parent: RunState, run: RunContext): Promise<Stop> {
  const { read, result } = answerOf(parent).shown ?? {};
  if (!read || !result)
    return { reason: "hand-over-refused", message: "The rows are no longer stored. Ask the question again." };
  const file = await startCsvFile(run, read.spec);
  await file.append(result);
  const caveats = [...ageWarningsOf(read, run.command.timeZone), ...unfinishedNote(result)];
  await run.journal.record({ type: "filed", file: { ...(await file.finish()), caveats } });
  return HANDED_OVER;
}
