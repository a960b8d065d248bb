import type { Node } from "libpg-query";
import type { Analysis, Premises, Scope, Value } from "./analysis.ts";
import { callsIn, columnName, functionName, itemsOf, nodesIn, operatorOf } from "./tree.ts";
import { columnsIn, valueOf } from "./values.ts";

/** Such a column usually has a partial unique index or an exclusion constraint, which the catalogue does not list. */
const PICKS_ONE_ROW = /^(?:(?:is_?)?(?:current|primary|default|latest|main)|(?:valid|effective)_?(?:to|until))$/;

/** Adds to `premises` what holds for every row that passes `condition`. */
export function assume(analysis: Analysis, scope: Scope, condition: Node | undefined, premises: Premises): void {
  if (!condition) return;
  if ("BoolExpr" in condition && condition.BoolExpr.boolop === "AND_EXPR") {
    for (const part of condition.BoolExpr.args ?? []) assume(analysis, scope, part, premises);
    return;
  }
  const read = (node: Node) => valueOf(analysis, scope, node);
  premises.singled.push(...columnsIn(scope, singledBy(condition)).map(({ fact }) => fact));
  if ("ColumnRef" in condition) premises.rules.push({ given: [], gives: [read(condition).fact] });
  if ("NullTest" in condition && condition.NullTest.nulltesttype === "IS_NULL" && condition.NullTest.arg) {
    const { fact } = read(condition.NullTest.arg);
    premises.nulls.push(fact);
  }
  for (const [left, right] of equalities(condition)) {
    const isJoin = [left, right].every((side) => columnsIn(scope, side).length > 0);
    equate(read(left), read(right), premises, isJoin);
  }
}

export function equate(left: Value, right: Value, premises: Premises, isJoin = true): void {
  premises.rules.push({ given: [left.fact], gives: [right.fact] }, { given: [right.fact], gives: [left.fact] });
  if (isJoin) premises.links.push([left.fact, right.fact]);
}

function equalities(condition: Node): (readonly [Node, Node])[] {
  if (!("A_Expr" in condition) || !/^==?$/.test(operatorOf(condition) ?? "")) return [];
  const { kind = "", lexpr, rexpr } = condition.A_Expr;
  const [lefts, rights] = [itemsOf(lexpr), itemsOf(rexpr)];
  if (!["AEXPR_OP", "AEXPR_IN", "AEXPR_NOT_DISTINCT"].includes(kind) || lefts.length !== rights.length) return [];
  return lefts.flatMap((left, index) => (rights[index] ? [[left, rights[index]] as const] : []));
}

/** The expressions by which a condition picks the current, the latest or the then valid row. */
function singledBy(condition: Node): unknown {
  if ("SubLink" in condition && condition.SubLink.subLinkType === "ANY_SUBLINK") {
    return picksExtreme(condition) ? condition.SubLink.testexpr : [];
  }
  if (operatorOf(condition) === "BETWEEN" && "A_Expr" in condition) return condition.A_Expr.rexpr;
  if (equalities(condition).flat().some(picksExtreme)) return condition;
  return nodesIn(condition).filter((node) => PICKS_ONE_ROW.test(columnName(node) ?? ""));
}

function picksExtreme(node: Node): boolean {
  const query = "SubLink" in node ? node.SubLink.subselect : undefined;
  if (!query || !("SelectStmt" in query)) return false;
  const { targetList, limitCount } = query.SelectStmt;
  const isFirstRow = limitCount !== undefined && "SubLink" in node && node.SubLink.subLinkType === "EXPR_SUBLINK";
  return isFirstRow || callsIn(targetList).some((call) => ["min", "max"].includes(functionName(call)));
}
