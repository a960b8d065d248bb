import { isCount } from "../model/formula.ts";
import type { Formula } from "../model/model.ts";
import { isMoney } from "./groups.ts";
import type { Groups } from "./rows.ts";
import type { Statement } from "./statement.ts";

/** Never integer division, and null where the divisor is zero. */
export function divide({ engine }: Statement, dividend: string, divisor: string): string {
  return `(${engine.sql.fractional(dividend)} / NULLIF(${divisor}, 0))`;
}

export function formulaSql(statement: Statement, formula: Formula, measure: Groups["measure"]): string {
  const write = (part: Formula) => formulaSql(statement, part, measure);
  switch (formula.kind) {
    case "measure":
      return measure(formula.measure);
    case "number":
      return statement.literal(formula.value);
    case "operation": {
      const { operator, left, right } = formula;
      if (operator !== "/") return `(${write(left)} ${operator} ${write(right)})`;
      return divide(statement, write(left), write(withoutZeroGuard(right)));
    }
    case "call": {
      const operands = formula.operands.map(write);
      if (formula.name === "round") return statement.engine.sql.round(operands[0] ?? "NULL", operands[1] ?? "0");
      return `${formula.name.toUpperCase()}(${operands.join(", ")})`;
    }
  }
}

function withoutZeroGuard(divisor: Formula): Formula {
  const [value, other] = divisor.kind === "call" && divisor.name === "nullif" ? divisor.operands : [];
  return value && other?.kind === "number" && other.value === 0 ? value : divisor;
}

/** Whether arithmetic on floats can have left dust in the last digits. */
export function mayHaveDust(formula: Formula): boolean {
  if (formula.kind !== "measure") return true;
  const { measure } = formula;
  if (measure.balance?.takes === "average") return true;
  const picksOne = measure.agg === "min" || measure.agg === "max";
  return !isMoney(measure) && (measure.scale !== null || !(picksOne || isCount(measure)));
}
