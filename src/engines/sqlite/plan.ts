import type { Database } from "better-sqlite3";
import type { Plan, PlanStep } from "../driver.ts";
import { tablesByLabel } from "../table-labels.ts";
import { foldCase, lex } from "../token.ts";
import { SQLITE_LEXICON } from "./lexicon.ts";

const TABLE_STEP = /^(?:SCAN|SEARCH) (?:main\.)?(.+?)(?: USING .*| VIRTUAL TABLE .*| LEFT-JOIN| EXISTS)*$/s;
/** One is filled from the whole of its table. */
const BLOOM_FILTER = /^BLOOM FILTER ON (?:main\.)?(.+?) \(/s;
const READS_NO_TABLE = [
  /^(?:SCAN (?:CONSTANT ROW|\d+ CONSTANT ROWS|\d+-ROW VALUES CLAUSE)|CREATE BLOOM FILTER|SETUP|RECURSIVE STEP)$/,
  /^(?:MULTI-INDEX OR|INDEX \d+|(?:CORRELATED )?(?:SCALAR|LIST) SUBQUERY \d+|REUSE (?:LIST )?SUBQUERY \d+)$/,
  /^(?:COMPOUND QUERY|LEFT-MOST SUBQUERY|UNION ALL|(?:UNION|EXCEPT|INTERSECT) USING TEMP B-TREE|LEFT|RIGHT)$/,
  /^(?:USE TEMP B-TREE FOR |CO-ROUTINE |MATERIALIZE |MERGE \(|USING .* FOR IN-OPERATOR$)/,
];

/** The plan of a statement that is known to be one read. */
export function readPlan(database: Database, sql: string): Plan {
  const tokens = lex(SQLITE_LEXICON, sql).filter((token) => token.text !== ";");
  const lines = database
    .prepare<[], { id: number; parent: number; detail: string }>(`EXPLAIN QUERY PLAN ${sql.slice(tokens[0]?.start)}`)
    .all();
  const tableNames = database.prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
  const tables = tablesByLabel(tableNames, tokens);
  const depths = new Map<number, number>();
  const steps = lines.map(({ id, parent, detail }): PlanStep => {
    const depth = (depths.get(parent) ?? -1) + 1;
    depths.set(id, depth);
    const label = (TABLE_STEP.exec(detail) ?? BLOOM_FILTER.exec(detail))?.[1];
    const table = label === undefined ? null : (tables.get(foldCase(label)) ?? null);
    return { depth, text: detail, access: accessOf(detail, table), table };
  });
  return { steps, cost: null, rows: null };
}

function accessOf(detail: string, table: string | null): PlanStep["access"] {
  if (READS_NO_TABLE.some((pattern) => pattern.test(detail))) return "other";
  if (table === null || detail.includes(" VIRTUAL TABLE ")) return "unknown";
  // An automatic index is built by reading the whole table, and min() or max() is a SEARCH even with no condition.
  return /^SEARCH .* USING (?!AUTOMATIC ).* \(.*[=<>].*\)/s.test(detail) ? "index" : "full-scan";
}
