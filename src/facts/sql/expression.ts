import { applyFunction, concatenate, TRUTH } from "./functions.ts";
import {
  anyOf,
  calculate,
  chosenByData,
  constant,
  fromString,
  mapLiterals,
  NOTHING,
  OPAQUE,
  type Origin,
  READ,
  withTraits,
} from "./origin.ts";
import { inParentheses, is, isQuery, nameOf, type Node, type Part, spellingOf, splitAt, splitWhere } from "./tree.ts";

/** What an expression can refer to. */
export interface Scope {
  readonly overData: boolean;
  readonly column: (qualifier: string | null, name: string) => Origin;
  readonly subquery: (nodes: readonly Node[]) => { readonly origin: Origin; readonly overData: boolean };
}

const COMPARISONS = "or and not is isnull notnull in like ilike glob between exists = == <> != < <= > >= ~".split(" ");

const KEYWORD_VALUES = new Map([
  ["null", NOTHING],
  ["true", constant(1)],
  ["false", constant(0)],
  ...["current_date", "current_time", "current_timestamp", "localtimestamp"].map((name) => [name, READ] as const),
]);

export function originOf(nodes: readonly Node[], scope: Scope): Origin {
  if (isQuery(nodes)) return scope.subquery(nodes).origin;
  const each = (parts: readonly Part[]) => parts.map((part) => originOf(part.nodes, scope));
  const compared = splitAt(nodes, ...COMPARISONS);
  if (compared.length > 1)
    return compared.some((part) => asksData(part.nodes, scope)) ? TRUTH : anyOf([constant(0), constant(1)]);
  const joined = splitAt(nodes, "||");
  if (joined.length > 1) return concatenate(each(joined));
  const isBinary = (index: number) => index > 0 && nodes[index - 1]?.kind !== "operator";
  const terms = splitWhere(nodes, (node, index) => is(node, "+", "-") && isBinary(index));
  if (terms.length > 1) return fold(terms, scope, { operator: "+", inverse: "-", identity: 0 });
  const factors = splitWhere(nodes, (node, index) => is(node, "*", "/", "%") && isBinary(index));
  if (factors.length > 1) return fold(factors, scope, { operator: "*", inverse: "/", identity: 1 });
  const operands = splitWhere(
    nodes,
    (node, index) => node.kind === "operator" && node.value !== "::" && isBinary(index),
  );
  return operands.length > 1 ? applyFunction("", each(operands), scope.overData) : primary(nodes, scope);
}

/** Whether a subquery finds a row depends on the data even where it selects a constant, as in `EXISTS (SELECT 1 …)`. */
function asksData(nodes: readonly Node[], scope: Scope): boolean {
  if (!isQuery(nodes)) return originOf(nodes, scope).read;
  const { origin, overData } = scope.subquery(nodes);
  return origin.read || overData;
}

interface Arithmetic {
  readonly operator: string;
  readonly inverse: string;
  readonly identity: number;
}

/** Operands that cancel are left out, so that `x - x + 999` is seen to be 999. */
function fold(parts: readonly Part[], scope: Scope, { operator, inverse, identity }: Arithmetic): Origin {
  const kept = parts.map(({ after, nodes }) => ({ sign: after || operator, nodes, spelling: spellingOf(nodes) }));
  for (const undoing of kept.filter((part) => part.sign === inverse)) {
    const undone = kept.find((part) => part.sign === operator && part.spelling === undoing.spelling);
    for (const part of undone ? [undone, undoing] : []) kept.splice(kept.indexOf(part), 1);
  }
  return kept.reduce((sum, part) => calculate(sum, part.sign, originOf(part.nodes, scope)), constant(identity));
}

function primary(nodes: readonly Node[], scope: Scope): Origin {
  const start = nodes.findIndex((node) => node.kind !== "operator");
  if (start > 0) {
    const isNegated = nodes.slice(0, start).filter((node) => is(node, "-")).length % 2 === 1;
    return mapLiterals(primary(nodes.slice(start), scope), (value) => (isNegated ? value.neg() : value));
  }
  const [head, next] = nodes;
  if (!head || start < 0) return NOTHING;
  if (head.kind === "group") return head.value === "case" ? caseOf(head.items, scope) : listOf(head.items, scope);
  if (head.kind === "string") return fromString(head.value);
  if (head.kind === "number") return numberOf(head.value);
  if (head.kind === "word" && next?.kind === "string") return fromString(next.value);
  if (is(head, "array") && next?.kind === "group") return listOf(next.items, scope);
  const keyword = head.kind === "word" && KEYWORD_VALUES.get(head.value);
  if (keyword) return keyword;
  let last = 0;
  while (is(nodes[last + 1], ".")) last += 2;
  const name = nameOf(nodes[last]) ?? "";
  const inside = inParentheses(nodes[last + 1]);
  return inside ? callOf(name, inside, nodes.slice(last + 2), scope) : scope.column(nameOf(nodes[last - 2]), name);
}

function numberOf(text: string): Origin {
  const plain = text.replaceAll("_", "");
  return Number.isFinite(Number(plain)) ? constant(plain) : OPAQUE;
}

function listOf(nodes: readonly Node[], scope: Scope): Origin {
  if (isQuery(nodes)) return scope.subquery(nodes).origin;
  return anyOf(splitAt(nodes, ",").map((part) => originOf(part.nodes, scope)));
}

function caseOf(nodes: readonly Node[], scope: Scope): Origin {
  const parts = splitAt(nodes, "when", "then", "else");
  const isBranch = (part: Part) => part.after === "then" || part.after === "else";
  const branches = parts.filter(isBranch).map((part) => originOf(part.nodes, scope));
  return parts.some((part) => !isBranch(part) && asksData(part.nodes, scope))
    ? chosenByData(branches)
    : anyOf(branches);
}

function callOf(name: string, inside: readonly Node[], trailing: readonly Node[], scope: Scope): Origin {
  const sorted = is(trailing[0], "within") ? inParentheses(trailing[2])?.slice(2) : null;
  const isDistinct = is(inside[0], "distinct");
  const written = sorted ?? inside.slice(isDistinct ? 1 : 0);
  const parts = isQuery(written)
    ? [{ after: "", nodes: written }]
    : splitAt(written, ",", "from", "for", "as", "order");
  const end = parts.findIndex((part) => part.after === "as" || part.after === "order");
  const values = parts.slice(name === "extract" ? 1 : 0, end < 0 ? undefined : end);
  const all = values.map((part) => originOf(part.nodes, scope));
  const origin = applyFunction(name, all, scope.overData);
  if (trailing.some((node) => is(node, "over"))) return withTraits(origin, "window");
  return isDistinct ? withTraits(origin, "distinct") : origin;
}
