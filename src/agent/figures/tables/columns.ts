import type { Cell, ColumnType, ResultSet, ValueFormat } from "../../../core/result-set.ts";
import { isTyped, type Origin, OPAQUE, type Trait } from "../../../facts/sql/origin.ts";
import { parsePeriod, type Period, readPeriod, yearOf } from "../text/periods.ts";
import { termsOf } from "../text/terms.ts";
import { FUNCTION_WORDS, isMeasureWord, isPlural, senseOf, wordSet, wordsOfName } from "../text/vocabulary.ts";

export interface Amount {
  /** The exact value. Making a `Decimal` of every cell would be most of the cost of indexing a result. */
  readonly digits: string | number;
  /** For comparisons that need not be exact. */
  readonly rough: number;
  readonly typed: boolean;
}

/** A column of a result, with what its name, format and expression say about its meaning. */
export interface Column {
  readonly name: string;
  readonly type: ColumnType;
  readonly format: ValueFormat | null;
  readonly cells: readonly Cell[];
  readonly origin: Origin;
  /** How many different cells it has. */
  readonly variety: number;
  /** The senses of the words in its name that tell it from other columns. */
  readonly senses: readonly string[];
  /** One for each row. Empty for a column that only names rows. */
  readonly amounts: readonly (Amount | null)[];
  /** Its cells name rows. A number that was grouped by both names a row and is an amount. */
  readonly labels: boolean;
  /** The period in a name such as `revenue_2024`. */
  readonly period: Period | null;
  readonly isCount: boolean;
  readonly isMoney: boolean;
  /** It holds a difference or a rate of change, so its sign is a direction. */
  readonly isChange: boolean;
  /** What a cell is multiplied by to give a percentage; empty where it cannot be one. */
  readonly percentFactors: readonly number[];
  /** It is a percentage, and not merely a number that could be read as one. */
  readonly isPercent: boolean;
}

const FILLERS = wordSet("total sum count num number n cnt nb value amount amt round distinct coalesce usd eur column");
const NAMING = wordSet("id key code zip postal postcode sku phone no year yr");
const CALENDAR =
  /^(?:(?:order|invoice|sales?|fiscal|calendar|start) )?(?:month|quarter|qtr|week|day|hour|dow|weekday)(?: num| number| of \w+)?$/;
const MONEY = wordSet("revenue profit cost price salary amount usd eur balance fee budget");
const PERCENT = wordSet("percent %");
const PROPORTION = wordSet("share rate margin ratio fraction proportion conversion retention churn discount growth");
const CHANGE = wordSet("change growth diff difference delta variance gap yoy mom wow qoq increase decrease gain lift");
const AGGREGATES: readonly Trait[] = ["sum", "count", "average", "extreme", "window"];
const FORMATTED = /^(-?)\p{Sc}?(-?\d[\d,]*(?:\.\d+)?) ?%?$/u;

export function columnsOf(result: ResultSet, origins: readonly Origin[], grouped: boolean): Column[] {
  const aggregates = (origin: Origin) => origin.traits.some((trait) => AGGREGATES.includes(trait));
  const hasKeys = grouped && origins.some(aggregates);
  return result.columns.map((_, index) => {
    const origin = origins[index] ?? OPAQUE;
    return columnOf(result, index, origin, hasKeys && !aggregates(origin));
  });
}

function columnOf(result: ResultSet, index: number, origin: Origin, isGroupKey: boolean): Column {
  const name = result.columns[index] ?? "";
  const type = result.types[index] ?? "string";
  const format = result.formats?.[index] ?? null;
  const cells = result.rows.map((row) => row[index] ?? null);
  const words = wordsOfName(name);
  const has = (trait: Trait) => origin.traits.includes(trait);
  const says = (set: ReadonlySet<string>) => words.some((word) => set.has(senseOf(word)));
  const values = cells.map((cell) => amountIn(cell, type, origin));
  const isNumeric =
    type === "number" || (values.some(Boolean) && cells.every((cell, row) => cell === null || values[row]));
  const isWhole = values.every((value) => !value || Number.isInteger(value.rough));
  const isComputed = has("sum") || has("count") || has("average") || has("divided") || has("subtracted");
  const isYears = isGroupKey && cells.every((cell) => yearOf(String(cell)));
  const isNamed =
    isWhole && !isComputed && (NAMING.has(words.at(-1) ?? "") || CALENDAR.test(words.join(" ")) || isYears);
  const isMeasure = isNumeric && format?.style !== "label" && (format !== null || !isNamed);
  const amounts = isMeasure ? values : [];
  const hasSign = cells.some((cell) => typeof cell === "string" && cell.endsWith("%"));
  const isPercent = format
    ? format.style === "percent"
    : hasSign || says(PERCENT) || (has("hundredfold") && (has("divided") || has("average") || says(PROPORTION)));
  const namesThings = words.some((word) => isMeasureWord(word) && isPlural(word) && !MONEY.has(senseOf(word)));
  const isCount =
    isWhole &&
    !isPercent &&
    !has("divided") &&
    !has("average") &&
    (has("count") || words.includes("count") || (namesThings && !says(MONEY)));
  const isRelative = says(PROPORTION) || (says(CHANGE) && has("divided"));
  const isMoney = format ? format.style === "currency" : says(MONEY) && !isCount && !isPercent && !isRelative;
  const exceedsOne = amounts.some((amount) => amount && Math.abs(amount.rough) > 1);
  const senses = words
    .filter((word) => !FILLERS.has(word) && !FUNCTION_WORDS.has(word) && !/^\d|^.$/.test(word))
    .map(senseOf);
  if ((has("average") || words.includes("per")) && !isPercent) senses.push("average");
  return {
    name,
    type,
    format,
    cells,
    origin,
    amounts,
    isCount,
    isMoney,
    isPercent,
    variety: new Set(cells).size,
    senses: [...new Set(senses)],
    labels: !isMeasure || (isGroupKey && isWhole && format === null) || (has("rank") && isWhole),
    period: isMeasure ? periodIn(words) : null,
    isChange: says(CHANGE),
    percentFactors: factorsOf(),
  };

  function factorsOf(): number[] {
    if (format) return format.style === "percent" ? [100] : [];
    if (hasSign || (isPercent && has("hundredfold"))) return [1];
    if (isPercent) return has("divided") ? [100] : exceedsOne ? [1] : [100, 1];
    if (isCount || isMoney) return isMoney && has("divided") && !exceedsOne ? [100] : [];
    if (says(PROPORTION) && exceedsOne && !has("divided") && !words.includes("ratio")) return has("sum") ? [] : [1];
    return isRelative || has("divided") || !exceedsOne ? [100] : [];
  }
}

function amountIn(cell: Cell, type: ColumnType, origin: Origin): Amount | null {
  const digits = type === "string" && typeof cell === "string" ? digitsIn(cell) : type === "number" ? cell : null;
  if (digits === null || digits === "" || typeof digits === "boolean") return null;
  const rough = Number(digits);
  return Number.isFinite(rough) ? { digits, rough, typed: isTyped(origin, rough) } : null;
}

function digitsIn(text: string): string | null {
  const [, sign, digits] = (text.length < 60 ? FORMATTED.exec(text.trim()) : null) ?? [];
  return digits && !/^0\d/.test(digits) ? sign + digits.replaceAll(",", "") : null;
}

function periodIn(words: readonly string[]): Period | null {
  const terms = termsOf(words.join(" ").replace(/\b([qh]) (?=\d)/g, "$1"));
  const [found] = terms.flatMap((term, at) => readPeriod(terms, at)?.period ?? parsePeriod(term.text) ?? []);
  return found ?? null;
}
