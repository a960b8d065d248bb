import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { admit } from "../runs/admission/admit.ts";
import type { Question } from "../runs/admission/question.ts";
import { endRun } from "../runs/end-run.ts";
import { type Services, withCurrent } from "../runs/services.ts";
import { readRun } from "../runs/stored-command.ts";
import { loadRun, type StoredRun } from "../runs/stored-run.ts";
import type { Lifetime } from "./lifetime.ts";
import type { Opened } from "./open-services.ts";
import { startWorkers } from "./start-workers.ts";

const POLL_MS = 25;

export interface Watch {
  /** Aborting stops the run. */
  readonly signal: AbortSignal;
  onProgress(stored: StoredRun): void;
}

/**
 * Asks through admission, queue and a worker in this process. The queue is its own, so that it takes no run from a
 * `serve` on the same ledger, and no worker there takes a run whose source only this process knows.
 */
export function startLocalAsker(opened: Opened, lifetime: Lifetime) {
  const { services, queues } = opened;
  const queue = `ask-${randomUUID()}`;
  lifetime.onEnd(() => queues.discard(queue));
  const workers = startWorkers(opened, { queue });
  lifetime.onEnd(() => workers.close());
  return askerOn(queue, services, POLL_MS);
}

/** Admits a question to a queue, and follows its run on the ledger to its end. */
export function askerOn(queue: string, services: Services, pollMs: number) {
  return async function askAndWait(question: Omit<Question, "origin" | "queue">, watch: Watch): Promise<StoredRun> {
    const origin = { kind: "request", id: randomUUID() } as const;
    const { runId } = await withCurrent(services, (current) => admit({ ...question, queue, origin }, current));
    for (let seen = -1; ; await sleep(pollMs)) {
      const run = await readRun(services.ledger, runId);
      if (!run) throw new Error(`The run ${runId} has gone from the ledger.`);
      if (watch.signal.aborted) await endRun(run, { reason: "stopped", message: "Stopped." }, services);
      const stored = run.lastSeq > seen ? await loadRun(services.ledger, runId) : null;
      if (!stored) continue;
      if (stored.state.ending) return stored;
      seen = stored.run.lastSeq;
      watch.onProgress(stored);
    }
  };
}
