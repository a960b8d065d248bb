import { resolve } from "node:path";
import { accept } from "../../core/refusal.ts";
import type { ResultSet } from "../../core/result-set.ts";
import type { CatalogueTable } from "../catalogue.ts";
import type { Driver, DriverOptions, DriverSettings, Sink } from "../driver.ts";
import { cancelled, unavailable } from "../read-refusals.ts";
import { fold, mentionsIn, type Relation, type Survey } from "../survey.ts";
import { SQLITE_LEXICON } from "./lexicon.ts";
import type { Answer, Answers } from "./protocol.ts";
import { type Reader, startReader } from "./reader.ts";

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

const DEFINITIONS_SQL = "SELECT name, sql FROM sqlite_schema WHERE type = 'view' OR sql LIKE 'CREATE VIRTUAL %'";

/** SQLite has no grants, so all is readable. It records no dependencies either, so they are read from the definitions. */
function toSurvey(tables: readonly CatalogueTable[], definitions: ResultSet): Survey {
  const plain = tables.map(({ name, columns }): Relation => ({
    id: name,
    schema: null,
    name,
    reference: name,
    onPath: true,
    columns: columns.map((column) => ({ name: column.name, readable: true })),
    parents: [],
    uses: [],
  }));
  const written = new Map(definitions.rows.map(([name, sql]) => [String(name), String(sql)]));
  const names = new Set(tables.map(({ name }) => fold(name)));
  const relations = plain.map((view) => {
    // SQLite takes a string for a table's name, and a full-text index usually names its content so.
    const sql = (written.get(view.name) ?? "").replace(/'((?:[^']|'')*)'/g, (text, inside: string) =>
      names.has(fold(inside)) ? `"${inside}"` : text,
    );
    const others = mentionsIn(SQLITE_LEXICON, sql, plain).filter(({ relation }) => relation !== view);
    return { ...view, uses: others.map(({ relation, columns }) => ({ id: relation.id, columns })) };
  });
  return { relations, definers: [], mend: () => null };
}
