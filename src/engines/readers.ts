import { fork } from "node:child_process";
import { resolve } from "node:path";
import type { ChildEntry } from "../core/child-entry.ts";
import { accept, refuse } from "../core/refusal.ts";
import type { Driver, DriverOptions, DriverSettings, Sink } from "./driver.ts";
import { cancelled, timedOut, unavailable } from "./read-refusals.ts";
import type { Answer, Answers, Reply, Request } from "./reader-protocol.ts";
import type { Lexicon } from "./token.ts";
import { relationsOf } from "./view-uses.ts";

const IDLE_MS = 60_000;

export interface ReaderProgram {
  /** A module that calls `serveRequests`. */
  readonly entry: ChildEntry;
  /** A reader that grows past this is killed. */
  readonly memoryBytes: number;
  readonly lexicon: Lexicon;
  /** Gives the schema, name and SQL of each view. */
  readonly definitionsSql: string;
}

/** Child processes that serve one request each at a time, and can be killed. Idle ones are reused. */
export function openPool(program: ReaderProgram) {
  const idle: { reader: Reader; retirement: NodeJS.Timeout }[] = [];

  function rest(reader: Reader): void {
    // The oldest is always the first to retire.
    const retirement = setTimeout(() => void idle.shift()?.reader.kill(), IDLE_MS).unref();
    idle.push({ reader, retirement });
  }

  async function ask<Kind extends keyof Answers>(
    request: Request<Kind>,
    signal: AbortSignal,
    sink?: Sink,
  ): Promise<Answer<Kind>> {
    while (!signal.aborted) {
      const rested = idle.pop();
      clearTimeout(rested?.retirement);
      const reader = rested?.reader ?? startReader(program);
      const answer = await reader.ask(request, signal, sink);
      // After a giant value, ending the process is the sure way to give its memory back.
      if (answer && reader.isAlive() && (answer.ok || answer.code !== "RESULT_TOO_LARGE")) rest(reader);
      else await reader.kill();
      if (answer) return answer;
      if (!rested) {
        return unavailable(
          request.source,
          "its reader process did not start",
          "Check this machine's free memory and process limits.",
        );
      }
    }
    return cancelled();
  }

  async function close(): Promise<void> {
    const rested = idle.splice(0);
    for (const { retirement } of rested) clearTimeout(retirement);
    await Promise.all(rested.map(({ reader }) => reader.kill()));
  }

  return { ask, close };
}

/** For an engine that is a library: each statement runs in a child process. */
export function openReaders(program: ReaderProgram, file: string, { name }: DriverSettings): Driver {
  // An absolute path is never taken for a URI or for ":memory:".
  const path = resolve(file);
  const pool = openPool(program);
  const ask = <Kind extends keyof Answers>(
    kind: Kind,
    sql: string,
    { limits, timeZone, signal }: DriverOptions,
    sink?: Sink,
  ) => pool.ask({ kind, source: name, path, sql, limits, timeZone }, signal, sink);

  return {
    tables: (options) => ask("tables", "", options),
    // A file has no grants, so all of it is readable.
    async survey(options) {
      const tables = await ask("tables", "", options);
      if (!tables.ok) return tables;
      const definitions = await ask("read", program.definitionsSql, options);
      if (!definitions.ok) return definitions;
      const relations = relationsOf(program.lexicon, tables.value, definitions.value);
      return accept({ relations, definers: [], mend: () => null });
    },
    read: (sql, options) => ask("read", sql, options),
    stream: (sql, options, sink) => ask("stream", sql, options, sink),
    plan: (sql, options) => ask("plan", sql, options),
    close: pool.close,
  };
}

const START_TIMEOUT_MS = 30_000;
/** A reader needs these to load and to spill a sort. It is given no other, so it holds no secret. */
const INHERITED_VARIABLES = /^(?:PATH|SystemRoot|LD_LIBRARY_PATH|TZDIR|TMP|TEMP|TMPDIR|SQLITE_TMPDIR)$/i;

export const readerEnvironment = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED_VARIABLES.test(name)));

/** The parent's handle on one child process, which serves one request at a time. */
interface Reader {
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

function startReader({ entry: { path, execArgv }, memoryBytes }: ReaderProgram): Reader {
  const child = fork(path, [memoryBytes, process.pid].map(String), {
    execArgv,
    env: readerEnvironment(),
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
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
      const onExit = () => end(hasStarted ? deathInService(request.source, child.signalCode, memoryBytes) : null);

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
function deathInService(source: string, signal: NodeJS.Signals | null, memoryBytes: number) {
  if (signal !== "SIGKILL")
    return unavailable(source, "its reader process crashed", "Check that the file is intact, and try again.");
  return refuse(
    "RESULT_TOO_LARGE",
    `The statement was killed, as happens when it needs more than ${memoryBytes / 1024 ** 3} GiB of memory. ` +
      "Avoid building very long values, and aggregate or filter earlier.",
  );
}
