import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { MODEL_DIALECT } from "../../engines/dialects.ts";
import { type Token, tokenize } from "../../sources/tokenize.ts";
import type { Expression, SqlName } from "./model.ts";
import { nameKey } from "./sql-name.ts";

const words = (list: string) => new Set(list.split(" "));

const PREFIXES = words("case when not distinct from array symmetric both leading trailing");
const CONSTANTS = words("null true false current_date current_time current_timestamp localtime localtimestamp");
const INFIXES = words("and or when then else is in like ilike glob regexp between escape from for placing");
const SUFFIXES = words(
  "not end as collate at time zone with without precision varying similar to isnull notnull year month day hour minute second",
);
const UNITS = words("MICROSECOND MILLISECOND SECOND MINUTE HOUR DAY WEEK ISOWEEK MONTH QUARTER YEAR ISOYEAR");
const AGGREGATES = words(
  "count sum avg total group_concat string_agg array_agg json_agg jsonb_agg json_group_array bool_and bool_or every stddev variance",
);

type Role = "column" | "operand" | "connective";

/**
 * Reads a field's SQL. Every column is found, so that it can be qualified: the expression can then read nothing but
 * its own row, whatever else is joined. `ownNames` are the qualifiers that mean its own table, in lower case.
 */
export function parseExpression(text: string, ownNames: readonly string[]): Outcome<Expression> {
  const tokens = withoutQualifiers(tokenize(MODEL_DIALECT, text), ownNames);
  const fault = tokens.map((_, at) => faultAt(tokens, at)).find(Boolean) ?? nestingFault(tokens);
  if (fault) return refuse("MODEL_INVALID", fault);

  const pieces: (string | SqlName)[] = [];
  let wantsOperand = true;
  for (const [at, token] of tokens.entries()) {
    const role: Role | null = wantsOperand ? roleAsOperand(tokens, at) : roleAfterOperand(tokens, at);
    if (!role) return refuse("MODEL_INVALID", misplaced(tokens, at));
    if (token.start > (tokens[at - 1]?.end ?? token.start)) pieces.push(" ");
    const exact = token.kind === "quoted";
    pieces.push(role === "column" ? { text: exact ? token.value : token.text, exact } : token.text);
    wantsOperand = role === "connective";
  }
  if (wantsOperand)
    return refuse("MODEL_INVALID", "The expression is unfinished. Write a column or a whole expression.");
  return accept({ text, pieces });
}

export function columnsOf(expression: Expression | null): SqlName[] {
  return expression?.pieces.filter((piece) => typeof piece !== "string") ?? [];
}

export function isSameSql(a: Expression, b: Expression): boolean {
  const spelling = ({ pieces }: Expression) =>
    JSON.stringify(pieces.map((piece) => (typeof piece === "string" ? piece : nameKey(piece))));
  return spelling(a) === spelling(b);
}

/** The column that an expression consists of, if it is no more than that. */
export function soleColumn({ pieces: [first, ...rest] }: Expression): SqlName | null {
  return typeof first === "object" && rest.length === 0 ? first : null;
}

const isName = (token: Token | undefined) => token?.kind === "word" || token?.kind === "quoted";
const wordAt = (tokens: readonly Token[], at: number) => (tokens[at]?.kind === "word" ? tokens[at].value : "");

function withoutQualifiers(tokens: readonly Token[], ownNames: readonly string[]): Token[] {
  const qualifies = (at: number) =>
    isName(tokens[at]) && tokens[at + 1]?.text === "." && ownNames.includes(tokens[at]?.value.toLowerCase() ?? "");
  return tokens.flatMap((token, at) => {
    if (qualifies(at) || qualifies(at - 1)) return [];
    return qualifies(at - 2) ? { ...token, start: tokens[at - 2]?.start ?? token.start } : token;
  });
}

function faultAt(tokens: readonly Token[], at: number): string | null {
  const [token, next] = [tokens[at], tokens[at + 1]];
  const word = wordAt(tokens, at);
  if (!token) return null;
  if (token.kind === "invalid") return "A quote or comment is never closed, or a character is not SQL. Mend it.";
  if (token.text === ";") return "A field is one expression. Remove the semicolon.";
  if (token.kind === "parameter") return `${token.text} is a parameter, which a field cannot take. Write the value.`;
  if (token.kind === "string" && !token.text.startsWith("'")) return "Write text in plain single quotes.";
  if (token.kind === "operator" && token.text.includes("`")) return "Quote a name with double quotes.";
  if (word === "select") return "A field cannot hold a subquery. Add a join, or define a table with `sql`.";
  if (word === "over" && next?.text === "(") return "A field cannot hold a window. Define a table with `sql`.";
  if (
    next?.text === "(" &&
    (AGGREGATES.has(word) || (/^(?:min|max)$/.test(word) && operandCount(tokens, at + 1) === 1))
  ) {
    return `${token.text}() aggregates, but this is an expression over one row. Use a measure's \`agg\`, or a \`formula\`.`;
  }
  if (next?.text === "." && tokens[at + 3]?.text !== "(" && !/^(?:::|as)$/.test(tokens[at - 1]?.value ?? "")) {
    return `${token.text}.${tokens[at + 2]?.text ?? ""} is not a column of this table. Define the field on the table that has the column.`;
  }
  return null;
}

function operandCount(tokens: readonly Token[], opening: number): number {
  let [depth, count] = [0, 1];
  for (const { text } of tokens.slice(opening)) {
    if (text === "(") depth++;
    if (text === ")" && --depth === 0) break;
    if (text === "," && depth === 1) count++;
  }
  return count;
}

function nestingFault(tokens: readonly Token[]): string | null {
  const unbalanced = "Its brackets do not pair up. Close each one that it opens.";
  const closers: string[] = [];
  for (const { text } of tokens) {
    if (text === "(" || text === "[") closers.push(text === "(" ? ")" : "]");
    if ((text === ")" || text === "]") && closers.pop() !== text) return unbalanced;
    if (text === "," && closers.length === 0) return "A field is one expression, not a list. Remove the comma.";
  }
  return closers.length > 0 ? unbalanced : null;
}

function roleAsOperand(tokens: readonly Token[], at: number): Role | null {
  const [before, token, next] = [tokens[at - 1], tokens[at], tokens[at + 1]];
  const word = wordAt(tokens, at);
  if (token?.kind === "string" || token?.kind === "number") return "operand";
  if (!isName(token)) {
    if (token?.text === ")" || token?.text === "]") return /^[([]$/.test(before?.text ?? "") ? "operand" : null;
    if (token?.text === "[") return before?.value === "array" ? "connective" : null;
    return token?.text === "*" || token?.text === "," ? null : "connective";
  }
  if (before?.text === "::" || before?.text === ".") return "operand";
  if (PREFIXES.has(word)) return "connective";
  if (CONSTANTS.has(word) || (word === "unknown" && /^(?:is|not)$/.test(before?.value ?? ""))) return "operand";
  if (next?.text === "(" || next?.text === "." || next?.text === "=>") return "operand";
  if (word !== "" && next?.kind === "string") return "connective";
  if (word === "interval" && next?.kind === "number") return "connective";
  const isExtracted = before?.text === "(" && wordAt(tokens, at - 2) === "extract";
  return isExtracted || isFirstUnit(tokens, at) || isLastUnit(tokens, at) ? "operand" : "column";
}

/** The `day` of `DATEDIFF(day, a, b)`. With two operands, as MySQL has it, the first is a column. */
function isFirstUnit(tokens: readonly Token[], at: number): boolean {
  const isDated = /^(?:date|time|timestamp)(?:add|diff)$/.test(wordAt(tokens, at - 2)) && tokens[at - 1]?.text === "(";
  return isDated && UNITS.has(wordAt(tokens, at).toUpperCase().replace(/S$/, "")) && operandCount(tokens, at - 1) === 3;
}

/** The `DAY` of `DATE_DIFF(a, b, DAY)`. Where a call starts with its unit as text, it ends with a column. */
function isLastUnit(tokens: readonly Token[], at: number): boolean {
  if (!UNITS.has(tokens[at]?.text ?? "") || tokens[at - 1]?.text !== "," || tokens[at + 1]?.text !== ")") return false;
  let depth = 0;
  const opening = tokens
    .slice(0, at)
    .findLastIndex(({ text }) => (depth += text === ")" ? 1 : text === "(" ? -1 : 0) < 0);
  const isDated = /^(?:date|datetime|timestamp)_(?:diff|trunc)$/.test(wordAt(tokens, opening - 1));
  return isDated && tokens[opening + 1]?.kind !== "string";
}

function roleAfterOperand(tokens: readonly Token[], at: number): Role | null {
  const token = tokens[at];
  const [word, before] = [wordAt(tokens, at), wordAt(tokens, at - 1)];
  if (token?.text === ")" || token?.text === "]") return "operand";
  if (token?.kind === "operator" || token?.kind === "punctuation") return "connective";
  if (isName(token) && (before === "as" || before === "collate")) return "operand";
  if (INFIXES.has(word) || (word === "to" && before === "similar")) return "connective";
  if (word === "zone" && wordAt(tokens, at - 2) === "at") return "connective";
  return SUFFIXES.has(word) || (word === "null" && before === "not") ? "operand" : null;
}

function misplaced(tokens: readonly Token[], at: number): string {
  return `${tokens[at]?.text} is out of place in an expression over one row. If it is part of a column's name, put the name in double quotes.`;
}
