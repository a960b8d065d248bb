import { type Outcome, rejections } from "../../core/refusal.ts";
import { shorten } from "../../core/text.ts";
import type { Shift } from "../../engines/sql-writer.ts";
import { substitute } from "./formula.ts";
import { parseShift, SHIFT_FORM } from "./lengths.ts";
import type { Formula, FormulaFunction } from "./model.ts";

/** A name between square brackets, with the lengths of the calls of `earlier` around it. */
export interface Mention {
  readonly name: string;
  readonly earlier: readonly Shift[];
}

type Parsed = Formula<Mention>;

const MOST_DEPTH = 20;
const MOST_DECIMALS = 12;
const TOKEN = /\[[^[\]]*\](?:@m\b)?|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|\w+|--|\S/giu;
const GRAMMAR = "Use [Measure], numbers, + - * /, brackets, nullif, coalesce, round, abs and earlier.";

const FUNCTIONS: Record<FormulaFunction, { readonly fewest: number; readonly most: number; readonly usage: string }> = {
  nullif: { fewest: 2, most: 2, usage: "nullif(value, other)" },
  coalesce: { fewest: 2, most: 10, usage: "coalesce(value, fallback)" },
  round: { fewest: 1, most: 2, usage: `round(value, decimals), with 0 to ${MOST_DECIMALS} decimals` },
  abs: { fewest: 1, most: 1, usage: "abs(value)" },
};

const isFunction = (name: string): name is FormulaFunction => Object.hasOwn(FUNCTIONS, name);

const { reject, orRefusal } = rejections<"FORMULA_INVALID">();

function fail(message: string): never {
  return reject("FORMULA_INVALID", message);
}

/** Parses a measure's formula or a spec's calculation. */
export function parseFormula(text: string): Outcome<Parsed> {
  const tokens = [...text.matchAll(TOKEN)].map(([token]) => token);
  return orRefusal(() => {
    const formula = sum(tokens, 0);
    return tokens.length > 0 ? unexpected(tokens[0]) : formula;
  });
}

function unexpected(token: string | undefined): never {
  const cause = token === undefined ? "It ends too soon." : `"${shorten(token, 40)}" is not allowed there.`;
  return fail(`${cause} ${GRAMMAR}`);
}

function take<Text extends string>(tokens: string[], ...wanted: Text[]): Text | undefined {
  const found = wanted.find((text) => text === tokens[0]);
  if (found) tokens.shift();
  return found;
}

function sum(tokens: string[], depth: number): Parsed {
  let left = product(tokens, depth);
  for (let operator = take(tokens, "+", "-"); operator; operator = take(tokens, "+", "-")) {
    left = { kind: "operation", operator, left, right: product(tokens, depth) };
  }
  return left;
}

function product(tokens: string[], depth: number): Parsed {
  let left = term(tokens, depth);
  for (let operator = take(tokens, "*", "/"); operator; operator = take(tokens, "*", "/")) {
    left = { kind: "operation", operator, left, right: term(tokens, depth) };
  }
  return left;
}

function term(tokens: string[], depth: number): Parsed {
  if (depth > MOST_DEPTH) fail(`It nests more than ${MOST_DEPTH} deep. Simplify it.`);
  const token = tokens.shift();
  if (token === undefined) unexpected(token);
  if (token === "-") {
    const operand = term(tokens, depth + 1);
    if (operand.kind === "number") return { kind: "number", value: -operand.value };
    return { kind: "operation", operator: "-", left: { kind: "number", value: 0 }, right: operand };
  }
  if (token === "(") return closed(tokens, sum(tokens, depth + 1));
  if (/^\[.*\]/s.test(token))
    return { kind: "measure", measure: { name: token.slice(1, token.lastIndexOf("]")).trim(), earlier: [] } };
  if (/^[\d.]/.test(token) && Number.isFinite(Number(token))) return { kind: "number", value: Number(token) };
  const name = token.toLowerCase();
  if (name === "earlier" && take(tokens, "(")) return closed(tokens, earlier(tokens, depth + 1));
  if (!isFunction(name) || !take(tokens, "(")) unexpected(token);
  return closed(tokens, call(name, tokens, depth + 1));
}

function closed(tokens: string[], inside: Parsed): Parsed {
  if (!take(tokens, ")")) unexpected(tokens[0]);
  return inside;
}

function call(name: FormulaFunction, tokens: string[], depth: number): Parsed {
  const operands = [sum(tokens, depth)];
  while (take(tokens, ",")) operands.push(sum(tokens, depth));
  const { fewest, most, usage } = FUNCTIONS[name];
  const badDecimals = name === "round" && !operands.slice(1).every(isDecimalCount);
  if (operands.length < fewest || operands.length > most || badDecimals) fail(`Write ${usage}.`);
  return { kind: "call", name, operands };
}

function earlier(tokens: string[], depth: number): Parsed {
  const operand = sum(tokens, depth);
  const shift = take(tokens, ",") && parseShift(tokens.splice(0, 2).join(" "));
  if (!shift) fail(`Write earlier([Measure], 1 month), with ${SHIFT_FORM}.`);
  return substitute(operand, (mention) => ({
    kind: "measure",
    measure: { ...mention, earlier: [...mention.earlier, shift] },
  }));
}

function isDecimalCount(operand: Parsed): boolean {
  if (operand.kind !== "number") return false;
  return Number.isInteger(operand.value) && operand.value >= 0 && operand.value <= MOST_DECIMALS;
}
