import { timeLeftMs } from "./budget.ts";
import type { Workbench } from "./context.ts";

/** Gives `work` a signal that aborts at the run's deadline, or when the worker must let go of the run. */
export async function beforeDeadline<Value>(
  bench: Workbench,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  bench.signal.throwIfAborted();
  const controller = new AbortController();
  const abort = () => controller.abort();
  const deadline = setTimeout(abort, timeLeftMs(bench.task.ceilings, bench.journal.state(), bench.now()));
  bench.signal.addEventListener("abort", abort);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(deadline);
    bench.signal.removeEventListener("abort", abort);
  }
}
