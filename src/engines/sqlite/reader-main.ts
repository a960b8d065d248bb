import { Worker } from "node:worker_threads";
import type { ResultSet } from "../../core/result-set.ts";
import { answer } from "./answer.ts";
import { READER_MEMORY_BYTES, type Reply, type Request } from "./protocol.ts";

// A statement blocks this thread, so only another one can notice a dead parent or runaway memory.
const WATCHDOG = `
  const { parent, memoryBytes } = require("node:worker_threads").workerData;
  setInterval(() => {
    if (process.ppid !== parent || process.memoryUsage.rss() > memoryBytes) process.kill(process.pid, "SIGKILL");
  }, 100);`;

const workerData = { parent: Number(process.argv[2]), memoryBytes: READER_MEMORY_BYTES };
new Worker(WATCHDOG, { eval: true, execArgv: [], workerData }).unref();

// A signal to the whole process group is for the parent, which may want this statement finished first.
process.on("SIGINT", () => {}).on("SIGTERM", () => {});

function reply(message: Reply, then?: () => void): void {
  process.send?.(message, undefined, undefined, then);
}

function sendBatch(batch: ResultSet): Promise<void> {
  return new Promise((resolve) => {
    process.once("message", () => resolve());
    reply({ batch });
  });
}

process.on("message", (request: Request | "more") => {
  if (request === "more") return;
  // SQLite's 'localtime' follows the zone of its process.
  process.env.TZ = request.timeZone;
  reply("started", () => void answer(request, sendBatch).then(reply));
});
