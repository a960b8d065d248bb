import { hostname } from "node:os";
import { conclude } from "../agent/conclude.ts";
import { spentBy } from "../agent/meters.ts";
import type { Stop } from "../agent/next-step.ts";
import { commandNow, eventsOf, type RunState } from "../agent/run-state.ts";
import { SetupError } from "../core/setup-error.ts";
import { LedgerOutage, patient } from "../ledger/outage.ts";
import { claimRun, releaseRun } from "../ledger/ownership.ts";
import { parkRun } from "../ledger/steps.ts";
import type { Download } from "./attachments/attachment.ts";
import { admissionTime, type Command, type Run } from "./command.ts";
import { isWait, type RunContext, type Wait } from "./context.ts";
import { announceEnd, WAITED_TOO_LONG } from "./end-run.ts";
import type { Job, Traits } from "./job.ts";
import { openJournal } from "./journal.ts";
import { HandBack, type Leases, RunLost } from "./leases.ts";
import type { Place, Remark } from "./place.ts";
import type { Services } from "./services.ts";
import { runFrom, type StoredCommand } from "./stored-command.ts";
import type { StoredRun } from "./stored-run.ts";
import { workThroughChanges } from "./through-changes.ts";

const MOST_STARTS = 3;

/** The platform's side of a run that this worker owns. */
export interface Attendance {
  /** Shows what the run is doing after a pause, unless a pause is under way. */
  progress(pauseMs: number): void;
  /** Sends the last word of a run that this worker has ended. It is not waited for. */
  deliver(ended: StoredRun): void;
  /** Call when the worker lets go of the run, ended or not. */
  leave(wasLost: boolean): void;
}

export interface Executor {
  readonly services: Services;
  readonly leases: Leases;
  remarks(command: Command): Promise<readonly Remark[]>;
  download(place: Place, handle: string, signal: AbortSignal): Promise<Download>;
  /** `committed` is its state as the ledger has it. Undefined where this process does not send to the run's platform. */
  attend(run: Run, committed: () => RunState): Attendance | undefined;
  readonly kindOf: (job: Job) => { readonly traits: Traits; work(job: Job, run: RunContext): Promise<Stop | Wait> };
}

/** Takes a run if it is there to be taken, and sees it to its end or hands it back. */
export async function executeRun(runId: string, executor: Executor): Promise<void> {
  const { services, leases } = executor;
  const claimed = await claimRun<StoredCommand>(
    services.ledger,
    runId,
    leases.leaseMs,
    services.ledger.blindMs(leases.leaseMs),
  );
  if (!claimed) return;
  const run = runFrom(claimed);
  const log = services.log.child({ runId });

  await leases.keep(run, async (signal) => {
    const session = patient(services.ledger, signal);
    const journal = await openJournal(run, session, services, (pauseMs) =>
      attendance ? attendance.progress(pauseMs) : services.enqueue.progress(runId, run.command.place, pauseMs),
    );
    const command = commandNow(run.command, journal.state());
    const remarks = () => executor.remarks(command);
    const download = (handle: string) => executor.download(command.place, handle, signal);
    const traitsOf = (job: Job) => executor.kindOf(job).traits;
    const context = { ...run, command, services, journal, session, signal, remarks, download, traitsOf };
    const attendance: Attendance | undefined = executor.attend(run, () => journal.committed());
    let wasLost = false;
    try {
      const outcome = await outcomeOf(context, executor);
      if (isWait(outcome)) return await park(context, outcome);
      const ending = conclude(run.command, journal.state(), outcome);
      await journal.record({ type: "ended", ...ending });
      log.info({ status: ending.status, stopReason: ending.stopReason }, "Run ended");
      const state = journal.state();
      const row = { status: ending.status, lastSeq: state.events.length, spentUsd: spentBy(state).usd };
      const ended: Run = { ...run, ...row, state: "ended", endedAt: new Date(services.now()) };
      await announceEnd(run, state, services, attendance && (() => attendance.deliver({ run: ended, state })));
    } catch (error) {
      wasLost = error instanceof RunLost || signal.reason instanceof RunLost;
      if (wasLost) return log.info("Run was stopped or taken over");
      if (!(signal.reason instanceof HandBack)) throw error;
      await journal.record({ type: "handed-back" });
      await releaseRun(services.ledger, run);
      services.enqueue.run(run, `back-${run.epoch}`);
      log.info("Run handed back");
    } finally {
      attendance?.leave(wasLost);
    }
  });
}

async function outcomeOf(run: RunContext, executor: Executor): Promise<Stop | Wait> {
  const { journal, signal, services } = run;
  const hopeless = hopelessness(run);
  if (hopeless) return hopeless;
  await journal.record({ type: "started", worker: `${hostname()}:${process.pid}` });
  try {
    return await workThroughChanges(run, (own) => executor.kindOf(run.command.job).work(run.command.job, own));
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

/** Frees a run's worker until one more of its steps has ended, its asker has decided, or its wait is over. */
async function park(run: RunContext, wait: Wait): Promise<void> {
  const { journal, session, services } = run;
  await journal.record({ type: "parked" });
  const stepsSeen = eventsOf(journal.state(), "step-settled").length;
  const prompt = wait.on === "person" ? Number(wait.key) : null;
  await parkRun(session, run, { stepsSeen, prompt, atMostMs: Date.parse(wait.until) - services.now() });
  services.log.debug({ runId: run.id, ...wait }, "Run waits");
  // What it waits for may have happened while the run was still held, and then that job found nothing to claim.
  services.enqueue.run(run, `parked-${run.epoch}`);
}

function hopelessness({ command, journal, services }: RunContext): Stop | null {
  const starts = eventsOf(journal.state(), "started").length;
  const letGo = journal.state().events.filter(({ type }) => type === "handed-back" || type === "parked");
  if (starts - letGo.length >= MOST_STARTS) {
    return {
      reason: "crashed",
      message: `Work on this question was cut off ${MOST_STARTS} times, so I gave up. Try a narrower one.`,
    };
  }
  return starts === 0 && services.now() - admissionTime(command) > command.ceilings.deadlineMs ? WAITED_TOO_LONG : null;
}
