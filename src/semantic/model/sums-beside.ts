import type { Aggregate, SemanticModel } from "./model.ts";

/**
 * The sums that a count of rows could be taken for. A table that has no date, and that nothing joins to, may hold
 * tallies and not things: two rows of `death` can stand for thirteen deaths.
 */
export function sumsBeside(model: SemanticModel, { agg, sql, where, table }: Aggregate): Aggregate[] {
  if (agg !== "count" || sql || where || table.time || table.span || model.joins.some(({ to }) => to === table))
    return [];
  return [...model.fields.values()]
    .filter((field) => field.kind === "aggregate")
    .filter((field) => field.table === table && field.agg === "sum" && !field.format && !field.hidden);
}
