import { type CategoryAxis, type Chart, isStacked, type Panel, type Series, seriesOf, mayYetChange } from "../chart.ts";
import { NO_DATA } from "../number-labels.ts";
import { wordsIn } from "../words.ts";
import { barDataset, emptyPlaces, labelsOf, offsetInGroup } from "./bars.ts";
import { guideEntries, labelBesideGuides } from "./guides.ts";
import { layOutLegend } from "./legend.ts";
import { chartJsScales, layOutPlots, type Plot, tracesOf } from "./plots.ts";
import { type Block, type Frame, type Item, rule, stack, text } from "./scene.ts";
import { type Font, FONTS, INK, QUIET } from "./theme.ts";
import { fitsIn, widthOf } from "./typeset.ts";
import { xScale } from "./x-axis.ts";

const MOST_NAMED_COLUMNS = 12;
const GROUP_SHARE = 0.8;
const LABEL_HEIGHT = 48;
const THICKEST = 170;
const AXIS_ALLOWANCE = 130;

/** Named bars stand upright only if every name fits on one line and, unless they are stacked, every value too. */
export function fitsAsColumns(chart: Chart, { labels }: CategoryAxis, frame: Frame): boolean {
  const step = (frame.right - frame.left - (isStacked(chart) || chart.guides ? AXIS_ALLOWANCE : 0)) / labels.length;
  const namesFit =
    labels.length <= MOST_NAMED_COLUMNS && labels.every((label) => fitsIn(label, FONTS.tick, step - 16, 1));
  const hasHeight = seriesOf(chart).some(({ values }) => values.some((value) => Number(value) !== 0));
  return namesFit && hasHeight && (isStacked(chart) || valueFont(chart, step) !== undefined);
}

export function layOutColumns(chart: Chart, frame: Frame): Block {
  const stacked = isStacked(chart);
  // A guide is read off the axis, so that stays even where every bar has its value.
  const left = frame.left + (chart.guides ? AXIS_ALLOWANCE : 0);
  const font = stacked ? undefined : valueFont(chart, xScale(chart.x, left, frame.right, "bands").step);
  const traces = chart.panels.map((panel) => tracesOf(chart, panel));
  const hasGaps = stacked
    ? emptyPlaces(traces.flat()).length > 0
    : seriesOf(chart).some(({ values }) => values.includes(null));
  const draw = (plot: Plot): Item[] => (stacked ? drawStacks(plot) : drawGroups(plot, font, chart.guides));
  const block = stack(frame, 22, [
    (rest) =>
      layOutLegend([...(traces.some(({ length }) => length > 1) ? traces.flat() : []), ...guideEntries(chart)], rest),
    (rest) =>
      layOutPlots(chart, rest, {
        spacing: "bands",
        fromZero: true,
        labelled: font !== undefined && !chart.guides,
        draw,
      }),
  ]);
  return {
    ...block,
    notes: [
      ...(hasGaps ? [wordsIn(chart.language).crosses] : []),
      ...(mayYetChange(chart) ? [wordsIn(chart.language).paleBar] : []),
    ],
  };
}

/** The largest font in which every value fits over its bar. */
function valueFont(chart: Chart, step: number): Font | undefined {
  if (step < FONTS.smallValue.size) return undefined;
  const fits = (font: Font, panel: Panel): boolean => {
    const widths = labelsOf(panel)
      .flat()
      .map((label) => (label === NO_DATA ? 0 : widthOf(label, font)));
    if (panel.series.length > 1) return Math.max(...widths) <= pitchOf(step, panel.series.length) - 4;
    return widths.every((width, place) => width <= step * 1.1 && (width + (widths[place + 1] ?? 0)) / 2 <= step - 6);
  };
  return [FONTS.value, FONTS.smallValue].find((font) => chart.panels.every((panel) => fits(font, panel)));
}

function pitchOf(step: number, barsInGroup: number): number {
  return Math.min(THICKEST, (step * GROUP_SHARE) / barsInGroup);
}

function drawGroups(plot: Plot, font: Font | undefined, guides: readonly Series[] = []): Item[] {
  const { traces, x, yOf } = plot;
  const pitch = pitchOf(x.step, traces.length);
  const thickness = traces.length > 1 ? pitch * 0.94 : pitch;
  const centre = (index: number, place: number): number =>
    (x.pixels[place] ?? 0) + offsetInGroup(index, traces.length, pitch);
  const labels = font ? labelsOf(plot.panel) : [];
  const datasets = traces.map((trace, index) =>
    barDataset(trace, { thickness, stacked: false, horizontal: false, centreOf: (place) => centre(index, place) }),
  );
  const annotations = traces.flatMap(({ numbers, colour, unfinished }, index) =>
    numbers.flatMap((value, place) => {
      if (Number.isNaN(value)) return cross(plot, centre(index, place), thickness);
      const [label, outwards] = [labels[index]?.[place] ?? "", value < 0 ? 1 : -1];
      const { offset, isInside } = labelBesideGuides(
        guides.map(({ values }) => (yOf(Number(values[place] ?? NaN)) - yOf(value)) * outwards),
        LABEL_HEIGHT,
        font && widthOf(label, font) < thickness - 4 && !unfinished.includes(place) ? Math.abs(yOf(value) - yOf(0)) : 0,
      );
      const at = { x: centre(index, place), y: yOf(value) + (offset + LABEL_HEIGHT / 2) * outwards };
      return font ? [text(label, font, at, { align: "centre", colour: isInside ? colour.over : INK })] : [];
    }),
  );
  return [
    {
      kind: "marks",
      box: plot.box,
      config: { type: "bar", data: { datasets }, options: { scales: chartJsScales(plot) } },
    },
    ...annotations,
  ];
}

function drawStacks(plot: Plot): Item[] {
  const { traces, x, yOf } = plot;
  const thickness = pitchOf(x.step, 1);
  const centreOf = (place: number): number => x.pixels[place] ?? 0;
  const datasets = traces.map((trace) => barDataset(trace, { thickness, stacked: true, horizontal: false, centreOf }));
  const labels = thickness > FONTS.smallValue.size ? labelsOf(plot.panel) : [];
  const allFitAcross = labels
    .flat()
    .every((label) => label === NO_DATA || widthOf(label, FONTS.smallValue) <= thickness - 6);
  const inside = traces.flatMap(({ starts, ends, colour, unfinished }, index) =>
    (allFitAcross ? (labels[index] ?? []) : []).flatMap((label, place) => {
      const [from, to] = [yOf(starts[place] ?? 0), yOf(ends[place] ?? 0)];
      const at = { x: centreOf(place), y: (from + to) / 2 };
      const fits = Math.abs(to - from) >= FONTS.smallValue.lineHeight;
      return fits
        ? [
            text(label, FONTS.smallValue, at, {
              align: "centre",
              colour: unfinished.includes(place) ? INK : colour.over,
            }),
          ]
        : [];
    }),
  );
  return [
    {
      kind: "marks",
      box: plot.box,
      config: { type: "bar", data: { datasets }, options: { scales: chartJsScales(plot, true) } },
    },
    ...inside,
    ...emptyPlaces(traces).flatMap((place) => cross(plot, centreOf(place), thickness)),
  ];
}

function cross({ yOf }: Plot, x: number, thickness: number): Item[] {
  const arm = Math.max(3, Math.min(9, thickness / 2));
  const y = yOf(0) - arm - 10;
  return [-arm, arm].map((rise) =>
    rule({ x: x - arm, y: y - rise }, { x: x + arm, y: y + rise }, QUIET, arm > 5 ? 3 : 2),
  );
}
