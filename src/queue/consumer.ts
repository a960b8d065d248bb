import type { Job } from "bullmq";
import type { Log } from "../config/log.ts";
import type { Backend } from "./backend.ts";
import { bullmq } from "./library.ts";
import { within } from "./within.ts";

// A killed worker's job keeps its id taken until the lock has lapsed and a check has seen that.
const LOCK_MS = 15_000;
const STALL_CHECK_MS = 5_000;
const RETRY_MS = 500;
const SETTLE_MS = 2_000;

/** Returning `againInMs` runs the same job again after that long, and frees its slot meanwhile. */
export type Handler = (subject: string) => Promise<void | { readonly againInMs: number }>;

export interface Consumer {
  /** Resolves when it next finds the queue empty, and so waits to be woken. */
  idle(): Promise<void>;
  /** Takes no more jobs, and waits for the handlers that are running. */
  close(): Promise<void>;
}

interface ConsumerOptions {
  readonly backend: Backend;
  readonly queue: string;
  readonly handler: Handler;
  readonly concurrency: number;
  readonly log: Log;
  readonly onError: (error: Error) => void;
}

export function startConsumer({ backend, queue, handler, concurrency, log, onError }: ConsumerOptions): Consumer {
  const running = new Set<Promise<void>>();

  async function handle(job: Job<{ subject: string }>): Promise<void> {
    const { subject } = job.data;
    let outcome: Awaited<ReturnType<Handler>>;
    try {
      outcome = await handler(subject);
    } catch (error) {
      log.error({ err: error, queue, subject }, "A job failed");
      return;
    }
    if (!outcome) return;
    await within(SETTLE_MS, job.moveToDelayed(Date.now() + Math.ceil(outcome.againInMs), job.token)).catch(onError);
    // Even if that failed the job must not complete: its lock will lapse, and it will run again.
    throw new bullmq.DelayedError();
  }

  const worker = new bullmq.Worker(
    queue,
    (job: Job<{ subject: string }>) => {
      const handling = handle(job).finally(() => running.delete(handling));
      running.add(handling);
      return handling;
    },
    {
      ...backend.consumer,
      concurrency,
      lockDuration: LOCK_MS,
      stalledInterval: STALL_CHECK_MS,
      runRetryDelay: RETRY_MS,
    },
    backend.factory,
  );
  worker.on("error", onError);

  // BullMQ's close does not wait for a check of stalled jobs, which would then write to a queue that was discarded.
  const store = worker.getBackend();
  const checkStalled = store.moveStalledJobsToWait.bind(store);
  let checking: Promise<string[]> | undefined;
  store.moveStalledJobsToWait = () => (checking = checkStalled());

  // BullMQ's graceful close waits for ever on a store that is away, and cannot be forced once it has begun.
  async function close(): Promise<void> {
    // Pausing ends by reconnecting, which in an outage would go on after the close and keep the process alive.
    store.reconnectBlocking = () => Promise.resolve();
    const paused = worker.pause().catch(onError);
    do {
      await Promise.allSettled(running);
      await within(SETTLE_MS, paused).catch(onError);
    } while (running.size > 0);
    await within(SETTLE_MS, Promise.all([worker.close(true), checking?.catch(() => [])])).catch(onError);
  }
  let closed: Promise<void> | undefined;
  return {
    idle: () => new Promise((resolve) => void worker.once("drained", () => resolve())),
    close: () => (closed ??= close()),
  };
}
