import { MODEL_DIALECT } from "../../engines/dialects.ts";
import { tokenize } from "../../sources/tokenize.ts";
import type { Formula } from "../model/model.ts";
import { type Mention, parseFormula } from "../model/parse-formula.ts";
import { quoted, unsupported } from "./unsupported.ts";

/** A formula, and whether the warehouse would hold its value in an integer type. */
export interface Quantity {
  readonly formula: Formula;
  readonly isInteger: boolean;
}

const FLOAT = String.raw`(?:double precision|double|float\d*|real|numeric|decimal)`;
/** A cast that only makes room for a fraction. One with a scale would round. */
const CASTS = [new RegExp(String.raw`as ${FLOAT} \)`, "g"), new RegExp(String.raw`:: ${FLOAT}\b(?! \()`, "g")] as const;
const FUNCTIONS: Readonly<Record<string, string>> = { ifnull: "coalesce", nvl: "coalesce", cast: "" };
const MOST_CHARACTERS = 4_000;

/**
 * Reads the `expr` of a derived metric, which is SQL over the names of its inputs. Where the warehouse `truncates` a
 * quotient of integers, dbt's figure is not the one that the expression seems to mean, so neither is given.
 */
export function readExpression(sql: string, inputNamed: (name: string) => Quantity, truncates: boolean): Quantity {
  const refuse = (): never =>
    unsupported(
      `Its expression ${quoted(sql)} goes beyond + - * /, nullif, coalesce, round, abs and casts to a float.`,
    );
  const tokens = sql.length > MOST_CHARACTERS ? refuse() : tokenize(MODEL_DIALECT, sql);
  if (tokens.some(({ kind }) => kind === "string" || kind === "invalid")) refuse();
  const text = tokens
    .map(({ kind, text: written, value }) => (kind === "word" || kind === "quoted" ? value.toLowerCase() : written))
    .join(" ")
    .replace(CASTS[0], ") :: float")
    .replace(CASTS[1], "::")
    // Names and decimals become mentions, so that 1.0 is not taken for 1.
    .replace(/(?<!\S)[\p{L}_]\S*( \()?/gu, (word, call?: string) =>
      call ? `${FUNCTIONS[word.slice(0, -2)] ?? word.slice(0, -2)} (` : `[${word}]`,
    )
    .replace(/(?<!\S)(?:\d*\.\S*|\d+e\S+)/gi, "[$&]");
  const parsed = parseFormula(withoutCasts(text));
  if (!parsed.ok) return refuse();

  function read(term: Formula<Mention>): Quantity {
    switch (term.kind) {
      case "number":
        return { formula: term, isInteger: true };
      case "measure": {
        const { name, earlier } = term.measure;
        if (earlier.length > 0) refuse();
        const value = Number(name);
        return /^[\d.]/.test(name) ? { formula: { kind: "number", value }, isInteger: false } : inputNamed(name);
      }
      case "call": {
        const operands = term.operands.map(read);
        const isInteger = term.name !== "round" && operands.every((each) => each.isInteger);
        return { formula: { ...term, operands: operands.map(({ formula }) => formula) }, isInteger };
      }
      case "operation": {
        const [left, right] = [read(term.left), read(term.right)];
        const isInteger = left.isInteger && right.isInteger;
        if (term.operator === "/" && isInteger && truncates)
          unsupported(
            `Its expression ${quoted(sql)} divides integers, so dbt's warehouse drops the fraction. Multiply by 1.0 first.`,
          );
        const isCast = term.operator === "*" && right.formula.kind === "number" && right.formula.value === 1;
        return { formula: isCast ? left.formula : { ...term, left: left.formula, right: right.formula }, isInteger };
      }
    }
  }
  return read(parsed.value);
}

/** `x ::` becomes `( x * [1.0] )`, where x is the operand before it, with its brackets and its function. */
function withoutCasts(text: string): string {
  const words: string[] = [];
  for (const word of text.split(" ").filter(Boolean)) {
    if (word !== "::") {
      words.push(word);
      continue;
    }
    let depth = 0;
    let start = words.findLastIndex((each) => (depth += Number(each === ")") - Number(each === "(")) === 0);
    if (words[start] === "(" && /^\p{L}/u.test(words[start - 1] ?? "")) start--;
    words.push("(", ...words.splice(start), "*", "[1.0]", ")");
  }
  return words.join(" ");
}
