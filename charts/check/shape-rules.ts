import { countOf } from "../../src/core/text.ts";
import {
  type ChartData,
  type PlottedType,
  headlinePlace,
  isStacked,
  placeCount,
  seriesOf,
  type XAxis,
} from "../chart.ts";
import { fullLabel } from "../number-labels.ts";
import { LIMITS } from "../limits.ts";
import { barPlaces } from "./place-rows.ts";

/** What keeps each type from showing this data honestly and legibly, with the remedy. */
export const SHAPE_PROBLEMS: Record<PlottedType, (chart: ChartData) => string | undefined> = {
  bar: (chart) => tooManyBars(chart, Math.max(...chart.panels.map((panel) => panel.series.length))),
  "stacked-bar": (chart) => tooManyBars(chart, 1),
  line: tooManyCategories,
  area: (chart) => tooManyCategories(chart) ?? unstackable(chart),
  pie: notAWhole,
  scatter: () => undefined,
  headline: notOneTrend,
};

function notOneTrend(chart: ChartData): string | undefined {
  if (chart.x.kind !== "time" || seriesOf(chart).length > 1)
    return "A headline is one y over a time x, with no series. Use a line or bar chart.";
  return headlinePlace(chart) < 0 ? "No period here is over, so none can be the headline. Use a bar chart." : undefined;
}

function tooManyBars({ x }: ChartData, barsPerPlace: number): string | undefined {
  const bars = barPlaces(x) * barsPerPlace;
  const limit = x.kind === "category" ? LIMITS.namedBars : LIMITS.axisBars;
  if (bars <= limit) return namesTooLong(x);
  const stack = barsPerPlace > 1 ? "Use stacked-bar if the series add up. Otherwise query" : "Query";
  const remedy =
    x.kind === "category"
      ? `${stack} again for the top rows and say so in the caption, or present a table.`
      : "Use a line chart, or query again with longer periods or wider bands.";
  return `This needs room for ${countOf(bars, "bar")}, and at most ${limit} are legible. ${remedy}`;
}

function namesTooLong(x: XAxis): string | undefined {
  const length = x.kind === "category" ? x.labels.join("").length : 0;
  if (length <= LIMITS.barNameCharacters) return undefined;
  return (
    `The bars' names run to ${countOf(length, "character")}, and at most ${countOf(LIMITS.barNameCharacters, "character")} ` +
    "are legible. Query again for fewer rows or a shorter name, or present a table."
  );
}

function tooManyCategories({ x }: ChartData): string | undefined {
  if (x.kind !== "category" || x.labels.length <= LIMITS.lineCategories) return undefined;
  return (
    `x has ${countOf(x.labels.length, "label")} that are neither times nor amounts, and a line shows at most ` +
    `${LIMITS.lineCategories}. Query again with x as a date (2025-03-31 or 2025-03), or present a table.`
  );
}

function unstackable(chart: ChartData): string | undefined {
  if (!isStacked(chart)) return undefined;
  const remedy = "Use a line chart, or stacked-bar.";
  if (hasNegative(chart)) return `An area chart stacks its series, and cannot stack negative values. ${remedy}`;
  const hasHole = chart.panels.some(({ series }) =>
    series.some(({ values }) => values.some((value, at) => (value === null) !== (series[0]?.values[at] === null))),
  );
  return hasHole ? `An area chart stacks its series, so a missing value would look like zero. ${remedy}` : undefined;
}

function notAWhole(chart: ChartData): string | undefined {
  const slices = placeCount(chart.x);
  if (slices > LIMITS.slices) {
    return (
      `A pie has at most ${LIMITS.slices} slices, and this has ${countOf(slices, "row")}. ` +
      'Use a bar chart, or query again with the smallest grouped as "Other".'
    );
  }
  if (hasNegative(chart)) return "A pie cannot show a negative value. Use a bar chart.";
  const total = (seriesOf(chart)[0]?.values ?? []).reduce<number>((sum, value) => sum + Number(value), 0);
  if (total === 0) return "Every value is zero, so a pie has no slices. Use a bar chart, or present a table.";
  const format = chart.panels[0]?.format;
  if (format?.style !== "percent" || Math.abs(total - 1) <= 0.02) return undefined;
  return `These percentages add up to ${fullLabel(total, format)}, so they are not parts of a whole. Use a bar chart.`;
}

function hasNegative(chart: ChartData): boolean {
  return seriesOf(chart).some(({ values }) => values.some((value) => Number(value) < 0));
}
