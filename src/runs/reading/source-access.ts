import type { Rights } from "../../access/rights.ts";
import type { AgentContext, Semantics } from "../../agent/context.ts";
import type { Log } from "../../config/log.ts";
import type { Settings } from "../../config/settings.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import type { Session } from "../../ledger/session.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import type { PlanContext } from "../../semantic/plan-query.ts";
import { isBound } from "../../semantic/plan/policies.ts";
import { type Catalogue, noTables } from "../../sources/source.ts";
import { sourceFor } from "./bound-source.ts";
import { exclusionStatus } from "./exclusion-status.ts";
import { agesFor } from "./data-ages.ts";
import type { ConfiguredSource } from "./configured-sources.ts";
import { valuesFor } from "./read-values.ts";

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
  readonly log?: Log;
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
  const context = contextFor(configured, options, catalogue);
  return { model, context, ...valuesFor(configured, model, context, options) };
}
