import { parentPort, Worker } from "node:worker_threads";
import { childEntry } from "./child-entry.ts";

type Reply<Output> = { readonly id: number } & ({ readonly output: Output } | { readonly error: unknown });

export interface Thread<Input, Output> {
  /** Both ways, values are copied as `structuredClone` does. */
  call(this: void, input: Input): Promise<Output>;
  close(): Promise<void>;
}

/**
 * Runs the module `name`, which calls `answerCalls`, off the event loop. It starts at the first call, and again after a
 * crash. While it is idle, it keeps no process alive.
 */
export function openThread<Input, Output>(importMetaUrl: string, name: string): Thread<Input, Output> {
  const waiting = new Map<number, { resolve(output: Output): void; reject(error: unknown): void }>();
  let worker: Worker | undefined;
  let calls = 0;

  function start(): Worker {
    const started = startWorker(childEntry(importMetaUrl, name).path);
    let cause: unknown = new Error(`The thread ${name} ended before it replied.`);
    started.on("message", (reply: Reply<Output>) => {
      if ("error" in reply) waiting.get(reply.id)?.reject(reply.error);
      else waiting.get(reply.id)?.resolve(reply.output);
      waiting.delete(reply.id);
      if (waiting.size === 0) started.unref();
    });
    started.on("messageerror", () => void started.terminate());
    started.on("error", (error) => (cause = error));
    started.on("exit", () => {
      worker = undefined;
      for (const call of waiting.values()) call.reject(cause);
      waiting.clear();
    });
    return started;
  }

  return {
    call: (input) =>
      new Promise((resolve, reject) => {
        const id = calls++;
        (worker ??= start()).postMessage({ id, input });
        waiting.set(id, { resolve, reject });
        worker.ref();
      }),
    async close() {
      await worker?.terminate();
    },
  };
}

function startWorker(path: string): Worker {
  const entry = path.endsWith(".ts") ? new URL("thread-from-source.mjs", import.meta.url) : path;
  return new Worker(entry, { workerData: path, execArgv: [] });
}

/** The thread's side of `openThread`. */
export function answerCalls(answer: (input: never) => unknown): void {
  async function reply({ id, input }: { readonly id: number; readonly input: never }): Promise<void> {
    try {
      parentPort?.postMessage({ id, output: await answer(input) });
    } catch (error) {
      parentPort?.postMessage({ id, error });
    }
  }
  parentPort?.on("message", (call: Parameters<typeof reply>[0]) => void reply(call));
}
