import type { SourceSettings } from "../../config/settings.ts";
import type { Cell } from "../../core/result-set.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import { openSource } from "../../sources/open-source.ts";
import type { Source } from "../../sources/source.ts";
import { type Definitions, loadDefinitions, withDbt } from "./load-definitions.ts";
import { type ReadCache, readCache } from "./read-cache.ts";
import { statementGate, type StatementGate } from "./statement-gate.ts";
import { keepValueLists, type ValueLists } from "./value-lists.ts";

/** On one source, across all workers. */
const HAND_OVERS_ON_A_SOURCE = 2;
const LOOK_UPS_KEPT_MS = 600_000;
const FAILED_LOOK_UPS_KEPT_MS = 60_000;
const PROBES_KEPT_MS = 30_000;

/** These have no bearing on an open source. A change to any other setting opens it anew. */
const INCIDENTAL = new Set<string>([
  "semantic",
  "dbt",
  "channels",
  "groups",
  "private",
  "approvers",
  "cleared",
  "default",
  "description",
  "note",
  "skills",
  "profile",
  "sql",
  "statementSeconds",
] satisfies (keyof SourceSettings)[]);

export interface ConfiguredSource {
  readonly settings: SourceSettings;
  readonly source: Source;
  readonly model: SemanticModel | null;
  readonly modelText?: string;
  readonly gate: StatementGate;
  /** Apart from `gate`, so that long reads never keep a question waiting. */
  readonly handOvers: StatementGate;
  /** The one slot, across all workers, on which lists of values are read in the background. */
  readonly listGate: StatementGate;
  readonly lists: ValueLists;
  /** Look-ups of dimension values, and probes of how far the data reaches. */
  readonly lookUps: ReadCache<readonly string[]>;
  readonly probes: ReadCache<Cell>;
}

/** The configured sources. Each connects on first use, so one being down affects no other. */
export interface ConfiguredSources {
  get(name: string | null): ConfiguredSource | null;
  close(): Promise<void>;
}

type Connection = Pick<ConfiguredSource, "source" | "gate" | "handOvers" | "listGate">;

/** Settings that describe the same source share one connection, across reloads. The last to release it closes it. */
export function openConnections() {
  const shared = new Map<string, { readonly connection: Connection; users: number }>();
  return (settings: SourceSettings) => {
    const key = JSON.stringify(Object.entries(settings).filter(([name]) => !INCIDENTAL.has(name)));
    const entry = shared.get(key) ?? { connection: connectionTo(settings), users: 0 };
    shared.set(key, entry);
    entry.users++;
    async function release(): Promise<void> {
      if (--entry.users > 0) return;
      shared.delete(key);
      await entry.connection.source.close();
    }
    return { connection: entry.connection, release };
  };
}

function connectionTo(settings: SourceSettings): Connection {
  return {
    source: openSource(settings),
    gate: statementGate(settings),
    handOvers: statementGate({ name: `${settings.name} hand-overs`, concurrentStatements: HAND_OVERS_ON_A_SOURCE }),
    listGate: statementGate({ name: `${settings.name} value lists`, concurrentStatements: 1 }),
  };
}

/** Throws a SetupError for a model file that does not load, and then has opened nothing. */
export function openSources(
  sources: readonly SourceSettings[],
  connect = openConnections(),
  definitions?: ReadonlyMap<string, Definitions>,
): ConfiguredSources {
  const loaded = sources.map((settings) => ({
    settings,
    ...(definitions?.get(settings.name) ?? loadDefinitions(settings)),
    lists: keepValueLists(settings.concurrentStatements),
    lookUps: readCache<readonly string[]>(LOOK_UPS_KEPT_MS, FAILED_LOOK_UPS_KEPT_MS),
    probes: readCache<Cell>(PROBES_KEPT_MS),
  }));
  const shares = loaded.map((entry) => ({ entry, share: connect(entry.settings) }));
  const configured = new Map<string | null, ConfiguredSource>(
    shares.map(({ entry: { project, ...entry }, share: { connection } }) => [
      entry.settings.name,
      { ...entry, ...connection, source: withDbt(connection.source, project) },
    ]),
  );
  let closing: Promise<unknown> | undefined;
  return {
    get: (name) => configured.get(name) ?? null,
    async close() {
      for (const { lists } of loaded) lists.close();
      await (closing ??= Promise.all(shares.map(({ share }) => share.release())));
    },
  };
}
