import type { Rights } from "../access/rights.ts";
import { expanded } from "../agent/ad-hoc.ts";
import type { Semantics } from "../agent/context.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import { semanticsFor } from "../runs/reading/source-access.ts";
import type { Services } from "../runs/services.ts";
import type { ConfiguredSource } from "../runs/reading/configured-sources.ts";
import { finishResult } from "../semantic/finish-result.ts";
import { planQuery } from "../semantic/plan-query.ts";
import { AGENT_READ_LIMITS } from "../sources/source.ts";
import { type GoldQuery, MOST_GOLDS } from "./cases.ts";
import { statementsIn, withStringsRequoted } from "./gold-text.ts";
import type { Gold } from "./judge.ts";

export interface GoldReader {
  readonly services: Services<"ledger" | "settings" | "now">;
  readonly configured: ConfiguredSource;
  /** The asker's. A spec is planned under them; a statement is the operator's own, and runs as it is written. */
  readonly rights: Rights;
  readonly signal: AbortSignal;
}

/** Every right result. One statement that fails refuses them all, so that it is never hidden. */
export async function readGolds(query: GoldQuery, reader: GoldReader): Promise<Outcome<Gold[]>> {
  const { dialect } = reader.configured.source;
  const queries =
    "sql" in query
      ? [query.sql, ...query.others].flatMap((text) => statementsIn(dialect, text)).map((sql) => ({ sql }))
      : [query];
  if (queries.length > MOST_GOLDS)
    return refuse("BAD_INPUT", `It has over ${MOST_GOLDS} statements, which is the limit.`);
  const golds: Gold[] = [];
  for (const [index, each] of queries.entries()) {
    const gold = await readGold(each, reader);
    if (!gold.ok)
      return queries.length > 1
        ? refuse(gold.code, `Statement ${index + 1} of ${queries.length}: ${gold.message}`)
        : gold;
    golds.push(gold.value);
  }
  return accept(golds);
}

/** Reads the gold as guarded, bounded and read-only as any answer. */
async function readGold(query: { sql: string } | { spec: unknown }, reader: GoldReader): Promise<Outcome<Gold>> {
  const { services, configured, signal } = reader;
  const limits = { ...AGENT_READ_LIMITS, timeoutMs: configured.settings.statementSeconds * 1_000 };
  async function read(sql: string): Promise<Outcome<ResultSet>> {
    const result = await configured.gate.inTurn({ session: services.ledger, signal, longestMs: limits.timeoutMs }, () =>
      configured.source.read(sql, { limits, timeZone: services.settings.timeZone, signal }),
    );
    return result ?? refuse("CANCELLED", "It was stopped.");
  }

  const statement = "sql" in query ? await written(query.sql, reader) : await planned(query.spec, reader);
  if (!statement.ok) return statement;
  const { ordered, finish } = statement.value;
  const { dialect } = configured.source;
  const { sql, outcome } = await withStringsRequoted(dialect, statement.value.sql, read);
  if (!outcome.ok) return outcome;
  async function reread(): Promise<Outcome<ResultSet>> {
    const rows = await read(sql);
    return rows.ok ? accept(finish(rows.value)) : rows;
  }
  return accept({ sql, dialect, ordered, result: finish(outcome.value), reread, read });
}

async function semanticsOf({ services, configured, rights }: GoldReader): Promise<Outcome<Semantics | null>> {
  const { model, source } = configured;
  if (!model) return accept(null);
  const catalogue = await source.catalogue();
  const options = { ...services.settings, rights, now: new Date(services.now()) };
  return catalogue.ok ? accept(semanticsFor(configured, model, options, catalogue.value)) : catalogue;
}

async function written(text: string, reader: GoldReader) {
  const semantics = await semanticsOf({ ...reader, rights: { ...reader.rights, admin: true } });
  const sql = semantics.ok ? expanded(text, { semantics: semantics.value }) : semantics;
  return sql.ok ? accept({ sql: sql.value, ordered: true, finish: (rows: ResultSet) => rows }) : sql;
}

async function planned(spec: unknown, reader: GoldReader) {
  const semantics = await semanticsOf(reader);
  if (!semantics.ok) return semantics;
  if (!semantics.value) return refuse("NO_SEMANTIC_MODEL", "It is a spec, and the source has no semantic model.");
  const plan = planQuery(semantics.value.model, spec, semantics.value.context);
  if (!plan.ok) return plan;
  const { projections = [], calculations = [] } = plan.value.spec;
  return accept({
    sql: plan.value.sql,
    // The planner sorts every result, for the reader's sake.
    ordered: [...projections, ...calculations].some((column) => column.order_by),
    finish: (rows: ResultSet) => finishResult(plan.value, rows).result,
  });
}
