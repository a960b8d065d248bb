import { kindOf } from "../src/kinds/index.ts";
import type { Queues } from "../src/queue/queues.ts";
import { executeRun, type Executor } from "../src/runs/execute-run.ts";
import { createTurns } from "../src/sources/turns.ts";

interface RunWorkerOptions {
  readonly queue: string;
  readonly concurrency: number;
  /** Resolves when a run may start. */
  readonly giveWay: () => Promise<void>;
}

/**
 * Serves a queue of questions or of hand-overs. A question mostly waits for the model, so one process can hold many.
 * While over half of its slots are free, it takes the runs that its own process admits, with no job. Past that they go
 * by the queue, which shares them among workers and between askers.
 */
export function startRunWorker(queues: Queues, executor: Omit<Executor, "kindOf">, options: RunWorkerOptions) {
  const { queue, concurrency, giveWay } = options;
  const { enqueue, log } = executor.services;
  const slots = createTurns(concurrency);
  const inHand = new Set<Promise<unknown>>();
  let isOpen = true;

  async function execute(runId: string): Promise<void> {
    const work = slots.take(new AbortController().signal, () =>
      giveWay().then(() => executeRun(runId, { ...executor, kindOf })),
    );
    inHand.add(work);
    await work.finally(() => inHand.delete(work));
  }
  const consumer = queues.work(queue, execute, { concurrency });
  enqueue.offerAdmitted(queue, (runId) => {
    if (!isOpen || inHand.size + 1 > concurrency / 2) return false;
    execute(runId).catch((err: unknown) => log.error({ runId, err }, "A run was cut off; the sweeper will try again"));
    return true;
  });

  return {
    async close(): Promise<void> {
      isOpen = false;
      await consumer.close();
      await Promise.allSettled(inHand);
    },
  };
}
