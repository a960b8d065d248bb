import type { Cell, ResultSet } from "../core/result-set.ts";
import { countOf } from "../core/text.ts";
import type { ProfileCount } from "../engines/engine.ts";
import { ENGINES } from "../engines/engines.ts";
import type { CatalogueTable, Dialect } from "./source.ts";

export type ProfileDepth = "basic" | "distribution" | "pattern";

export interface Profile {
  /** One statement that passes the guard and yields one row of counts. */
  readonly sql: string;
  /**
   * One row for each column: `column`, `type`, `rows`, `nulls`, the depth's counts (null where one does not apply)
   * and `scope`. If the row limit was reached, `rows` is named `sampled_rows`, so it cannot pass for the table's size.
   */
  readonly toResult: (raw: ResultSet) => ResultSet;
  /** Null where the counts cover the whole table, and otherwise the part that they do, as in `scope`. */
  readonly partCovered: (raw: ResultSet) => string | null;
}

const DISTRIBUTION: readonly ProfileCount[] = ["distinct", "zeros", "negatives", "empty"];

/** `cells` bounds the work: rows times columns. */
const DEPTHS: Record<ProfileDepth, { readonly counts: readonly ProfileCount[]; readonly cells: number }> = {
  basic: { counts: [], cells: 10_000_000 },
  distribution: { counts: DISTRIBUTION, cells: 2_000_000 },
  pattern: { counts: [...DISTRIBUTION, "like_email", "like_phone", "like_number", "like_date"], cells: 500_000 },
};

const MAX_ROWS = 1_000_000;
const MAX_COLUMNS = 80;

/** Counts what a table's columns hold, and never shows a value. */
export function profileStatement(dialect: Dialect, table: CatalogueTable, depth: ProfileDepth): Profile {
  const { counts, cells } = DEPTHS[depth];
  const columns = table.columns.slice(0, MAX_COLUMNS);
  const rowLimit = Math.min(MAX_ROWS, Math.floor(cells / Math.max(1, columns.length) / 1_000) * 1_000);
  const aggregates = columns.flatMap((column, at) => {
    const available = ENGINES[dialect].types.profileCounts(`c${at}`, column.type);
    return [`count(*) - count(c${at})`, ...counts.map((count) => available[count] ?? "NULL")];
  });
  const selected = columns.map((column, at) => `${ENGINES[dialect].sql.quoteName(column.name)} AS c${at}`).join(", ");
  const isNarrowed = columns.length < table.columns.length;
  const reachedLimit = (raw: ResultSet) => Number(raw.rows[0]?.[0]) >= rowLimit;
  const scopeOf = (raw: ResultSet) =>
    (reachedLimit(raw) ? `only the first ${countOf(rowLimit, "row")}` : "all rows") +
    (isNarrowed ? `; only the first ${columns.length} of ${countOf(table.columns.length, "column")}` : "");

  return {
    partCovered: (raw) => (isNarrowed || reachedLimit(raw) ? scopeOf(raw) : null),
    sql:
      `SELECT ${["count(*)", ...aggregates].join(",\n  ")}\n` +
      `FROM (SELECT ${selected} FROM ${table.reference} LIMIT ${rowLimit}) AS profiled`,
    toResult(raw) {
      const [rows = null, ...values] = raw.rows[0] ?? [];
      const [isSample, scope] = [reachedLimit(raw), scopeOf(raw)];
      const measures = ["nulls", ...counts];
      const measuresOf = (at: number): Cell[] =>
        measures.map((_, offset) => values[at * measures.length + offset] ?? null);
      return {
        columns: ["column", "type", isSample ? "sampled_rows" : "rows", ...measures, "scope"],
        types: ["string", "string", "number", ...measures.map(() => "number" as const), "string"],
        rows: columns.map((column, at) => [column.name, column.type, rows, ...measuresOf(at), scope]),
      };
    },
  };
}
