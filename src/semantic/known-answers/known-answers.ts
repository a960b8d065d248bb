import { Decimal } from "decimal.js";
import { NO_RIGHTS } from "../../access/rights.ts";
import type { Cell, ResultSet } from "../../core/result-set.ts";
import type { Dialect } from "../../engines/dialects.ts";
import type { Engine } from "../../engines/engine.ts";
import { ENGINES } from "../../engines/engines.ts";
import { finishResult } from "../finish-result.ts";
import { planQuery } from "../plan-query.ts";
import { CASES } from "./cases.ts";
import { decimalLiteral, literalModel, NOW, timeLiteral } from "./literal-model.ts";

/** A statement that reads no table, and whose answer is the same on every engine. */
export interface KnownAnswer {
  readonly what: string;
  readonly sql: string;
  readonly timeZone: string;
  /** How the result differs from the answer, or null. */
  wrongIn(this: void, result: ResultSet): string | null;
}

/** A computed figure may be a float, or a quotient cut short. */
const COMPUTED_DIGITS = 10;
const STORED_DIGITS = 40;

export function knownAnswers(dialect: Dialect): KnownAnswer[] {
  const engine = ENGINES[dialect];
  const model = literalModel(engine);
  const values = valuesFor(engine).map(([what, sql, answer]) => ({
    what,
    sql: `SELECT ${sql} AS answer`,
    timeZone: "UTC",
    wrongIn: (result: ResultSet) => difference(result, answer, STORED_DIGITS),
  }));
  const planned = CASES.map(({ what, spec, rows, context: own }) => {
    const context = { dialect, rights: NO_RIGHTS, now: NOW, timeZone: "UTC", sourceTimeZone: "UTC", ...own };
    const query = planQuery(model, spec, context);
    if (!query.ok) throw new Error(`${what}: ${query.message}`);
    const wrongIn = (raw: ResultSet) => difference(finishResult(query.value, raw).result, rows, COMPUTED_DIGITS);
    return { what, sql: query.value.sql, timeZone: context.timeZone, wrongIn };
  });
  return [...values, ...planned];
}

function valuesFor(engine: Engine): (readonly [what: string, sql: string, answer: string])[] {
  const text = "it's \\ 東京 😀";
  const sum = ["12345678901234567890.123456788", "0.000000001"].map((digits) => decimalLiteral(engine, digits));
  return [
    ["A big integer", "9007199254740992 + 1", "9007199254740993"],
    ["Text", engine.sql.quoteText(text), text],
    ["A date", timeLiteral(engine, "2024-02-29", "date"), "2024-02-29"],
    ...(engine.types.decimal === null
      ? []
      : [["A decimal", sum.join(" + "), "12345678901234567890.123456789"] as const]),
  ];
}

function difference({ rows, types }: ResultSet, answer: string, digits: number): string | null {
  const spelt = (cell: Cell, at: number) =>
    types[at] === "number" && /^-?\d[\d.e+-]*$/.test(String(cell))
      ? new Decimal(String(cell)).toSignificantDigits(digits).toFixed()
      : String(cell ?? "");
  const given = rows.map((row) => row.map(spelt).join(" ")).join(";");
  return given === answer ? null : `it gave "${given}", not "${answer}".`;
}
