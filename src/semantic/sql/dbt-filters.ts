import type { MetricTerm } from "../model/model.ts";
import type { Scan } from "../plan/plan.ts";
import { asItIs } from "../plan/timing.ts";
import { asStored, filterOf } from "./days.ts";
import { lookUp } from "./layout.ts";
import { rowsOf, startOfPeriod } from "./rows.ts";
import type { Statement } from "./statement.ts";

/** The conditions in the definition of a scan's dbt metrics. `metrics` has the SQL of each metric that they name. */
export function dbtConditions(
  statement: Statement,
  scan: Scan,
  metrics: ReadonlyMap<MetricTerm, string> = new Map(),
): string[] {
  return (scan.dbt?.filters ?? []).map(({ pieces }) => {
    const { attribute } = rowsOf(statement, asStored(scan), filterOf([]));
    const parts = pieces.map((piece) => {
      if (typeof piece === "string") return piece;
      if ("formula" in piece) return lookUp(metrics, piece);
      const sql = attribute(asItIs(piece.dimension));
      return piece.grain ? startOfPeriod(statement, { sql, physical: null }, piece.grain).sql : sql;
    });
    return `(${parts.join("")})`;
  });
}
