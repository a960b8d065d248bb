import { ENGINES } from "../../engines/engines.ts";
import { replaceSpans } from "../../engines/token.ts";
import { bare, type Expression, referenceOf, type Select, selectOf, type Source } from "../../facts/sql/select.ts";
import { inParentheses, is, isQuery, nameOf, treeOf } from "../../facts/sql/tree.ts";
import type { Catalogue, CatalogueTable } from "../../sources/source.ts";
import { tokenize } from "../../sources/tokenize.ts";
import type { SemanticModel, Table } from "../model/model.ts";
import { physicalOf, relationsOf, renamed } from "./relations.ts";

/** A WITH query counts once for each use, which can multiply. */
const MOST_BLOCKS = 500;

/** One SELECT of a statement, at one place where it is used. */
export interface Block {
  readonly select: Select;
  readonly parent: Block | null;
  /** The parent's FROM item that it is. Null for a subquery in an expression. */
  readonly source: Source | null;
  /** Its rows can only leave the parent's alone or take them away: it is in the select list, or after NOT. */
  readonly isAside: boolean;
  readonly children: Block[];
  readonly reads: readonly TableRead[];
}

/** A table of the model, or one behind it, in a FROM clause. */
export interface TableRead {
  readonly source: Source;
  /** Null where it is read as `defined.NAME`. */
  readonly physical: CatalogueTable | null;
  /** The model's entries for it. A table in two roles has two. */
  readonly roles: readonly Table[];
}

export interface Reference {
  readonly qualifier: string | null;
  /** In lower case. */
  readonly name: string;
}

/** Every SELECT of a statement, with the model's tables that each reads. None where it is too tangled to follow. */
export function blocksOf(model: SemanticModel, catalogue: Catalogue, sql: string): Block[] {
  const relations = relationsOf(model, catalogue, sql).filter(({ physical, defined }) => physical ?? defined);
  // The statement reader drops schemas, so each table gets a name of its own.
  const tag = (at: number) => `table ${at}`;
  const { quoteName } = ENGINES[catalogue.dialect].sql;
  const tagged = replaceSpans(
    sql,
    relations.map((each, at) => renamed(each, quoteName(tag(at)))),
  );
  const known = new Map(
    relations.map(({ physical, defined }, at) => [
      tag(at),
      { physical, roles: defined ? [defined] : rolesOf(model, catalogue, physical) },
    ]),
  );

  const blocks: Block[] = [];
  function add(first: Select, place: Pick<Block, "parent" | "source" | "isAside">): void {
    for (const select of [first, ...first.branches.map((branch) => branch.select)]) {
      if (blocks.length > MOST_BLOCKS) return;
      const reads = select.sources.flatMap((source) => {
        const table = known.get(source.table);
        return table ? { source, ...table } : [];
      });
      const block: Block = { ...place, select, reads, children: [] };
      blocks.push(block);
      place.parent?.children.push(block);
      for (const source of select.sources)
        if (source.select) add(source.select, { parent: block, source, isAside: false });
      const inner = [
        ...conditionsIn(select).flatMap((condition) => subqueriesIn(condition, false)),
        ...select.items.flatMap(({ expression }) => subqueriesIn(expression, true)),
      ];
      for (const { nodes, isAside } of inner)
        add(selectOf(nodes, select.named), { parent: block, source: null, isAside });
    }
  }
  add(selectOf(treeOf(tokenize(catalogue.dialect, tagged)) ?? []), { parent: null, source: null, isAside: false });
  return blocks.length > MOST_BLOCKS ? [] : blocks;
}

/** An entry with `sql` speaks for the first table that it reads, unless another entry is that very table. */
function rolesOf(model: SemanticModel, catalogue: Catalogue, physical: CatalogueTable | null): Table[] {
  const all = [...model.tables.values()].filter((table) => physicalOf(catalogue)(table) === physical);
  const direct = all.filter(({ source }) => source.kind === "table");
  return direct.length > 0 ? direct : all;
}

function subqueriesIn(nodes: Expression, isAside: boolean): { nodes: Expression; isAside: boolean }[] {
  return nodes.flatMap((node, at) => {
    if (node.kind !== "group") return [];
    const isNegated =
      isAside || is(nodes[at - 1], "not") || (is(nodes[at - 2], "not") && is(nodes[at - 1], "in", "exists"));
    return isQuery(node.items) ? { nodes: node.items, isAside: isNegated } : subqueriesIn(node.items, isNegated);
  });
}

export function conditionsIn({ where, having, sources }: Select): Expression[] {
  return [where, having, ...sources.map(({ on }) => on)];
}

/** What it groups by, with positions and aliases spelled out. */
export function groupsIn({ groups, items }: Select): Expression[] {
  return groups.map((group) => {
    const [only] = group.length === 1 ? group : [];
    const item =
      only?.kind === "number" ? items[Number(only.value) - 1] : items.find(({ name }) => name === nameOf(only));
    return item?.expression ?? group;
  });
}

/** The names in an expression, but for those of functions and those in subqueries. Keywords come too, and do no harm. */
export function referencesIn(nodes: Expression): Reference[] {
  return nodes.flatMap((node, at): Reference[] => {
    if (node.kind === "group") return isQuery(node.items) ? [] : referencesIn(node.items);
    const name = nameOf(node);
    if (name === null || is(nodes[at + 1], ".") || inParentheses(nodes[at + 1])) return [];
    return [{ qualifier: is(nodes[at - 1], ".") ? nameOf(nodes[at - 2]) : null, name }];
  });
}

/** The columns that it hands on as they are. `*` stands for all. */
export function handedOn({ items }: Select): Reference[] {
  return items.flatMap(({ expression }) => {
    if (is(expression.at(-1), "*")) return { qualifier: null, name: "*" };
    const reference = referenceOf(bare(expression));
    return reference ? { ...reference, name: reference.name.toLowerCase() } : [];
  });
}

/** The conditions inside an expression: those of CASE, FILTER and IIF. */
export function choicesIn(nodes: Expression): Expression[] {
  return nodes.flatMap((node, at) => {
    if (node.kind !== "group" || isQuery(node.items)) return [];
    return node.value === "case" || is(nodes[at - 1], "filter", "iif", "if") ? [node.items] : choicesIn(node.items);
  });
}
