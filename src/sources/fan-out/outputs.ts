import type { Node, SelectStmt, WindowDef } from "libpg-query";
import type { Analysis, Column, Columns, Fact, Scope } from "./analysis.ts";
import { columnName, functionName, itemsOf, namesIn } from "./tree.ts";
import { groupFacts, rangeNamed, valueOf } from "./values.ts";

export interface Outputs extends Columns {
  readonly columns: readonly (Column & { readonly expression?: Node })[];
}

const RANKS = ["row_number", "rank", "dense_rank"];

/** The select list, with its stars spelled out. */
export function outputsOf(analysis: Analysis, scope: Scope, select: SelectStmt): Outputs {
  const parts = (select.targetList ?? []).flatMap((target): Outputs[] => {
    if (!("ResTarget" in target) || !target.ResTarget.val) return [];
    const { val: expression, name = defaultName(expression) } = target.ResTarget;
    const starred = starredBy(scope, expression);
    analysis.spend(starred?.columns.length ?? scope.columns.length);
    if (starred) return [starred];

    const { fact, owners } = valueOf(analysis, scope, expression);
    const call = "FuncCall" in expression ? expression.FuncCall : undefined;
    if (call?.over && RANKS.includes(functionName(call))) {
      const partition = partitionFacts(analysis, scope, select, call.over);
      analysis.premises.rules.push({ given: [fact, ...partition], gives: scope.members.map(({ row }) => row) });
    }
    return [{ columns: [{ name, fact, owners, expression }] }];
  });
  return {
    columns: parts.flatMap(({ columns }) => columns),
    unlisted: parts.find(({ unlisted }) => unlisted)?.unlisted,
  };
}

function defaultName(expression: Node): string {
  return "FuncCall" in expression ? functionName(expression.FuncCall) : (columnName(expression) ?? "");
}

function starredBy(scope: Scope, expression: Node): Columns | undefined {
  const fields = "ColumnRef" in expression ? expression.ColumnRef.fields : undefined;
  if (!fields?.some((field) => "A_Star" in field)) return undefined;
  const [alias, schema] = namesIn(fields).reverse();
  const range = alias === undefined ? scope : rangeNamed(scope, alias, schema);
  const columns = range?.columns.map(({ name, fact, owners }) => ({ name, fact, owners })) ?? [];
  return { columns, unlisted: range?.unlisted };
}

/** The items of GROUP BY or DISTINCT ON, which may be positions or names in the select list. */
export function clauseFacts(analysis: Analysis, scope: Scope, outputs: Outputs, clause: readonly Node[]): Fact[] {
  const outputFor = (item: Node) => {
    if ("A_Const" in item) return outputs.columns[(item.A_Const.ival?.ival ?? 0) - 1];
    const name = "ColumnRef" in item && item.ColumnRef.fields?.length === 1 ? columnName(item) : undefined;
    if (scope.columns.some((column) => column.name === name)) return undefined;
    return outputs.columns.find((column) => column.name === name);
  };
  return clause.flatMap(itemsOf).flatMap((item) => {
    // The grand total of a ROLLUP is grouped by none of its columns.
    if ("GroupingSet" in item) return [];
    const output = outputFor(item);
    if (!output) return groupFacts(analysis, scope, item);
    return [output.fact, ...(output.expression ? groupFacts(analysis, scope, output.expression) : [])];
  });
}

export function partitionFacts(analysis: Analysis, scope: Scope, select: SelectStmt, over: WindowDef): Fact[] {
  const windows = (select.windowClause ?? []).flatMap((node) => ("WindowDef" in node ? [node.WindowDef] : []));
  const partition =
    over.partitionClause ?? windows.find(({ name }) => name === (over.refname ?? over.name))?.partitionClause;
  return (partition ?? []).flatMap((item) => groupFacts(analysis, scope, item));
}
