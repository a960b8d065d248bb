import type { Choice } from "../../agent/events.ts";
import { eventsOf } from "../../agent/run-state.ts";
import type { StoredRun } from "../stored-run.ts";

/** The files that go with the question of a button, where the run that offered it has not got tables of them all. */
export function attachmentsAfter({ run, state }: StoredRun, { settles }: Pick<Choice, "settles">) {
  if (!settles && eventsOf(state, "attached").length > 0) return undefined;
  return run.command.attachments?.map((attachment, index) => ({
    firstRun: run.id,
    ...attachment,
    ...(settles?.attachment === index && { conventions: { ...attachment.conventions, ...settles.conventions } }),
  }));
}
