import { type Chart, isStacked, type Panel, type Series, seriesOf } from "../chart.ts";
import { wordsIn } from "../words.ts";
import { drawBand, drawGuides, guideNumbers } from "./guides.ts";
import { type Block, type Box, type Frame, type Item, type Marks, paragraph, rule, stack, text } from "./scene.ts";
import { type Colour, colourAt, FONTS, GRID, INK, QUIET } from "./theme.ts";
import { widest, wrap } from "./typeset.ts";
import { projection, type Range, valueScale, type ValueScale } from "./value-scale.ts";
import { layOutXAxis, type Spacing, xScale, type XScale } from "./x-axis.ts";

/** A series made ready to draw. In its numbers, NaN is a gap. */
export interface Trace extends Series {
  readonly colour: Colour;
  readonly numbers: readonly number[];
  /** The places whose periods are unfinished. */
  readonly unfinished: readonly number[];
  /** Where each mark starts and ends on the value axis: zero and its number, unless it is stacked. */
  readonly starts: readonly number[];
  readonly ends: readonly number[];
}

export interface Plot {
  readonly panel: Panel;
  readonly traces: readonly Trace[];
  readonly box: Box;
  readonly x: XScale;
  readonly scale: Range;
  readonly yOf: (value: number) => number;
}

interface PlotStyle {
  readonly spacing: Spacing;
  readonly fromZero: boolean;
  /** Bars that all carry their value need no axis, only room for the labels. */
  readonly labelled?: boolean;
  readonly rightMargin?: number;
  readonly height?: number | undefined;
  readonly draw: (plot: Plot) => Item[];
}

const PLOT_HEIGHTS = [480, 280, 230];
const LABEL_ROOM = 44;

export function tracesOf(chart: Chart, panel: Panel): Trace[] {
  const all = seriesOf(chart);
  const numbersOf = ({ values }: Series): number[] => values.map((value) => Number(value ?? NaN));
  const stacked = isStacked(chart) ? panel.series.map(numbersOf) : [];
  return panel.series.map((series, index) => {
    const numbers = numbersOf(series);
    const beneath = stacked.slice(0, index);
    const starts = numbers.map((number, place) =>
      beneath
        .map((other) => other[place] ?? 0)
        .reduce((sum, other) => (other * (number || 1) > 0 ? sum + other : sum), 0),
    );
    const ends = numbers.map((number, place) => number + (starts[place] ?? 0));
    return {
      ...series,
      colour: colourAt(all.indexOf(series)),
      numbers,
      unfinished: chart.unfinished ?? [],
      starts,
      ends,
    };
  });
}

/** One plot for each panel, one under another, over a shared x axis. */
export function layOutPlots(chart: Chart, frame: Frame, style: PlotStyle): Block {
  const several = chart.panels.length > 1;
  const panels = chart.panels.map((panel) => {
    const traces = tracesOf(chart, panel);
    const ends = [...traces.flatMap((trace) => trace.ends), ...guideNumbers(chart)];
    return {
      panel,
      traces,
      ends,
      axis: valueScale(ends, panel.format, { fromZero: style.fromZero, steps: several || style.height ? 3 : 6 }),
    };
  });
  const tickWidth = widest(
    panels.flatMap(({ axis }) => axis.ticks.map(({ label }) => label)),
    FONTS.tick,
  );
  const left = Math.ceil(frame.left + (style.labelled ? 0 : tickWidth + 16));
  const right = Math.floor(frame.right - (style.rightMargin ?? 0));
  const height = style.height ?? PLOT_HEIGHTS[panels.length - 1] ?? 0;
  const x = xScale(chart.x, left, right, style.spacing);

  const parts = panels.map(({ panel, traces, ends, axis }) => ({ top }: Frame): Block => {
    const heading = several ? wrap(panel.name, FONTS.strong, frame.right - frame.left) : [];
    const title = paragraph(heading, FONTS.strong, { x: frame.left, y: top });
    const plotTop = Math.round(title.bottom + (style.labelled ? 0 : several ? 30 : 16));
    const box = { left, right, top: plotTop, bottom: plotTop + height };
    const scale = style.labelled ? withLabelRoom(ends, height) : axis;
    const plot = { panel, traces, box, x, scale, yOf: projection(scale, box.bottom, box.top) };
    const zero = scale.min <= 0 && scale.max >= 0 ? [across(box, plot.yOf(0), INK)] : [];
    const grid = style.labelled ? [] : gridOf(axis, plot);
    const drawn = style.draw(plot);
    const [marks, words] = [drawn.filter(({ kind }) => kind !== "text"), drawn.filter(({ kind }) => kind === "text")];
    const items = [...grid, ...drawBand(chart, plot), ...zero, ...marks, ...drawGuides(chart, plot), ...words];
    return { items: [...title.items, ...items], bottom: box.bottom };
  });
  const plots = stack(frame, 40, parts);
  const axis = layOutXAxis(chart.x, x, { left, right, top: frame.top, bottom: plots.bottom }, frame);
  const isCut =
    !style.fromZero && chart.type !== "scatter" && panels.some(({ axis: { min, max } }) => min > 0 || max < 0);
  const notes = isCut ? [wordsIn(chart.language)[several ? "notAllFromZero" : "notFromZero"]] : [];
  return { items: [...plots.items, ...axis.items], bottom: axis.bottom, notes };
}

function withLabelRoom(values: readonly number[], height: number): Range {
  const finite = values.filter(Number.isFinite);
  const [min, max] = [Math.min(0, ...finite), Math.max(0, ...finite)];
  const room = ((max - min || 1) * LABEL_ROOM) / (height - LABEL_ROOM * (min < 0 ? 2 : 1));
  return { min: min < 0 ? min - room : 0, max: (max === min ? 1 : max) + room };
}

function gridOf({ ticks }: ValueScale, { box, yOf }: Plot): Item[] {
  return ticks.flatMap(({ value, label }) => [
    ...(value === 0 ? [] : [across(box, yOf(value), GRID)]),
    text(label, FONTS.tick, { x: box.left - 16, y: yOf(value) }, { align: "right", colour: QUIET }),
  ]);
}

function across({ left, right }: Box, y: number, colour: string): Item {
  return rule({ x: left, y }, { x: right, y }, colour);
}

/** Hidden Chart.js scales for data whose x is a pixel and whose y is a value. */
export function chartJsScales(
  { box, scale }: Plot,
  stacked = false,
): NonNullable<Marks["config"]["options"]>["scales"] {
  return { x: hiddenScale({ min: box.left, max: box.right }), y: { ...hiddenScale(scale), stacked } };
}

export function hiddenScale({ min, max }: Range) {
  return { type: "linear", display: false, offset: false, min, max, ticks: { count: 2, callback: () => "" } } as const;
}
