import { hostname } from "node:os";
import { conclude } from "../agent/conclude.ts";
import type { Stop } from "../agent/next-step.ts";
import { eventsOf } from "../agent/run-state.ts";
import { SetupError } from "../core/setup-error.ts";
import { LedgerOutage, patient } from "../ledger/outage.ts";
import { claimRun, releaseRun } from "../ledger/ownership.ts";
import { admissionTime, type Command, type Run } from "./command.ts";
import { park } from "./deep/park.ts";
import { announceEnd, WAITED_TOO_LONG } from "./end-run.ts";
import { HandBack, type Holds, RunLost } from "./holds.ts";
import { openJournal } from "./journal.ts";
import type { Services } from "./services.ts";
import type { Sitting } from "./context.ts";
import { workThroughChanges } from "./through-changes.ts";

const MOST_STARTS = 3;

export interface Executor extends Pick<Sitting, "remarks"> {
  readonly services: Services;
  readonly holds: Holds;
  /** Does what the run was admitted for, from wherever its record stands. */
  work(sitting: Sitting, services: Services): Promise<Stop>;
}

/** Takes a run if it is there to be taken, and sees it to its end or hands it back. */
export async function executeRun(runId: string, executor: Executor): Promise<void> {
  const { services, holds } = executor;
  const run = await claimRun<Command>(services.ledger, runId, holds.leaseMs, services.ledger.blindMs(holds.leaseMs));
  if (!run) return;
  const log = services.log.child({ runId });

  await holds.keep(run, async (signal) => {
    const session = patient(services.ledger, signal);
    const journal = await openJournal(run, session, services);
    const sitting = { run, journal, session, signal, remarks: (command: Command) => executor.remarks(command) };
    try {
      const stop = await stopOf(sitting, executor);
      if (stop.reason === "awaiting-steps") return await park(sitting, services);
      const ending = conclude(run.command, journal.state(), stop);
      await journal.record({ type: "ended", ...ending });
      log.info({ status: ending.status, stopReason: ending.stopReason }, "Run ended");
      await announceEnd(run, journal.state(), services);
    } catch (error) {
      if (error instanceof RunLost || signal.reason instanceof RunLost)
        return log.info("Run was stopped or taken over");
      if (!(signal.reason instanceof HandBack)) throw error;
      await journal.record({ type: "handed-back" });
      await releaseRun(services.ledger, run);
      services.doorbell.run(run, `back-${run.epoch}`);
      log.info("Run handed back");
    }
  });
}

async function stopOf(sitting: Sitting, executor: Executor): Promise<Stop> {
  const { services } = executor;
  const { run, journal, signal } = sitting;
  const hopeless = hopelessness(run, sitting, services.now());
  if (hopeless) return hopeless;
  await journal.record({ type: "started", worker: `${hostname()}:${process.pid}` });
  try {
    return await workThroughChanges(sitting, services, (own) => executor.work(sitting, own));
  } catch (err) {
    if (signal.aborted || err instanceof RunLost || err instanceof LedgerOutage) throw err;
    if (err instanceof SetupError) return { reason: "model-error", message: err.message };
    services.log.error({ runId: run.id, err }, "Run failed unexpectedly");
    return {
      reason: "internal-error",
      message: `Something went wrong inside Footnote. The log has the details under ${run.id}.`,
    };
  }
}

function hopelessness({ command }: Run, { journal }: Sitting, now: number): Stop | null {
  const starts = eventsOf(journal.state(), "started").length;
  const letGo = journal.state().events.filter(({ type }) => type === "handed-back" || type === "parked");
  if (starts - letGo.length >= MOST_STARTS) {
    return {
      reason: "crashed",
      message: `Work on this question was cut off ${MOST_STARTS} times, so I gave up. Try a narrower one.`,
    };
  }
  return starts === 0 && now - admissionTime(command) > command.ceilings.deadlineMs ? WAITED_TOO_LONG : null;
}
