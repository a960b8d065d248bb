import { exactOf } from "../../core/format-value.ts";
import { tokenize } from "../../sources/tokenize.ts";
import type { Statement } from "./statement.ts";
import { inParentheses, is, isQuery, nameOf, type Node, splitAt, treeOf } from "./tree.ts";

/** A literal that narrows the rows down, with the column and operator before it. */
export interface Filter {
  readonly text: string;
  readonly column: string;
  readonly operator: string;
}

/** What a statement says about which rows it returns. */
export interface Selection {
  readonly filters: readonly Filter[];
  readonly grouped: boolean;
  readonly subtotalled: boolean;
  /** A limit or a filter on rank may have left rows out. */
  readonly cut: boolean;
  /** Only its own limit did, so the rows are the first in its order. */
  readonly isFirstRows: boolean;
}

const CONDITIONS = ["where", "having", "qualify", "on", "when", "limit", "offset", "fetch"];
const OTHER_CLAUSES = ["select", "join", "group", "order", "then", "else", "union", "values"];
const OPERATORS = "= == < <= > >= <> != in between like ilike limit fetch offset".split(" ");

export function selectionOf({ dialect, sql, result }: Omit<Statement, "written">): Selection {
  const tokens = tokenize(dialect, sql);
  const tree = treeOf(tokens) ?? [];
  const has = (...words: string[]) => tokens.some((token) => is(token, ...words));
  const filters = filtersIn(tree, false, { column: "", operator: "" });
  const outermost = limitOf(tree);
  const ranks = rankNames(tree);
  const cutsInside = ({ column, operator, text }: Filter) =>
    ranks.includes(column) ||
    (["limit", "fetch"].includes(operator) && Number(text) > 1 && result.rows.length >= Number(text));
  return {
    filters,
    grouped: has("group"),
    subtotalled: has("rollup", "cube", "grouping"),
    cut: outermost.skipped > 0 || result.rows.length >= outermost.rows || has("qualify") || filters.some(cutsInside),
    isFirstRows:
      !has("qualify") &&
      outermost.skipped === 0 &&
      result.rows.length >= outermost.rows &&
      filters.filter(cutsInside).length <= Number(outermost.rows > 1),
  };
}

function filtersIn(nodes: readonly Node[], inCondition: boolean, start: Omit<Filter, "text">): Filter[] {
  let [filtering, { column, operator }] = [inCondition, start];
  return nodes.flatMap((node, at) => {
    if (is(node, ...CONDITIONS)) filtering = true;
    else if (is(node, ...OTHER_CLAUSES)) filtering = false;
    if (is(node, ...OPERATORS)) {
      const negated = is(nodes[at - 1], "not");
      column = is(node, "limit", "fetch", "offset") ? "" : (nameOf(nodes[at - (negated ? 2 : 1)]) ?? "");
      operator = negated ? "<>" : node.value;
    }
    if (node.kind === "group") return filtersIn(node.items, filtering && !isQuery(node.items), { column, operator });
    // SQLite takes "North" for a string, but "orders"."id" is a column.
    const isQuotedText = node.kind === "quoted" && is(nodes[at - 1], "=") && !is(nodes[at + 1], ".");
    const isLiteral = node.kind === "string" || node.kind === "number" || isQuotedText;
    const isInterval = node.kind === "string" && /^[-+]?\d+ [a-z]+$/i.test(node.value) && !is(nodes[at + 1], "as");
    return isLiteral && (filtering || isInterval) ? [{ text: node.value, column, operator }] : [];
  });
}

function limitOf(tree: readonly Node[]): { rows: number; skipped: number } {
  const clauses = splitAt(tree, "limit", "offset", "fetch");
  const numbers = (...names: string[]) =>
    clauses
      .filter((clause) => names.includes(clause.after))
      .flatMap((clause) => clause.nodes.flatMap((node) => inParentheses(node) ?? node))
      .flatMap((node) => exactOf(node.value)?.toNumber() ?? []);
  const limit = numbers("limit", "fetch");
  const unstated = clauses.some((clause) => clause.after === "fetch") ? 1 : Infinity;
  return { rows: limit.at(-1) ?? unstated, skipped: numbers("offset")[0] ?? limit.at(-2) ?? 0 };
}

/** The aliases of `ROW_NUMBER() OVER (…)` and its kin. */
function rankNames(nodes: readonly Node[]): string[] {
  return nodes.flatMap((node, at) => {
    if (node.kind === "group") return rankNames(node.items);
    if (!is(node, "row_number", "rank", "dense_rank") || !is(nodes[at + 2], "over")) return [];
    return nameOf(nodes[at + (is(nodes[at + 4], "as") ? 5 : 4)]) ?? [];
  });
}
