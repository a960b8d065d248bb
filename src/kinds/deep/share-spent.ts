import type { Charge } from "../../agent/events.ts";
import { factsWithSteps } from "../../ledger/steps.ts";
import type { RunContext } from "../../runs/context.ts";

/** How much of its budget the whole of a deep run has spent. Calls in flight are left out: most of what they hold comes back. */
export async function shareSpentBy({ id, command, session }: RunContext): Promise<number> {
  const unit = command.model?.prices ? "usd" : "tokens";
  const step = command.job.kind === "step" ? command.job : null;
  const calls = await factsWithSteps<{ charge: Charge }>(session, step?.of ?? id, ["model-replied", "model-failed"]);
  return calls.reduce((total, { charge }) => total + charge[unit], 0) / (step?.budget ?? command.ceilings)[unit];
}
