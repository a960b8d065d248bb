import { expanded } from "../../agent/ad-hoc.ts";
import { type AgentContext, hasPolicies } from "../../agent/context.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { type PlannedQuery, planQuery } from "../../semantic/plan-query.ts";

export interface Statement {
  readonly sql: string;
  /** What the database is sent, where `sql` reads defined tables. */
  readonly expanded?: string;
  readonly spec?: unknown;
  readonly reading: readonly string[];
  readonly covered: boolean;
  /** Of a spec. */
  readonly planned?: PlannedQuery;
}

/** What a stored statement or spec comes to under an asker's present rights. Stored SQL never runs for one who is bound. */
export function statementFor(
  stored: { sql?: string; spec?: unknown },
  run: Pick<AgentContext, "sqlAllowed" | "semantics">,
): Outcome<Statement> {
  if (stored.spec === undefined) {
    if (!run.sqlAllowed || !stored.sql)
      return refuse("SQL_NOT_ALLOWED", "The asker may no longer use SQL on this source.");
    const sent = expanded(stored.sql, run);
    if (!sent.ok) return sent;
    return accept({
      sql: stored.sql,
      ...(sent.value !== stored.sql && { expanded: sent.value }),
      reading: [],
      covered: hasPolicies(run),
    });
  }
  if (!run.semantics) return refuse("NO_SEMANTIC_MODEL", "The source no longer has a semantic model.");
  const plan = planQuery(run.semantics.model, stored.spec, run.semantics.context);
  if (!plan.ok) return plan;
  const { sql, spec, reading, covered } = plan.value;
  return accept({ sql, spec, reading, covered, planned: plan.value });
}
