import { callTool } from "./call-tool.ts";
import { nextStep, type Stop } from "./next-step.ts";
import type { Tool } from "./tools/tool.ts";
import type { AgentContext } from "./context.ts";

/** Records the next turn, or an attempt at it. It is the model, or the plain-question reader in its place. */
export type Speaker = (run: AgentContext) => Promise<Stop | null>;

/**
 * Drives a briefed run until it stops. Every step is recorded before the next is chosen from the record, so starting
 * and resuming are the same thing. Throws when the run's signal aborts or the run changes hands.
 */
export async function runLoop(run: AgentContext, speak: Speaker, tools: readonly Tool[]): Promise<Stop> {
  const { journal, command } = run;
  for (;;) {
    run.signal.throwIfAborted();
    const step = nextStep(command, journal.state(), run.now());
    switch (step.kind) {
      case "stop":
        return step.stop;
      case "tell":
        await journal.record(step.event);
        break;
      case "call-tool":
        await callTool(step.call, tools, run);
        break;
      case "speak": {
        const stop = await speak(run);
        if (stop) return stop;
      }
    }
  }
}
