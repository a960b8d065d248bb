import type { Journal } from "../agent/context.ts";
import type { RunEvent } from "../agent/events.ts";
import { spentBy } from "../agent/meters.ts";
import { applyEvent, foldRun, type RunState } from "../agent/run-state.ts";
import { appendEvent, appendTogether } from "../ledger/append.ts";
import { readEvents } from "../ledger/events.ts";
import type { Session } from "../ledger/session.ts";
import { admissionTime, type Run } from "./command.ts";
import { PROGRESS_AFTER_MS, PROGRESS_PAUSE_MS } from "./enqueue.ts";
import { RunLost } from "./leases.ts";
import type { CoreServices } from "./services.ts";

/** The events that change what a progress message says. */
const PROGRESS: ReadonlySet<RunEvent["type"]> = new Set([
  "started",
  "model-called",
  "model-failed",
  "read-started",
  "call-started",
  "decided",
  "parked",
]);

export interface OwnJournal extends Journal {
  /** Without the events that wait for the next commit. */
  committed(): RunState;
}

/** The record of a run that this worker has claimed. `showProgress` is told how long to gather further changes. */
export async function openJournal(
  run: Run,
  session: Session,
  services: CoreServices,
  showProgress: (pauseMs: number) => void,
): Promise<OwnJournal> {
  let state = foldRun(run.lastSeq > 0 ? await readEvents<RunEvent>(session, run.id, "all") : []);
  let committed = state;
  let uncommitted: readonly Recorded[] = [];
  return {
    state: () => state,
    committed: () => committed,
    async record(body, when = "now") {
      const event: RunEvent = { ...body, at: new Date(services.now()).toISOString() };
      const next = applyEvent(state, event);
      const batch = [...uncommitted, { event, state: next }];
      if (when === "with-next") return void ([state, uncommitted] = [next, batch]);

      const append = {
        lease: run,
        seq: next.events.length - uncommitted.length,
        events: batch.map((each) => each.event),
        spentUsd: spentBy(next).usd,
        reservedUsd: event.type === "model-called" ? event.reserved.usd : 0,
        status: next.ending?.status,
      };
      const written = (await appendTogether(services.ledger)(append)) || (await appendEvent(session, append));
      if (!written) throw new RunLost();
      [state, committed, uncommitted] = [next, next, []];
      for (const recorded of batch) announce(run, recorded, services);
      if (run.command.job.kind === "step" || !append.events.some(({ type }) => PROGRESS.has(type))) return;
      const untilFirstMs = admissionTime(run.command) + PROGRESS_AFTER_MS - services.now();
      showProgress(Math.max(PROGRESS_PAUSE_MS, Math.min(untilFirstMs, PROGRESS_AFTER_MS)));
    },
  };
}

interface Recorded {
  readonly event: RunEvent;
  /** With the event applied. */
  readonly state: RunState;
}

function announce(run: Run, { event, state }: Recorded, services: CoreServices): void {
  const { id, command } = run;
  services.observer?.recorded(event, command);
  services.tracer?.recorded(run, state);
  services.log.debug({ runId: id, event: event.type }, "Recorded");
  if (event.type === "prompted") services.enqueue.delivery(id, command.place, "first", `prompt-${event.number}`);
}
