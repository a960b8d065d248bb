import { kindOf } from "../src/kinds/index.ts";
import type { Queues } from "../src/queue/queues.ts";
import { executeRun, type Executor } from "../src/runs/execute-run.ts";

/** Serves a queue of questions or of hand-overs. A question mostly waits for the model, so one process can hold many. */
export function startRunWorker(
  queues: Queues,
  executor: Omit<Executor, "kindOf">,
  options: { queue: string; concurrency: number },
) {
  return queues.work(options.queue, (runId) => executeRun(runId, { ...executor, kindOf }), options);
}
