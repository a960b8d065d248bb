import { accept, type Outcome } from "../../src/core/refusal.ts";
import { rulerFor } from "../calendar.ts";
import {
  type ChartRefusalCode,
  placeCount,
  type PlottedType,
  type NumberAxis,
  smallestStep,
  stepsBetween,
  type TimeAxis,
  type XAxis,
} from "../chart.ts";
import { LIMITS } from "../limits.ts";
import { categoriesOf } from "./categories.ts";
import { fillAbsent, regularStep } from "./fill-absent.ts";
import { type ChartColumns, type Column, isDrawable, mismatch, quoted, refuseUnlessNumeric } from "./find-columns.ts";
import { isIdentifier, readTimes } from "./read-times.ts";

export interface Placement {
  readonly x: XAxis;
  /** For each row, its place on the axis. */
  readonly places: readonly number[];
}

type Placer = (columns: ChartColumns) => Outcome<Placement, ChartRefusalCode>;

/** A true axis whose positions are still one for each row, with NaN for a null. */
type RowPositions = TimeAxis | NumberAxis;

export const PLACE_ROWS: Record<PlottedType, Placer> = {
  bar: placeBars,
  "stacked-bar": placeBars,
  line: placeLine,
  area: placeLine,
  pie: ({ x }) => accept(byCategory(x)),
  scatter: placePoints,
  headline: placeLine,
};

/** Times and numbers ascend, with the places that they skip if `most` leaves room. Names keep the order of the rows. */
export function placeInOrder(column: Column, most: number): Placement {
  const rows = positionsOf(column);
  if (!rows || rows.positions.some(Number.isNaN)) return byCategory(column);
  const filled = alongAxis(rows, column);
  if (placeCount(filled.x) <= most) return filled;
  const positions = ascending(rows.positions);
  return { x: { ...rows, positions }, places: rows.positions.map((position) => positions.indexOf(position)) };
}

function placeBars(columns: ChartColumns): Outcome<Placement, never> {
  const rows = positionsOf(columns.x);
  if (!rows || rows.positions.some(Number.isNaN) || isRanking(rows, columns)) return accept(byCategory(columns.x));
  const distinct = ascending(rows.positions);
  const areBands = regularStep(distinct, 1) !== null && (distinct.length > 12 || distinct.every(Number.isInteger));
  if (rows.kind === "number" && !areBands) return accept(byCategory(columns.x));
  const placement = alongAxis(rows, columns.x);
  const tooSparse = barPlaces(placement.x) > Math.min(LIMITS.axisBars, distinct.length * 8);
  return accept(tooSparse && distinct.length <= LIMITS.namedBars ? byCategory(columns.x) : placement);
}

/** The five best days stay in the order of their values. */
function isRanking(rows: RowPositions, { y, series }: ChartColumns): boolean {
  const isSorted = (numbers: readonly number[]): boolean => {
    const steps = stepsBetween(numbers);
    return steps.every((step) => step >= 0) || steps.every((step) => step <= 0);
  };
  if (series || rows.positions.length > LIMITS.namedBars || isSorted(rows.positions)) return false;
  return y.some((column) => isSorted(column.cells.map(Number)));
}

/** How many bars would fit from one end of the axis to the other. */
export function barPlaces(x: XAxis): number {
  if (x.kind === "category") return x.labels.length;
  const units = x.kind === "time" ? x.positions.map(rulerFor(x.grain).measure) : x.positions;
  return Math.round(((units.at(-1) ?? 0) - (units[0] ?? 0)) / smallestStep(units)) + 1;
}

function placeLine({ x, series }: ChartColumns): Outcome<Placement, ChartRefusalCode> {
  const rows = positionsOf(x);
  if (!rows) return accept(series ? inOrderOfFullSeries(byCategory(x), series) : byCategory(x));
  if (rows.positions.some(Number.isNaN)) {
    return mismatch(`${quoted(x.name)} has a null, which has no place on a line. Filter it out, or use a bar chart.`);
  }
  return accept(alongAxis(rows, x));
}

/** If the first series lacks "Feb", first appearance alone would put "Feb" after "Dec". */
function inOrderOfFullSeries(placement: Placement, series: Column): Placement {
  const { x, places } = placement;
  const { labels: names, places: seriesOfRow } = categoriesOf(series);
  if (x.kind !== "category" || names.length > LIMITS.series) return placement;
  const order = names
    .map((_, index) => [...new Set(places.filter((_place, row) => seriesOfRow[row] === index))])
    .find((visited) => visited.length === x.labels.length);
  if (!order) return placement;
  return {
    x: { ...x, labels: order.map((place) => x.labels[place] ?? "") },
    places: places.map((place) => order.indexOf(place)),
  };
}

function placePoints({ x, others }: ChartColumns): Outcome<Placement, ChartRefusalCode> {
  const rows = positionsOf(x);
  const refusal = rows ? undefined : refuseUnlessNumeric(x, others);
  if (refusal) return refusal;
  const axis = rows ?? numbersOf(x);
  const order = [...x.cells.keys()].sort((a, b) => (axis.positions[a] ?? 0) - (axis.positions[b] ?? 0));
  const placeOf = new Map(order.map((row, place) => [row, place]));
  return accept({
    x: { ...axis, positions: order.map((row) => axis.positions[row] ?? 0) },
    places: x.cells.map((_, row) => placeOf.get(row) ?? 0),
  });
}

function positionsOf(column: Column): RowPositions | null {
  const times = readTimes(column);
  if (times) {
    const positions = times.positions.map((time) => time ?? NaN);
    return { kind: "time", name: column.label, ...times, positions };
  }
  const isAmount = column.type === "number" && column.format?.style !== "label" && !isIdentifier(column.name);
  // 202412 and 202501 are neighbours, which a number axis would put far apart.
  const isCodedDate = column.cells.every((cell) => /^(?:19|20)\d\d[0-5]\d(?:[0-3]\d)?$/.test(String(cell)));
  const isFinite = column.cells.every((cell) => cell === null || isDrawable(cell));
  return isAmount && isFinite && !isCodedDate ? numbersOf(column) : null;
}

function numbersOf({ label, format, cells }: Column): NumberAxis {
  return { kind: "number", name: label, format, positions: cells.map((cell) => Number(cell ?? NaN)) };
}

function byCategory(column: Column): Placement {
  const { labels, places } = categoriesOf(column);
  return { x: { kind: "category", name: column.label, labels }, places };
}

function alongAxis(rows: RowPositions, column: Column): Placement {
  const distinct = ascending(rows.positions);
  const positions =
    rows.kind === "time" ? withAbsentPeriods(distinct, rows, column) : fillAbsent(distinct, regularStep(distinct));
  const placeOf = new Map(positions.map((position, place) => [position, place]));
  return { x: { ...rows, positions }, places: rows.positions.map((position) => placeOf.get(position) ?? 0) };
}

function withAbsentPeriods(times: readonly number[], { grain }: TimeAxis, column: Column): number[] {
  const { measure, timeAt, period } = rulerFor(grain);
  const units = times.map(measure);
  const isStated = column.format?.style === "period" && column.format.grain === grain;
  const isCalendar = grain === "month" || grain === "quarter" || grain === "year";
  const fitsPeriods = stepsBetween(units).every((step) => step % period === 0);
  const isNamed = grain !== null && grain !== "year" && column.name.toLowerCase().includes(grain);
  const step = (isStated || isNamed) && fitsPeriods ? period : regularStep(units, isCalendar ? period : undefined);
  return fillAbsent(units, step).map(timeAt);
}

function ascending(positions: readonly number[]): number[] {
  return [...new Set(positions)].sort((a, b) => a - b);
}
