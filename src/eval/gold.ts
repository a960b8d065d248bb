import type { Rights } from "../access/rights.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import { semanticsFor } from "../runs/reading/source-access.ts";
import type { Services } from "../runs/services.ts";
import type { ConfiguredSource } from "../runs/reading/configured-sources.ts";
import { finishResult } from "../semantic/finish-result.ts";
import { planQuery } from "../semantic/plan-query.ts";
import { AGENT_READ_LIMITS } from "../sources/source.ts";
import type { GoldQuery } from "./cases.ts";
import type { Gold } from "./judge.ts";

export interface GoldReader {
  readonly services: Services<"ledger" | "settings" | "now">;
  readonly configured: ConfiguredSource;
  /** The asker's. A spec is planned under them; a statement is the operator's own, and runs as it is written. */
  readonly rights: Rights;
  readonly signal: AbortSignal;
}

/** Reads the gold as guarded, bounded and read-only as any answer. */
export async function readGold(query: GoldQuery, reader: GoldReader): Promise<Outcome<Gold>> {
  const { services, configured, signal } = reader;
  const limits = { ...AGENT_READ_LIMITS, timeoutMs: configured.settings.statementSeconds * 1_000 };
  async function read(sql: string): Promise<Outcome<ResultSet>> {
    const result = await configured.gate.inTurn({ session: services.ledger, signal, longestMs: limits.timeoutMs }, () =>
      configured.source.read(sql, { limits, timeZone: services.settings.timeZone, signal }),
    );
    return result ?? refuse("CANCELLED", "It was stopped.");
  }

  const statement =
    "sql" in query
      ? accept({ ...query, ordered: true, finish: (rows: ResultSet) => rows })
      : await planned(query.spec, reader);
  if (!statement.ok) return statement;
  const { sql, ordered, finish } = statement.value;
  async function reread(): Promise<Outcome<ResultSet>> {
    const rows = await read(sql);
    return rows.ok ? accept(finish(rows.value)) : rows;
  }
  const result = await reread();
  return result.ok
    ? accept({ sql, dialect: configured.source.dialect, ordered, result: result.value, reread, read })
    : result;
}

async function planned(spec: unknown, { services, configured, rights }: GoldReader) {
  const { model, source } = configured;
  if (!model) return refuse("NO_SEMANTIC_MODEL", "It is a spec, and the source has no semantic model.");
  const catalogue = await source.catalogue();
  if (!catalogue.ok) return catalogue;
  const options = { ...services.settings, rights, now: new Date(services.now()) };
  const plan = planQuery(model, spec, semanticsFor(configured, model, options, catalogue.value).context);
  if (!plan.ok) return plan;
  const { projections = [], calculations = [] } = plan.value.spec;
  return accept({
    sql: plan.value.sql,
    // The planner sorts every result, for the reader's sake.
    ordered: [...projections, ...calculations].some((column) => column.order_by),
    finish: (rows: ResultSet) => finishResult(plan.value, rows).result,
  });
}
