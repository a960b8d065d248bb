import type { Expression } from "../../facts/sql/select.ts";
import { flatten, inParentheses, is, nameOf } from "../../facts/sql/tree.ts";
import { columnsOf } from "../model/expression.ts";
import type { Aggregate, SemanticModel, Table } from "../model/model.ts";
import { timeOf } from "../model/routes.ts";
import { nameKey } from "../model/sql-name.ts";
import { type Block, choicesIn, conditionsIn, groupsIn, referencesIn } from "./blocks.ts";
import { isCoarser, keepsOneDate } from "./one-date.ts";
import { amountsIn, type Origin, originsOf, type Total, totalsIn } from "./totals.ts";

/** After any of these a figure is no longer the balance itself. */
const TRANSFORMS = ["avg", "min", "max", "count", "over"];

/** The balances that a statement adds up, as far as its text shows, over more than one date. */
export function summedBalances(model: SemanticModel, blocks: readonly Block[]): Aggregate[] {
  const measures = [...model.fields.values()].filter((field) => field.kind === "aggregate");
  const balances = measures.filter(({ balance }) => balance && !balance.accumulation);
  if (balances.length === 0) return [];

  function summedBy(total: Total, block: Block): Aggregate | undefined {
    const origins =
      total.agg === "sum"
        ? originsOf(block, total.input).filter(
            ({ expressions }) => !expressions.flatMap(flatten).some((node) => is(node, ...TRANSFORMS)),
          )
        : block.reads.slice(0, 1).map((read) => ({ read, column: "", blocks: [block], expressions: [] }));
    const path = [...new Set(origins.flatMap((origin) => origin.blocks))];
    const conditions = [
      ...path.flatMap(({ select }) => conditionsIn(select)),
      ...[total.whole, ...origins.flatMap(({ expressions }) => expressions)].flatMap(choicesIn),
    ];
    const tested = new Set(conditions.flatMap(referencesIn).map(({ name }) => name));
    const computes = ({ agg, table, sql, where }: Aggregate) => {
      const columns = origins.filter(({ read }) => read.roles.includes(table)).map(({ column }) => column);
      const hasInput = columns.length > 0 && amountsIn(sql).every((name) => columns.includes(name));
      return agg === total.agg && hasInput && columnsOf(where).every((column) => tested.has(nameKey(column)));
    };
    // New MRR sums the very column that MRR does, and adds up.
    if (measures.some((measure) => !measure.balance && computes(measure))) return undefined;
    return balances.find(
      (measure) =>
        computes(measure) &&
        !(measure.table.span && total.agg === "count") &&
        !isAtOneDate(model, measure.table, block, path, conditions),
    );
  }

  const found = blocks.flatMap((block) =>
    [block.select.having, ...block.select.items.map(({ expression }) => expression)]
      .filter((expression) => !isRatio(expression))
      .flatMap(totalsIn)
      .flatMap((total) => summedBy(total, block) ?? []),
  );
  return [...new Set(found)];
}

/** A sum over the number of days is an average. Only a power of ten leaves it a sum, in another unit. */
function isRatio(nodes: Expression): boolean {
  const isTotal = (at: number) => is(nodes[at - 1], "sum", "total", "count");
  return nodes.some((node, at) => {
    if (node.kind === "group") return !isTotal(at) && isRatio(node.items);
    return is(node, "/") && !/^10*(?:\.0*)?$/.test(nodes[at + 1]?.value ?? "");
  });
}

function isAtOneDate(
  model: SemanticModel,
  table: Table,
  block: Block,
  path: readonly Block[],
  conditions: readonly Expression[],
): boolean {
  const time = timeOf(model, table);
  const dates = (table.span ? [table.span.from.sql, table.span.until.sql] : [time?.sql ?? null])
    .flatMap(columnsOf)
    .map(nameKey);
  const grouped = groupsIn(block.select).flatMap((group) => originsOf(block, group));
  const hasGroups = (columns: readonly string[]) =>
    columns.length > 0 && columns.every((column) => grouped.some((origin) => origin.column === column));
  const toDates = model.joins.filter(({ from, to }) => from === table && to === time?.table);
  const keys = [table.key, ...toDates.map(({ columns }) => columns.map(({ from }) => from))];
  if (dates.length === 0 || keys.some((key) => hasGroups(key.map(nameKey)))) return true;

  const isDate = ({ column }: Origin) => dates.includes(column);
  const mentionsDate = (expression: Expression) =>
    referencesIn(expression).some(({ name }) => dates.includes(name)) ||
    path.some((each) => originsOf(each, expression).some(isDate));
  // Any look at a span's ends is taken for a choice of the live rows.
  if (table.span) return grouped.some(isDate) || conditions.some(mentionsDate);
  const name = `${dates.join(" ")} ${time?.name}`;
  return (
    grouped.some((origin) => isDate(origin) && !isCoarser(origin.expressions.flat(), name)) ||
    conditions.some((condition) => keepsOneDate(condition, mentionsDate, name)) ||
    path.some((each) => each !== block && picksLatest(each, mentionsDate))
  );
}

/** By DISTINCT ON, by numbering rows in order of date, or by SQLite's bare columns beside `max`. */
function picksLatest({ select }: Block, mentionsDate: (expression: Expression) => boolean): boolean {
  const picks = (nodes: Expression): boolean =>
    nodes.some((node, at) => {
      const inside = inParentheses(node);
      const isPick =
        /^(?:over|max|min)$/.test(nameOf(nodes[at - 1]) ?? "") && !is(nodes[at - 3], "lag", "lead", "sum", "avg");
      return inside !== null && (isPick ? mentionsDate(inside) : picks(inside));
    });
  const isOrdered = select.isDistinct && select.order.some(({ expression }) => mentionsDate(expression));
  return isOrdered || select.items.some(({ expression }) => picks(expression));
}
