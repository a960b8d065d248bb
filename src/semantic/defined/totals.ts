// The sums and counts in a statement, and the columns that go into them.
import { memoise } from "../../core/memoise.ts";
import { MODEL_DIALECT } from "../../engines/dialects.ts";
import type { Expression } from "../../facts/sql/select.ts";
import { is, isQuery, treeOf } from "../../facts/sql/tree.ts";
import { tokenize } from "../../sources/tokenize.ts";
import { columnsOf } from "../model/expression.ts";
import type { Aggregate } from "../model/model.ts";
import { nameKey } from "../model/sql-name.ts";
import { type Block, referencesIn, type TableRead } from "./blocks.ts";

/** A column of a table, and all that it went through on its way into an expression. */
export interface Origin {
  readonly read: TableRead;
  readonly column: string;
  readonly blocks: readonly Block[];
  readonly expressions: readonly Expression[];
}

export interface Total {
  readonly agg: "sum" | "count";
  readonly input: Expression;
  /** With its FILTER. */
  readonly whole: Expression;
}

/** The columns of a measure that hold its amount. Those in a CASE beside them only convert it. */
export function amountsIn(sql: Aggregate["sql"]): string[] {
  const columns = columnsOf(sql).map(nameKey);
  const nodes = treeOf(tokenize(MODEL_DIALECT, sql?.text ?? "")) ?? [];
  const plain = referencesIn(nodes.filter(({ kind, value }) => kind !== "group" || value !== "case")).map(
    ({ name }) => name,
  );
  return columns.some((column) => plain.includes(column))
    ? columns.filter((column) => plain.includes(column))
    : columns;
}

export function totalsIn(nodes: Expression): Total[] {
  return nodes.flatMap((node, at): Total[] => {
    if (node.kind !== "group" || isQuery(node.items)) return [];
    const whole = nodes.slice(at, at + (is(nodes[at + 1], "filter") ? 3 : 1));
    const agg = is(nodes[at - 1], "sum", "total") ? "sum" : is(nodes[at - 1], "count") ? "count" : null;
    const isPlain = agg && !is(nodes[at + whole.length], "over") && !is(node.items[0], "distinct");
    return isPlain ? [{ agg, input: node.items, whole }] : totalsIn(node.items);
  });
}

export function originsOf(block: Block, expression: Expression): Origin[] {
  const origins = referencesIn(expression).flatMap(({ qualifier, name }) => columnOrigins(block, qualifier, name));
  const distinct = new Map(origins.map((origin) => [`${origin.read.source.table} ${origin.column}`, origin]));
  return [...distinct.values()].map((origin) => ({ ...origin, expressions: [expression, ...origin.expressions] }));
}

const traced = memoise((_block: Block) => new Map<string, Origin[]>());

function columnOrigins(block: Block, qualifier: string | null, name: string): Origin[] {
  const key = `${qualifier} ${name}`;
  const known = traced(block).get(key);
  if (known) return known;
  const isMeant = (alias: string | undefined) => alias !== undefined && (qualifier === null || alias === qualifier);
  const own = block.reads.filter(({ source }) => isMeant(source.alias));
  const inner = block.children
    .filter(({ source }) => isMeant(source?.alias))
    .flatMap((child) => {
      const item = child.select.items.find((each) => each.name === name);
      if (item) return originsOf(child, item.expression);
      return child.select.items.some(({ expression }) => is(expression.at(-1), "*"))
        ? columnOrigins(child, null, name)
        : [];
    });
  const origins = [
    ...own.map((read) => ({ read, column: name, blocks: [block], expressions: [] })),
    ...inner.map((origin) => ({ ...origin, blocks: [block, ...origin.blocks] })),
  ];
  traced(block).set(key, origins);
  return origins;
}
