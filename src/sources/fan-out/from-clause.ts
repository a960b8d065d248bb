import type { Alias, JoinExpr, Node } from "libpg-query";
import type { Analysis, Column, Ctes, Rows, Scope } from "./analysis.ts";
import { assume, equate } from "./conditions.ts";
import { tableRows, unknownRows } from "./table-rows.ts";
import { namesIn } from "./tree.ts";
import { columnNamed } from "./values.ts";

export interface Level {
  readonly analysis: Analysis;
  readonly ctes: Ctes;
  subquery(query: Node | undefined, ctes: Ctes, alias: string): Rows;
}

const NOTHING: Scope = { columns: [], members: [], summarised: [], ranges: [] };

export function readFrom(level: Level, items: readonly Node[] = []): Scope {
  return items.reduce((scope, item) => beside(level, scope, readItem(level, item)), NOTHING);
}

function readItem(level: Level, item: Node | undefined): Scope {
  if (!item) return NOTHING;
  if ("JoinExpr" in item) return readJoin(level, item.JoinExpr);
  if ("RangeTableSample" in item) return readItem(level, item.RangeTableSample.relation);
  if ("RangeSubselect" in item) {
    const { subquery, alias } = item.RangeSubselect;
    return named(level.subquery(subquery, level.ctes, alias?.aliasname ?? "a subquery"), alias);
  }
  if ("RangeVar" in item) {
    const { schemaname, relname = "", alias = { aliasname: relname } } = item.RangeVar;
    const name = alias.aliasname ?? relname;
    const cte = schemaname === undefined ? level.ctes.get(relname) : undefined;
    if (cte === undefined) return named(tableRows(level.analysis, item.RangeVar, name), alias, schemaname);
    if (cte === null) return named(unknownRows(level.analysis, name), alias);
    const { ctequery, aliascolnames } = cte.definition;
    return named(renamed(level.subquery(ctequery, cte.sees, name), aliascolnames), alias);
  }
  const alias = "RangeFunction" in item ? item.RangeFunction.alias : undefined;
  return named(unknownRows(level.analysis, alias?.aliasname ?? "a function"), alias);
}

function readJoin(level: Level, join: JoinExpr): Scope {
  const { analysis } = level;
  const [left, right] = [readItem(level, join.larg), readItem(level, join.rarg)];
  const both = beside(level, left, right);
  assume(analysis, both, join.quals, analysis.premises);

  const shared = join.isNatural
    ? left.columns.map(({ name }) => name).filter((name) => right.columns.some((column) => column.name === name))
    : namesIn(join.usingClause);
  const merged = shared.flatMap((name): Column[] => {
    const [ofLeft, ofRight] = [columnNamed(left, name), columnNamed(right, name)];
    if (!ofLeft || !ofRight) return [];
    equate(ofLeft, ofRight, analysis.premises);
    return [{ name, fact: ofLeft.fact, owners: [...ofLeft.owners, ...ofRight.owners] }];
  });
  const joined = { ...both, columns: [...merged, ...both.columns.filter(({ name }) => !shared.includes(name))] };
  return join.alias ? named(joined, join.alias) : joined;
}

function beside({ analysis }: Level, left: Scope, right: Scope): Scope {
  analysis.spend(left.columns.length + right.columns.length + left.members.length);
  return {
    columns: [...left.columns, ...right.columns],
    unlisted: left.unlisted ?? right.unlisted,
    members: [...left.members, ...right.members],
    summarised: [...left.summarised, ...right.summarised],
    ranges: [...left.ranges, ...right.ranges],
  };
}

function named(rows: Rows, alias: Alias | undefined, schema?: string): Scope {
  const shown = renamed(rows, alias?.colnames);
  return { ...shown, ranges: [{ ...shown, alias: alias?.aliasname ?? "", schema }] };
}

function renamed(rows: Rows, list: readonly Node[] | undefined): Rows {
  const names = namesIn(list);
  return { ...rows, columns: rows.columns.map((column, index) => ({ ...column, name: names[index] ?? column.name })) };
}
