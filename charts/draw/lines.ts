import type { ChartDataset, ScriptableLineSegmentContext } from "chart.js";
import { type Chart, isStacked, mayYetChange, type Panel } from "../chart.ts";
import { wordsIn } from "../words.ts";
import { drawEndLabels, endLabelsOf, endLabelWidth, estimateLabels, namesFitAtEnds } from "./end-labels.ts";
import { guideEntries } from "./guides.ts";
import { type Entry, layOutLegend } from "./legend.ts";
import { chartJsScales, layOutPlots, type Plot, type Trace, tracesOf } from "./plots.ts";
import { type Block, type Frame, type Item, type Point, stack } from "./scene.ts";
import { PAPER } from "./theme.ts";

const MOST_DOTTED_POINTS = 16;
const DASHES = [8, 14];

export function layOutLines(chart: Chart, frame: Frame, height?: number): Block {
  const traces = chart.panels.map((panel) => tracesOf(chart, panel));
  const named = namesFitAtEnds(chart) && !chart.isForecast;
  // A headline gives its figure above the line, and a second at the end would compete with it.
  const endsOf = (panel: Panel) =>
    chart.isForecast
      ? estimateLabels(chart, panel)
      : named && chart.type !== "headline"
        ? endLabelsOf(chart, panel)
        : [];
  const labels = new Map(chart.panels.map((panel) => [panel, endsOf(panel)]));
  const keys = traces
    .flat()
    .map((trace, index): Entry => (chart.isForecast && index > 0 ? { ...trace, shape: "dashes" } : trace));
  const draw = (plot: Plot): Item[] => {
    const datasets = plot.traces.map((trace, index) => lineDataset(chart, plot, trace, index));
    return [
      {
        kind: "marks",
        box: plot.box,
        config: { type: "line", data: { datasets }, options: { scales: chartJsScales(plot) } },
      },
      ...drawEndLabels(labels.get(plot.panel) ?? [], plot),
    ];
  };
  const rightMargin = endLabelWidth([...labels.values()].flat());
  const block = stack(frame, 22, [
    (rest) => layOutLegend([...(named && !chart.band ? [] : keys), ...guideEntries(chart)], rest),
    (rest) =>
      layOutPlots(chart, rest, { spacing: "tight", fromZero: chart.type === "area", rightMargin, height, draw }),
  ]);
  return {
    ...block,
    notes: [...(block.notes ?? []), ...(mayYetChange(chart) ? [wordsIn(chart.language).dashed] : [])],
  };
}

function lineDataset(
  chart: Chart,
  { x, traces }: Plot,
  { ends: own, colour, unfinished }: Trace,
  index: number,
): ChartDataset<"line", Point[]> {
  const stacked = isStacked(chart) && traces.length > 1;
  const isEstimate = chart.isForecast === true && index > 0;
  // An estimate sets out from the last actual.
  const origin = isEstimate ? own.findIndex(Number.isFinite) - 1 : -1;
  const ends = own.map((end, place) => (place === origin ? (traces[0]?.ends[place] ?? NaN) : end));
  const isGap = (place: number): boolean => Number.isNaN(ends[place] ?? NaN);
  const isDashed = ({ p0DataIndex, p1DataIndex }: ScriptableLineSegmentContext) =>
    unfinished.includes(p0DataIndex) || unfinished.includes(p1DataIndex);
  const isDense = ends.length > 300;
  const last = ends.findLastIndex(Number.isFinite);
  const radiusAt = (place: number): number => {
    if (isGap(place - 1) && isGap(place + 1)) return isDense ? 4 : 8;
    if (stacked || place === origin) return 0;
    return place === last ? 8 : ends.length <= MOST_DOTTED_POINTS && traces.length <= 3 ? 7 : 0;
  };
  return {
    data: ends.map((y, place) => ({ x: x.pixels[place] ?? 0, y })),
    borderColor: colour.mark,
    borderWidth: isDense || stacked ? 2.5 : traces.length > 4 ? 4.5 : 6,
    ...(isEstimate && { borderDash: DASHES }),
    borderJoinStyle: "round",
    borderCapStyle: "round",
    backgroundColor: `${colour.mark}${stacked ? "d9" : "33"}`,
    fill: chart.type === "area" && (index === 0 ? "origin" : "-1"),
    pointRadius: ends.map((_, place) => radiusAt(place)),
    pointBackgroundColor: ends.map((_, place) => (unfinished.includes(place) ? PAPER : colour.mark)),
    pointBorderColor: colour.mark,
    pointBorderWidth: ends.map((_, place) => (unfinished.includes(place) ? 4 : 0)),
    ...(unfinished.length > 0 && {
      segment: {
        borderDash: (segment) => (isDashed(segment) ? DASHES : undefined),
        backgroundColor: (segment: ScriptableLineSegmentContext) =>
          isDashed(segment) ? `${colour.mark}${stacked ? "59" : "14"}` : undefined,
      },
    }),
    spanGaps: false,
    clip: false,
  };
}
