import { unfinishedNote } from "../../charts/check/mark-unfinished.ts";
import type { Stop } from "../agent/next-step.ts";
import { eventsOf, type RunState } from "../agent/run-state.ts";
import { ageWarningsOf } from "../agent/timeliness.ts";
import { answerOf } from "../runs/answer.ts";
import type { Command } from "../runs/command.ts";
import { withBrief } from "../runs/with-source.ts";
import type { Services } from "../runs/services.ts";
import type { Sitting } from "../runs/context.ts";
import { loadState } from "../runs/stored-run.ts";
import { startCsvFile } from "./csv-file.ts";
import { grantOf } from "./grant-state.ts";
import { runInFull } from "./run-in-full.ts";

const HANDED_OVER: Stop = { reason: "handed-over" };

/** Carries out a download or an approved offer. */
export async function workOnHandOver(
  { of, kind }: NonNullable<Command["handOver"]>,
  sitting: Sitting,
  services: Services,
): Promise<Stop> {
  if (eventsOf(sitting.journal.state(), "filed").length > 0) return HANDED_OVER;
  const parent = await loadState(sitting.session, of, kind === "download" ? "all" : "facts");
  if (kind === "download") return fileRowsRead(parent, sitting);
  const grant = grantOf(parent);
  if (!grant) throw new Error(`The run ${of} made no offer.`);
  return withBrief(sitting, services, (brief) => runInFull(grant.offer, parent, brief, services));
}

async function fileRowsRead(parent: RunState, sitting: Sitting): Promise<Stop> {
  const { read, result } = answerOf(parent).shown ?? {};
  if (!read || !result)
    return { reason: "hand-over-refused", message: "The rows are no longer stored. Ask the question again." };
  const file = await startCsvFile(sitting);
  await file.append(result);
  const caveats = [...ageWarningsOf(read, sitting.run.command.timeZone), ...unfinishedNote(result)];
  await sitting.journal.record({ type: "filed", file: { ...(await file.finish()), caveats } });
  return HANDED_OVER;
}
