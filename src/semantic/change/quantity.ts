import type { Decimal } from "decimal.js";
import { Exact } from "../../core/format-value.ts";
import { soleColumn } from "../model/expression.ts";
import { formulaOf, leavesOf, typeOf } from "../model/formula.ts";
import type { Aggregate, Formula, Measure } from "../model/model.ts";
import { nameKey } from "../model/sql-name.ts";
import { reject } from "../spec/rejection.ts";

/** A multiple of the sum of an aggregate's input, or of the number of rows that have one. */
export interface Term {
  readonly aggregate: Aggregate;
  readonly takes: "sum" | "count";
  readonly factor: Decimal;
}

/** A measure as sums that add up over any split of the rows. Only a ratio or an average has a `bottom`. */
export interface Quantity {
  readonly top: readonly Term[];
  readonly bottom: readonly Term[];
}

const KINDS = {
  count_distinct: "a distinct count",
  min: "a lowest value",
  max: "a highest value",
  percentile: "a percentile",
};

export function quantityOf(measure: Measure): Quantity {
  const formula = formulaOf(measure);
  const quantity = typeOf(measure) === "number" ? split(formula) : null;
  if (quantity) return quantity;
  const [cause = "is neither a sum nor one sum divided by another"] = leavesOf(formula).flatMap((leaf) => {
    const { agg, name } = leaf;
    if (isMeanOfMeans(leaf)) return "rests on an average of averages";
    if (agg === "sum" || agg === "count" || agg === "avg" || countsOwnKey(leaf)) return [];
    return leaf === measure ? `is ${KINDS[agg]}` : `uses ${name}, ${KINDS[agg]}`;
  });
  return reject(
    "Unresolvable",
    `${measure.name} ${cause}, so its change cannot be split into parts that add up. Ask about a sum, a count, an average or a ratio of sums.`,
  );
}

const isMeanOfMeans = ({ agg, balance }: Aggregate) => agg === "avg" && balance?.takes === "average";

function countsOwnKey({ agg, sql, table }: Aggregate): boolean {
  const [column, [key, second]] = [sql && soleColumn(sql), table.key];
  return agg === "count_distinct" && !!column && !!key && !second && nameKey(column) === nameKey(key);
}

function split(formula: Formula): Quantity | null {
  switch (formula.kind) {
    case "number":
      return null;
    case "measure":
      return splitAggregate(formula.measure);
    case "call": {
      const [value, other, third] = formula.operands;
      const guardsZero = formula.name !== "round" && other?.kind === "number" && other.value === 0 && !third;
      return value && guardsZero ? split(value) : null;
    }
    case "operation":
      return splitOperation(formula);
  }
}

function splitAggregate(aggregate: Aggregate): Quantity | null {
  const term = (takes: Term["takes"], factor = aggregate.scale ?? 1) => [
    { aggregate, takes, factor: new Exact(factor) },
  ];
  if (isMeanOfMeans(aggregate)) return null;
  if (aggregate.agg === "avg") return { top: term("sum"), bottom: term("count", 1) };
  if (aggregate.agg === "sum") return { top: term("sum"), bottom: [] };
  return aggregate.agg === "count" || countsOwnKey(aggregate) ? { top: term("count"), bottom: [] } : null;
}

function splitOperation({ operator, left, right }: Extract<Formula, { kind: "operation" }>): Quantity | null {
  const [first, second] = [split(left), split(right)];
  if (operator === "*" && left.kind === "number") return second && times(second, left.value);
  if (operator === "*") return first && right.kind === "number" ? times(first, right.value) : null;
  if (operator === "/" && right.kind === "number") {
    return first && right.value !== 0 ? times(first, new Exact(1).div(right.value)) : null;
  }
  if (!first || !second || first.bottom.length + second.bottom.length > 0) return null;
  if (operator === "/") return { top: first.top, bottom: second.top };
  return { top: [...first.top, ...times(second, operator === "-" ? -1 : 1).top], bottom: [] };
}

function times({ top, bottom }: Quantity, by: Decimal.Value): Quantity {
  return { top: top.map((term) => ({ ...term, factor: term.factor.times(by) })), bottom };
}
