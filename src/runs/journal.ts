import type { RunEvent } from "../agent/events.ts";
import { spentBy } from "../agent/meters.ts";
import { applyEvent, foldRun } from "../agent/run-state.ts";
import type { Journal } from "../agent/context.ts";
import { appendEvent, appendTogether } from "../ledger/append.ts";
import { readEvents } from "../ledger/events.ts";
import type { Session } from "../ledger/session.ts";
import type { Run } from "./command.ts";
import { RunLost } from "./leases.ts";
import type { CoreServices } from "./services.ts";

/** The events that change what a progress message says. */
const PROGRESS: ReadonlySet<RunEvent["type"]> = new Set(["model-called", "model-failed", "read-started", "parked"]);

/** The record of a run that this worker has claimed. */
export async function openJournal(run: Run, session: Session, services: CoreServices): Promise<Journal> {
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
      if (PROGRESS.has(event.type) && run.command.job.kind !== "step")
        services.enqueue.delivery(run.id, run.command.place, "progress");
    },
  };
}
