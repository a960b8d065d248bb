import type { Rights } from "../../access/rights.ts";
import type { AgentContext, Semantics } from "../../agent/context.ts";
import type { Settings } from "../../config/settings.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import type { Session } from "../../ledger/session.ts";
import { within } from "../../queue/within.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import type { PlanContext } from "../../semantic/plan-query.ts";
import { isBound } from "../../semantic/plan/policies.ts";
import { MOST_VALUES, valuesQuery } from "../../semantic/values.ts";
import { AGENT_READ_LIMITS, type Catalogue, noTables } from "../../sources/source.ts";
import { exclusionStatus } from "./exclusion-status.ts";
import { agesFor } from "./data-ages.ts";
import type { ConfiguredSource } from "./configured-sources.ts";

/** Values are a convenience, so they get less of the database's time than an answer does. */
const VALUES_LIMITS = { ...AGENT_READ_LIMITS, timeoutMs: 3_000 };
/** Lists that take longer go on loading into the cache, for the next question. */
const VALUES_PATIENCE_MS = 5_000;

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
    source,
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
  return {
    rights,
    now,
    timeZone,
    weekStart,
    fiscalYear,
    dialect: source.dialect,
    sourceTimeZone: settings.timeZone,
    catalogue,
  };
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
    const read = () => source.read(sql, { limits: VALUES_LIMITS, timeZone: context.timeZone });
    const signal = AbortSignal.timeout(60_000);
    const outcome = await (ledger
      ? gate.inTurn({ session: ledger, signal, longestMs: VALUES_LIMITS.timeoutMs }, read)
      : read());
    return outcome?.ok ? outcome.value.rows.map(([cell]) => String(cell)) : null;
  }

  async function values(dimensions: readonly string[]): Promise<ReadonlyMap<string, readonly string[]>> {
    const found = new Map<string, readonly string[]>();
    const reads = [...new Set(dimensions)].map(async (dimension) => {
      const query = valuesQuery(model, dimension, context);
      const list = query.ok ? await configured.values.get(query.value.sql, () => readValues(query.value.sql)) : null;
      if (list && list.length <= MOST_VALUES) found.set(dimension, list);
    });
    await within(VALUES_PATIENCE_MS, Promise.all(reads)).catch(() => {});
    return new Map(
      dimensions.flatMap((dimension) => (found.has(dimension) ? [[dimension, found.get(dimension) ?? []]] : [])),
    );
  }
  return { model, context, values };
}
