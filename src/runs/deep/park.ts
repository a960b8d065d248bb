import { eventsOf } from "../../agent/run-state.ts";
import { parkRun } from "../../ledger/steps.ts";
import type { Services } from "../services.ts";
import type { Sitting } from "../context.ts";
import { stepTimes } from "./step-times.ts";

/** Frees a run's worker until one more of its steps has ended. */
export async function park({ run, journal, session }: Sitting, services: Services): Promise<void> {
  await journal.record({ type: "parked" });
  const stepsSeen = eventsOf(journal.state(), "step-settled").length;
  const atMostMs = stepTimes(run.command, journal.state()).closeAt - services.now();
  await parkRun(session, run, { stepsSeen, atMostMs });
  // A step that ended while the run was still held rang in vain.
  services.doorbell.run(run, `parked-${run.epoch}`);
}
