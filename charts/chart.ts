import type { FiscalYear } from "../src/core/fiscal-year.ts";
import type { Grain, ValueFormat } from "../src/core/result-set.ts";
import type { ChartSpec } from "./spec.ts";

/** Exactly what will be drawn, as plain data that survives JSON. Every string is one line of plain text. */
export interface Chart extends ChartData {
  readonly title: string;
  /** Names the measures and dimensions. */
  readonly subtitle: string;
  /** What a reader needs to read the picture rightly, such as values that are missing. Printed under it. */
  readonly notes: readonly string[];
  /** Fewer than 1,000 characters. */
  readonly alt: string;
}

/** How numbers are written, and in which language where that is not English. */
export type Format = ((ValueFormat | { readonly style: "number" }) & { readonly language?: string }) | null;

export interface ChartData {
  /** A BCP 47 tag. Absent for English. */
  readonly language?: string | undefined;
  readonly type: ChartType;
  readonly x: XAxis;
  /** Measures that cannot honestly share a scale get a panel each. There is never a second axis. */
  readonly panels: readonly Panel[];
  /** The places on a time axis whose periods are unfinished. */
  readonly unfinished?: readonly number[];
  /** Those of them that a filter cut short, and that so will not change. */
  readonly cut?: readonly number[];
  /** A name for each point of a small scatter. */
  readonly pointNames?: readonly string[];
  /** Levels that the one panel is read against: a target, or an alert's thresholds. Those of one name share a key. */
  readonly guides?: readonly Series[];
  /** A range that is shaded behind the one panel's line. */
  readonly band?: Band;
  /** The second series is an estimate, which takes over where the first ends. */
  readonly isForecast?: true;
}

export type ChartType = ChartSpec["type"];

/** The types whose rows are placed along an axis, as series in panels. Each of the others has a shape of its own. */
export type PlottedType = Exclude<ChartType, "waterfall" | "bridge" | "funnel" | "heatmap">;

/** The places that values are drawn at. Only a scatter, which has one place for each row, repeats any. */
export type XAxis = CategoryAxis | TimeAxis | NumberAxis;

export interface CategoryAxis {
  readonly kind: "category";
  readonly name: string;
  readonly labels: readonly string[];
}

/** Ascending, and including the periods that a regular series lacks. */
export interface TimeAxis {
  readonly kind: "time";
  readonly name: string;
  /** Clock readings in milliseconds since 1970, to be formatted as UTC whatever their zone. */
  readonly positions: readonly number[];
  /** Null for times that do not fall on whole hours. */
  readonly grain: Grain | null;
  /** Set where its quarters or years are fiscal. */
  readonly fiscal?: FiscalYear | undefined;
  /** Whose clock it is, such as `UTC+1`, where the result gave offsets and the hour matters. */
  readonly zone: string | null;
  readonly language?: string | undefined;
}

/** Ascending, and including the steps that a regular series lacks. */
export interface NumberAxis {
  readonly kind: "number";
  readonly name: string;
  readonly positions: readonly number[];
  readonly format: Format;
}

export interface Panel {
  readonly name: string;
  readonly format: Format;
  readonly series: readonly Series[];
}

export interface Series {
  readonly name: string;
  /** One for each place on the x axis: the cell as it was recorded, or null for a gap. */
  readonly values: readonly Value[];
}

export interface Band {
  readonly name: string;
  readonly low: readonly Value[];
  readonly high: readonly Value[];
}

/** A finite number, as a string where a JavaScript number would lose digits. */
export type Value = number | string | null;

export type ChartRefusalCode =
  | "CHART_COLUMN_NOT_IN_RESULT"
  | "CHART_COLUMN_NOT_NUMERIC"
  | "CHART_TOO_FEW_ROWS"
  | "CHART_SHAPE_MISMATCH";

export function seriesOf(chart: ChartData): Series[] {
  return chart.panels.flatMap((panel) => panel.series);
}

export function placeCount(x: XAxis): number {
  return x.kind === "category" ? x.labels.length : x.positions.length;
}

/** Whether series are drawn on top of one another. */
export function isStacked(chart: ChartData): boolean {
  return (
    (chart.type === "stacked-bar" || chart.type === "area") && chart.panels.some(({ series }) => series.length > 1)
  );
}

/** The least distance between neighbours in ascending positions. */
export function smallestStep(positions: readonly number[]): number {
  return stepsBetween(positions).reduce((least, step) => Math.min(least, step), Infinity);
}

export function stepsBetween(positions: readonly number[]): number[] {
  return positions.slice(1).map((position, index) => position - (positions[index] ?? position));
}

/** The latest period that has a value and is over, or -1. */
export function headlinePlace(chart: ChartData): number {
  const values = seriesOf(chart)[0]?.values ?? [];
  return values.findLastIndex((value, place) => value !== null && !chart.unfinished?.includes(place));
}

export function mayYetChange({ unfinished = [], cut = [] }: Pick<ChartData, "unfinished" | "cut">): boolean {
  return unfinished.length > cut.length;
}
