import { originOf, type Scope } from "./expression.ts";
import { anyOf, fromString, OPAQUE, withTraits } from "./origin.ts";
import { type Output, type Relation, renamed, TABLE, unionOf, UNLISTED } from "./relation.ts";
import { aliased, clausesOf, JOIN_WORDS, listed } from "./select.ts";
import { inParentheses, is, isQuery, nameOf, type Node, spellingOf, splitAt } from "./tree.ts";

interface Surroundings {
  /** Common table expressions. Null stands for one that is still being defined. */
  readonly named: ReadonlyMap<string, Relation | null>;
  /** Tables whose columns are not simply data, by their names with any schema. */
  readonly tables?: ReadonlyMap<string, Relation> | undefined;
  readonly outer: Scope | null;
  /** SQLite reads a name in double quotes as a string when no column has it. */
  readonly quotesStrings: boolean;
}

interface Source extends Relation {
  readonly alias: string | null;
}

const UNKNOWN: Relation = { outputs: [{ name: UNLISTED, origin: OPAQUE }], overData: false };
/** Alike, but told apart by its identity. */
const RECURSION: Relation = { outputs: [{ name: UNLISTED, origin: OPAQUE }], overData: false };

/** Follows each output of a query back to the data or to the statement's own text. */
export function relationOf(nodes: readonly Node[], around: Surroundings): Relation {
  if (is(nodes[0], "with")) return withNamed(nodes.slice(is(nodes[1], "recursive") ? 2 : 1), around);
  const branches = splitAt(nodes, "union", "intersect", "except")
    .filter(({ after }) => after === "" || after === "union")
    .map((part) => branchOf(part.nodes.slice(is(part.nodes[0], "all", "distinct") ? 1 : 0), around));
  return branches.length === 1 && branches[0] ? branches[0] : unionOf(branches);
}

function withNamed(nodes: readonly Node[], around: Surroundings): Relation {
  const found = nodes.findIndex((node) => is(node, "select", "values", "table", "from"));
  const body =
    found >= 0 ? found : nodes.findIndex((node, at) => node.kind === "group" && nodes[at - 1]?.kind === "group");
  const named = new Map(around.named);
  const definitions = splitAt(nodes.slice(0, body), ",").map((part) => part.nodes);
  // SQLite lets a definition use a later one, which the second pass sees.
  const needsSecondPass = around.quotesStrings && around.named.size === 0 && definitions.length > 1;
  for (const definition of needsSecondPass ? [...definitions, ...definitions] : definitions) {
    const name = nameOf(definition[0]) ?? "";
    const query = definition.map(inParentheses).findLast((inside) => inside && isQuery(inside)) ?? [];
    if (query.some((node) => is(node, "union"))) named.set(name, null);
    else named.delete(name);
    named.set(name, renamed(relationOf(query, { ...around, named }), namesIn(definition[1])));
  }
  return body < 0 ? RECURSION : relationOf(nodes.slice(body), { ...around, named });
}

function namesIn(node: Node | undefined): string[] {
  return listed(inParentheses(node) ?? []).map(([name]) => nameOf(name) ?? "");
}

function branchOf(nodes: readonly Node[], around: Surroundings): Relation {
  const inner = inParentheses(nodes[0]);
  if (inner) return relationOf(inner, around);
  if (is(nodes[0], "table")) return around.named.get(nameOf(nodes[1]) ?? "") ?? tableOf(nodes.slice(1), around);
  if (is(nodes[0], "values")) return valuesOf(nodes, scopeOf([], around));
  if (!is(nodes[0], "select", "from")) return UNKNOWN;
  const { clause, list } = clausesOf(nodes);
  const sources = sourcesOf(clause("from"), around);
  const { overData } = scopeOf(sources, around);
  if (list.length === 0) return { outputs: sources.flatMap(({ outputs }) => outputs), overData };
  const outputs: Output[] = [];
  // A name that no table has may be that of an earlier item.
  const earlier = scopeOf([{ outputs, overData: false, alias: null }], around);
  const listScope = scopeOf(sources, { ...around, outer: earlier });
  const keys = new Set(listed(clause("group").slice(1)).map(spellingOf));
  for (const [at, item] of list.entries()) {
    const isKey = namesOfItem(item, at).some((name) => keys.has(name));
    for (const { name, origin } of outputsOf(item, sources, listScope))
      outputs.push({ name, origin: isKey ? withTraits(origin, "key") : origin });
  }
  return { outputs, overData };
}

/** The ways in which a `GROUP BY` can name an item of the select list. */
function namesOfItem(item: readonly Node[], at: number): string[] {
  const expression = is(item.at(-2), "as") ? item.slice(0, -2) : item;
  const hasCall = expression.some((node) => node.kind === "group");
  const last = item.slice(-1).filter((node) => node.kind !== "group");
  return [String(at + 1), spellingOf(expression), ...last.map(({ value }) => value), ...(hasCall ? [] : ["all"])];
}

function valuesOf(nodes: readonly Node[], scope: Scope): Relation {
  const rows = nodes.flatMap((node) => (node.kind === "group" ? [splitAt(node.items, ",")] : []));
  const rowOutputs = rows.map((row) =>
    row.map((cell, at) => ({ name: `column${at + 1}`, origin: originOf(cell.nodes, scope) })),
  );
  return unionOf(rowOutputs.map((outputs) => ({ outputs, overData: false })));
}

function outputsOf(item: readonly Node[], sources: readonly Source[], scope: Scope): readonly Output[] {
  const [last, previous] = [item.at(-1), item.at(-2)];
  if (is(last, "*")) {
    const qualifier = nameOf(item.at(-3));
    return sources.filter((source) => !qualifier || source.alias === qualifier).flatMap((source) => source.outputs);
  }
  const implied = nameOf(is(previous, ".") ? last : item[0]) ?? "";
  const { name, expression } = aliased(item) ?? { name: implied, expression: item };
  return [{ name, origin: originOf(expression, scope) }];
}

function sourcesOf(nodes: readonly Node[], around: Surroundings): Source[] {
  const sources: Source[] = [];
  for (const part of nodes.length > 0 ? splitAt(nodes, ",", "join") : []) {
    const item = (splitAt(part.nodes, "on", "using")[0]?.nodes ?? []).filter((node) => !is(node, ...JOIN_WORDS));
    sources.push(...sourceOf(item, { ...around, outer: scopeOf([...sources], around) }));
  }
  // A walk down a hierarchy counts its levels by joining the table; with no table it only counts.
  const walksData = sources.some((source) => source.overData);
  return sources.map((source) =>
    walksData && source.outputs === RECURSION.outputs ? { ...source, ...TABLE } : source,
  );
}

function sourceOf(item: readonly Node[], around: Surroundings): Source[] {
  const inner = inParentheses(item[0]);
  if (inner && !isQuery(inner)) return sourcesOf(inner, around);
  let end = 1;
  while (is(item[end], ".")) end += 2;
  const name = nameOf(item[end - 1]);
  const isCall = !inner && inParentheses(item[end]) !== null;
  const [alias, columns] = item.slice(isCall ? end + 1 : end).filter((node) => !is(node, "with", "ordinality"));
  const known = end === 1 ? around.named.get(name ?? "") : undefined;
  let relation = known === null ? RECURSION : (known ?? tableOf(item.slice(0, end), around));
  if (inner) relation = relationOf(inner, around);
  else if (isCall && around.outer && inParentheses(item[end])?.length && !name?.startsWith("pragma_")) {
    const origin = originOf(item.slice(0, end + 1), around.outer);
    relation = { outputs: [{ name: UNLISTED, origin }], overData: origin.read };
  }
  return [{ ...renamed(relation, namesIn(columns)), alias: nameOf(alias) ?? name }];
}

/** Where the tables are listed, one that is not vouches for nothing. */
function tableOf(path: readonly Node[], { tables }: Surroundings): Relation {
  if (!tables) return TABLE;
  const names = path.flatMap((node) => nameOf(node) ?? []);
  return tables.get(names.slice(-2).join(".")) ?? tables.get(names.at(-1) ?? "") ?? UNKNOWN;
}

function scopeOf(sources: readonly Source[], around: Surroundings): Scope {
  const scope: Scope = {
    overData: sources.some((source) => source.overData),
    subquery: (nodes) => {
      const { outputs, overData } = relationOf(nodes, { ...around, outer: scope });
      return { origin: outputs[0]?.origin ?? OPAQUE, overData };
    },
    column: (qualifier, name) => {
      const visible = sources.filter((source) => !qualifier || source.alias === qualifier);
      const called = (wanted: string, among: readonly Source[]) =>
        among
          .flatMap((source) => source.outputs.filter((output) => output.name === wanted))
          .map(({ origin }) => origin);
      const known = called(name, visible);
      if (known.length > 0) return anyOf(known);
      if (around.quotesStrings && !qualifier && /^-?[\d.,]+$/.test(name)) return fromString(name);
      const itself = visible.filter((source) => !source.overData && (source.alias === name || name === "value"));
      const unlisted = [itself, visible.filter((source) => source.overData), visible]
        .map((among) => called(UNLISTED, among))
        .find((origins) => origins.length > 0);
      return unlisted ? anyOf(unlisted) : (around.outer?.column(qualifier, name) ?? OPAQUE);
    },
  };
  return scope;
}
