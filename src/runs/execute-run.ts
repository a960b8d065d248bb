import { hostname } from "node:os";
import { conclude } from "../agent/conclude.ts";
import type { Journal } from "../agent/context.ts";
import type { RunEvent } from "../agent/events.ts";
import { spentBy } from "../agent/meters.ts";
import type { Stop } from "../agent/next-step.ts";
import { applyEvent, commandNow, eventsOf, foldRun } from "../agent/run-state.ts";
import { SetupError } from "../core/setup-error.ts";
import { appendEvent, appendTogether } from "../ledger/append.ts";
import { readEvents } from "../ledger/events.ts";
import { LedgerOutage, patient } from "../ledger/outage.ts";
import { claimRun, releaseRun } from "../ledger/ownership.ts";
import type { Session } from "../ledger/session.ts";
import { parkRun } from "../ledger/steps.ts";
import type { Download } from "./attachments/attachment.ts";
import { admissionTime, type Command, type Run } from "./command.ts";
import { isWait, type RunContext, type Wait } from "./context.ts";
import { announceEnd, WAITED_TOO_LONG } from "./end-run.ts";
import type { Job, Traits } from "./job.ts";
import { HandBack, type Leases, RunLost } from "./leases.ts";
import type { Place, Remark } from "./place.ts";
import type { CoreServices, Services } from "./services.ts";
import { runFrom, type StoredCommand } from "./stored-command.ts";
import { workThroughChanges } from "./through-changes.ts";

const MOST_STARTS = 3;

/** The events that change what a progress message says. */
const PROGRESS: ReadonlySet<RunEvent["type"]> = new Set([
  "model-called",
  "model-failed",
  "read-started",
  "call-started",
  "decided",
  "parked",
]);

export interface Executor {
  readonly services: Services;
  readonly leases: Leases;
  remarks(command: Command): Promise<readonly Remark[]>;
  download(place: Place, handle: string, signal: AbortSignal): Promise<Download>;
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
    const journal = await openJournal(run, session, services);
    const command = commandNow(run.command, journal.state());
    const remarks = () => executor.remarks(command);
    const download = (handle: string) => executor.download(command.place, handle, signal);
    const traitsOf = (job: Job) => executor.kindOf(job).traits;
    const context = { ...run, command, services, journal, session, signal, remarks, download, traitsOf };
    try {
      const outcome = await outcomeOf(context, executor);
      if (isWait(outcome)) return await park(context, outcome);
      const ending = conclude(run.command, journal.state(), outcome);
      await journal.record({ type: "ended", ...ending });
      log.info({ status: ending.status, stopReason: ending.stopReason }, "Run ended");
      await announceEnd(run, journal.state(), services);
    } catch (error) {
      if (error instanceof RunLost || signal.reason instanceof RunLost)
        return log.info("Run was stopped or taken over");
      if (!(signal.reason instanceof HandBack)) throw error;
      await journal.record({ type: "handed-back" });
      await releaseRun(services.ledger, run);
      services.enqueue.run(run, `back-${run.epoch}`);
      log.info("Run handed back");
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

/** The record of a run that this worker has claimed. */
async function openJournal(run: Run, session: Session, services: CoreServices): Promise<Journal> {
  let state = foldRun(run.lastSeq > 0 ? await readEvents<RunEvent>(session, run.id, "all") : []);
  return {
    state: () => state,
    async record(body) {
      const event: RunEvent = { ...body, at: new Date(services.now()).toISOString() };
      const next = applyEvent(state, event);
      const append = {
        lease: run,
        seq: next.events.length,
        event,
        spentUsd: spentBy(next).usd,
        reservedUsd: event.type === "model-called" ? event.reserved.usd : 0,
        status: next.ending?.status,
      };
      const written = (await appendTogether(services.ledger)(append)) || (await appendEvent(session, append));
      if (!written) throw new RunLost();
      state = next;
      services.observer?.recorded(event, run.command);
      services.tracer?.recorded(run, state);
      services.log.debug({ runId: run.id, event: event.type }, "Recorded");
      if (event.type === "prompted")
        services.enqueue.delivery(run.id, run.command.place, "first", `prompt-${event.number}`);
      if (PROGRESS.has(event.type) && run.command.job.kind !== "step")
        services.enqueue.delivery(run.id, run.command.place, "progress");
    },
  };
}
