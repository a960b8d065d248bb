import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Cell } from "../../../src/core/result-set.ts";

const caseSchema = z.object({
  metric: z.string(),
  group_by: z.array(z.string()),
  rows: z.array(z.array(z.string().nullable())).optional(),
});

/** What MetricFlow answered for a metric and a grouping. It refused those that have no rows. */
export const casesIn = (project: string) =>
  readFileSync(join(project, "expected.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => caseSchema.parse(JSON.parse(line)));

/** Each group that has a value, with the value last in its row. */
export function valuesOf(rows: readonly (readonly Cell[])[]): Map<string, number> {
  const keyOf = (row: readonly Cell[]) =>
    JSON.stringify(row.slice(0, -1).map((cell) => cell && String(cell).replace(/ 00:00:00.*/, "")));
  return new Map(rows.flatMap((row) => (row.at(-1) === null ? [] : [[keyOf(row), Number(row.at(-1))]])));
}

/** The groups that only one has a value for, or whose values differ by more than a billionth. */
export function differences(expected: ReadonlyMap<string, number>, actual: ReadonlyMap<string, number>): string[] {
  return [...new Set([...expected.keys(), ...actual.keys()])].flatMap((key) => {
    const [a = NaN, b = NaN] = [expected.get(key), actual.get(key)];
    return Math.abs(a - b) <= 1e-9 * Math.max(1, Math.abs(a)) ? [] : `${key}: ${a} and ${b}`;
  });
}

/** A plain dump of PostgreSQL as statements that DuckDB runs too. */
export function withInserts(dump: string): string {
  const definitions = dump.match(/^CREATE (?:SCHEMA (?!main;)|TABLE )[^;]+;/gm) ?? [];
  const cell = (text: string) => (text === String.raw`\N` ? "NULL" : `'${text.replaceAll("'", "''")}'`);
  const inserts = [...dump.matchAll(/^COPY (.+) FROM stdin;\n([^]*?)^\\\.$/gm)].flatMap(([, table, lines = ""]) => {
    const rows = lines
      .split("\n")
      .slice(0, -1)
      .map((line) => `(${line.split("\t").map(cell).join()})`);
    return rows.length > 0 ? `INSERT INTO ${table} VALUES ${rows.join()};` : [];
  });
  return [...definitions, ...inserts].join("\n");
}
