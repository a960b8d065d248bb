import type { Decimal } from "decimal.js";
import { Exact } from "../../src/core/format-value.ts";
import { tickLabels } from "../number-labels.ts";
import type { Format } from "../chart.ts";

export interface Range {
  readonly min: number;
  readonly max: number;
}

export interface ValueScale extends Range {
  readonly ticks: readonly { readonly value: number; readonly label: string }[];
}

interface ScaleOptions {
  readonly fromZero: boolean;
  /** The most steps that the values may span. Rounding outwards can add one more. */
  readonly steps: number;
}

const DURATION_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 10_800, 21_600, 43_200];
const DAY_SECONDS = 86_400;

/** Below this share of their size, values differ by little more than a float's rounding. */
const FLAT = 1e-12;

export function rangeOf(values: readonly number[]): Range {
  const finite = values.filter(Number.isFinite);
  if (finite.length === 0) return { min: 0, max: 0 };
  return { min: finite.reduce((a, b) => Math.min(a, b)), max: finite.reduce((a, b) => Math.max(a, b)) };
}

/** Round ticks that enclose the values. Zero is included when asked for, and when it is near anyway. */
export function valueScale(values: readonly number[], format: Format, options: ScaleOptions): ValueScale {
  const { min, max } = rangeOf(values);
  const size = Math.max(Math.abs(min), Math.abs(max));
  const spread = size === 0 ? 0 : (max - min) / size;
  const withZero = options.fromZero || spread > 0.6 || spread < FLAT;
  const low = new Exact(withZero ? Math.min(0, min) : min).toSignificantDigits(15);
  const high = new Exact(size === 0 ? 1 : withZero ? Math.max(0, max) : max).toSignificantDigits(15);

  const areWhole =
    format?.style !== "percent" && values.every((value) => Number.isNaN(value) || Number.isInteger(value));
  const rough = high.minus(low).div(options.steps);
  const step = roundStep(areWhole ? Exact.max(1, rough) : rough, format);
  const first = low.div(step).floor();
  const count = high.div(step).ceil().minus(first).toNumber() + 1;
  const ticks = Array.from({ length: count }, (_, index) => first.plus(index).times(step));
  const labels = tickLabels(ticks, format);
  return {
    ...rangeOf(ticks.map(Number)),
    ticks: ticks.map((tick, index) => ({ value: tick.toNumber(), label: labels[index] ?? "" })),
  };
}

function roundStep(rough: Decimal, format: Format): Decimal {
  if (format?.style === "duration" && rough.gte(1)) {
    const step = DURATION_STEPS.find((seconds) => rough.lte(seconds));
    return step ? new Exact(step) : roundStep(rough.div(DAY_SECONDS).ceil(), null).times(DAY_SECONDS);
  }
  const power = new Exact(10).pow(rough.e);
  const multiples = rough.e === 1 ? [1, 2, 2.5, 5] : [1, 2, 5];
  return power.times(multiples.find((multiple) => rough.lte(power.times(multiple))) ?? 10);
}

/** Maps a range onto pixels. */
export function projection({ min, max }: Range, start: number, end: number): (value: number) => number {
  return (value) => (max === min ? (start + end) / 2 : start + ((value - min) / (max - min)) * (end - start));
}
