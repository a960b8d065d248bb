import { fork } from "node:child_process";
import pLimit from "p-limit";
import { childEntry } from "../core/child-entry.ts";
import { readerEnvironment } from "../engines/readers.ts";
import { notRead } from "./formats.ts";
import type { Imported, ImportRequest } from "./import-files.ts";
import { MOST_READING_BYTES, MOST_READING_MS, TOO_HARD } from "./limits.ts";

const CRASHED = "Reading it crashed. Check that it is whole, or export it again.";

/** Each may take `MOST_READING_BYTES`. */
const inTurn = pLimit(2);

/** Reads files in a child process, which is killed past the limits on time and memory. Throws only if `signal` aborts. */
export async function runImport(request: ImportRequest, signal?: AbortSignal): Promise<Imported> {
  if (request.files.length === 0) return { tables: [], unread: [] };
  const imported = await inTurn(() => inChild(request, signal));
  signal?.throwIfAborted();
  return imported;
}

function inChild(request: ImportRequest, signal?: AbortSignal): Promise<Imported> {
  const entry = childEntry(import.meta.url, "importer-main");
  const child = fork(entry.path, [MOST_READING_BYTES, process.pid].map(String), {
    execArgv: entry.execArgv,
    env: readerEnvironment(),
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    timeout: MOST_READING_MS,
    killSignal: "SIGKILL",
    signal,
  });
  return new Promise((resolve) => {
    const fail = () => {
      const cause = child.signalCode === "SIGKILL" ? TOO_HARD : CRASHED;
      resolve({ tables: [], unread: request.files.map(({ name, path }) => ({ path, message: notRead(name, cause) })) });
    };
    child.on("error", fail).on("exit", fail);
    child.once("message", (imported: Imported) => {
      resolve(imported);
      child.kill("SIGKILL");
    });
    child.send(request, () => {});
  });
}
