import type { Column } from "../tables/columns.ts";
import { overlap, type Period } from "../text/periods.ts";
import type { Form } from "../text/reading.ts";
import {
  AMOUNT_VERBS,
  either,
  FUNCTION_WORDS,
  isMeasureWord,
  isPlural,
  senseOf,
  TIME_UNITS,
  wordSet,
  wordsOfName,
} from "../text/vocabulary.ts";
import { after, clauseOf, isFigure, type Item, type Spot, textOf } from "./item.ts";
import type { Setting } from "./setting.ts";

/** The words that say which measure a figure is. */
export interface Naming {
  readonly senses: readonly string[];
  /** They stand right by the figure, as in "91 orders" or "revenue of 523". */
  readonly isFirm: boolean;
  /** The figure counts the things that rows stand for, as in "five products". */
  readonly countsRows?: boolean;
}

const ADJOINS = new RegExp(
  `^(?:(?:${either(AMOUNT_VERBS)}|of|count|total|[:(=]|about|only|just|<row>|<time>|in|for|the) ?){0,6}$`,
);
const ENDS_UNIT =
  /^(?:<n>|<time>|<nth>|[,;:()—]|and|or|but|from|to|for|with|at|on|by|than|across|over|against|versus|vs|while|that|which|who|was|were|is|are|had|has|have|ahead|behind|after|before|each|apiece|respectively|came|comes|out|during|between|among|since|when|as)$/;
const AMOUNTS = wordSet("revenue profit cost price");
const TIMES = wordSet(TIME_UNITS);
const AVERAGE = /^(?:per|average|avg)$/;

/** The words after a figure that say what it counts: "active customers" in "13 active customers in the USA". */
export function unitOf({ items, at }: Spot): Item[] {
  if (items[at + 1]?.text === "-" && items[at + 1]?.glued)
    return items.slice(at + 2, at + 3).filter((item) => !isFigure(item));
  const unit: Item[] = [];
  for (const [offset, item] of items.slice(at + 1, at + 6).entries()) {
    const isPreposition = item.text === "in" || item.text === "of";
    if (ENDS_UNIT.test(item.text) || (isPreposition && offset > 0 && unit.some(({ text }) => isMeasureWord(text))))
      break;
    if (item.mention && unit.at(-1)?.text === "in" && item.senses.length === 0) break;
    unit.push(item);
    if (
      isMeasureWord(item.text) &&
      !isMeasureWord(items[at + offset + 2]?.text ?? "") &&
      items[at + offset + 2]?.text !== "per" &&
      item.text.endsWith("s")
    )
      break;
  }
  return unit;
}

function sensesIn(items: readonly Item[]): string[] {
  return items.flatMap((item, at) => {
    if (AVERAGE.test(item.text)) return ["average"];
    return FUNCTION_WORDS.has(item.text) || (items[at - 1]?.text === "top" && item.text !== "revenue")
      ? []
      : item.senses;
  });
}

/** The words of its clause that lead up to a figure, less those that an earlier figure has taken as its unit. */
function leadOf({ items, at }: Spot): Item[] {
  const [start] = clauseOf({ items, at });
  const opensClause = start === at || /^[(:]$/.test(items[start - 1]?.text ?? "");
  const previous = items.slice(0, at).findLastIndex(isFigure);
  const free = previous < 0 ? 0 : previous + 1 + unitOf({ items, at: previous }).length;
  return items.slice(
    Math.max(free, at - 14, opensClause ? clauseOf({ items, at: Math.max(0, start - 2) })[0] : start),
    at,
  );
}

export function namingOf(spot: Spot, { tables }: Setting): Naming {
  const { items, at } = spot;
  const columns = tables.flatMap((table) => table.columns);
  const isMeasured = (sense: string) =>
    columns.some(({ amounts, senses }) => amounts.length > 0 && senses.includes(sense));
  const isLabelling = (sense: string) =>
    columns.some(({ amounts, senses }) => amounts.length === 0 && senses.includes(sense));
  const names = (sense: string) => isMeasured(sense) || (isMeasureWord(sense) && !isLabelling(sense));
  const [lead, unit, [, end]] = [leadOf(spot), unitOf(spot), clauseOf(spot)];
  const predicate = items.slice(at + 1 + unit.length, end);
  const isQualified = /^(?:(?:was|were|is|are) [a-z]+|on average)$/.test(textOf(predicate));
  const qualifiers = [
    ...sensesIn(lead).filter((sense) => !isMeasureWord(sense)),
    ...sensesIn(isQualified ? predicate : []),
  ].filter(isMeasured);
  const own = sensesIn(unit).filter(names);
  const isRate = unit[0]?.text === "per";
  if (own.some((sense) => sense !== "average"))
    return {
      senses: [...own, ...(isRate ? sensesIn(lead).filter(names) : qualifiers)],
      isFirm: !isRate && !/^of [a-z]+ [a-z]/.test(textOf(unit)),
    };
  if (unit.slice(0, 2).some(({ text }) => isPlural(text) && isLabelling(senseOf(text))))
    return { senses: [], isFirm: false, countsRows: true };

  const last = lead.findLastIndex((item) => sensesIn([item]).some(names));
  const first = lead.findLastIndex(
    (item, index) => index < last && !sensesIn([item]).some(names) && !/^(?:-|of|number|total)$/.test(item.text),
  );
  const phrase = lead.slice(qualifiers.includes("average") ? 0 : first + 1, last + 1);
  const word = lead[last]?.text ?? "";
  // In "each customer had 7" and "an order of 25", the noun is the subject and not the measure.
  const isSubject =
    /^(?:per|by|each|the|one|an?)$/.test(lead[last - 1]?.text ?? "") ||
    (!isMeasured(senseOf(word)) && !AMOUNTS.has(senseOf(word)));
  return {
    senses: [...sensesIn(phrase).filter(names), ...own, ...qualifiers],
    isFirm: last >= 0 && !isSubject && ADJOINS.test(textOf(lead.slice(last + 1))),
  };
}

export function canHold(column: Column, form: Form): boolean {
  const forms: Record<Form, boolean> = {
    plain: true,
    magnitude: true,
    money: !column.isCount && !column.isPercent && column.format?.style !== "duration",
    percent: column.percentFactors.length > 0,
    points: column.percentFactors.length > 0 || (column.isChange && !column.isMoney),
    fraction: column.percentFactors.length > 0,
    multiple: !column.isCount && !column.isPercent && (!column.isMoney || column.origin.traits.includes("divided")),
    duration: column.format?.style === "duration" || column.senses.includes("second"),
  };
  return forms[form];
}

/** Those of the candidates that the words can mean. */
export function namedColumns(candidates: readonly Column[], { senses, isFirm, countsRows }: Naming): Column[] {
  if (countsRows) return candidates.filter((column) => column.isCount || column.senses.length === 0);
  const matchOf = (column: Column) => column.senses.filter((sense) => senses.includes(sense));
  const isOutdone = (column: Column) => {
    const own = matchOf(column);
    const isUnaskedAverage = isFirm && column.senses.includes("average") && !senses.includes("average");
    return candidates.some((other) => {
      const theirs = matchOf(other);
      if (theirs.length === 0 || !own.every((sense) => theirs.includes(sense))) return false;
      return theirs.length > own.length || (isUnaskedAverage && theirs.length === other.senses.length);
    });
  };
  // A column called before or after says when, and leaves the sentence to say what.
  const sides = candidates.filter(({ name }) => /^(?:before|after)$/i.test(name));
  const namesNoSide = sides.every((side) => matchOf(side).length === 0);
  return candidates.filter(
    (column) =>
      (namesNoSide && sides.includes(column)) || (!isOutdone(column) && !(isFirm && isOtherMeasure(column, senses))),
  );
}

/** "91 customers" over a column of orders. Anything can be counted in units or in sales. */
function isOtherMeasure(
  { senses: own, isCount, isMoney, isPercent, isChange }: Column,
  senses: readonly string[],
): boolean {
  const isSpecific = (sense: string) => isMeasureWord(sense) && sense !== "unit" && (sense !== "revenue" || isMoney);
  const said = senses.filter(isSpecific);
  if (said.length === 0 || said.some((sense) => own.includes(sense)) || isPercent || isChange) return false;
  if (isMoney && said.every((sense) => AMOUNTS.has(sense))) return said.includes("profit") && own.includes("revenue");
  return (
    own.some(isSpecific) || (isCount && own.length > 0 && said.every((sense) => AMOUNTS.has(sense) || TIMES.has(sense)))
  );
}

/**
 * Whether the words plainly give a figure as some other measure than this column. They do not where they stand apart
 * from it, where they name this column too, or where its name gives no unit, like `not_returned` or `longest`.
 */
export function isMisnamed(spot: Spot, column: Column, rivals: readonly Column[], naming: Naming): boolean {
  if ((!naming.isFirm && !naming.countsRows) || namedColumns(rivals, naming).includes(column)) return false;
  const isOwn = (sense: string) => column.senses.includes(sense) && !naming.senses.includes(sense);
  const next = spot.items.findIndex((item, index) => index > spot.at && isFigure(item));
  const nearby = [
    ...leadOf(spot),
    ...spot.items.slice(spot.at, Math.min(clauseOf(spot)[1], next < 0 ? Infinity : next)),
  ];
  if (sensesIn(nearby).some(isOwn) || (column.isCount && after(spot, 1) === "sales")) return false;
  const saysWhat = wordsOfName(column.name).some((word) => isPlural(word) || isMeasureWord(word));
  const isMoney = naming.senses.some((sense) => AMOUNTS.has(sense));
  const isTime = naming.senses.some((sense) => TIMES.has(sense));
  return saysWhat || column.isPercent || isMoney || column.isCount === isTime || (isTime && column.senses.length > 1);
}

/** `revenue_2023` cannot hold what is said of 2024. */
export function isDuring(column: Column, periods: readonly Period[]): boolean {
  const own = column.period;
  return !own || periods.every((period) => overlap(own, period) !== false);
}
