import type { Expression } from "../../facts/sql/select.ts";
import { flatten, inParentheses, is, nameOf } from "../../facts/sql/tree.ts";
import { columnsOf } from "../model/expression.ts";
import type { Aggregate, SemanticModel } from "../model/model.ts";
import { nameKey } from "../model/sql-name.ts";
import { type Block, choicesIn, groupsIn, referencesIn } from "./blocks.ts";
import { amountsIn, originsOf, type Total, totalsIn } from "./totals.ts";

const RATE = /rate|(?:^|_)fx/;

/** The measures with a `currency_column` whose amounts a statement adds up, as far as its text shows, across currencies. */
export function mixedCurrencies(model: SemanticModel, blocks: readonly Block[]): Aggregate[] {
  const measures = [...model.fields.values()]
    .filter((field) => field.kind === "aggregate")
    .filter(({ currency, sql }) => currency && sql);
  if (measures.length === 0) return [];
  const found = blocks.flatMap((block) =>
    [block.select.having, ...block.select.items.map(({ expression }) => expression)]
      .flatMap(totalsIn)
      .filter(({ agg }) => agg === "sum")
      .flatMap((total) => measures.find((measure) => mixes(model, measure, total, block)) ?? []),
  );
  return [...new Set(found)];
}

function mixes(model: SemanticModel, { table, sql, currency }: Aggregate, total: Total, block: Block): boolean {
  const origins = originsOf(block, total.input);
  const own = origins.filter(({ read }) => read.roles.includes(table));
  const amounts = amountsIn(sql).map((name) => own.find(({ column }) => column === name));
  if (amounts.length === 0 || amounts.includes(undefined)) return false;
  const expressions = [total.whole, ...amounts.flatMap((origin) => origin?.expressions ?? [])];
  // An amount that is only tested, as in a count of large orders, is not added.
  const added = expressions.flatMap(referencesOutsideTests);
  const isExchangeRate = (name: string) => RATE.test(name) && !amountsIn(sql).includes(name);
  if (!amountsIn(sql).some((name) => added.includes(name)) || added.some(isExchangeRate)) return false;

  const names = columnsOf(currency?.sql ?? null).map(nameKey);
  const toCurrency = model.joins.filter(({ from, to }) => from === table && to === currency?.table);
  const keys = [
    names,
    table.key.map(nameKey),
    ...toCurrency.map((join) => join.columns.map(({ from }) => nameKey(from))),
  ];
  const { groups, items } = block.select;
  const grouping = is(groups[0]?.[0], "all") ? items.map(({ expression }) => expression) : groupsIn(block.select);
  const grouped = grouping.flatMap((group) => originsOf(block, group));
  const isGroupedBy = (key: readonly string[]) =>
    key.length > 0 &&
    key.every((name) =>
      grouped.some(({ column, read }) => column === name && (key === names || read.roles.includes(table))),
    );
  if (keys.some(isGroupedBy)) return false;

  const path = [...new Set(origins.flatMap((origin) => origin.blocks))];
  const mentions = (nodes: Expression) => referencesIn(nodes).some(({ name }) => names.includes(name));
  const joins = path.flatMap(({ select }) => select.sources.map(({ on }) => on));
  // A join on the currency may bring a rate under any name.
  if (origins.some(({ column }) => !amountsIn(sql).includes(column)) && joins.some(mentions)) return false;
  const tests = [
    ...path.map(({ select }) => select.where),
    ...joins.filter((on) => flatten(on).some(({ kind }) => kind === "string")),
  ];
  return !expressions.flatMap(choicesIn).some(mentions) && !tests.some((test) => keepsOne(test, names));
}

/** The names in an expression, but for those between WHEN and THEN. */
function referencesOutsideTests(nodes: Expression): string[] {
  let isTest = false;
  return nodes.flatMap((node) => {
    if (is(node, "when", "then")) isTest = is(node, "when");
    if (isTest) return [];
    return node.kind === "group" ? referencesOutsideTests(node.items) : (nameOf(node) ?? []);
  });
}

/** As `currency = 'EUR'` and `upper(currency) IN ('EUR')` do, and `currency <> 'EUR'` does not. */
function keepsOne(nodes: Expression, names: readonly string[]): boolean {
  if (nodes.some((node) => is(node, "or"))) return false;
  return nodes.some((node, at) => {
    const inside = inParentheses(node);
    if (!(inside ?? [node]).some((each) => names.includes(nameOf(each) ?? ""))) return keepsOne(inside ?? [], names);
    const [before, after, list] = [nodes[at - (is(nodes[at - 1], ".") ? 3 : 1)], nodes[at + 1], nodes[at + 2]];
    const isOne = is(after, "in") && inParentheses(list)?.length === 1;
    return isOne || is(after, "=", "like", "ilike") || is(before, "=") || keepsOne(inside ?? [], names);
  });
}
