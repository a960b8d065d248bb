import { z } from "zod";
import { countOf, shorten } from "../../core/text.ts";
import type { Plan, PlanStep } from "../driver.ts";
import type { RawRow } from "./cells.ts";
import { POSTGRES_SQL } from "./sql.ts";

const PlanNode = z.object({
  "Node Type": z.string(),
  "Total Cost": z.number(),
  "Plan Rows": z.number(),
  "Join Type": z.string().optional(),
  "Relation Name": z.string().optional(),
  Schema: z.string().optional(),
  "Function Name": z.string().optional(),
  "Recheck Cond": z.string().optional(),
  "Index Name": z.string().optional(),
  "Index Cond": z.string().optional(),
  "Hash Cond": z.string().optional(),
  "Merge Cond": z.string().optional(),
  "Join Filter": z.string().optional(),
  Filter: z.string().optional(),
  Plans: z.array(z.unknown()).default([]),
});
type PlanNode = z.infer<typeof PlanNode>;

const Explained = z.tuple([z.object({ Plan: PlanNode })]);

const CONDITIONS = ["Index Cond", "Hash Cond", "Merge Cond", "Join Filter", "Filter"] as const;

const READS_NO_TABLE = new Set(
  `Aggregate, Append, Bitmap Index Scan, BitmapAnd, BitmapOr, CTE Scan, Gather, Gather Merge, Group, Hash, Hash Join,
  Incremental Sort, Limit, Materialize, Memoize, Merge Append, Merge Join, Nested Loop, ProjectSet, Recursive Union,
  Result, SetOp, Sort, Subquery Scan, Table Function Scan, Unique, Values Scan, WindowAgg, WorkTable Scan`.split(
    /,\s+/,
  ),
);

/** Reads the output of `EXPLAIN (VERBOSE, FORMAT JSON)`. */
export function toPlan(json: string): Plan {
  const [{ Plan: root }] = Explained.parse(JSON.parse(json));
  return { steps: stepsOf(root, 0), cost: root["Total Cost"], rows: root["Plan Rows"] };
}

function stepsOf(node: PlanNode, depth: number): PlanStep[] {
  const table = node["Relation Name"] ?? null;
  const heading = [
    node["Node Type"],
    node["Join Type"] && `(${node["Join Type"].toLowerCase()})`,
    node["Index Name"] && `using ${node["Index Name"]}`,
    table && `on ${table}`,
    node["Function Name"] && `on ${node["Function Name"]}`,
    `(${countOf(node["Plan Rows"], "row")})`,
  ];
  const conditions = CONDITIONS.flatMap((name) => (node[name] ? `${name}: ${shorten(node[name], 200)}` : []));
  const text = [heading.filter(Boolean).join(" "), ...conditions].join("; ").replace(/\s+/g, " ");
  return [
    { depth, text, access: accessOf(node), table, ...(table !== null && { schema: node.Schema }) },
    ...node.Plans.flatMap((child) => stepsOf(PlanNode.parse(child), depth + 1)),
  ];
}

function accessOf(node: PlanNode): PlanStep["access"] {
  switch (node["Node Type"]) {
    case "Seq Scan":
    case "Sample Scan":
    case "Tid Range Scan":
      return "full-scan";
    case "Index Scan":
    case "Index Only Scan":
    case "Bitmap Heap Scan":
      return (node["Index Cond"] ?? node["Recheck Cond"]) ? "index" : "full-scan";
    // The plan does not show what the database's own functions read.
    case "Function Scan":
      return node.Schema === "pg_catalog" ? "other" : "unknown";
    default:
      return READS_NO_TABLE.has(node["Node Type"]) ? "other" : "unknown";
  }
}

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
