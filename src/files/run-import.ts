import { type ChildProcess, fork } from "node:child_process";
import pLimit from "p-limit";
import { childEntry } from "../core/child-entry.ts";
import { readerEnvironment } from "../engines/readers.ts";
import { notRead } from "./formats.ts";
import type { Imported, ImportRequest } from "./import-files.ts";
import { MOST_READING_BYTES, MOST_READING_MS, TOO_HARD } from "./limits.ts";

const CRASHED = "Reading it crashed. Check that it is whole, or export it again.";
const SPARE_MS = 60_000;

/** Each may take `MOST_READING_BYTES`. */
const inTurn = pLimit(2);
let spare: ChildProcess | undefined;

/** Reads files in a child process, which is killed past the limits on time and memory. Throws only if `signal` aborts. */
export async function runImport(request: ImportRequest, signal?: AbortSignal): Promise<Imported> {
  if (request.files.length === 0) return { tables: [], unread: [] };
  const imported = await inTurn(() => inChild(request, signal));
  signal?.throwIfAborted();
  return imported;
}

/** Has a process start for the next import, while its files are still on their way. */
export function prepareImport(): void {
  if (spare?.connected) return;
  const child = (spare = startImporter());
  setTimeout(() => child === spare && child.kill("SIGKILL"), SPARE_MS).unref();
}

function startImporter(): ChildProcess {
  const { path, execArgv } = childEntry(import.meta.url, "importer-main");
  const child = fork(path, [MOST_READING_BYTES, process.pid].map(String), {
    execArgv,
    env: readerEnvironment(),
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  // One that waits must not keep the program running. During an import, its timer does.
  child.on("error", () => {}).unref();
  child.channel?.unref();
  return child;
}

async function inChild(request: ImportRequest, signal?: AbortSignal): Promise<Imported> {
  signal?.throwIfAborted();
  const child = spare?.connected && !spare.killed ? spare : startImporter();
  spare = undefined;
  const kill = () => void child.kill("SIGKILL");
  const timer = setTimeout(kill, MOST_READING_MS);
  signal?.addEventListener("abort", kill);
  const imported = await new Promise<Imported | null>((resolve) => {
    const fail = () => resolve(null);
    child.on("error", fail).on("exit", fail).once("message", resolve);
    child.send(request, () => {});
  });
  clearTimeout(timer);
  signal?.removeEventListener("abort", kill);
  const cause = child.signalCode === "SIGKILL" ? TOO_HARD : CRASHED;
  kill();
  return (
    imported ?? { tables: [], unread: request.files.map(({ name, path }) => ({ path, message: notRead(name, cause) })) }
  );
}
