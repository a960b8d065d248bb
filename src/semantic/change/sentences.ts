import type { Decimal } from "decimal.js";
import type { ChartSpec } from "../../../charts/spec.ts";
import { Exact, exactOf, formatCell, formatNumber } from "../../core/format-value.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { countOf, listOf, shorten } from "../../core/text.ts";
import { filterList } from "../spec/resolve-names.ts";
import { daysIn, periodInFull, periodText } from "./compared-periods.ts";
import { ALL_OTHERS, driverRows, OVERALL } from "./driver-rows.ts";
import type { Lead } from "./find-drivers.ts";
import type { ChangePlan } from "./plan-change.ts";
import { strengthOfChange } from "./surprise.ts";
import { MOST_MEMBERS, type Tallies } from "./tallies.ts";

const LONGEST_NAME = 80;

/** What a result is about, in words. */
export interface Heading {
  readonly measure: string;
  readonly before: string;
  readonly after: string;
}

interface Row {
  readonly member: string;
  readonly before: Decimal | null;
  readonly after: Decimal | null;
  readonly rate: Decimal | null;
  readonly mix: Decimal | null;
}

export function partsOf({ rows, formats, columns }: ResultSet) {
  const all = rows.map(([, member, before, after, , , rate, mix]): Row => ({
    member: String(member),
    before: exactOf(before),
    after: exactOf(after),
    rate: exactOf(rate),
    mix: exactOf(mix),
  }));
  const overall = all.find(({ member }) => member === OVERALL);
  const total = (side: "before" | "after") => overall?.[side] ?? Exact.sum(0, ...all.map((row) => row[side] ?? 0));
  const format = formats?.[columns.indexOf("before")] ?? null;
  const drivers = all.filter((row) => row !== overall && row.member !== ALL_OTHERS);
  const direction = (row?: Pick<Row, "before" | "after">) => row?.after?.comparedTo(row.before ?? 0) ?? 0;
  const overallDirection = total("after").comparedTo(total("before"));
  return {
    dimension: String(rows[0]?.[0] ?? ""),
    drivers,
    /** The first driver of a sum stands out by not moving with the rest. */
    isException: !overall && drivers.length > 0 && overallDirection !== 0 && direction(drivers[0]) !== overallDirection,
    others: all.find(({ member }) => member === ALL_OTHERS),
    overall,
    whole: { before: total("before"), after: total("after") },
    isPercent: format?.style === "percent",
    show: (value: Decimal | null) => (value ? formatNumber(value, format) : "nothing"),
  };
}

/**
 * The finding. As `claims`, whatever is not itself a cell is a placeholder, for the figure check to compute. They say
 * where the change happened, and no word of them gives a cause.
 */
export function sentencesOf(result: ResultSet, heading: Heading, as: "text" | "claims"): string[] {
  const { dimension, drivers, others, overall, whole, isException, isPercent, show } = partsOf(result);
  const moved = ({ before, after }: Pick<Row, "before" | "after">, cells?: (column: string) => string) => {
    const [from, to] = cells && before && after && as === "claims" ? [cells("before"), cells("after")] : [];
    const [start, end] = from ? [`{${from}}`, `{${to}}`] : [show(before), show(after)];
    if (before && after?.eq(before)) return `stayed at ${end}`;
    if (!cells || !before?.gt(0) || !after?.gte(0) || isPercent) return `went from ${start} to ${end}`;
    const percent = formatNumber(after.div(before).minus(1).abs(), { style: "percent" });
    const verb = from ? `{change(${from}, ${to})}` : `${after.gt(before) ? "rose" : "fell"} ${percent}`;
    return `${verb}, from ${start} to ${end}`;
  };
  const ofWhole = (column: string) => (overall ? `${column}[last]` : `sum(${column})`);
  const headline = `Between ${heading.before} and ${heading.after}, ${heading.measure} ${moved(whole, ofWhole)}.`;

  const [first, ...rest] = drivers;
  if (!first || !others) {
    if (dimension)
      return [
        headline,
        `The change is not evenly spread by ${dimension}, but it rests on too few rows to rule out chance.`,
      ];
    const lead = whole.before.eq(whole.after) ? "No group" : "The change is broad: no group";
    return [headline, `${lead} stands out, beyond what its size and chance would explain.`];
  }
  const name = ({ member }: Row) => shorten(member, LONGEST_NAME);
  const points = (value: Decimal | null) => (isPercent ? show(value).replace("%", " percentage points") : show(value));
  const firstName = as === "claims" ? "{member[first]}" : name(first);
  const isMostlyMix = first.mix?.abs().gt(first.rate?.abs() ?? 0);
  const lead = isMostlyMix
    ? `By ${dimension}, ${firstName} stands out: its weight in the mix changed, and it`
    : `By ${dimension}, ${firstName} ${isException ? "is the exception" : "stands out"}: it`;
  return [
    headline,
    `${lead} ${moved(first, (column) => `${column}[first]`)}.`,
    // In a claim, braces would be taken for a placeholder. The row is still in the result.
    ...rest.filter(({ member }) => as === "text" || !/[{}]/.test(member)).map((row) => `${name(row)} ${moved(row)}.`),
    `All others together ${moved(others)}.`,
    ...(overall
      ? [
          `Of the whole change, the rate effect (within groups) is ${points(overall.rate)}, and the mix effect (between them) is ${points(overall.mix)}.`,
        ]
      : []),
  ];
}

/** `by Channel, Web (from 240 to 0) stands out`. */
function standOutText(result: ResultSet): string {
  const { dimension, drivers, show } = partsOf(result);
  if (drivers.length === 0) return "no smaller group stands out beyond chance";
  const moves = drivers.map(
    ({ member, before, after }) => `${shorten(member, LONGEST_NAME)} (from ${show(before)} to ${show(after)})`,
  );
  return `by ${dimension}, ${listOf(moves)} ${drivers.length > 1 ? "stand" : "stands"} out`;
}

export function drillSentence(within: string, result: ResultSet): string {
  return `Within ${shorten(within, LONGEST_NAME)}, ${standOutText(result)}.`;
}

/** Null where the change is broad, and there are no steps to draw. */
export function waterfallOf(result: ResultSet, { measure, before, after }: Heading): ChartSpec | null {
  const { drivers, overall } = partsOf(result);
  if (drivers.length === 0) return null;
  const y = ["before", "after", ...(overall ? ["contribution"] : [])];
  return { type: "waterfall", x: "member", y, caption: shorten(`${measure}, ${before} to ${after}`, 200) };
}

const A_DAY = { style: "period", grain: "day" } as const;
const MOST_NAMED = 6;
const PLAIN_NAME = /^(?!true$|false$)\p{L}[\p{L} &'-]{0,39}$/u;
const MOST_RIVALS = 2;
const BEYOND_CHANCE = 2;

function namesOf(fields: readonly { readonly name: string }[], most = MOST_NAMED): string {
  const names = fields.map(({ name }) => name);
  return listOf(names.length > most + 1 ? [...names.slice(0, most), `${names.length - most} more`] : names);
}

/** Keeps a filtered figure from being taken for the whole. The reading has the filters in full. */
export function scopeOf({ whole }: ChangePlan): string {
  const filters = filterList(whole.spec.filters);
  const values = filters.flatMap((filter) =>
    "field" in filter && filter.predicate === "equals" && PLAIN_NAME.test(String(filter.value))
      ? [String(filter.value)]
      : [],
  );
  if (values.length < filters.length || values.length > MOST_NAMED) return " (filtered)";
  return values.length > 0 ? ` for ${listOf(values)}` : "";
}

/** How the comparison was defined. */
export function readingOf(
  { whole, periods, date, target, leftOut }: ChangePlan,
  { splits, tooFine }: Tallies,
): string[] {
  const zone = date.type === "timestamp" ? ` in ${target.calendar.timeZone}` : "";
  const examined = splits.map(({ dimension }) => dimension);
  return [
    ...whole.reading,
    `Before is ${periodInFull(periods.before)} and after is ${periodInFull(periods.after)}, going by ${date.name}${zone}.`,
    `Looked across ${namesOf(examined, Infinity)}. This shows where the change happened, not what caused it.`,
    ...(tooFine.length > 0 ? [`Left out, with over ${MOST_MEMBERS} values: ${namesOf(tooFine)}.`] : []),
    ...(leftOut.length > 0 ? [`Left out, to keep the query small: ${namesOf(leftOut)}.`] : []),
  ];
}

/** What a reader should know before acting on it. */
export function notesOf(
  { whole, periods, quantity, measure }: ChangePlan,
  tallies: Tallies,
  leads: readonly Lead[],
): string[] {
  const isRatio = quantity.bottom.length > 0;
  const [earlier, later] = [daysIn(periods.before), daysIn(periods.after)];
  const rivals = leads
    .slice(1, 1 + MOST_RIVALS)
    .map((lead) => driverRows(tallies.whole, lead, isRatio, measure.format));
  const isNoise = leads.length === 0 && strengthOfChange(tallies.whole, isRatio) < BEYOND_CHANCE;
  const [then, now] = [tallies.dates.before, tallies.dates.after].map(
    (date) => date && formatCell(date, "date", A_DAY),
  );
  const growsWithDays = quantity.top.some(({ aggregate }) => !aggregate.balance);
  return [
    then !== null && now !== null && `The balances are at ${then} and at ${now}.`,
    ...rivals.map((rows) => `Seen ${standOutText(rows)}. These may be the same rows.`),
    periods.likeForLike && "The period is not over, so the same stretch of each period is compared.",
    !isRatio &&
      growsWithDays &&
      earlier !== later &&
      `${periodText(periods.before)} has ${countOf(earlier, "day")}, and ${periodText(periods.after)} has ${later}.`,
    isNoise && "A difference of this size could be chance alone.",
    ...whole.corrections.map(({ from, to }) => `I read “${from}” as ${to}.`),
    ...whole.notes,
  ].filter((note) => note !== false);
}
