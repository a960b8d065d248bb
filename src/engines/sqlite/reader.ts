import { fork } from "node:child_process";
import { childEntry } from "../../core/child-entry.ts";
import { refuse } from "../../core/refusal.ts";
import type { Sink } from "../driver.ts";
import { cancelled, timedOut, unavailable } from "../read-refusals.ts";
import { type Answer, type Answers, READER_MEMORY_BYTES, type Reply, type Request } from "./protocol.ts";

const START_TIMEOUT_MS = 30_000;
/** A reader needs these to load and to spill a sort. It is given no other, so it holds no secret. */
const INHERITED_VARIABLES = /^(?:PATH|SystemRoot|LD_LIBRARY_PATH|TZDIR|TMP|TEMP|TMPDIR|SQLITE_TMPDIR)$/i;

/** The parent's handle on one child process, which serves one request at a time. */
export interface Reader {
  /** Null if the process never took up the request. */
  ask<Kind extends keyof Answers>(
    request: Request<Kind>,
    signal: AbortSignal,
    sink?: Sink,
  ): Promise<Answer<Kind> | null>;
  isAlive(): boolean;
  /** Resolves once the process has gone. */
  kill(): Promise<void>;
}

export function startReader(): Reader {
  const { path, execArgv } = childEntry(import.meta.url, "reader-main");
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED_VARIABLES.test(name)));
  const child = fork(path, [String(process.pid)], { execArgv, env, stdio: ["ignore", "ignore", "ignore", "ipc"] });
  const gone = new Promise<void>((resolve) => child.on("exit", () => resolve()).on("error", () => resolve()));
  const isAlive = () => child.connected && !child.killed;
  // An idle reader must not keep the program running. During a request, its timer does.
  child.unref();
  child.channel?.unref();

  function ask<Kind extends keyof Answers>(
    request: Request<Kind>,
    signal: AbortSignal,
    sink?: Sink,
  ): Promise<Answer<Kind> | null> {
    if (!isAlive()) return Promise.resolve(null);
    return new Promise((resolve) => {
      let hasStarted = false;
      let timer = setTimeout(() => stop(null), START_TIMEOUT_MS);

      function end(answer: Answer<Kind> | null): void {
        clearTimeout(timer);
        signal.removeEventListener("abort", onAbort);
        child.off("message", onReply).off("exit", onExit).off("error", onExit);
        resolve(answer);
      }
      function stop(answer: Answer<Kind> | null): void {
        child.kill("SIGKILL");
        end(answer);
      }
      function onReply(reply: Reply<Kind>): void {
        if (reply === "started") start();
        // If the process has gone by then, its exit is what gets reported.
        else if ("batch" in reply) void sink?.(reply.batch).then(() => child.send("more", () => {}));
        else end(reply);
      }
      function start(): void {
        hasStarted = true;
        clearTimeout(timer);
        timer = setTimeout(() => stop(timedOut(request.limits)), request.limits.timeoutMs);
      }
      const onAbort = () => stop(cancelled());
      const onExit = () => end(hasStarted ? deathInService(request.source, child.signalCode) : null);

      signal.addEventListener("abort", onAbort);
      child.on("message", onReply).on("exit", onExit).on("error", onExit);
      child.send(request, (error) => error && end(null));
    });
  }

  return {
    ask,
    isAlive,
    kill() {
      child.ref();
      child.kill("SIGKILL");
      return gone;
    },
  };
}

// The reader's watchdog and the kernel both answer a want of memory with SIGKILL.
function deathInService(source: string, signal: NodeJS.Signals | null) {
  if (signal !== "SIGKILL")
    return unavailable(source, "its reader process crashed", "Check that the file is intact, and try again.");
  return refuse(
    "RESULT_TOO_LARGE",
    `The statement was killed, as happens when it needs more than ${READER_MEMORY_BYTES / 1024 ** 3} GiB of memory. ` +
      "Avoid building very long values, and aggregate or filter earlier.",
  );
}
