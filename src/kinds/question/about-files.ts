import { eventsOf } from "../../agent/run-state.ts";
import type { RunWithSource } from "../../runs/context.ts";

/** Neither the plain-question reader nor a verified query knows of a file, so such a question goes to the model. */
export async function forFiles(run: RunWithSource): Promise<RunWithSource> {
  const hasTables = eventsOf(run.journal.state(), "attached").some(({ tables }) => tables.length > 0);
  return hasTables ? { ...run, command: { ...run.command, plain: false, forModel: true } } : run;
}
