import { countOf, shorten } from "../../src/core/text.ts";
import { type ChartData, type PlottedType, isStacked, seriesOf } from "../chart.ts";
import { inSentence, placeLabel } from "../labels.ts";
import { listIn, wordsIn } from "../words.ts";
import type { ChartColumns, Column } from "./find-columns.ts";

const MOST_NAMED = 3;

export function measuresOf(columns: readonly Column[]): string {
  const labels = columns.map(({ label, language }, index) => (index === 0 ? label : inSentence(label, language)));
  return listIn(columns[0]?.language, labels);
}

export function subtitleOf(chart: ChartData, { y, series }: ChartColumns): string {
  const { x, language } = chart;
  const [say, measures, along] = [wordsIn(language), measuresOf(y), inSentence(x.name, language)];
  const split = series ? [inSentence(series.label, language)] : [];
  // "Orders by created at" is not English.
  const isMoment = !language && x.kind === "time" && /\b(?:at|on|ts|timestamp|time|bucket)$|\(/i.test(x.name);
  const lead = chart.type === "scatter" ? `${say.against} ${along}` : isMoment ? "over time" : undefined;
  const phrase = lead
    ? [`${measures} ${lead}`, ...split].join(`, ${say.by} `)
    : `${measures} ${say.by} ${listIn(language, [along, ...split])}`;
  return isStacked(chart) ? `${phrase}, ${say.stacked}` : phrase;
}

export function notesOn(type: PlottedType, chart: ChartData, columns: ChartColumns, rowCount: number): string[] {
  const { x } = chart;
  const say = wordsIn(chart.language);
  return [
    ...TYPE_NOTES[type](chart, rowCount * columns.y.length),
    ...(x.kind === "time" && x.zone ? [`${say.timesAre} ${x.zone}.`] : []),
    ...(chart.panels.length > 1 ? [say.ownScales] : []),
  ];
}

const TYPE_NOTES: Record<PlottedType, (chart: ChartData, cellCount: number) => string[]> = {
  bar: () => [],
  headline: gaps,
  "stacked-bar": missingParts,
  line: gaps,
  area: gaps,
  pie: (chart) => (chart.panels[0]?.format?.style === "percent" ? [] : [wordsIn(chart.language).sharesOfShown]),
  scatter: (chart, cellCount) => {
    const missing =
      cellCount - seriesOf(chart).flatMap(({ values }) => values.filter((value) => value !== null)).length;
    if (missing === 0) return [];
    return [
      chart.language
        ? `${wordsIn(chart.language).notDrawn}: ${missing}.`
        : `Not drawn: ${countOf(missing, "point")} with a missing value.`,
    ];
  },
};

function gaps(chart: ChartData): string[] {
  const broken = seriesOf(chart).filter(({ values }) => values.includes(null));
  const empty = broken.filter(({ values }) => values.every((value) => value === null));
  return [
    ...(broken.length > empty.length ? [wordsIn(chart.language).gaps] : []),
    ...(empty.length > 0
      ? [
          noDataFor(
            chart,
            empty.map(({ name }) => shorten(name, 30)),
          ),
        ]
      : []),
  ];
}

/** Inside a stack, a missing part and a zero both take no room, so only words can tell them apart. */
function missingParts(chart: ChartData): string[] {
  const series = seriesOf(chart);
  const missing = series.flatMap(({ name, values }) =>
    values.flatMap((value, place) =>
      value === null && series.some((other) => other.values[place] !== null) ? { name, place } : [],
    ),
  );
  if (missing.length === 0) return [];
  const named = missing
    .slice(0, MOST_NAMED)
    .map(({ name, place }) => `${shorten(name, 30)} (${shorten(placeLabel(chart.x, place), 30)})`);
  const rest =
    missing.length > MOST_NAMED
      ? [chart.language ? wordsIn(chart.language).others : `${missing.length - MOST_NAMED} more`]
      : [];
  return [noDataFor(chart, [...named, ...rest])];
}

function noDataFor({ language }: ChartData, names: readonly string[]): string {
  return `${wordsIn(language).noDataFor} ${listIn(language, names)}.`;
}
