import type { Rights } from "../../access/rights.ts";
import type { AgentContext, Semantics } from "../../agent/context.ts";
import type { Settings } from "../../config/settings.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { versionOf } from "../../files/location.ts";
import type { Session } from "../../ledger/session.ts";
import { within } from "../../queue/within.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import type { PlanContext } from "../../semantic/plan-query.ts";
import { isBound } from "../../semantic/plan/policies.ts";
import { lookUpQueries, MOST_FOUND, MOST_VALUES, type Sought, valuesQuery } from "../../semantic/values.ts";
import { AGENT_READ_LIMITS, type Catalogue, noTables } from "../../sources/source.ts";
import { sourceFor } from "./bound-source.ts";
import { exclusionStatus } from "./exclusion-status.ts";
import { agesFor } from "./data-ages.ts";
import type { ConfiguredSource } from "./configured-sources.ts";

/** Values are a convenience, so they get less of the database's time than an answer does. */
const VALUES_LIMITS = { ...AGENT_READ_LIMITS, timeoutMs: 3_000 };
/** Lists that take longer go on loading into the cache, for the next question. */
const VALUES_PATIENCE_MS = 5_000;
/** Each look-up may scan its table. */
const MOST_LOOKED_UP = 8;

export interface AccessOptions {
  readonly rights: Rights;
  readonly now: Date;
  readonly timeZone: string;
  readonly weekStart: Settings["weekStart"];
  readonly fiscalYear?: Settings["fiscalYear"];
  /** The time as it runs, where `now` is frozen. */
  readonly clock?: () => number;
  /** With a ledger, reads of values count against the source's bound on statements. */
  readonly ledger?: Session;
}

type Access = Pick<AgentContext, "source" | "catalogue" | "semantics" | "sqlAllowed" | "ages">;

/** A source as one asker may use it. */
export async function openAccess(configured: ConfiguredSource, options: AccessOptions): Promise<Outcome<Access>> {
  const { source, settings, model } = configured;
  const catalogue = await source.catalogue();
  if (!catalogue.ok) return catalogue;
  if (catalogue.value.tables.length === 0) return refuse("SOURCE_EMPTY", noTables(source));
  const status = await exclusionStatus(configured);
  if (!status.ok) return status;
  return accept({
    source: sourceFor(configured, options.rights),
    catalogue: catalogue.value,
    semantics: model && semanticsFor(configured, model, options, catalogue.value),
    sqlAllowed: settings.sql && status.value.sql && !(model && isBound(model, options.rights)),
    ages: agesFor(configured, contextFor(configured, options, catalogue.value), options),
  });
}

function contextFor(
  { source, settings }: ConfiguredSource,
  options: AccessOptions,
  catalogue?: Catalogue,
): PlanContext {
  const { rights, now, timeZone, weekStart, fiscalYear } = options;
  const calendar = { now, timeZone, weekStart, fiscalYear };
  return { rights, ...calendar, dialect: source.dialect, sourceTimeZone: settings.timeZone, catalogue };
}

export function semanticsFor(
  configured: ConfiguredSource,
  model: SemanticModel,
  options: AccessOptions,
  catalogue?: Catalogue,
): Semantics {
  const { source, gate } = configured;
  const { ledger } = options;
  const context = contextFor(configured, options, catalogue);

  async function readValues(sql: string): Promise<string[] | null> {
    const read = () => source.read(sql, { limits: VALUES_LIMITS, timeZone: context.timeZone, isProbe: true });
    const signal = AbortSignal.timeout(60_000);
    const outcome = await (ledger
      ? gate.inTurn({ session: ledger, signal, longestMs: VALUES_LIMITS.timeoutMs }, read)
      : read());
    return outcome?.ok ? outcome.value.rows.map(([cell]) => String(cell)) : null;
  }

  const cached = (sql: string) =>
    configured.values.get(versionOf(configured.settings.location) + sql, () => readValues(sql));

  async function listOf(dimension: string): Promise<readonly string[] | null> {
    const query = valuesQuery(model, dimension, context);
    const list = query.ok ? await cached(query.value.sql) : null;
    return list && list.length <= MOST_VALUES ? list : null;
  }

  async function likeThese(dimension: string, sought: Sought): Promise<readonly string[] | null> {
    for (const sql of lookUpQueries(model, dimension, sought, context)) {
      const found = await cached(sql);
      if (!found || found.length <= MOST_FOUND) return found?.length ? found : null;
    }
    return null;
  }

  return {
    model,
    context,
    values: (dimensions) => inTime(dimensions, listOf),
    lookUp: (dimensions, sought) => inTime(dimensions.slice(0, MOST_LOOKED_UP), (each) => likeThese(each, sought)),
  };
}

/** The lists that arrive in time, in the order of their dimensions. */
async function inTime(
  dimensions: readonly string[],
  read: (dimension: string) => Promise<readonly string[] | null>,
): Promise<ReadonlyMap<string, readonly string[]>> {
  const lists = new Map<string, readonly string[] | null>(dimensions.map((dimension) => [dimension, null]));
  const reads = [...lists.keys()].map(async (dimension) => lists.set(dimension, await read(dimension)));
  await within(VALUES_PATIENCE_MS, Promise.all(reads)).catch(() => {});
  return new Map([...lists].flatMap(([dimension, list]) => (list ? [[dimension, list]] : [])));
}
