import { type Chart, isStacked, type Panel } from "../chart.ts";
import { wordsIn } from "../words.ts";
import { barDataset, emptyPlaces, labelsOf, offsetInGroup } from "./bars.ts";
import { drawGuide, guideNumbers, labelBesideGuides } from "./guides.ts";
import { hiddenScale, type Trace, tracesOf } from "./plots.ts";
import { type Box, crowded, type Item, rule, text, type Text } from "./scene.ts";
import { FONTS, GRID, INK, QUIET } from "./theme.ts";
import { widest, widthOf } from "./typeset.ts";
import { projection, type Range, rangeOf, valueScale } from "./value-scale.ts";

export interface RowGeometry {
  readonly centres: readonly number[];
  readonly thickness: number;
  /** From one bar of a group to the next. */
  readonly pitch: number;
  /** Set where names lie between the rows, so that vertical lines must keep to the bars. */
  readonly bandHeight: number | undefined;
}

const LABEL_GAP = 12;

export function drawRowPanel(chart: Chart, panel: Panel, box: Box, rows: RowGeometry): Item[] {
  const draw = isStacked(chart) ? drawStacks : drawGroups;
  return draw(chart, panel, tracesOf(chart, panel), box, rows);
}

function guidesAcross({ guides = [] }: Chart, rows: RowGeometry, bars: number, xOf: (value: number) => number): Item[] {
  const reach = (bars * rows.pitch) / 2 + 2;
  const spans = rows.centres.map((centre) => [centre - reach, centre + reach] as const);
  return guides.flatMap((guide) => drawGuide(guide, spans, (along, value) => ({ x: xOf(value), y: along })));
}

function drawGroups(chart: Chart, panel: Panel, traces: readonly Trace[], outer: Box, rows: RowGeometry): Item[] {
  const labels = labelsOf(panel);
  const numbers = traces.flatMap((trace) => trace.numbers);
  const roomFor = (wanted: (value: number) => boolean): number => {
    const needing = labels.flat().filter((_, index) => wanted(numbers[index] ?? 0));
    return needing.length > 0 ? Math.ceil(widest(needing, FONTS.value)) + LABEL_GAP : 0;
  };
  const isNegative = (value: number): boolean => value < 0;
  const [before, after] = [roomFor(isNegative), roomFor((value) => !isNegative(value))];
  // Where that leaves the bars too little, negative values are labelled across the zero line instead.
  const isTight = before + after > (outer.right - outer.left) / 2;
  const box = isTight
    ? { ...outer, right: Math.max(outer.left + 1, outer.right - Math.max(before, after)) }
    : { ...outer, left: outer.left + before, right: outer.right - after };
  const { min, max } = rangeOf([0, ...numbers, ...guideNumbers(chart)]);
  const range = { min, max: max === min ? 1 : max };
  const xOf = projection(range, box.left, box.right);
  const centre = (index: number, place: number): number =>
    (rows.centres[place] ?? 0) + offsetInGroup(index, traces.length, rows.pitch);

  const values = traces.flatMap((trace, index) =>
    trace.numbers.map((value, place) => {
      const [label, y] = [labels[index]?.[place] ?? "", centre(index, place)];
      if (Number.isNaN(value)) return noData(xOf(0), y, panel);
      const outwards = value < 0 && !isTight ? -1 : 1;
      const end = xOf(outwards < 0 ? value : Math.max(0, value));
      const { offset, isInside } = labelBesideGuides(
        (chart.guides ?? []).map((guide) => (xOf(Number(guide.values[place] ?? NaN)) - end) * outwards),
        widthOf(label, FONTS.value) + 2 * LABEL_GAP,
        Math.abs(end - xOf(0)),
      );
      const at = { x: end + (offset + LABEL_GAP) * outwards, y };
      return text(label, FONTS.value, at, {
        align: outwards < 0 ? "right" : "left",
        colour: isInside ? trace.colour.over : INK,
      });
    }),
  );
  const datasets = traces.map((trace, index) =>
    barDataset(trace, {
      thickness: rows.thickness,
      stacked: false,
      horizontal: true,
      centreOf: (place) => centre(index, place),
    }),
  );
  return [
    ...upright(xOf(0), box, rows, INK),
    marks(datasets, box, range, false),
    ...guidesAcross(chart, rows, traces.length, xOf),
    ...values,
  ];
}

function drawStacks(chart: Chart, panel: Panel, traces: readonly Trace[], outer: Box, rows: RowGeometry): Item[] {
  const ends = [...traces.flatMap((trace) => trace.ends), ...guideNumbers(chart)];
  const choices = [6, 4, 2, 1].map((steps) => {
    const scale = valueScale(ends, panel.format, { fromZero: true, steps });
    const overhang = (at: number): number => Math.ceil(widthOf(scale.ticks.at(at)?.label ?? "", FONTS.tick) / 2);
    const box = {
      ...outer,
      left: outer.left + (scale.min < 0 ? overhang(0) : Math.max(0, overhang(0) - outer.left)),
      right: outer.right - overhang(-1),
    };
    const xOf = projection(scale, box.left, box.right);
    const ticks = scale.ticks.map(({ value, label }) =>
      text(label, FONTS.tick, { x: xOf(value), y: box.top - 24 }, { align: "centre", colour: QUIET }),
    );
    return { scale, box, xOf, ticks };
  });
  const { scale, box, xOf, ticks } = choices.reduce((best, next) => (crowded(best.ticks, 24) ? next : best));

  const centreOf = (place: number): number => rows.centres[place] ?? 0;
  const labels = labelsOf(panel);
  const inside = traces.flatMap(({ starts, ends: tips, colour }, index) =>
    (labels[index] ?? []).flatMap((label, place) => {
      const [from, to] = [xOf(starts[place] ?? 0), xOf(tips[place] ?? 0)];
      const at = { x: (from + to) / 2, y: centreOf(place) };
      const item = text(label, FONTS.smallValue, at, { align: "centre", colour: colour.over });
      return item.width + 10 <= Math.abs(to - from) ? [item] : [];
    }),
  );
  const datasets = traces.map((trace) =>
    barDataset(trace, { thickness: rows.thickness, stacked: true, horizontal: true, centreOf }),
  );
  return [
    ...scale.ticks.flatMap(({ value }) => upright(xOf(value), box, rows, value === 0 ? INK : GRID)),
    ...ticks,
    marks(datasets, box, scale, true),
    ...guidesAcross(chart, rows, 1, xOf),
    ...inside,
    ...emptyPlaces(traces).map((place) => noData(Math.min(xOf(0), outer.right - 120), centreOf(place), panel)),
  ];
}

function marks(datasets: ReturnType<typeof barDataset>[], box: Box, range: Range, stacked: boolean): Item {
  const scales = {
    x: { ...hiddenScale(range), stacked },
    y: { ...hiddenScale({ min: box.top, max: box.bottom }), reverse: true },
  };
  return { kind: "marks", box, config: { type: "bar", data: { datasets }, options: { indexAxis: "y", scales } } };
}

function upright(x: number, box: Box, { centres, bandHeight }: RowGeometry, colour: string): Item[] {
  if (bandHeight === undefined) return [rule({ x, y: box.top }, { x, y: box.bottom }, colour)];
  return centres.map((y) => rule({ x, y: y - bandHeight / 2 - 2 }, { x, y: y + bandHeight / 2 + 2 }, colour));
}

function noData(zero: number, y: number, { format }: Panel): Text {
  return text(wordsIn(format?.language).noData, FONTS.note, { x: zero + LABEL_GAP, y }, { colour: QUIET, halo: true });
}
