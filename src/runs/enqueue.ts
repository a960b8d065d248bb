import type { Log } from "../config/log.ts";
import { abilitiesOf } from "../core/abilities.ts";
import type { Queues } from "../queue/queues.ts";
import type { Place } from "./place.ts";

/** The queue of every `footnote serve` worker. A command that answers its own questions makes one of its own. */
export const SHARED_QUEUE = "run";

const HAND_OVERS = "-hand-over";

/** Hand-overs are long and heavy, so each queue has a narrow one beside it for them. */
export function handOverQueue(queue: string): string {
  return queue + HAND_OVERS;
}

export function baseQueue(queue: string): string {
  return queue.endsWith(HAND_OVERS) ? queue.slice(0, -HAND_OVERS.length) : queue;
}

/** One for each platform, so that only workers with its credentials take its messages. */
export function deliveryQueue(platform: string): string {
  return `delivery-${platform}`;
}

export function scheduleQueue(scope: string): string {
  return `schedule-${scope}`;
}

/** Lower goes first. */
const DELIVERY_PRIORITY = { final: 1, first: 2, progress: 3 } as const;

/** A run that is answered sooner is not marked as heard, since the mark would only flicker. */
export const HEARD_AFTER_MS = 300;
/** A run that is answered sooner posts nothing but its answer. */
export const PROGRESS_AFTER_MS = 2_000;
/** Slack and Teams show progress only every few seconds, so changes are gathered for this long. */
export const PROGRESS_PAUSE_MS = 1_000;

type Queued = { readonly id: string; readonly queue: string };

/**
 * Tells workers that the ledger has something for them. Enqueueing never throws and is never waited for: if a job is
 * lost, the sweeper adds it again. Jobs for one occasion are merged while one is waiting or active.
 */
export interface Enqueuer {
  run(run: Queued, occasion: string, priority?: number): void;
  /**
   * A new run needs no job if a worker in this process takes it at once. Nor does it need one to be marked as heard once
   * it has started, which a process without workers learns from `isWaiting`.
   */
  admitted(run: Queued, to: Pick<Place, "platform">, priority: number, isWaiting: () => Promise<boolean>): void;
  /** Has `take` offered the runs that this process admits to a queue. It says whether it took one. */
  offerAdmitted(queue: string, take: (runId: string) => boolean): void;
  /** Does nothing for a platform that is owed no message. */
  delivery(runId: string, to: Pick<Place, "platform">, kind: "first" | "final", occasion?: string): void;
  /** The same after a pause, unless a pause is under way or the reader is watching. Another delivery drops it. */
  progress(runId: string, to: Pick<Place, "platform">, pauseMs: number): void;
  dropProgress(runId: string): void;
  /** For a last word that this process tried to send itself. */
  redelivery(runId: string, to: Pick<Place, "platform">, delayMs: number): void;
  schedule(id: string, scope: string): void;
  /** Resolves when every job so far has been sent or lost. */
  flush(): Promise<void>;
  /** The same, after dropping the jobs for progress that are still pausing. */
  close(): Promise<void>;
}

export function createEnqueuer(queues: Queues, log: Log): Enqueuer {
  const adding = new Set<Promise<void>>();
  function add(queue: string, runId: string, occasion: string, priority: number, delayMs?: number): void {
    const sent = queues
      .add(queue, { id: `${runId}-${occasion}`, subject: runId, priority, delayMs })
      .catch((err: unknown) => log.warn({ runId, err }, "The queue is unavailable; the sweeper will try again"))
      .finally(() => adding.delete(sent));
    adding.add(sent);
  }
  const pausing = new Map<string, NodeJS.Timeout>();
  const takers = new Map<string, (runId: string) => boolean>();
  function dropProgress(runId: string): void {
    clearTimeout(pausing.get(runId));
    pausing.delete(runId);
  }
  function deliver(
    runId: string,
    to: Pick<Place, "platform">,
    kind: keyof typeof DELIVERY_PRIORITY,
    occasion: string = kind,
  ) {
    dropProgress(runId);
    if (abilitiesOf(to).messages) add(deliveryQueue(to.platform), runId, occasion, DELIVERY_PRIORITY[kind]);
  }
  function progress(runId: string, to: Pick<Place, "platform">, pauseMs: number, isNeeded?: () => Promise<boolean>) {
    const { messages, answersInPlace } = abilitiesOf(to);
    if (!messages || answersInPlace) return deliver(runId, to, "progress");
    if (pausing.has(runId)) return;
    async function afterPause(): Promise<void> {
      pausing.delete(runId);
      if (!isNeeded || (await isNeeded().catch(() => true))) deliver(runId, to, "progress");
    }
    pausing.set(runId, setTimeout(() => void afterPause(), pauseMs).unref());
  }
  return {
    run: ({ id, queue }, occasion, priority = 1) => add(queue, id, occasion, priority),
    admitted({ id, queue }, to, priority, isWaiting) {
      const take = takers.get(queue);
      progress(id, to, HEARD_AFTER_MS, take ? undefined : isWaiting);
      if (!take?.(id)) add(queue, id, "admitted", priority);
    },
    offerAdmitted: (queue, take) => void takers.set(queue, take),
    delivery: deliver,
    progress,
    dropProgress,
    redelivery: (runId, to, delayMs) =>
      add(deliveryQueue(to.platform), runId, "final", DELIVERY_PRIORITY.final, delayMs),
    schedule: (id, scope) => add(scheduleQueue(scope), id, "asked", 1),
    async flush() {
      await Promise.all(adding);
    },
    async close() {
      for (const timer of pausing.values()) clearTimeout(timer);
      await Promise.all(adding);
    },
  };
}
