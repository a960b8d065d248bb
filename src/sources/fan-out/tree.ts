import type { FuncCall, Node } from "libpg-query";

/** The nodes at and below `root`. A subquery is listed but not entered, and nor is a node that `isLeaf`. */
export function nodesIn(root: unknown, isLeaf: (node: Node) => boolean = () => false): Node[] {
  const nodes: Node[] = [];
  const pending = [root];
  while (pending.length > 0) {
    const next = pending.pop();
    if (typeof next !== "object" || next === null) continue;
    if (isNode(next)) {
      nodes.push(next);
      if ("SelectStmt" in next || isLeaf(next)) continue;
    }
    for (const child of Object.values<unknown>({ ...next }).reverse()) pending.push(child);
  }
  return nodes;
}

// The parser wraps each node in an object whose one key is the node's type.
function isNode(value: object): value is Node {
  return /^[A-Z]/.test(Object.keys(value)[0] ?? "");
}

export function namesIn(list: readonly Node[] = []): string[] {
  return list.flatMap((item) => ("String" in item ? (item.String.sval ?? []) : []));
}

export function functionName(call: FuncCall): string {
  return namesIn(call.funcname).at(-1) ?? "";
}

export function callsIn(root: unknown): FuncCall[] {
  return nodesIn(root).flatMap((node) => ("FuncCall" in node ? [node.FuncCall] : []));
}

export function operatorOf(node: Node): string | undefined {
  return "A_Expr" in node ? namesIn(node.A_Expr.name).at(-1) : undefined;
}

export function itemsOf(node: Node | undefined): Node[] {
  if (!node) return [];
  if ("List" in node) return node.List.items ?? [];
  return "RowExpr" in node ? (node.RowExpr.args ?? []) : [node];
}

/** Without the casts that keep different values apart. One to a date does not. */
export function uncast(node: Node): Node {
  if (!("TypeCast" in node) || !node.TypeCast.arg) return node;
  return namesIn(node.TypeCast.typeName?.names).at(-1) === "date" ? node : uncast(node.TypeCast.arg);
}

export function columnName(node: Node | undefined): string | undefined {
  if (node && "TypeCast" in node) return columnName(node.TypeCast.arg);
  return node && "ColumnRef" in node ? namesIn(node.ColumnRef.fields).at(-1) : undefined;
}
