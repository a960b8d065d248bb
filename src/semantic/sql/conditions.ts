import type { ColumnType } from "../../core/result-set.ts";
import { timeText, type Typed } from "../../engines/sql-writer.ts";
import type { Check, Condition, Scalar, Test } from "../plan/plan.ts";
import type { WallTime } from "../spec/periods.ts";
import type { Statement } from "./statement.ts";

export interface Operand extends Typed {
  readonly type: ColumnType;
  /** How to compare it with a moment, where it is not a local date or time already. */
  readonly bound?: (operator: ">=" | "<", wall: WallTime) => string[];
}

const grouped = (parts: readonly string[], joiner: "AND" | "OR") =>
  parts.length === 1 ? parts.join("") : `(${parts.join(` ${joiner} `)})`;

/** Conditions that must all hold. */
export function conditionSql<Subject>(
  statement: Statement,
  condition: Condition<Subject>,
  operandOf: (subject: Subject) => Operand,
): string[] {
  if (condition.kind === "check") return checkSql(statement, condition, operandOf(condition.subject));
  const parts = condition.parts.map((part) => conditionSql(statement, part, operandOf));
  return condition.kind === "and" ? parts.flat() : anyOf(parts);
}

function anyOf(options: readonly string[][]): string[] {
  if (options.length === 1) return options.flat();
  const each = options.map((option) => grouped(option, "AND"));
  return [grouped(each, "OR")];
}

function checkSql<Subject>(statement: Statement, { test, negated }: Check<Subject>, operand: Operand): string[] {
  if (test.kind === "null") return [`${operand.sql} IS ${negated ? "NOT NULL" : "NULL"}`];
  const holds = testSql(statement, test, operand);
  return negated ? [statement.engine.sql.notTrue(`(${holds.join(" AND ")})`)] : holds;
}

function testSql(statement: Statement, test: Exclude<Test, { kind: "null" }>, operand: Operand): string[] {
  switch (test.kind) {
    case "one-of": {
      const [left, ...values] = comparable(statement, operand, test.values);
      return [values.length === 1 ? `${left} = ${values[0]}` : `${left} IN (${values.join(", ")})`];
    }
    case "compare":
      return [comparable(statement, operand, [test.value]).join(` ${test.operator} `)];
    case "match": {
      const { sql } = statement.engine;
      const lower = (text: string) => sql.lower(text, test.text);
      return [sql.matches(lower(sql.text(operand)), test.text, test.position, (each) => lower(sql.quoteText(each)))];
    }
    case "within": {
      const type = operand.type === "date" ? "date" : "timestamp";
      const bound = operand.bound ?? ((operator, wall) => [`${operand.sql} ${operator} '${timeText(wall, type)}'`]);
      return anyOf(
        test.spans.map(({ from, to }) => [...(from ? bound(">=", from) : []), ...(to ? bound("<", to) : [])]),
      );
    }
  }
}

/** The operand and then the values, with text in one case. */
function comparable({ engine, literal }: Statement, operand: Operand, values: readonly Scalar[]): string[] {
  if (operand.type !== "string") return [operand.sql, ...values.map(literal)];
  const sample = values.join("");
  return [engine.sql.text(operand), ...values.map(literal)].map((sql) => engine.sql.lower(sql, sample));
}
