import type { Decimal } from "decimal.js";
import { directionNear, isNegated } from "../sentences/directions.ts";
import { after, around, before, phrases, textOf } from "../sentences/item.ts";
import { unitOf } from "../sentences/named-columns.ts";
import type { Given } from "../sentences/setting.ts";
import { inTimeOrder } from "../tables/table.ts";
import {
  AMOUNT_VERBS,
  either,
  FALLS,
  HIGHEST,
  isMeasureWord,
  isPlural,
  LOWEST,
  RISES,
  senseOf,
  TIME_UNITS,
} from "../text/vocabulary.ts";
import { signsOf } from "./bounds.ts";
import type { Figure } from "./match-figure.ts";

const TOP = phrases(
  `(?:top|bottom|first|last|best|worst|leading|next|latest|recent|newest|oldest|limited to|limit of|showing)(?: -)?`,
  "end",
);
const RANKED = phrases(`(?:- )?(?:${either(HIGHEST)}|${either(LOWEST)}|latest|newest|oldest)`, "start");
const UNIT = new RegExp(`^(?:- )?(?:(?:full|complete|calendar|business|working|whole) )?(${either(TIME_UNITS)})s?\\b`);
const WINDOW = phrases(
  "last|past|next|previous|prior|preceding|trailing|rolling|first|final|recent|latest|within|over|in|for|every|after|across|during|all|these|those|the",
  "end",
);
const THRESHOLD = "minimum|maximum|threshold|cutoff|cut - off|target|goal|budget|quota|limit|mark";
const BOUND = phrases(`(?:between|between <n> and|(?:${THRESHOLD})s? (?:of|is|was))(?: the| an?| your| our)?`, "end");
const BOUNDED = phrases(`(?:- )?(?:[a-z]+ )?(?:${THRESHOLD})`, "start");
const ASSERTS = phrases(`${either(AMOUNT_VERBS)}|${either(RISES)}|${either(FALLS)}|exceeded|exceeds|passed|topped|led`);
const DEFINES = phrases(
  "means?|meaning|defined?s?|counts? as|counted|treated|treats?|considered|interpreted|taken|read as|only|exclud\\w+|includ\\w+|with|who|that|whose|those|where|if|when|whether|filter\\w*|ones?|any|anyone|assum\\w+|threshold|cutoff|window|period|limit|(?:is|are) (?:an?|one|someone)",
);
const GENERIC = phrases(
  'an?|one|<n> [a-z]+ (?:is|=)|"|active|inactive|repeat|large|small|big|loyal|churned|recent|new|high|low',
  "start",
);
const CONVERTED = /^(?:(?:kilo|mega|giga)?bytes|[kmg]b|(?:milli)?seconds|ms|minutes|hours|days|cents|grams)$/;
const CONVERTS = phrases(
  "(?:divided?|dividing|multipl\\w+|scaled)(?: [a-z]+){0,3} by|per|nearest|[÷×/]|units of|multiples of",
  "end",
);
const CONVERSIONS = [7, 10, 12, 24, 30, 52, 60, 100, 365, 1e3, 1_024, 3_600, 6e4, 86_400, 1e6, 2 ** 20, 3.6e6, 1e9];
const DAYS_IN: Readonly<Record<string, number>> = { hour: 1 / 24, day: 1, week: 7, month: 30, quarter: 90, year: 360 };

export function givensOf({ written, setting }: Figure): Given[] {
  const equals = (given: Decimal) =>
    written.readings.some(({ value, form }) => given.eq(value) || (form === "percent" && given.times(100).eq(value)));
  return setting.givens.filter((given) => equals(given.value));
}

export function isTopN(figure: Figure): boolean {
  const lead = before(figure, 2);
  return figure.written.bare && TOP.test(lead) && !UNIT.test(after(figure, 3)) && !/(?:first|last|next)$/.test(lead);
}

/** Whether the number is honestly something other than a measure's value. */
export function hasOtherRole(figure: Figure): boolean {
  const givens = givensOf(figure);
  const isRole = [isRanking, isWindow, isThreshold, isName, isScale].some((role) => role(figure, givens));
  return isRole || (figure.setting.kind === "prose" && isDefinition(figure, givens));
}

function wholeOf({ written }: Figure): number {
  return written.bare ? (written.readings[0]?.value.toNumber() ?? Number.NaN) : Number.NaN;
}

function isRanking(figure: Figure, givens: readonly Given[]): boolean {
  const { setting, written } = figure;
  const follows = TOP.test(before(figure, 2)) && !UNIT.test(after(figure, 3));
  const leads = RANKED.test(after(figure, 2)) && !/^(?:at|with|was|is|had)$/.test(before(figure, 1));
  const isChosen = givens.length > 0 || (setting.kind === "prose" && !written.currency);
  return (follows || leads) && (isChosen || setting.tables.some(({ rows }) => wholeOf(figure) <= rows.length));
}

function isWindow(figure: Figure, givens: readonly Given[]): boolean {
  const [rest, lead, count] = [after(figure, 4), before(figure, 2), wholeOf(figure)];
  const unit = UNIT.exec(rest)?.[1];
  const isFramed =
    WINDOW.test(lead) ||
    rest.startsWith("-") ||
    /\b(?:ago|earlier|before|to <time>|ending|ended|window|period|of (?:data|history))\b/.test(rest);
  if (!unit || Number.isNaN(count)) return false;
  if (figure.setting.kind === "prose") return isFramed || !isAsserted(figure);
  const isSameLength = (given: Given) =>
    given.value.toNumber() * (DAYS_IN[given.unit] ?? Number.NaN) === count * (DAYS_IN[unit] ?? 0);
  const isPartOfAxis =
    /\b(?:first|last|final|latest|past|recent)$/.test(lead) &&
    figure.setting.tables.some((table) => count <= inTimeOrder(table, table.rows).length);
  const isOwnLength =
    givens.some((given) => given.source === "filter" || given.unit === unit) ||
    figure.setting.givens.some(isSameLength);
  const isInName = figure.setting.tables.some(({ columns }) =>
    columns.some(({ name }) => name.match(/\d+/g)?.includes(String(count))),
  );
  return isFramed && (isOwnLength || isPartOfAxis || isInName);
}

function isThreshold(figure: Figure, givens: readonly Given[]): boolean {
  const [lead, rest] = [before(figure, 4), after(figure, 4)];
  const isBound = signsOf(figure) !== null || BOUND.test(lead) || BOUNDED.test(rest);
  const isRange = (/^(?:-|to) <n>/.test(rest) || /<n> (?:-|to)$/.test(lead)) && !/\bfrom\b/.test(lead);
  if (figure.setting.kind === "prose" && (isBound || isRange) && !isAsserted(figure)) return true;
  const isUnowned = /\b(?:exactly|with|of|only|just)$/.test(lead) && !figure.bindings.some(({ direct }) => direct);
  return givens.some(
    ({ operator, source }) =>
      !["limit", "fetch", "offset"].includes(operator) &&
      (isBound || (isRange && source === "filter") || (isUnowned && operator === "=")),
  );
}

/** "Store 2" or "5-star", where the question or a filter has the same words. */
function isName(figure: Figure, givens: readonly Given[]): boolean {
  const { items, at, written, setting } = figure;
  const lead = items.slice(Math.max(0, at - 3), at);
  const noun = lead.findLast(({ text }) => !/^(?:-|#|id|number|=)$/.test(text))?.text ?? "";
  const isMeasured = (sense: string) =>
    setting.tables.some(({ measures }) => measures.some(({ senses }) => senses.includes(sense)));
  const isNoun = !ASSERTS.test(noun) && !isPlural(noun) && noun !== "revenue";
  const suffix = items[at + 1]?.text === "-" ? senseOf(items[at + 2]?.text ?? "") : null;
  const valued = /^(?:of|at|is|=)$/.test(before(figure, 1)) ? lead.flatMap(({ senses }) => senses) : [];
  return givens.some(({ named, unit, operator }) => {
    if (operator === "=" && valued.some((sense) => named.includes(sense) && !isMeasured(sense))) return true;
    return (
      !written.currency &&
      ((isNoun && named.includes(senseOf(noun))) || [unit, ...named].some((sense) => sense === suffix))
    );
  });
}

/** The 5 of "4.2 out of 5", and the 1,000 of "per 1,000". */
function isScale(figure: Figure): boolean {
  if (before(figure, 1) === "per") return CONVERSIONS.includes(wholeOf(figure));
  const isRating = /\b(?:rat(?:ing|ed)|scor|stars?)/.test(textOf(figure.items));
  return isRating && /<n> (?:stars )?(?:out of|\/)$/.test(before(figure, 4)) && [5, 10, 100].includes(wholeOf(figure));
}

/** The sentence reports the figure as a fact, rather than defining something by it. */
function isAsserted(figure: Figure): boolean {
  const lead = before(figure, 16);
  if (/^(?:just )?(?:over|under|(?:more|fewer|less) than|at least)$/.test(lead)) return ASSERTS.test(after(figure, 4));
  return ASSERTS.test(lead) && !isDefining(figure);
}

function isDefining(figure: Figure): boolean {
  const lead = before(figure, 16);
  const isGeneric = GENERIC.test(textOf(figure.items)) && !/\b(?:was|were|had)\b/.test(lead);
  return isGeneric || DEFINES.test(lead) || isNegated(figure);
}

/** Prose may explain the statement's own constants and the units that it converts. */
function isDefinition(figure: Figure, givens: readonly Given[]): boolean {
  const { written, setting } = figure;
  const [lead, value] = [before(figure, 6), written.readings[0]?.value.toNumber() ?? Number.NaN];
  const isKnown =
    givens.length > 0 || setting.tables.some(({ constants }) => constants.some((text) => Number(text) === value));
  const isUsual = value <= 1 || CONVERSIONS.includes(value);
  if (CONVERTS.test(lead) || /^[-+÷×/*]/.test(after(figure, 1))) return isKnown || isUsual;
  if (/^(?:decimals?|significant|dp|digits?)\b/.test(after(figure, 1))) return true;
  if (isUsual && (CONVERTED.test(after(figure, 1)) ? isKnown || !isAsserted(figure) : before(figure, 1) === "not"))
    return true;
  const isPast = /\b(?:was|were|had|reached|made|totall?ed)\b/.test(lead);
  if (isPast && !isDefining(figure)) return false;
  if (value === 0 && isDefining(figure)) return true;
  if ([0, 1, 100].includes(value) && /\b(?:as|to|means?|with)\b|=/.test(around(figure, 2))) return true;
  if (givens.some(({ source }) => source === "note")) return directionNear(figure) === 0;
  const countsThings = unitOf(figure).some(({ text }) => isMeasureWord(text) && !UNIT.test(text));
  const isReported = isAsserted(figure) || countsThings || directionNear(figure) !== 0 || /[:(]$/.test(lead);
  return isKnown && (isDefining(figure) || !isReported);
}
