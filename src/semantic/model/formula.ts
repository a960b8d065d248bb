import type { ColumnType } from "../../core/result-set.ts";
import type { Shift } from "../../engines/sql-writer.ts";
import type { Aggregate, Dimension, Field, Formula, Measure } from "./model.ts";

export function formulaOf(measure: Measure): Formula {
  return measure.kind === "derived" ? measure.formula : { kind: "measure", measure };
}

/** The same formula, of an earlier period. */
export function movedBack(formula: Formula, shifts: readonly Shift[]): Formula {
  if (shifts.length === 0) return formula;
  return substitute(formula, (measure) => ({
    kind: "measure",
    measure: { ...measure, earlier: [...measure.earlier, ...shifts] },
  }));
}

export function typeOf(field: Field): ColumnType {
  return field.kind === "derived" ? "number" : field.type;
}

function partsOf<Leaf>(formula: Formula<Leaf>): readonly Formula<Leaf>[] {
  if (formula.kind === "operation") return [formula.left, formula.right];
  return formula.kind === "call" ? formula.operands : [];
}

/** The measures in a formula, each once. */
export function leavesOf<Leaf>(formula: Formula<Leaf>): Leaf[] {
  return formula.kind === "measure" ? [formula.measure] : [...new Set(partsOf(formula).flatMap(leavesOf))];
}

export function termCount<Leaf>(formula: Formula<Leaf>): number {
  return partsOf(formula).reduce((count, part) => count + termCount(part), 1);
}

export function substitute<From, To>(formula: Formula<From>, replace: (leaf: From) => Formula<To>): Formula<To> {
  switch (formula.kind) {
    case "measure":
      return replace(formula.measure);
    case "number":
      return formula;
    case "operation":
      return { ...formula, left: substitute(formula.left, replace), right: substitute(formula.right, replace) };
    case "call":
      return { ...formula, operands: formula.operands.map((operand) => substitute(operand, replace)) };
  }
}

export function isCount({ agg }: Aggregate): boolean {
  return agg === "count" || agg === "count_distinct";
}

export function isTotal(measure: Aggregate): boolean {
  return measure.agg === "sum" || isCount(measure);
}

/** Whether the values for separate sets of rows add up to the value for all of them, be those periods or groups. */
export function isAdditive(formula: Formula): boolean {
  return addsUpAcrossGroups(formula) && !hasBalance(formula);
}

/** The same, within one period. */
export function addsUpAcrossGroups(formula: Formula): boolean {
  return isLinear(formula, ({ agg }) => agg === "sum" || agg === "count");
}

/** Whether a group can have a share of it. */
export function isMadeOfTotals(formula: Formula): boolean {
  return isLinear(formula, isTotal);
}

/** Whether a period with no rows stands for zero, as it does for a total but not for an average, a ratio or a balance. */
export function isZeroWhenEmpty(formula: Formula): boolean {
  return isMadeOfTotals(formula) && !hasBalance(formula);
}

function hasBalance(formula: Formula): boolean {
  return leavesOf(formula).some(({ balance }) => balance !== null);
}

/** The dimensions that name the currencies of its amounts. */
export function currenciesOf(formula: Formula): Dimension[] {
  return [...new Set(leavesOf(formula).flatMap(({ currency }) => currency ?? []))];
}

/** Why a formula would add amounts in each row's own currency to amounts in a fixed one, if it would. */
export function currencyClash(formula: Formula): string | null {
  const sides = partsOf(formula).map(leavesOf);
  const isFixed = ({ format }: Aggregate) => format?.style === "currency" && format.currency !== undefined;
  const split = sides.flatMap((side) => (side.some(isFixed) ? [] : side)).find(({ currency }) => currency);
  const fixed = sides.flatMap((side) => (side.some(({ currency }) => currency) ? [] : side)).find(isFixed);
  if (addsParts(formula) && split && fixed)
    return `${split.name} is in each row's own currency and ${fixed.name} is in one, so they cannot be added. Convert one in its \`sql\`.`;
  return partsOf(formula).map(currencyClash).find(Boolean) ?? null;
}

/** Two fixed currencies that a formula adds, or puts in each other's place, with no rate between them. */
export function unconverted(formula: Formula): string[] {
  const meeting = (part: Formula): string[] => {
    if (part.kind !== "measure") return addsParts(part) ? partsOf(part).flatMap(meeting) : [];
    const { format } = part.measure;
    return format?.style === "currency" && format.currency ? [format.currency] : [];
  };
  const codes = [...new Set(meeting(formula))];
  return (codes.length > 1 ? codes : partsOf(formula).flatMap(unconverted)).slice(0, 2);
}

const addsParts = (formula: Formula) =>
  formula.kind === "operation" ? /[-+]/.test(formula.operator) : formula.kind === "call";

function isLinear(formula: Formula, accepts: (measure: Aggregate) => boolean): boolean {
  const linear = (part: Formula) => isLinear(part, accepts);
  switch (formula.kind) {
    case "measure":
      return accepts(formula.measure);
    case "number":
      return formula.value === 0;
    case "call":
      // One measure in place of another is chosen for each group by itself, so the groups do not make the whole.
      return (
        formula.name === "coalesce" &&
        formula.operands.every((part, at) => linear(part) && (at === 0 || part.kind === "number"))
      );
    case "operation": {
      const { operator, left, right } = formula;
      if (operator === "+" || operator === "-") return linear(left) && linear(right);
      return (linear(left) && right.kind === "number") || (operator === "*" && left.kind === "number" && linear(right));
    }
  }
}
