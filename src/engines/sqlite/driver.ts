import { resolve } from "node:path";
import { accept } from "../../core/refusal.ts";
import type { Driver, DriverOptions, DriverSettings, Sink } from "../driver.ts";
import { cancelled, unavailable } from "../read-refusals.ts";
import type { Answer, Answers } from "./protocol.ts";
import { type Reader, startReader } from "./reader.ts";
import { DEFINITIONS_SQL, toSurvey } from "./survey.ts";

const IDLE_MS = 60_000;

/** SQLite cannot be interrupted, so each statement runs in a child process that can be killed. Idle ones are reused. */
export function openDriver(file: string, { name }: DriverSettings): Driver {
  // An absolute path is never taken for a URI or for ":memory:".
  const path = resolve(file);
  const idle: { reader: Reader; retirement: NodeJS.Timeout }[] = [];

  function rest(reader: Reader): void {
    // The oldest is always the first to retire.
    const retirement = setTimeout(() => void idle.shift()?.reader.kill(), IDLE_MS).unref();
    idle.push({ reader, retirement });
  }

  async function ask<Kind extends keyof Answers>(
    kind: Kind,
    sql: string,
    options: DriverOptions,
    sink?: Sink,
  ): Promise<Answer<Kind>> {
    const { limits, timeZone, signal } = options;
    while (!signal.aborted) {
      const rested = idle.pop();
      clearTimeout(rested?.retirement);
      const reader = rested?.reader ?? startReader();
      const answer = await reader.ask({ kind, source: name, path, sql, limits, timeZone }, signal, sink);
      // After a giant value, ending the process is the sure way to give its memory back.
      if (answer && reader.isAlive() && (answer.ok || answer.code !== "RESULT_TOO_LARGE")) rest(reader);
      else await reader.kill();
      if (answer) return answer;
      if (!rested) {
        return unavailable(
          name,
          "its reader process did not start",
          "Check this machine's free memory and process limits.",
        );
      }
    }
    return cancelled();
  }

  return {
    tables: (options) => ask("tables", "", options),
    async survey(options) {
      const tables = await ask("tables", "", options);
      if (!tables.ok) return tables;
      const definitions = await ask("read", DEFINITIONS_SQL, options);
      return definitions.ok ? accept(toSurvey(tables.value, definitions.value)) : definitions;
    },
    read: (sql, options) => ask("read", sql, options),
    stream: (sql, options, sink) => ask("stream", sql, options, sink),
    plan: (sql, options) => ask("plan", sql, options),
    async close() {
      const rested = idle.splice(0);
      for (const { retirement } of rested) clearTimeout(retirement);
      await Promise.all(rested.map(({ reader }) => reader.kill()));
    },
  };
}
