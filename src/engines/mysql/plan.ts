import { groupBy } from "../../core/group-by.ts";
import { countOf } from "../../core/text.ts";
import type { Plan, PlanStep } from "../driver.ts";
import { tablesByLabel } from "../table-labels.ts";
import { foldCase, type Token } from "../token.ts";
import type { Session } from "./run.ts";

/** One line of EXPLAIN, by its columns' names. */
type Line = Readonly<Record<string, string | undefined>>;

const BY_INDEX = /^(?:system|const|eq_ref|ref|ref_or_null|fulltext|range|index_merge|(?:unique|index)_subquery)\b/;

/** The table is the one form of plan that MySQL and MariaDB share. It has no cost, so the rows examined stand for one. */
export async function readPlan(
  { fetch, link, account }: Session,
  sql: string,
  tokens: readonly Token[],
): Promise<Plan> {
  const { columns, rows } = await fetch(`EXPLAIN FORMAT=TRADITIONAL ${sql}`);
  const lines = rows.map((row): Line => Object.fromEntries(columns.map((name, at) => [name, row[at]?.toString()])));
  const names = await link.ask("SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE()");
  const tables = tablesByLabel(names.flat(), tokens);

  const steps = lines.map((line): PlanStep => {
    const { table: label, type, key, rows: examined, Extra: extra, select_type: role = "" } = line;
    const table = tables.get(foldCase(label ?? "")) ?? null;
    const details = [type, key, examined && countOf(Number(examined), "row"), extra].filter(Boolean).join(", ");
    return {
      depth: /^(?:SIMPLE|PRIMARY)$/.test(role) ? 0 : 1,
      text: `${role} ${label ?? "without a table"} (${details})`,
      access: accessOf(line),
      table,
      ...(table !== null && { schema: account.database }),
    };
  });
  return { steps, cost: rowsExamined(lines), rows: null };
}

function accessOf({ table, type = "", select_type: role }: Line): PlanStep["access"] {
  // Nothing estimates how often it goes round.
  if (table !== undefined && role === "RECURSIVE UNION") return "unknown";
  if (table === undefined || table.startsWith("<")) return "other";
  if (/^(?:hash_)?(?:ALL|index)$/.test(type)) return "full-scan";
  return BY_INDEX.test(type) ? "index" : "unknown";
}

/** A table is read once for each row of those before it, and a dependent subquery once for each row of any other. */
function rowsExamined(lines: readonly Line[]): number {
  const selects = [...groupBy(lines, ({ id }) => id).values()].map((joined) => {
    let [loops, examined] = [1, 0];
    for (const { rows = "1", filtered = "100" } of joined) {
      examined += loops * Number(rows);
      loops *= Math.max(1, (Number(rows) * Number(filtered)) / 100);
    }
    return { loops, examined, repeats: /DEPENDENT|UNCACHEABLE|LATERAL/.test(joined[0]?.["select_type"] ?? "") };
  });
  const outerRows = Math.max(1, ...selects.filter(({ repeats }) => !repeats).map(({ loops }) => loops));
  return selects.reduce((total, { examined, repeats }) => total + examined * (repeats ? outerRows : 1), 0);
}
