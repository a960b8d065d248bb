import type { SourceSettings } from "../config/settings.ts";
import { readYamlText } from "../config/yaml-file.ts";
import type { Cell } from "../core/result-set.ts";
import { SetupError } from "../core/setup-error.ts";
import type { SemanticModel } from "../semantic/model/model.ts";
import { parseSemanticModel } from "../semantic/model/parse-model.ts";
import { openSource } from "../sources/open-source.ts";
import type { Source } from "../sources/source.ts";
import { shareConnections } from "./connections.ts";
import { type StatementGate, statementGate } from "./statement-gate.ts";
import { type ReadCache, readCache } from "./read-cache.ts";

/** On one source, across all workers. */
const HAND_OVERS_ON_A_SOURCE = 2;
const VALUES_KEPT_MS = 600_000;
const FAILED_VALUES_KEPT_MS = 60_000;
const PROBES_KEPT_MS = 30_000;

export interface ConfiguredSource {
  readonly settings: SourceSettings;
  readonly source: Source;
  readonly model: SemanticModel | null;
  readonly modelText?: string;
  readonly gate: StatementGate;
  /** Apart from `gate`, so that long reads never keep a question waiting. */
  readonly handOvers: StatementGate;
  /** Lists of dimension values, and probes of how far the data reaches. */
  readonly values: ReadCache<readonly string[]>;
  readonly probes: ReadCache<Cell>;
}

/** The configured sources. Each connects on first use, so one being down affects no other. */
export interface ConfiguredSources {
  get(name: string | null): ConfiguredSource | null;
  close(): Promise<void>;
}

/** Versions that are opened with the same one share each source that has not changed between them. */
export function openConnections() {
  return shareConnections((settings) => ({
    source: openSource(settings),
    gate: statementGate(settings),
    handOvers: statementGate({ name: `${settings.name} hand-overs`, concurrentStatements: HAND_OVERS_ON_A_SOURCE }),
  }));
}

/** Throws a SetupError for a model file that does not load, and then has opened nothing. */
export function openSources(sources: readonly SourceSettings[], connect = openConnections()): ConfiguredSources {
  const loaded = sources.map((settings) => ({
    settings,
    ...modelOf(settings),
    values: readCache<readonly string[]>(VALUES_KEPT_MS, FAILED_VALUES_KEPT_MS),
    probes: readCache<Cell>(PROBES_KEPT_MS),
  }));
  const shares = loaded.map((entry) => ({ entry, share: connect(entry.settings) }));
  const configured = new Map<string | null, ConfiguredSource>(
    shares.map(({ entry, share }) => [entry.settings.name, { ...entry, ...share.connection }]),
  );
  let closing: Promise<unknown> | undefined;
  return {
    get: (name) => configured.get(name) ?? null,
    async close() {
      await (closing ??= Promise.all(shares.map(({ share }) => share.release())));
    },
  };
}

function modelOf({ semantic: path }: SourceSettings): Pick<ConfiguredSource, "model" | "modelText"> {
  if (path === undefined) return { model: null };
  const text = readYamlText(path);
  if (!text.ok) throw new SetupError(text.message);
  const model = parseSemanticModel(text.value, path);
  if (!model.ok) throw new SetupError(model.message);
  return { model: model.value, modelText: text.value };
}
