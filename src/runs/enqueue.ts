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

/** Slack and Teams show progress only every few seconds, so a job for it waits, and is dropped if the run ends first. */
const PROGRESS_PAUSE_MS = 1_000;

/**
 * Tells workers that the ledger has something for them. Enqueueing never throws and is never waited for: if a job is
 * lost, the sweeper adds it again. Jobs for one occasion are merged while one is waiting or active.
 */
export interface Enqueuer {
  run(run: { readonly id: string; readonly queue: string }, occasion: string, priority?: number): void;
  /** Does nothing for a platform that is owed no message. */
  delivery(runId: string, to: Pick<Place, "platform">, kind: keyof typeof DELIVERY_PRIORITY, occasion?: string): void;
  schedule(id: string, scope: string): void;
  /** Resolves when every job so far has been sent or lost. */
  flush(): Promise<void>;
  /** The same, after dropping the jobs for progress that are still pausing. */
  close(): Promise<void>;
}

export function createEnqueuer(queues: Queues, log: Log): Enqueuer {
  const adding = new Set<Promise<void>>();
  function add(queue: string, runId: string, occasion: string, priority: number): void {
    const sent = queues
      .add(queue, { id: `${runId}-${occasion}`, subject: runId, priority })
      .catch((err: unknown) => log.warn({ runId, err }, "The queue is unavailable; the sweeper will try again"))
      .finally(() => adding.delete(sent));
    adding.add(sent);
  }
  const pausing = new Map<string, NodeJS.Timeout>();
  return {
    run: ({ id, queue }, occasion, priority = 1) => add(queue, id, occasion, priority),
    delivery(runId, to, kind, occasion = kind) {
      if (!abilitiesOf(to).messages) return;
      const addNow = () => {
        clearTimeout(pausing.get(runId));
        pausing.delete(runId);
        add(deliveryQueue(to.platform), runId, occasion, DELIVERY_PRIORITY[kind]);
      };
      if (kind !== "progress" || abilitiesOf(to).answersInPlace) addNow();
      else if (!pausing.has(runId)) pausing.set(runId, setTimeout(addNow, PROGRESS_PAUSE_MS).unref());
    },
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
