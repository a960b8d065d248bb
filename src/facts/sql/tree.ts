import type { Token } from "../../sources/tokenize.ts";

/** What stands between brackets, or between `CASE` and `END`. */
interface Group {
  readonly kind: "group";
  readonly value: string;
  readonly items: Node[];
}

export type Node = Token | Group;

const MAX_DEPTH = 100;
const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", case: "end" };

/** Nests the tokens, or gives null when they nest too deeply to follow. */
export function treeOf(tokens: readonly Token[]): Node[] | null {
  const root: Group = { kind: "group", value: "", items: [] };
  const open = [root];
  for (const [index, token] of tokens.entries()) {
    const inner = open.at(-1) ?? root;
    const isField = token.kind === "word" && tokens[index - 1]?.text === ".";
    if (!isField && is(token, "(", "[", "case")) {
      const group: Group = { kind: "group", value: token.value, items: [] };
      inner.items.push(group);
      if (open.push(group) > MAX_DEPTH) return null;
    } else if (!isField && is(token, CLOSERS[inner.value] ?? "")) open.pop();
    else if (!is(token, ";")) inner.items.push(isField ? { ...token, kind: "quoted" } : token);
  }
  return root.items;
}

/** Whether the node is one of these keywords or marks, and not a string or quoted name that spells one. */
export function is(node: Node | undefined, ...values: readonly string[]): boolean {
  const isSyntax = node?.kind === "word" || node?.kind === "operator" || node?.kind === "punctuation";
  return isSyntax && values.includes(node.value);
}

export function nameOf(node: Node | undefined): string | null {
  return node?.kind === "word" || node?.kind === "quoted" ? node.value.toLowerCase() : null;
}

export function inParentheses(node: Node | undefined): readonly Node[] | null {
  return node?.kind === "group" && node.value === "(" ? node.items : null;
}

export interface Part {
  /** The separator before this part; empty for the first. */
  readonly after: string;
  readonly nodes: readonly Node[];
}

export function splitWhere(nodes: readonly Node[], separates: (node: Node, index: number) => boolean): Part[] {
  const parts = [{ after: "", nodes: [] as Node[] }];
  for (const [index, node] of nodes.entries()) {
    if (separates(node, index)) parts.push({ after: node.value, nodes: [] });
    else parts.at(-1)?.nodes.push(node);
  }
  return parts;
}

export function splitAt(nodes: readonly Node[], ...separators: readonly string[]): Part[] {
  return splitWhere(nodes, (node) => is(node, ...separators));
}

export function isQuery(nodes: readonly Node[]): boolean {
  const inner = inParentheses(nodes[0]);
  if (!inner) return is(nodes[0], "select", "with", "values", "table", "from");
  return (nodes.length === 1 || is(nodes[1], "union", "intersect", "except")) && isQuery(inner);
}

/** Equal for expressions that are written alike, whatever parentheses surround them. */
export function spellingOf(nodes: readonly Node[]): string {
  const inner = nodes.length === 1 ? inParentheses(nodes[0]) : null;
  if (inner) return spellingOf(inner);
  return nodes.map((node) => (node.kind === "group" ? `(${spellingOf(node.items)})` : node.value)).join(" ");
}

/** Every token, at any depth. */
export function flatten(nodes: readonly Node[]): Node[] {
  return nodes.flatMap((node) => (node.kind === "group" ? flatten(node.items) : node));
}
