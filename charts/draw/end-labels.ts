import { type Chart, isStacked, type Panel, placeCount } from "../chart.ts";
import { NO_DATA, valueLabels } from "../number-labels.ts";
import { type Plot, tracesOf } from "./plots.ts";
import { type Item, rule, text } from "./scene.ts";
import { type Colour, colourAt, type Font, FONTS } from "./theme.ts";
import { fitsIn, widthOf, wrap } from "./typeset.ts";
import { rangeOf } from "./value-scale.ts";

/** What stands to the right of a line: its name where there are several, and its last value where there is room. */
interface EndLabel {
  readonly lines: readonly { readonly content: string; readonly font: Font }[];
  readonly colour: Colour;
  /** The value that it points at. */
  readonly level: number;
}

const WIDEST_NAME = 270;
const LINE_HEIGHT = 34;
const INDENT = 32;

/** A name beside a line that stopped long ago would point at nothing, so such charts get a legend. */
export function namesFitAtEnds(chart: Chart): boolean {
  const nearEnd = Math.ceil((placeCount(chart.x) - 1) * 0.9);
  return chart.panels.every(
    ({ series }) =>
      series.length === 1 ||
      (series.every(({ name }) => fitsIn(name, FONTS.value, WIDEST_NAME, 2)) &&
        series.every(({ values }) => values.findLastIndex((value) => value !== null) >= nearEnd) &&
        series.flatMap(({ name }) => wrap(name, FONTS.value, WIDEST_NAME)).length <= mostLines(chart)),
  );
}

function mostLines(chart: Chart): number {
  return chart.panels.length > 1 ? 6 : 12;
}

export function endLabelsOf(chart: Chart, panel: Panel): EndLabel[] {
  const traces = tracesOf(chart, panel);
  const several = traces.length > 1;
  const names = traces.map(({ name }) => (several ? wrap(name, FONTS.value, WIDEST_NAME) : []));
  const withValues = names.flat().length + traces.length <= mostLines(chart) - 2;
  // The extremes go along so that the last values are spelled finely enough to be told from them.
  const { min, max } = rangeOf(traces.flatMap(({ numbers }) => numbers));
  const lastValues = valueLabels([...traces.map(({ values }) => values.at(-1) ?? null), min, max], panel.format);
  return traces.flatMap(({ starts, ends, colour }, index) => {
    const last = ends.findLastIndex(Number.isFinite);
    const [start = 0, end = 0] = [starts[last], ends[last]];
    const value = lastValues[index] ?? NO_DATA;
    const lines = [
      ...(names[index] ?? []).map((content) => ({ content, font: FONTS.value })),
      ...(withValues && value !== NO_DATA ? [{ content: value, font: several ? FONTS.tick : FONTS.value }] : []),
    ];
    return lines.length > 0 ? { lines, colour, level: several && isStacked(chart) ? (start + end) / 2 : end } : [];
  });
}

/** The last estimate, between the ends of its interval. */
export function estimateLabels({ band }: Chart, { series, format }: Panel): EndLabel[] {
  const values = [band?.high, series[1]?.values, band?.low].map((each) => each?.at(-1) ?? null);
  return valueLabels(values, format).map((content, at) => ({
    lines: [{ content, font: at === 1 ? FONTS.value : FONTS.tick }],
    colour: colourAt(1),
    level: Number(values[at]),
  }));
}

export function endLabelWidth(labels: readonly EndLabel[]): number {
  const widths = labels.flatMap(({ lines }) => lines.map(({ content, font }) => widthOf(content, font) + INDENT));
  return Math.max(0, ...widths);
}

export function drawEndLabels(labels: readonly EndLabel[], { box, yOf, x: { pixels } }: Plot): Item[] {
  const placed = labels
    .map((label) => ({ ...label, target: yOf(label.level), height: label.lines.length * LINE_HEIGHT + 4, top: 0 }))
    .sort((a, b) => a.target - b.target);
  let floor = box.top - LINE_HEIGHT / 2;
  for (const label of placed) {
    label.top = Math.max(floor, label.target - LINE_HEIGHT / 2);
    floor = label.top + label.height;
  }
  let ceiling = box.bottom + LINE_HEIGHT / 2;
  for (const label of placed.toReversed()) {
    label.top = Math.min(label.top, ceiling - label.height);
    ceiling = label.top;
  }
  const lineEnd = pixels.at(-1) ?? box.right;
  const x = lineEnd + INDENT;
  return placed.flatMap(({ lines, colour, target, top }) => {
    const y = top + LINE_HEIGHT / 2;
    const leader = Math.abs(y - target) > 8 ? [rule({ x: lineEnd + 10, y: target }, { x: x - 6, y }, colour.mark)] : [];
    return [
      ...leader,
      ...lines.map(({ content, font }, row) =>
        text(content, font, { x, y: y + row * LINE_HEIGHT }, { colour: colour.text }),
      ),
    ];
  });
}
