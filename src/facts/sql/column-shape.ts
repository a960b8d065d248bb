import pluralize from "pluralize";
import { labelFor } from "../../../charts/labels.ts";
import { exactOf } from "../../core/format-value.ts";
import type { Cell, ResultSet, ValueFormat } from "../../core/result-set.ts";
import type { ColumnShape } from "../shape.ts";
import { type Origin, type Trait, typedRows } from "./origin.ts";

export const KEY = /\b(?:id|key|pid|uuid)$/i;
const NAMING = /\b(?:id|key|pid|code|zip|postcode|sku|phone|no|year|yr|month|quarter|week|day|hour|dow|weekday|rank)$/i;
const AVERAGES = /\b(?:average|mean|median|percentile|rate|ratio|per|aov|arpu)\b/i;
const LEVELS = /\b(?:cumulative|running|rolling|min|max|distinct|unique|rank|age|ytd)\b/i;
const MONEY = /\b(?:revenue|sales|profit|cost|price|salary|amount|spend|spent|balance|fee|budget|mrr|total)\b/i;
const PERCENT = /\bpercent(?:age)?\b|\bpct\b|%/i;
const UNITS = /seconds|minutes|hours|days|cents|bytes/i;
const CURRENCY = /\b(USD|EUR|GBP)\)?$/;

/** The index of the column that holds each row's currency, or -1. */
export const currencyAmong = (names: readonly string[]) =>
  names.findIndex((name) => /^currency(?:.?code)?$/i.test(name));

const has = ({ traits }: Origin, ...wanted: Trait[]) => wanted.some((trait) => traits.includes(trait));

export const isAggregate = (origin: Origin) => has(origin, "sum", "count", "average", "extreme", "window");

/** A column of an ad-hoc result, with what its statement says of it. */
interface Described {
  /** In words. */
  readonly name: string;
  readonly cells: readonly Cell[];
  readonly origin: Origin;
  /** The format that its author gave. */
  readonly given: ValueFormat | null;
  readonly isWhole: boolean;
}

/** What a column is, going by how it was computed and by its name. */
export function columnShape(result: ResultSet, at: number, origin: Origin, isGroupKey: boolean): ColumnShape {
  const cells = result.rows.map((row) => row[at] ?? null);
  const name = labelFor(result.columns[at] ?? "");
  const naming = KEY.test(name) ? "key" : "label";
  // SQLite has no type for a column that holds only nulls.
  const isNumber =
    result.types[at] === "number" || (has(origin, "sum", "count", "average") && cells.every((cell) => cell === null));
  if (!isNumber) return { role: isAggregate(origin) ? "detail" : naming, typed: typedTexts(cells, origin) };

  const typed = typedRows(origin, result.rows, at);
  const [given = null, isWhole] = [result.formats?.[at], cells.every(hasNoFraction)];
  // An amount that rows are grouped by names them only where nothing else does.
  const isAmount = MONEY.test(name) || CURRENCY.test(name) || !isWhole || given !== null;
  const isGroup = isGroupKey && typed.length === 0 && (!isAmount || result.types.every((type) => type === "number"));
  const isComputed = has(origin, "sum", "count", "average", "divided", "subtracted");
  const isCode = given ? given.style === "label" : isWhole && !isComputed && (has(origin, "rank") || NAMING.test(name));
  if (isGroup || isCode) return { role: has(origin, "rank", "extreme") ? "detail" : naming, typed };
  return { ...measureShape({ name, cells, origin, given, isWhole }, result.columns), typed };
}

function hasNoFraction(cell: Cell): boolean {
  if (typeof cell === "number") return Number.isInteger(cell) || !Number.isFinite(cell);
  return cell === null || /^-?\d+(?:\.0*)?$/.test(String(cell)) || (exactOf(cell)?.isInteger() ?? true);
}

/** The rows whose text is the statement's own, or has its digits joined on. */
function typedTexts(cells: readonly Cell[], { texts, literals }: Origin): number[] {
  if (texts.length === 0) return [];
  const digits = [...texts.map((text) => text.trim()), ...literals.map(({ value }) => value.toFixed())].filter((text) =>
    /\d\d/.test(text),
  );
  const isOwn = (cell: string) => texts.includes(cell) || digits.some((text) => cell.includes(text));
  return cells.flatMap((cell, row) => (typeof cell === "string" && isOwn(cell) ? row : []));
}

function measureShape(column: Described, names: readonly string[]): ColumnShape {
  const { name, origin, given, isWhole } = column;
  const amount = amountOf(column);
  const code = amount === "count" ? undefined : CURRENCY.exec(name)?.[1];
  const looksLikeMoney = amount !== "count" && !isPercent(column) && MONEY.test(name) && !UNITS.test(name);
  const lacksCurrency = given ? given.style === "currency" && !given.currency : looksLikeMoney && !code;
  const currency = currencyAmong(names);

  let format: ValueFormat | undefined;
  if (isPercent(column)) format = { style: "percent", of: 100 };
  else if (code) format = { style: "currency", currency: code };
  else if (looksLikeMoney && !isWhole && amount !== "average") format = { style: "currency" };
  return {
    role: "measure",
    amount,
    adds: amount !== "average" && !has(origin, "extreme", "window", "distinct") && !LEVELS.test(name),
    ...(format && { format }),
    ...((given ?? format) && { label: name.replace(/ \((?:%|USD|EUR|GBP)\)$| seconds$/, "") }),
    ...(lacksCurrency && currency >= 0 && { currency }),
  };
}

/** A stored 0.15 may be 15% or 0.15%, so it is left as it is. */
function isPercent({ name, cells, origin, given }: Described): boolean {
  if (given) return given.style === "percent";
  const isOf100 =
    has(origin, "hundredfold") || (!has(origin, "divided") && cells.some((cell) => Math.abs(Number(cell)) > 1));
  return PERCENT.test(name) && isOf100;
}

function amountOf(column: Described): NonNullable<ColumnShape["amount"]> {
  const { name, origin, given, isWhole } = column;
  if (isPercent(column) || PERCENT.test(name) || has(origin, "average", "divided") || AVERAGES.test(name))
    return "average";
  if (has(origin, "extreme", "window") || LEVELS.test(name.replace(/\b(?:distinct|unique)\b/i, ""))) return "level";
  const areThings = pluralize.isPlural(name) && !MONEY.test(name) && !UNITS.test(name);
  if (isWhole && !given && (has(origin, "count") || (has(origin, "sum") && areThings))) return "count";
  return has(origin, "sum", "count") ? "total" : "level";
}
