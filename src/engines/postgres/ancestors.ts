import type { Plan, PlanStep } from "../driver.ts";
import type { RawRow } from "./cells.ts";
import { POSTGRES_SQL } from "./sql.ts";

/** Asks what the tables that a plan scans in full are partitions or children of. Null if it scans none. */
export function ancestorsSql({ steps }: Plan): string | null {
  const names = new Set(steps.flatMap(({ access, table }) => (access === "full-scan" && table !== null ? table : [])));
  if (names.size === 0) return null;
  return `
    WITH RECURSIVE line (schema, name, ancestor, distance) AS (
      SELECT n.nspname, c.relname, c.oid, 0
      FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relname IN (${[...names].map((name) => POSTGRES_SQL.quoteText(name)).join(", ")})
      UNION ALL
      SELECT schema, name, inhparent, distance + 1 FROM line JOIN pg_catalog.pg_inherits ON inhrelid = ancestor
    )
    SELECT line.schema, line.name, n.nspname, c.relname FROM line
    JOIN pg_catalog.pg_class c ON c.oid = ancestor JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE distance > 0 ORDER BY distance`;
}

export function withAncestors(plan: Plan, rows: readonly RawRow[]): Plan {
  function traced(step: PlanStep): PlanStep {
    const partOf = rows
      .filter(([schema, name]) => step.access === "full-scan" && schema === step.schema && name === step.table)
      .map(([, , schema = null, name]) => ({ schema, name: name ?? "" }));
    return partOf.length > 0 ? { ...step, partOf } : step;
  }
  return { ...plan, steps: plan.steps.map(traced) };
}
