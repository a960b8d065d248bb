import type { ColumnRef, Node } from "libpg-query";
import type { Analysis, Columns, Fact, Member, Scope, Value } from "./analysis.ts";
import { functionName, namesIn, nodesIn, operatorOf, uncast } from "./tree.ts";

const COMPARISON = /^(?:[<>=!]=?|<>|!?~~?\*?|(?:NOT )?BETWEEN.*)$/;
const SPELLING = /^(?:ColumnRef|location|\w*list_start|\w*list_end)$/;

/** A name from an enclosing statement has one value for all the rows of this one, so it is a constant here. */
function resolve(scope: Scope, reference: ColumnRef): Value | undefined {
  const [name, alias, schema] = namesIn(reference.fields).reverse();
  const range = alias === undefined ? scope : rangeNamed(scope, alias, schema);
  return range && columnNamed(range, name);
}

export function rangeNamed(scope: Scope, alias: string, schema?: string): Columns | undefined {
  return scope.ranges.find((range) => range.alias === alias && (!schema || !range.schema || range.schema === schema));
}

export function columnNamed({ columns, unlisted }: Columns, name: string | undefined): Value | undefined {
  return columns.find((column) => column.name === name) ?? unlisted;
}

export function columnsIn(scope: Scope, root: unknown, isLeaf?: (node: Node) => boolean): Value[] {
  return nodesIn(root, isLeaf).flatMap((node) => ("ColumnRef" in node ? (resolve(scope, node.ColumnRef) ?? []) : []));
}

/** Two spellings of one expression get one fact. */
export function valueOf(analysis: Analysis, scope: Scope, expression: Node): Value {
  const node = uncast(expression);
  const column = "ColumnRef" in node && resolve(scope, node.ColumnRef);
  if (column) return column;

  const nodes = nodesIn(node);
  const inputs = columnsIn(scope, node).map(({ fact }) => fact);
  analysis.spend(nodes.length + inputs.length * scope.columns.length);
  const isWindow = nodes.some((part) => "FuncCall" in part && part.FuncCall.over);
  const isOpaque = isWindow || nodes.some((part) => "SubLink" in part);
  const fact = analysis.newFact(isOpaque || inputs.length === 0 ? undefined : `${shapeOf(node)} ${inputs.join()}`);
  analysis.premises.rules.push({ given: isWindow ? scope.members.map(({ row }) => row) : inputs, gives: [fact] });
  return { fact, owners: isOpaque ? scope.members : [...new Set(measuredIn(scope, node))] };
}

function shapeOf(node: Node): string {
  return JSON.stringify(node, (key, part: unknown) => (SPELLING.test(key) ? undefined : part));
}

function measuredIn(scope: Scope, root: unknown): Member[] {
  return nodesIn(root, (node) => isCondition(node) || "CaseExpr" in node).flatMap((node) => {
    if ("ColumnRef" in node) return resolve(scope, node.ColumnRef)?.owners ?? [];
    if (!("CaseExpr" in node)) return [];
    const { args = [], defresult } = node.CaseExpr;
    return measuredIn(scope, [args.map((arm) => "CaseWhen" in arm && arm.CaseWhen.result), defresult]);
  });
}

// `sum(CASE WHEN c.country = 'US' THEN 1 END)` measures nothing of `c`: it counts rows.
function isCondition(node: Node): boolean {
  return "BoolExpr" in node || "NullTest" in node || "BooleanTest" in node || COMPARISON.test(operatorOf(node) ?? "");
}

/** What is known of a row once its group is. Joined text, such as a full name, gives away its parts. */
export function groupFacts(analysis: Analysis, scope: Scope, node: Node): Fact[] {
  const joinsText = (part: Node) =>
    operatorOf(part) === "||" || ("FuncCall" in part && /^concat(?:_ws)?$/.test(functionName(part.FuncCall)));
  const parts = joinsText(node) ? columnsIn(scope, node, (part) => !joinsText(part)) : [];
  return [valueOf(analysis, scope, node), ...parts].map(({ fact }) => fact);
}
