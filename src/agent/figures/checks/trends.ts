import { bindingsOf } from "../sentences/bindings.ts";
import { isNegated, moveAt } from "../sentences/directions.ts";
import {
  after,
  before,
  clauseOf,
  clauseText,
  indexesOf,
  isFigure,
  phrases,
  type Spot,
  textOf,
} from "../sentences/item.ts";
import { namedRows } from "../sentences/named-rows.ts";
import type { Column } from "../tables/columns.ts";
import { cellFact, type Cells, inTimeOrder, type Table, timeOf } from "../tables/table.ts";
import { comparedColumns, type Reviewed, totalOf } from "./compared.ts";

/** One way to take "rose": from these cells to those. */
type Step = readonly [from: Cells, to: Cells];

const OF_SOMETHING_ELSE = phrases(
  "yoy|year (?:- )?(?:on|over|earlier|ago)|last year|growth|rate|share|gap|lead|pace|rank|ranking|place|position|some|several|few|most|others?|one|<n> [a-z]+s|biggest|largest|sharpest|steepest|only|times|briefly|mid|early|late|summer|winter|spring|autumn|occasional\\w*|seasonal\\w*",
);
const EVERY_STEP = phrases("(?:every|each) (?:single )?(?:day|week|month|quarter|year)|continuously|without a break");
const IS_OVERALL =
  /^(?:[a-z]+ly ?)?(?:$|overall|(?:over|across|throughout|during) (?:time|the (?:whole |entire )?(?:period|year|last|past|<n>)))/;
const BASELINE = /\b(?:from|over|than|than in|versus|vs|against|compared (?:with|to)|relative to|between)$/;
const OPEN_ENDED = /\b(?:after|before|since|until|through|by|into)$/;
const HAS_TURNS = phrases("but|except|almost|nearly|until|after|before|apart|then");

/** Refuses "rose" or "fell" only where every fair reading of it is wrong. */
export function trendProblemOf(spot: Spot, review: Reviewed): string | null {
  const { items, at } = spot;
  const said = moveAt(spot);
  if (said === 0 || isNegated(spot)) return null;
  const [start, end] = stretchOf(spot);
  const isStated = (index: number) =>
    /^(?:change|difference)$/.test(items[index]?.computed?.operation ?? "") ||
    review.matched.get(index)?.some(({ column }) => column.isChange);
  if (indexesOf(items, (_, index) => index >= start && index < end && isStated(index)).length > 0) return null;
  const figured = stepsBetweenFigures(spot, end, review);
  const isBackwards = ([from, to]: Step) =>
    from.rows.length === 1 && to.rows.length === 1 && (timeOf(from) ?? 0) > (timeOf(to) ?? Infinity);
  if (figured.length > 0 && figured.every(isBackwards))
    return `"${items[at]?.raw}" runs backwards in time: ${describe(figured[0])}. Put the earlier value after "from".`;
  const subject = clauseText(spot)
    .split(" ")
    .filter((word) => !review.setting.schema.has(word))
    .join(" ");
  if (figured.length === 0 && OF_SOMETHING_ELSE.test(subject)) return null;
  const inTime = review.setting.tables.flatMap((table) => stepsInTime(table, spot, [start, end], review));
  const readings = figured.length > 0 && !EVERY_STEP.test(subject) ? figured.map((step) => [step]) : inTime;
  const wrong = readings.map((steps) => steps.find((step) => ![said, null].includes(directionOf(step))));
  if (wrong.length === 0 || wrong.includes(undefined)) return null;
  return `"${items[at]?.raw}" is contradicted by ${wrong[0]?.[0].table.name}: ${describe(wrong[0])}. Correct the word, or write {change(…)}, which supplies it.`;
}

function directionOf([from, to]: Step): number | null {
  const [a, b] = [totalOf(from.column, from.rows), totalOf(to.column, to.rows)];
  if (from === to) return a === null ? null : Math.sign(a);
  if (a === null || b === null) return null;
  const [bySum, byMean] = [Math.sign(b - a), Math.sign(b / to.rows.length - a / from.rows.length)];
  return bySum === byMean ? bySum : null;
}

function describe(step: Step | undefined): string {
  return [...new Set(step)]
    .map(
      ({ table, column, rows: [row = 0, more] }) => cellFact(table, column, row) + (more ? " (with further rows)" : ""),
    )
    .join(" and ");
}

/** The part of the sentence that belongs to this word and to no other like it. */
function stretchOf({ items, at }: Spot): readonly [number, number] {
  const moves = indexesOf(items, (_, index) => moveAt({ items, at: index }) !== 0);
  const [previous, next] = [moves.findLast((index) => index < at), moves.find((index) => index > at)];
  const startOf = (index: number, floor: number) =>
    clauseOf({ items, at: index })[0] > floor ? clauseOf({ items, at: index })[0] : index;
  return [previous === undefined ? 0 : startOf(at, previous), next === undefined ? items.length : startOf(next, at)];
}

function figureAfter(word: string, { items, at }: Spot, end: number): number {
  const pattern = new RegExp(`\\b${word}(?: (?:about|just|only|a|an|low|high|peak|of|the|<time>|'s|[$€£(]))*$`);
  return items.findIndex(
    (item, index) => index > at && index < end && isFigure(item) && pattern.test(before({ items, at: index }, 5)),
  );
}

/** "From 100 to 120", or "120, up from 100". */
function stepsBetweenFigures(spot: Spot, end: number, { matched }: Reviewed): Step[] {
  const [from, written] = [figureAfter("from", spot, end), figureAfter("to", spot, end)];
  const starts = matched.get(from) ?? [];
  const isAlike = (a: Cells, b: Cells) =>
    a.column === b.column ||
    (a.column.isCount === b.column.isCount &&
      (a.column.senses.some((sense) => b.column.senses.includes(sense)) || Boolean(a.column.period)));
  const earlier = [...matched.keys()].filter(
    (index) => index < spot.at && matched.get(index)?.some((cells) => starts.some((start) => isAlike(start, cells))),
  );
  const ends = matched.get(written >= 0 ? written : Math.max(-1, ...earlier)) ?? [];
  const singly = (cells: Cells) =>
    [...new Set([cells.rows[0], cells.rows.at(-1)])].map((row) => ({ ...cells, rows: [row ?? 0] }));
  return starts.flatMap(singly).flatMap((start) =>
    ends
      .flatMap(singly)
      .filter((stop) => isAlike(start, stop) && !stop.column.origin.traits.includes("rank"))
      .map((stop): Step => [start, stop]),
  );
}

/** Each reading is the steps that must all go the way that was said. */
function stepsInTime(table: Table, spot: Spot, [start, end]: readonly [number, number], review: Reviewed): Step[][] {
  const { items } = spot;
  const bindings = bindingsOf(spot);
  const places = bindings.filter(({ mentions: [first = 0] }) => !items[first]?.mention?.period);
  const dates = indexesOf(items, ({ mention }, index) => index >= start && index < end && mention?.period);
  const reached = review.matched.get(figureAfter("to", spot, end))?.find((cells) => cells.table === table);
  const grains = new Set(dates.map((index) => items[index]?.mention?.dimension));
  if (grains.size > 1 || (grains.size === 0 && places.length < bindings.length && !reached)) return [];

  const levels = comparedColumns(table, spot, review, reached ? [reached.column] : []).filter(
    ({ isChange, period }) => !isChange && !period,
  );
  const readingsOf = (rows: readonly number[]): Step[][] => {
    const cells = (column: Column, some = rows) => ({ table, column, rows: some });
    const paths = pathsInTime(spot, table, inTimeOrder(table, rows), dates, reached?.rows);
    const timed = levels.flatMap((column) => paths.map((path) => stepsAlong(path.map((some) => cells(column, some)))));
    const own = rows.filter((row) =>
      dates.every((index) => items[index]?.mention?.hits.get(table)?.rows.has(row) ?? true),
    );
    const changes = table.measures
      .filter(({ isChange }) => isChange && own.length === 1)
      .map((column) => cells(column, own));
    const wide = table.measures.filter(({ period }) => period?.year).map((column) => cells(column));
    const across = wide.flatMap((from) =>
      wide.filter((to) => (timeOf(from) ?? 0) < (timeOf(to) ?? 0)).map((to): Step[] => [[from, to]]),
    );
    return [...timed, ...across, ...changes.map((only): Step[] => [[only, only]])];
  };
  const list = places.find(({ mentions, mode }) => mentions.length > 1 && mode === "all");
  const series = (list?.mentions ?? [-1]).map((index) => {
    const { rows } = namedRows(
      table,
      spot,
      places.map((each) => (each === list ? { ...each, mentions: [index] } : each)),
    );
    return readingsOf(rows.filter((row) => !table.totals.has(row)));
  });
  return (series[0] ?? []).map((_, nth) => series.flatMap((readings) => readings[nth] ?? []));
}

function stepsAlong(path: readonly Cells[]): Step[] {
  return path.slice(1).map((to, nth) => [path[nth] ?? to, to]);
}

/** Each path is the rows of two or more times, earliest first, through which the move could be meant to run. */
function pathsInTime(
  spot: Spot,
  table: Table,
  times: readonly number[][],
  dates: readonly number[],
  reached: readonly number[] = [],
): number[][][] {
  const { items, at } = spot;
  const sentence = textOf(items);
  const [start, end] = clauseOf(spot);
  const placesOf = (rows: ReadonlySet<number> | undefined) =>
    [...times.keys()].filter((nth) => times[nth]?.some((row) => rows?.has(row)));
  const placesAt = (index: number) => placesOf(items[index]?.mention?.hits.get(table)?.rows);
  const path = (...stops: (readonly number[])[]) => stops.map((stop) => stop.flatMap((nth) => times[nth] ?? []));
  const follows = (pattern: RegExp) => (index: number) => pattern.test(before({ items, at: index }, 2));
  if (times.length < 2 || dates.some(follows(OPEN_ENDED))) return [];

  const baseline = dates.find(
    (index) => follows(BASELINE)(index) || (follows(/\bon$/)(index) && !items[index]?.mention?.period?.day),
  );
  const others = dates.filter((index) => index !== baseline);
  const target =
    others.find((index) => index > at && index < end) ??
    others.findLast((index) => reached.length === 0 && index < at && (index >= start || start === at || index < 3));
  const own = target === undefined ? placesOf(new Set(reached)) : placesAt(target);
  const [first = 0, last = times.length - 1] = [own[0], own.at(-1)];
  if (baseline !== undefined)
    return [(placesAt(baseline)[0] ?? 0) <= first ? path(placesAt(baseline), own) : path(own, placesAt(baseline))];
  if (own.length === 0 && (dates.length > 0 || HAS_TURNS.test(sentence))) return [];
  if (EVERY_STEP.test(clauseText(spot))) return HAS_TURNS.test(sentence) ? [] : [times.slice(first, last + 1)];
  if (own.length === 0)
    return IS_OVERALL.test(after(spot, end - at - 1))
      ? [path([0], [last]), ...(/overall|over the/.test(sentence) ? [] : [path([last - 1], [last])])]
      : [];
  if (last - first >= own.length) return [];
  const previous = path(
    own.map((nth) => nth - own.length),
    own,
  );
  return own.length === 1 ? [previous] : [path([first], [last]), ...(first > 0 ? [previous] : [])];
}
