import type { Chart, Series, Value } from "../chart.ts";
import { guideLabel } from "../derived.ts";
import type { Entry } from "./legend.ts";
import { type Box, type Item, type Point, rule } from "./scene.ts";
import { colourAt, INK, PAPER } from "./theme.ts";
import type { XScale } from "./x-axis.ts";

interface Scales {
  readonly x: XScale;
  readonly box: Box;
  readonly yOf: (value: number) => number;
}

const THICKNESS = 4;

const isLevel = ({ values }: Series) => new Set(values).size === 1;

const bandColour = ({ isForecast }: Chart) => `${colourAt(isForecast ? 1 : 0).mark}${isForecast ? "40" : "2e"}`;

/** What the value scale must take in besides the series. */
export function guideNumbers({ guides = [], band }: Chart): number[] {
  const values = [...guides.flatMap((guide) => guide.values), ...(band ? [...band.low, ...band.high] : [])];
  return values.flatMap((value) => (value === null ? [] : Number(value)));
}

export function guideEntries(chart: Chart): Entry[] {
  const names = new Set(chart.guides?.map((guide) => guideLabel(guide, chart.panels[0]?.format ?? null)));
  const shape = chart.guides?.every(isLevel) ? "dashes" : "line";
  return [
    ...[...names].map((name): Entry => ({ name, colour: { mark: INK }, shape })),
    ...(chart.band ? [{ name: chart.band.name, colour: { mark: bandColour(chart) } }] : []),
  ];
}

/** A level guide is one dashed line, and any other a stroke across each place. `point` takes pixels along and a value. */
export function drawGuide(
  guide: Series,
  spans: readonly (readonly [from: number, to: number])[],
  point: (along: number, value: number) => Point,
): Item[] {
  const dashed = isLevel(guide);
  const strokes = dashed ? [[spans[0]?.[0] ?? 0, spans.at(-1)?.[1] ?? 0] as const] : spans;
  return strokes.flatMap(([from, to], place) => {
    const value = guide.values[place] ?? null;
    if (value === null) return [];
    const stroke = rule(point(from, Number(value)), point(to, Number(value)), INK, THICKNESS);
    // The edge keeps it visible over a dark bar.
    return [
      { ...stroke, colour: PAPER, thickness: THICKNESS + 6, dashed },
      { ...stroke, dashed },
    ];
  });
}

/**
 * Where a bar's value starts, in pixels past the bar's end, given how far past it each guide lies. Beside a guide it
 * would be taken for the guide's value, so it goes inside a bar that has the `room`.
 */
export function labelBesideGuides(guides: readonly number[], size: number, room: number) {
  const inset = Math.min(0, ...guides.filter((distance) => distance > -size)) - size;
  if (guides.length > 0 && room >= -inset) return { offset: inset, isInside: true };
  return { offset: Math.max(0, ...guides.filter((distance) => distance < size)), isInside: false };
}

export function drawGuides({ guides = [] }: Chart, { x, box, yOf }: Scales): Item[] {
  const reach = x.step * 0.47;
  const spans = x.pixels.map(
    (pixel) => [Math.max(box.left, pixel - reach), Math.min(box.right, pixel + reach)] as const,
  );
  return guides.flatMap((guide) => drawGuide(guide, spans, (along, value) => ({ x: along, y: yOf(value) })));
}

/** A forecast's band opens from the last actual, which is certain. */
export function drawBand(chart: Chart, { x, yOf }: Scales): Item[] {
  const { band } = chart;
  if (!band) return [];
  const origin = chart.isForecast ? band.low.findIndex((value) => value !== null) - 1 : -1;
  const pointAt = (side: readonly Value[], place: number): Point => {
    const value = place === origin ? chart.panels[0]?.series[0]?.values[place] : side[place];
    return { x: x.pixels[place] ?? 0, y: yOf(Number(value ?? NaN)) };
  };
  const stretches: number[][] = [[]];
  for (const place of x.pixels.keys()) {
    if (Number.isNaN(pointAt(band.low, place).y)) stretches.push([]);
    else stretches.at(-1)?.push(place);
  }
  return stretches
    .filter(({ length }) => length > 0)
    .map((places): Item => {
      const [low, high] = [places.map((at) => pointAt(band.low, at)), places.map((at) => pointAt(band.high, at))];
      const [bottom, top] = [low[0], high[0]];
      if (places.length === 1 && bottom && top) return rule(bottom, top, bandColour(chart), Math.min(x.step, 24));
      return { kind: "fill", outline: [...low, ...high.toReversed()], colour: bandColour(chart) };
    });
}
