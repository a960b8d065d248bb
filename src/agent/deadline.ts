import { timeLeftMs } from "./budget.ts";
import type { AgentContext } from "./context.ts";

/** Gives `work` a signal that aborts at the run's deadline, or when the worker must let go of the run. */
export async function beforeDeadline<Value>(
  run: AgentContext,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  run.signal.throwIfAborted();
  const controller = new AbortController();
  const abort = () => controller.abort();
  const deadline = setTimeout(abort, timeLeftMs(run.command.ceilings, run.journal.state(), run.now()));
  run.signal.addEventListener("abort", abort);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(deadline);
    run.signal.removeEventListener("abort", abort);
  }
}
