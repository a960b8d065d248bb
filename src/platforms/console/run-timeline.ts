import { visibilityOf } from "../../access/history.ts";
import { describeEvent } from "../../messages/timeline.ts";
import { duration } from "../../messages/wording.ts";
import type { Services } from "../../runs/services.ts";
import { asPastRun, loadRun } from "../../runs/stored-run.ts";
import { viewerOf } from "../../runs/reading/viewer.ts";
import { Rejected } from "./exchange.ts";
import type { Timeline } from "./protocol.ts";
import { addressOf, roomOf, type Seat } from "./seat.ts";

/** The ledger may hold runs from Slack too, so only a run that was asked from this seat is found. */
export async function runTimeline(
  runId: string,
  seat: Seat,
  services: Services<"settings" | "ledger" | "sources">,
): Promise<Timeline> {
  const stored = await loadRun(services.ledger, runId);
  const place = stored?.run.command.place;
  if (!stored || place?.platform !== "console" || addressOf(place).room !== roomOf(seat)) {
    throw new Rejected(404, "That run is not stored, or was not asked here.");
  }
  const { source, now } = stored.run.command;
  if (visibilityOf(viewerOf(seat.person, source, services), asPastRun(stored)) !== "all") {
    throw new Rejected(403, "That run was made with access that you do not have now. Ask the question again.");
  }
  const steps = stored.state.events.map((event) => ({
    after: duration(Date.parse(event.at) - Date.parse(now)),
    text: describeEvent(event),
  }));
  return { runId, steps };
}
