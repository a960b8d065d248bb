import { z } from "zod";
import type { ResultSet } from "../../core/result-set.ts";
import { countOf } from "../../core/text.ts";
import type { Plan, PlanStep } from "../driver.ts";

const PlanNode = z.object({
  "Node Type": z.string(),
  Description: z.string().default(""),
  Type: z.string().optional(),
  Clauses: z.unknown().optional(),
  Indexes: z
    .array(z.object({ "Initial Granules": z.number().default(0), "Selected Granules": z.number().default(0) }))
    .default([]),
  Plans: z.array(z.unknown()).default([]),
});

const Explained = z.tuple([z.object({ Plan: z.unknown() })]);
const Estimates = z.array(z.tuple([z.string(), z.string(), z.number(), z.number(), z.number()]));

const READS_NO_TABLE = new Set(
  `Aggregating MergingAggregated AggregatingProjection Rollup Cube TotalsHaving Filter Sorting Distinct Window Filling
  Limit LimitBy Offset Union IntersectOrExcept ArrayJoin CreatingSet CreatingSets DelayedCreatingSets BuildRuntimeFilter
  JoinLazyColumnsStep LazilyReadFromMergeTree ReadNothing ReadFromSystemOne ReadFromPreparedSource`.split(/\s+/),
);

/** Reads EXPLAIN PLAN and EXPLAIN ESTIMATE. ClickHouse gives no cost, so it is the rows to be read. */
export function toPlan(tree: ResultSet, estimates: ResultSet): Plan {
  const [{ Plan: root }] = Explained.parse(JSON.parse(tree.rows.map(([line]) => line).join("\n")));
  const reads = Estimates.parse(estimates.rows).map(([schema, table, , rows]) => ({ schema, table, rows }));

  function stepsOf(node: unknown, depth: number): PlanStep[] {
    const { "Node Type": kind, Description: about, Type: join, Clauses, Indexes, Plans } = PlanNode.parse(node);
    if (kind === "Expression") return Plans.flatMap((child) => stepsOf(child, depth));
    const below = Plans.flatMap((child) => stepsOf(child, depth + 1));
    const read = kind === "ReadFromMergeTree" && reads.find(({ schema, table }) => about === `${schema}.${table}`);
    if (read) {
      const { schema, table, rows } = read;
      const isNarrowed = Indexes.some((index) => index["Selected Granules"] < index["Initial Granules"]);
      const text = `${kind} on ${table} (${countOf(rows, "row")})`;
      return [{ depth, text, access: isNarrowed ? "index" : "full-scan", table, schema }, ...below];
    }
    // A join with no equality pairs every row with every other, which the rows to be read do not show.
    const isKnown = kind === "Join" ? Boolean(Clauses) && join !== "CROSS" : READS_NO_TABLE.has(kind);
    const text = kind === "Join" && join ? `Join (${join.toLowerCase()})` : kind;
    return [{ depth, text, access: isKnown ? "other" : "unknown", table: null }, ...below];
  }
  return { steps: stepsOf(root, 0), cost: reads.reduce((sum, { rows }) => sum + rows, 0), rows: null };
}
