import type { DuckDBConnection } from "@duckdb/node-api";
import { z } from "zod";
import { countOf, shorten } from "../../core/text.ts";
import type { Plan, PlanStep } from "../driver.ts";
import { lex, pathAt } from "../token.ts";
import { DUCKDB_LEXICON } from "./lexicon.ts";

const PlanNode = z.object({
  name: z.string(),
  extra_info: z.record(z.string(), z.union([z.string(), z.array(z.string())])),
  children: z.array(z.unknown()),
});

const READS_NO_TABLE = new Set(
  `PROJECTION FILTER ORDER_BY TOP_N LIMIT STREAMING_LIMIT LIMIT_PERCENT UNION WINDOW STREAMING_WINDOW UNNEST PIVOT
  HASH_GROUP_BY PERFECT_HASH_GROUP_BY PARTITIONED_AGGREGATE UNGROUPED_AGGREGATE RESERVOIR_SAMPLE STREAMING_SAMPLE
  HASH_JOIN ASOF_JOIN POSITIONAL_JOIN LEFT_DELIM_JOIN RIGHT_DELIM_JOIN DELIM_SCAN CTE CTE_SCAN
  COLUMN_DATA_SCAN EXPRESSION_SCAN DUMMY_SCAN EMPTY_RESULT RANGE GENERATE_SERIES`.split(/\s+/),
);
/** These may compare every row of one side with every row of the other. */
const PAIRS_ALL = /^(?:CROSS_PRODUCT|NESTED_LOOP_JOIN|BLOCKWISE_NL_JOIN|PIECEWISE_MERGE_JOIN|IE_JOIN)$/;

/** The plan of a statement that is known to be one read. DuckDB gives no cost, so it is the rows of all the steps. */
export async function readPlan(connection: DuckDBConnection, sql: string): Promise<Plan> {
  const json = (await connection.runAndReadAll(`EXPLAIN (FORMAT JSON) ${sql}`)).getRows()[0]?.[1];
  const [root] = z.array(z.unknown()).parse(JSON.parse(String(json)));
  return planOf(root, 0);
}

function planOf(node: unknown, depth: number): { steps: PlanStep[]; cost: number; rows: number } {
  const { name, extra_info: about, children } = PlanNode.parse(node);
  const inputs = children.map((child) => planOf(child, depth + 1));
  const sizes = inputs.map(({ rows }) => rows);
  const handled = PAIRS_ALL.test(name) ? sizes.reduce((a, b) => a * b, 1) : Math.max(0, ...sizes);
  const rows = Number(about["Estimated Cardinality"] ?? (name === "UNGROUPED_AGGREGATE" ? 1 : handled));

  const [table = null, schema] = pathAt(lex(DUCKDB_LEXICON, String(about["Table"] ?? "")), 0)
    .parts.map(({ kind, text, value }) => (kind === "quoted" ? value : text))
    .reverse();
  const conditions = ["Conditions", "Filters"].flatMap((key) =>
    about[key] ? `${key}: ${shorten([about[key]].flat().join(" AND "), 200)}` : [],
  );
  const text = [`${name}${table ? ` on ${table}` : ""} (${countOf(rows, "row")})`, ...conditions].join("; ");
  const isKnown = READS_NO_TABLE.has(name) || PAIRS_ALL.test(name);
  const step: PlanStep = table
    ? { depth, text, access: about["Type"] === "Index Scan" ? "index" : "full-scan", table, schema }
    : { depth, text, access: isKnown ? "other" : "unknown", table };
  return {
    steps: [step, ...inputs.flatMap(({ steps }) => steps)],
    cost: inputs.reduce((sum, { cost }) => sum + cost, Math.max(rows, handled)),
    rows,
  };
}
