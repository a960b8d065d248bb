import { join } from "node:path";
import type { Journal } from "../../agent/context.ts";
import type { EventBody } from "../../agent/events.ts";
import type { Stop } from "../../agent/next-step.ts";
import type { SourceSettings } from "../../config/settings.ts";
import { listOf } from "../../core/text.ts";
import { FILE_DIALECT } from "../../engines/dialects.ts";
import { asReadFrom } from "../../files/file-table.ts";
import { runImport } from "../../files/run-import.ts";
import { withScratchFolder } from "../../files/scratch-folder.ts";
import { draftModel } from "../../semantic/draft/draft-model.ts";
import { probeTables } from "../../semantic/draft/probe-tables.ts";
import { parseSemanticModel } from "../../semantic/model/parse-model.ts";
import { AGENT_READ_LIMITS } from "../../sources/source.ts";
import type { RunWithSource } from "../context.ts";
import { type ConfiguredSource, openSources } from "../reading/configured-sources.ts";
import { asHeldFile } from "../reading/held-files.ts";
import { semanticsFor } from "../reading/source-access.ts";
import { type AttachedTable, withTablesOnDisk } from "./attached-tables.ts";

type Work = (run: RunWithSource) => Promise<Stop | null>;

/** Does `work` with the tables in place of the run's source, under a semantic model that is drafted for them. */
export async function withFilesAsSource(
  run: RunWithSource,
  tables: readonly AttachedTable[],
  work: Work,
): Promise<Stop> {
  const origins = listOf(tables.map(({ origin }) => origin));
  const stop = await withScratchFolder(async (folder) => {
    const path = join(folder, "attached.duckdb");
    const { unread } = await withTablesOnDisk(tables, (onDisk) => {
      const files = onDisk.map((table) => ({ name: `${table.name}.parquet`, path: table.path }));
      return runImport({ files, folder, database: path }, run.signal);
    });
    if (unread[0]) return { reason: "source-error", message: unread[0].message } as const;

    const { statementSeconds, replicaLagSeconds, concurrentStatements } = run.sourceSettings;
    const settings: SourceSettings = {
      name: origins,
      location: { dialect: FILE_DIALECT, path },
      adHoc: true,
      default: false,
      sql: false,
      private: false,
      cleared: [],
      statementSeconds,
      replicaLagSeconds,
      concurrentStatements,
    };
    const sources = openSources([settings]);
    try {
      const configured = sources.get(settings.name);
      const drafted = configured && (await onDraft(run, configured, tables));
      return drafted && (await work(drafted));
    } finally {
      await sources.close();
    }
  });
  return stop ?? { reason: "declined", message: `With no language model I found nothing to measure in ${origins}.` };
}

async function onDraft(
  run: RunWithSource,
  configured: ConfiguredSource,
  tables: readonly AttachedTable[],
): Promise<RunWithSource | null> {
  const { source, settings: sourceSettings } = configured;
  const { command, signal, services, terms } = run;
  const listed = await source.catalogue();
  if (!listed.ok) return null;
  const catalogue = {
    ...listed.value,
    tables: listed.value.tables.map((table) => asReadFrom(tables, table)),
  };
  const { counts } = await probeTables(catalogue, async (sql) => {
    const read = await source.read(sql, { limits: AGENT_READ_LIMITS, timeZone: "UTC", signal });
    return read.ok ? read.value.rows : null;
  });
  const draft = draftModel(catalogue, counts);
  const model = draft && parseSemanticModel(draft.text, source.name);
  if (!model?.ok) return null;

  const options = {
    ...services.settings,
    rights: terms.rights,
    now: new Date(command.now),
    timeZone: command.timeZone,
  };
  return {
    ...run,
    command: { ...command, madeUp: false },
    journal: namingFiles(run, tables),
    source,
    sourceSettings,
    catalogue,
    semantics: semanticsFor(configured, model.value, options, catalogue),
    sqlAllowed: false,
    note: null,
    skills: [],
    others: [],
    ages: async () => [],
    inTurn: (_, read) => read(),
  };
}

/** Records each read as one of files, so that nothing takes it for a query on the run's source, and runs it there. */
function namingFiles({ journal, command }: RunWithSource, tables: readonly AttachedTable[]): Journal {
  function amended(event: EventBody): EventBody {
    if (event.type === "briefed" && tables.some(({ audience }) => audience === "asker"))
      return { ...event, usedPrivateHistory: true };
    if (event.type === "read-started") return { ...event, uses: {} };
    if (event.type !== "tool-replied" || event.effect?.kind !== "read") return event;
    const { read } = event.effect;
    const used = tables.filter(({ name }) => read.tables.includes(name) || read.tables.length === 0);
    const lineage = {
      tables: used.map(({ origin }) => origin),
      uses: Object.fromEntries(used.map(({ name }) => [name, name])),
      inputs: used.map((table) => asHeldFile(table, command.now).read),
    };
    return { ...event, effect: { kind: "read", read: { ...read, ...lineage } } };
  }
  return { state: () => journal.state(), record: (event) => journal.record(amended(event)) };
}
