import { listOf } from "../../core/text.ts";
import { MODEL_DIALECT } from "../../engines/dialects.ts";
import { type Token, tokenize } from "../../sources/tokenize.ts";
import { columnsOf } from "./expression.ts";
import { lengthInWords } from "./lengths.ts";
import type { Accumulation, Aggregate, Balance, Expression, Field, Formula, Measure, SqlName, Table } from "./model.ts";
import { type Mention, parseFormula } from "./parse-formula.ts";

export const AGGREGATES = {
  count: "count",
  count_distinct: "distinct count",
  sum: "sum",
  avg: "average",
  min: "lowest",
  max: "highest",
};

/** Longer spellings come first. Any other SQL has no plain reading. */
const WORDS = [
  ["is not null", "is given"],
  ["is null", "is empty"],
  ["is not true", "is not true"],
  ["is true", "is true"],
  ["not in", "is none of"],
  ["in", "is one of"],
  ["=", "is"],
  ["<>", "is not"],
  ["!=", "is not"],
  ["<", "is below"],
  ["<=", "is at most"],
  [">", "is above"],
  [">=", "is at least"],
  ["*", "×"],
  ["/", "÷"],
  ["-", "−"],
  ["current_date", "today"],
  ...["+", "and", "or", "not", "true", "false", "(", ")", ","].map((word) => [word, word]),
].map(([sql = "", words = ""]) => ({ sql: sql.split(" "), words }));

const columnInWords = ({ text }: Pick<SqlName, "text">) =>
  text
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
    .replaceAll("_", " ")
    .toLowerCase()
    .replace(/^is /, "");

/** `status is not “void”`. Null for anything beyond columns, values, comparisons and arithmetic. */
export function inWords(expression: Expression): string | null {
  const columns = columnsOf(expression).map(({ text }) => text.toLowerCase());
  const tokens = tokenize(MODEL_DIALECT, expression.text);
  const spelling = (token: Token | undefined) => (token?.kind === "word" ? token.value : token?.text);
  const words: string[] = [];
  for (let at = 0, token = tokens[0]; token; token = tokens[at]) {
    const known = WORDS.find(({ sql }) => sql.every((part, offset) => spelling(tokens[at + offset]) === part));
    if (known) words.push(known.words);
    else if (token.kind === "string") words.push(`“${token.value}”`);
    else if (token.kind === "number") words.push(token.text);
    else if (!columns.includes(token.value.toLowerCase())) return null;
    else words.push(columnInWords({ text: token.kind === "word" ? token.text : token.value }));
    at += known?.sql.length ?? 1;
  }
  return words.reduce((text, word) => (text.endsWith("(") || /^[),]$/.test(word) ? text + word : `${text} ${word}`));
}

/** What readers are told of a table's `where`. */
export function alwaysInWords({ name, where, whereLabel }: Table): string | null {
  if (!where) return null;
  if (whereLabel) return `Rows of ${name}: ${whereLabel}`;
  const condition = inWords(where);
  return condition ? `Always only ${name} where ${condition}` : `Some rows of ${name} are always left out`;
}

const SIGNS = { "+": "+", "-": "−", "*": "×", "/": "÷" };
const isSum = (term: Formula<Mention>) => term.kind === "operation" && (term.operator === "+" || term.operator === "-");

/** A formula that has been checked, as `(Revenue − Refunds) ÷ Orders`. Readers take a missing amount for 0 anyway. */
export function formulaInWords(text: string): string {
  const parsed = parseFormula(text);
  return parsed.ok ? termInWords(parsed.value) : text;
}

function termInWords(term: Formula<Mention>): string {
  const operand = (part: Formula<Mention>) => {
    const words = termInWords(part);
    return / [-+−×÷] |, /.test(words) ? `(${words})` : words;
  };
  switch (term.kind) {
    case "number":
      return String(term.value);
    case "measure":
      return [term.measure.name, ...term.measure.earlier.map((shift) => `${lengthInWords(shift)} earlier`)].join(" ");
    case "operation":
      return `${isSum(term) && isSum(term.left) ? termInWords(term.left) : operand(term.left)} ${SIGNS[term.operator]} ${operand(term.right)}`;
    case "call": {
      const [value = "", ...others] = term.operands.map(operand);
      return {
        nullif: others[0] === "0" ? value : `${value}, unless it is ${others[0]}`,
        coalesce: [value, ...others].join(", or else ").replace(/, or else 0$/, ""),
        round: `${value}, rounded`,
        abs: `${value}, without its sign`,
      }[term.name];
    }
  }
}

/** For readers, who see no SQL. */
export function fieldInWords(field: Field): string {
  if (field.dbt) return field.description ?? field.dbt.definition;
  if (field.kind === "derived") return field.description ?? formulaInWords(field.text);
  if (field.kind === "dimension")
    return field.description ?? `${inWords(field.sql) ?? "a computed value"} in ${field.table.name}`;
  const { description, sql, where, whereLabel, balance, table } = field;
  if (description)
    return balance ? `${description.replace(/\.$/, "")} (${balanceInWords(balance, table)})` : description;
  const condition = where && (whereLabel ? `, ${whereLabel}` : ` where ${inWords(where) ?? "a set condition holds"}`);
  return spelledOut(field, sql && (inWords(sql) ?? "a computed value"), condition);
}

/** For a language model, with the SQL as the file has it. */
export function definitionOf(measure: Measure): string {
  if (measure.dbt) return measure.dbt.definition;
  if (measure.kind === "derived") return measure.text;
  return spelledOut(measure, measure.sql?.text ?? null, measure.where && ` where ${measure.where.text}`);
}

function spelledOut(measure: Aggregate, input: string | null, condition: string | null): string {
  const { agg, fraction, scale, table, balance, conversion } = measure;
  if (conversion) {
    const { from, to, by, within } = conversion;
    const owner = listOf(by.map((pair) => columnInWords(pair.from)));
    return `${to.name} within ${lengthInWords(within)} after ${from.name} of the same ${owner}, counted with the latest of those`;
  }
  const how = agg === "percentile" ? percentileInWords(fraction ?? 0.5) : AGGREGATES[agg];
  const what = input ? `${input} in ${table.name}` : `rows of ${table.name}`;
  return `${how} of ${what}${condition ?? ""}${scale ? `, times ${scale}` : ""}${balance ? `, ${balanceInWords(balance, table)}` : ""}`;
}

export function percentileInWords(fraction: number): string {
  if (fraction === 0.5) return "median";
  const rank = Number((fraction * 100).toPrecision(12));
  const endings: Partial<Record<Intl.LDMLPluralRule, string>> = { one: "st", two: "nd", few: "rd" };
  return `${rank}${endings[new Intl.PluralRules("en", { type: "ordinal" }).select(rank)] ?? "th"} percentile`;
}

function balanceInWords({ takes, per, accumulation }: Balance, { span, changes }: Table): string {
  const date = accumulation || span || changes ? "day" : "date with rows";
  const when = {
    closing: `on the period's last ${date}`,
    opening: `on the period's first ${date}`,
    average: `averaged over each ${date} in the period`,
  }[takes];
  const each = (columns: readonly SqlName[]) => `each ${listOf(columns.map(columnInWords))}`;
  if (accumulation) return `${stretchInWords(accumulation)}, ${when}`;
  if (changes) return `by the latest change of ${each(changes)}, ${when}`;
  return span ? `as live ${when}` : `${when}${per.length > 0 ? ` for ${each(per)}` : ""}`;
}

export function stretchInWords(accumulation: Accumulation): string {
  if (accumulation.kind === "all") return "over all time so far";
  if (accumulation.kind === "trailing") return `over the trailing ${lengthInWords(accumulation.length)}`;
  const period = accumulation.period.replace("_", " ");
  return accumulation.kind === "to-date" ? `over the ${period} to date` : `of the first day of the ${period}`;
}
