import { Worker } from "node:worker_threads";
import type { ResultSet } from "../core/result-set.ts";
import type { Sink } from "./driver.ts";
import type { Answer, Reply, Request } from "./reader-protocol.ts";

// A statement may block this thread, so only another one can notice a dead parent or runaway memory.
const WATCHDOG = `
  const { parent, memoryBytes } = require("node:worker_threads").workerData;
  setInterval(() => {
    if (process.ppid !== parent || process.memoryUsage.rss() > memoryBytes) process.kill(process.pid, "SIGKILL");
  }, 100);`;

function reply(message: Reply, then?: () => void): void {
  process.send?.(message, undefined, undefined, then);
}

function sendBatch(batch: ResultSet): Promise<void> {
  return new Promise((resolve) => {
    process.once("message", () => resolve());
    reply({ batch });
  });
}

/** Ends this process with its parent, or past its memory. Its two arguments are the bytes and the parent's id. */
export function startWatchdog(): void {
  const [memoryBytes, parent] = process.argv.slice(2).map(Number);
  new Worker(WATCHDOG, { eval: true, execArgv: [], workerData: { parent, memoryBytes } }).unref();
}

/** Makes this process one of the readers that `openReaders` starts. */
export function serveRequests(answer: (request: Request, sink: Sink) => Promise<Answer>): void {
  startWatchdog();

  // A signal to the whole process group is for the parent, which may want this statement finished first.
  process.on("SIGINT", () => {}).on("SIGTERM", () => {});

  process.on("message", (request: Request | "more") => {
    if (request !== "more") reply("started", () => void answer(request, sendBatch).then(reply));
  });
}
