import type { DuckDBConnection } from "@duckdb/node-api";
import { countOf, listOf } from "../core/text.ts";
import { enquote } from "../engines/token.ts";
import { typeOf } from "./column-types.ts";
import type { Conventions } from "./conventions.ts";
import { FileFault, quoted } from "./file-fault.ts";
import { claimName } from "./formats.ts";
import { settle, type SettledColumn } from "./settle.ts";
import { countIn, type Staged, type StagedColumn, STAGING, valuesOf } from "./staging.ts";
import { dropLayout, dropSummary, dropTotals, findLabelled, UNLABELLED } from "./stray-rows.ts";
import { dropUnnamedTotals } from "./unnamed-totals.ts";

const OUTLINE_ROWS = 1_000;

/** A query for a file's records, each column under its name and in its type. */
export interface TypedRows {
  readonly sql: string;
  readonly formats?: readonly SettledColumn["format"][];
  readonly assumptions: readonly string[];
}

export async function typedRows(connection: DuckDBConnection, staged: Staged, given: Conventions): Promise<TypedRows> {
  const { laidOut, usual } = staged;
  const assumptions = [...staged.assumptions, ...(laidOut ? await dropLayout(connection, staged.columns) : [])];
  const used: StagedColumn[] = [];
  for (const column of staged.columns) {
    const hasValues = () => countIn(connection, `${STAGING} WHERE ${column.id} IS NOT NULL`);
    if (column.heading !== "" || (await hasValues()) > 0) used.push(column);
  }
  if ((await countIn(connection, STAGING)) === 0) throw new FileFault("It has headings, but no rows below them.");
  const { names, renamed } = namesFor(used.map(({ heading }) => heading));
  const named = used.map((column, at) => ({ ...column, heading: names[at] ?? "" }));

  async function typed(rows: string): Promise<SettledColumn[]> {
    const columns = [];
    for (const column of named) columns.push({ ...column, ...(await typeOf(connection, rows, column)) });
    return settle(columns, { given, usual });
  }

  let columns: SettledColumn[] | undefined;
  if (laidOut?.mentionsTotals && (await findLabelled(connection, named))) {
    const records = await typed(UNLABELLED);
    const totals = await dropTotals(connection, records);
    assumptions.push(...totals.assumptions);
    if (!totals.areKept) columns = records;
  }
  columns ??= await typed(STAGING);
  if (laidOut) {
    assumptions.push(
      ...(await dropSummary(connection, columns)),
      ...(await dropUnnamedTotals(connection, columns, given)),
      ...(await shortRows(connection)),
      ...(await labelsGivenOnce(connection, columns)),
    );
  }
  return {
    sql: `SELECT ${columns.map(({ sql, heading }) => `${sql} AS ${enquote(heading, '"')}`).join(", ")} FROM ${STAGING}`,
    formats: columns.map(({ format }) => format),
    assumptions: [...assumptions, ...renamed, ...columns.flatMap((column) => column.assumptions)],
  };
}

/** A cell may be missing from the middle of such a row, which nothing can tell. */
async function shortRows(connection: DuckDBConnection): Promise<string[]> {
  const count = await countIn(connection, `${STAGING} WHERE short`);
  return count > 0 ? [`Took the last cells as empty in ${countOf(count, "row")} with too few.`] : [];
}

/** A pivot table names each group in its first row alone. So does a list with a few remarks, so nothing is filled in. */
async function labelsGivenOnce(connection: DuckDBConnection, [first]: readonly SettledColumn[]): Promise<string[]> {
  if (first?.kind !== "text") return [];
  const [isOutline] = await valuesOf(
    connection,
    `SELECT count(v) > 1 AND count(v) = count(DISTINCT v) AND count(*) >= 2 * count(v)
     FROM (SELECT ${first.id} AS v FROM ${STAGING} LIMIT ${OUTLINE_ROWS})`,
  );
  const remedy = "If a label also stands for the rows below it, fill it down.";
  return isOutline === "true" ? [`${quoted(first.heading)} is empty in many rows. ${remedy}`] : [];
}

/** The headings, with a name for each that is empty or is there twice. */
export function namesFor(headings: readonly string[]): { names: string[]; renamed: string[] } {
  const taken = new Set<string>();
  const names = headings.map((heading, at) => claimName(heading || `column_${at + 1}`, taken, " "));
  const changed = names.filter((name, at) => headings[at] && name !== headings[at]).slice(0, 3);
  return { names, renamed: changed.length > 0 ? [`Numbered repeated headings: ${listOf(changed.map(quoted))}.`] : [] };
}
