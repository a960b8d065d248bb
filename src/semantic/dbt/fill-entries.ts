import { shorten } from "../../core/text.ts";
import { parseExpression, soleColumn } from "../model/expression.ts";
import type { ModelFile, TableEntry } from "../model/file-schema.ts";
import { nameKey, parseDottedName } from "../model/sql-name.ts";
import { findRelation, type DbtRelation, keyOf, type Relations } from "./relations.ts";

type JoinEntry = NonNullable<ModelFile["joins"]>[number];

export const prose = (text: string | null | undefined) =>
  shorten(text?.replace(/\s+/g, " ").trim() ?? "", 1_000) || null;

const same = (a: string, b: string) => a.replaceAll('"', "").toLowerCase() === b.replaceAll('"', "").toLowerCase();

/** dbt's freshness, where a model file could say the same. */
export const freshnessOf = (relation: DbtRelation | undefined) =>
  relation?.freshness && parseExpression(relation.freshness.column, []).ok ? relation.freshness : undefined;

/** A model file with what it leaves unsaid taken from dbt's documentation and tests, but for the tables that dbt has `defined`. */
export function filledFromDbt(
  file: ModelFile,
  relations: Relations,
  defined?: ReadonlyMap<string, unknown>,
): ModelFile {
  const behind = new Map<string, DbtRelation>();
  const tables = Object.entries(file.tables).map(([name, entry]) => {
    const [table, schema] =
      entry.sql || defined?.has(name) ? [] : (parseDottedName(entry.table ?? name)?.toReversed() ?? []);
    const relation = table && findRelation(relations, schema?.text, table.text);
    if (relation) behind.set(name, relation);
    return [name, relation ? filled(entry, relation) : entry] as const;
  });
  return { ...file, tables: Object.fromEntries(tables), joins: withTestedJoins(file.joins ?? [], behind) };
}

function filled(entry: TableEntry, relation: DbtRelation): TableEntry {
  const dimensions = Object.entries(entry.dimensions ?? {}).map(([name, dimension]) => {
    const parsed = parseExpression(dimension.sql, []);
    const column = parsed.ok ? soleColumn(parsed.value) : null;
    const known = column && relation.columns.get(nameKey(column));
    const told = { description: prose(known?.description) ?? undefined, values: Boolean(known?.values) };
    return [name, { ...told, ...dimension }] as const;
  });
  const key = entry.key ?? keyOf(relation);
  const own = [key ?? [], ...(entry.unique ?? [])];
  const further = relation.unique.filter((names) => !own.some((each) => same(each.join(), names.join())));
  return {
    description: prose(relation.description) ?? undefined,
    freshness: freshnessOf(relation),
    ...entry,
    key,
    unique: [...(entry.unique ?? []), ...further],
    dimensions: Object.fromEntries(dimensions),
  };
}

/** A table that has several entries, or that the file joins already, is left to the file. */
function withTestedJoins(written: readonly JoinEntry[], behind: ReadonlyMap<string, DbtRelation>): JoinEntry[] {
  const joins = [...written];
  const tableOf = ([end = ""]: readonly string[]) => parseDottedName(end)?.[0]?.text;
  const edges = joins.map(({ from, to }) => [tableOf(from), tableOf(to)]);
  const entriesOf = (relation: DbtRelation) => [...behind].flatMap(([name, each]) => (each === relation ? name : []));
  const leadsTo = (from: string, to: string) => {
    const above = new Set<string | undefined>([from]);
    for (const table of above) for (const [many, one] of edges) if (many === table) above.add(one);
    return above.has(to);
  };
  for (const [name, relation] of behind) {
    for (const { column, to, field } of entriesOf(relation).length === 1 ? relation.references : []) {
      const [target, rival] = entriesOf(to);
      const isUnique = to.unique.some((names) => same(names.join(), field));
      const isOnlyWay = relation.references.every((each) => each.to !== to || same(each.column, column));
      if (!target || rival || !isUnique || !isOnlyWay || leadsTo(target, name)) continue;
      if (edges.some(([many, one]) => many === name && one === target)) continue;
      edges.push([name, target]);
      joins.push({ from: [`"${name}".${column}`], to: [`"${target}".${field}`] });
    }
  }
  return joins;
}
