import { inParentheses, is, isQuery, nameOf, type Node, splitAt, splitWhere } from "./tree.ts";

export type Expression = readonly Node[];

/** A way of leaving rows out that is no condition of a `WHERE`, an `ON` or a `HAVING`. */
export type Sift = "limit" | "sample" | "condition";

/** The clauses of one `SELECT`, with each name of a `WITH` replaced by what it stands for. */
export interface Select {
  readonly items: readonly { readonly name: string; readonly expression: Expression }[];
  readonly isDistinct: boolean;
  readonly sources: readonly Source[];
  readonly where: Expression;
  readonly groups: readonly Expression[];
  readonly having: Expression;
  readonly order: readonly { readonly expression: Expression; readonly descends: boolean }[];
  readonly sifts: readonly Sift[];
  /** The further branches of a `UNION`, `EXCEPT` or `INTERSECT`. */
  readonly branches: readonly { readonly operator: string; readonly select: Select }[];
  /** What the names of its `WITH` stand for, for a subquery in one of its expressions. */
  readonly named: ReadonlyMap<string, Select>;
}

export interface Source {
  /** As written, without its schema. Empty for a subquery, a list of values or a function. */
  readonly table: string;
  readonly alias: string;
  readonly select: Select | null;
  /** Rows that find no match in it are kept. */
  readonly isOptional: boolean;
  readonly on: Expression;
  /** It has an `ON` or a `USING`. Without one, a condition of the `WHERE` may be what joins it. */
  readonly isJoined: boolean;
}

const CLAUSES = "select from prewhere where group having window qualify order limit offset fetch".split(" ");
export const JOIN_WORDS = "left right full inner outer cross natural semi anti asof lateral only as".split(" ");
const MOST_NAMED = 50;

export function selectOf(nodes: Expression, outer: Select["named"] = new Map()): Select {
  const inner = nodes.length === 1 ? inParentheses(nodes[0]) : null;
  if (inner) return selectOf(inner, outer);
  const body = is(nodes[0], "with") ? nodes.findIndex((node) => is(node, "select", "values", "from")) : 0;
  const named = new Map(outer);
  for (const { nodes: definition } of splitAt(
    nodes.slice(is(nodes[1], "recursive") ? 2 : 1, Math.max(0, body)),
    ",",
  ).slice(0, MOST_NAMED)) {
    const query = definition.map(inParentheses).findLast((inside) => inside && isQuery(inside));
    if (query) named.set(nameOf(definition[0]) ?? "", selectOf(query, new Map(named)));
  }
  const [first, ...rest] = splitAt(nodes.slice(Math.max(0, body)), "union", "except", "intersect").map(
    ({ after, nodes: branch }) => ({
      operator: after,
      select: branchOf(branch.slice(is(branch[0], "all", "distinct") ? 1 : 0), named),
    }),
  );
  const select = first?.select ?? branchOf([], named);
  return { ...select, branches: rest, order: rest.at(-1)?.select.order ?? select.order };
}

function branchOf(nodes: Expression, named: Select["named"]): Select {
  const inner = inParentheses(nodes[0]);
  if (inner) return selectOf(inner, named);
  const { clause, list, isDistinct } = clausesOf(nodes);
  return {
    items: list.map((item) => aliased(item) ?? { name: referenceOf(item)?.name.toLowerCase() ?? "", expression: item }),
    isDistinct,
    sources: sourcesOf(clause("from"), named),
    where: clause("where"),
    groups: listed(clause("group").slice(1)),
    having: clause("having"),
    order: listed(clause("order").slice(1)).map((key) => ({
      expression: splitAt(key, "asc", "desc", "nulls")[0]?.nodes ?? [],
      descends: key.some((node) => is(node, "desc")),
    })),
    sifts: nodes.flatMap((node, at) => siftOf(node, nodes[at + 1]) ?? []),
    branches: [],
    named,
  };
}

export const listed = (list: Expression) => (list.length > 0 ? splitAt(list, ",").map((part) => part.nodes) : []);

/** The parts of one `SELECT`, as they were written. DuckDB lets `FROM` come first, and then needs no `list`. */
export function clausesOf(nodes: Expression) {
  const opens = (node: Node, at: number) => is(node, ...CLAUSES) && !is(nodes[at - 1], "distinct", "within");
  const clauses = is(nodes[0], "select", "from") ? splitWhere(nodes, opens) : [];
  const clause = (name: string) => clauses.find(({ after }) => after === name)?.nodes ?? [];
  const list = clause("select");
  const skipped = is(list[0], "distinct", "all") ? (is(list[1], "on") ? 3 : 1) : 0;
  return { clause, list: listed(list.slice(skipped)), isDistinct: is(list[0], "distinct") };
}

function siftOf(node: Node, next: Node | undefined): Sift | undefined {
  if (is(node, "limit", "fetch")) return "limit";
  if (is(node, "tablesample") || (is(node, "sample") && (next?.kind === "number" || inParentheses(next))))
    return "sample";
  return is(node, "prewhere") || (is(node, "anti", "semi") && is(next, "join")) ? "condition" : undefined;
}

/** Null for an item of a select list that has no alias. */
export function aliased(item: Expression): Select["items"][number] | null {
  const [last, previous] = [item.at(-1), item.at(-2)];
  const name = last?.kind === "string" && is(previous, "as") ? last.value.toLowerCase() : (nameOf(last) ?? "");
  const hasAlias = name !== "" && previous !== undefined && previous.kind !== "operator" && !is(previous, ".");
  return hasAlias ? { name, expression: item.slice(0, is(previous, "as") ? -2 : -1) } : null;
}

function sourcesOf(nodes: Expression, named: Select["named"]): Source[] {
  const parts = nodes.length > 0 ? splitAt(nodes, ",", "join") : [];
  return parts.flatMap((part, at): Source[] => {
    const [written, condition] = splitAt(part.nodes, "on", "using");
    const plain = (some: Expression) => some.slice(0, some.findLastIndex((node) => !is(node, ...JOIN_WORDS)) + 1);
    const item = (written?.nodes ?? []).filter((node) => !is(node, ...JOIN_WORDS));
    const inner = inParentheses(item[0]);
    if (inner && !isQuery(inner)) return sourcesOf(inner, named);
    let end = 1;
    while (is(item[end], ".")) end += 2;
    const isCall = !inner && inParentheses(item[end]) !== null;
    const last = item[end - 1];
    const name = inner || isCall || !last || last.kind === "group" ? "" : spelled(last);
    const known = end === 1 ? named.get(name.toLowerCase()) : undefined;
    return [
      {
        table: known ? "" : name,
        alias: nameOf(item[isCall ? end + 1 : end]) ?? name.toLowerCase(),
        select: inner ? selectOf(inner, named) : (known ?? null),
        isOptional: parts[at - 1]?.nodes.slice(-2).some((node) => is(node, "left", "full")) ?? false,
        on: condition?.after === "on" ? plain(condition.nodes) : [],
        isJoined: condition !== undefined,
      },
    ];
  });
}

/** A name in the case in which it was written, which shows where the words of `BillingCountry` part. */
function spelled(node: Exclude<Node, { kind: "group" }>): string {
  return /^[\p{L}_]/u.test(node.text) ? node.text : node.value;
}

/** `total` or `o.total`, where that is all of an expression. */
export function referenceOf(nodes: Expression): { qualifier: string | null; name: string } | null {
  const last = nodes.at(-1);
  const isPath =
    nodes.length % 2 === 1 && nodes.every((node, at) => (at % 2 === 1 ? is(node, ".") : nameOf(node) !== null));
  if (
    !isPath ||
    !last ||
    last.kind === "group" ||
    is(last, "null", "true", "false", "current_date", "current_timestamp")
  )
    return null;
  return { qualifier: nameOf(nodes.at(-3)), name: spelled(last) };
}

/** `name(arguments) trailing`, where that is all of an expression. */
export function callOf(
  nodes: Expression,
): { name: string; inside: Expression; args: Expression[]; trailing: Expression } | null {
  const [name, inside] = [nameOf(nodes[0]), inParentheses(nodes[1])];
  const trailing = nodes.slice(2);
  if (!name || !inside || (trailing.length > 0 && !is(trailing[0], "filter", "over", "within"))) return null;
  if (trailing.some(({ kind }) => kind === "operator")) return null;
  return { name, inside, args: splitAt(inside, ",").map((part) => part.nodes), trailing };
}

/** Without the parentheses and casts around it. */
export function bare(nodes: Expression): Expression {
  const inner = nodes.length === 1 ? inParentheses(nodes[0]) : null;
  if (inner && !isQuery(inner)) return bare(inner);
  const isZoned = is(nodes.at(-4), "at") && is(nodes.at(-2), "zone");
  if (isZoned && referenceOf(nodes.slice(0, -4))) return nodes.slice(0, -4);
  const cast = nodes.findLastIndex((node) => is(node, "::"));
  const isWhole = cast > 0 && nodes.every((node) => node.kind !== "operator" || is(node, "::"));
  if (isWhole && nodes.slice(cast + 1).every((node) => !is(node, "is", "in", "between", "like", "and", "or", "not")))
    return bare(nodes.slice(0, cast));
  const call = callOf(nodes);
  return call?.name === "cast" ? bare(splitAt(call.inside, "as")[0]?.nodes ?? []) : nodes;
}

export interface Located {
  readonly select: Select;
  readonly expression: Expression;
}

/** Follows a name through the subqueries that hand it on, to the expression that gives it. */
export function locate(select: Select, written: Expression): Located {
  const expression = bare(written);
  const reference = referenceOf(expression);
  const inner =
    reference && select.sources.filter(({ alias }) => !reference.qualifier || alias === reference.qualifier);
  for (const { select: source } of inner ?? []) {
    const item = source?.items.find(({ name }) => name === reference?.name.toLowerCase());
    if (source && item) return locate(source, item.expression);
    const handsAllOn = source?.items.some((each) => is(each.expression.at(-1), "*"));
    if (source && handsAllOn && inner?.length === 1) return locate(source, expression.slice(-1));
  }
  return { select, expression };
}

/** What gives a column of the result. Null where a `*` stands for the columns of a table. */
export function outputOf(select: Select, index: number, name: string): Located | null {
  const hasStar = select.items.some(({ expression }) => is(expression.at(-1), "*"));
  const item = select.items[index];
  if (!hasStar) return item ? locate(select, item.expression) : null;
  for (const each of selectsIn(select)) {
    const named = each.items.find((other) => other.name === name.toLowerCase());
    if (named) return locate(each, named.expression);
  }
  return null;
}

/** The table that a column is of, where the statement shows it. */
export function tableOfColumn({ sources }: Select, qualifier: string | null): string | null {
  const source = qualifier
    ? sources.find(({ alias }) => alias === qualifier)
    : sources.length === 1
      ? sources[0]
      : null;
  return source?.table || null;
}

/** Those of a whole statement, but for its own limit. One that `isCut` is known to have met a limit. */
export function siftsIn(select: Select, isCut: boolean): Set<Sift> {
  const all = selectsIn(select);
  const hasInnerLimit = all.some(({ sources }) => sources.some((source) => source.select?.sifts.includes("limit")));
  return new Set(all.flatMap(({ sifts }) => sifts).filter((sift) => sift !== "limit" || (hasInnerLimit && !isCut)));
}

/** The select and all that it reads from, each once. */
export function selectsIn(select: Select, seen = new Set<Select>()): Select[] {
  if (seen.has(select)) return [];
  seen.add(select);
  const inner = [
    ...select.sources.flatMap((source) => source.select ?? []),
    ...select.branches.map((each) => each.select),
  ];
  return [select, ...inner.flatMap((each) => selectsIn(each, seen))];
}
