import { runIdByKey } from "../ledger/runs.ts";
import { messageKey } from "../runs/admission/admit.ts";
import { endRun } from "../runs/end-run.ts";
import type { Place } from "../runs/place.ts";
import type { CoreServices } from "../runs/services.ts";
import { readRun } from "../runs/stored-command.ts";

/** Cancels the run that a deleted message started, unless it has ended. An answer that was given stays. */
export async function cancelDeleted(
  place: Pick<Place, "platform" | "workspace" | "channel">,
  messageId: string,
  services: CoreServices,
): Promise<void> {
  const id = await runIdByKey(services.ledger, messageKey(place, messageId));
  const run = id === null ? null : await readRun(services.ledger, id);
  if (!run || run.state === "ended") return;
  await endRun(run, { reason: "question-deleted", message: "The question was deleted, so I stopped." }, services);
}
