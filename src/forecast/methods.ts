import type { ForecastMethod } from "../facts/shape.ts";

/** Gives the estimate for so many periods past the end of the history that it was fitted to. */
export type Estimator = (step: number) => number;

/** `season` is the number of periods after which a pattern may repeat. */
type Method = (history: readonly number[], season: number) => Estimator;

/** How a period's place in its season moves it from the trend: by a factor where nothing is negative, or else by an amount. */
interface Pattern {
  readonly trend: readonly number[];
  readonly effects: readonly { readonly times: number; readonly plus: number }[];
}

/** How far the level moves towards each surprise, and what share of that move the slope takes on. */
const LEVEL_GAINS = [0.03, 0.15, 0.4, 0.9];
const SLOPE_SHARES = [0, 0.15];
/** A trend fades a little in each period, since few last. */
const DAMPING = 0.99;
/** The level starts from the mean of this many periods. */
const RUN_IN = 6;
const NO_EFFECT = { times: 1, plus: 0 };

/** Simplest first, since the first of equals is chosen. */
export const METHODS: Record<ForecastMethod, { readonly isSeasonal: boolean; readonly fit: Method }> = {
  level: { isSeasonal: false, fit: (history) => smoothed(history, { trend: history, effects: [NO_EFFECT] }, false) },
  trend: { isSeasonal: false, fit: (history) => smoothed(history, { trend: history, effects: [NO_EFFECT] }, true) },
  "seasonal-naive": {
    isSeasonal: true,
    fit: (history, season) => (step) => history.at(((step - 1) % season) - season) ?? 0,
  },
  "seasonal-level": {
    isSeasonal: true,
    fit: (history, season) => smoothed(history, patternOf(history, season), false),
  },
  "seasonal-trend": { isSeasonal: true, fit: (history, season) => smoothed(history, patternOf(history, season), true) },
};

export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);
export const mean = (values: readonly number[]) => sum(values) / values.length;

/** Exponential smoothing around a fixed pattern, with the gains that would have been least surprised by the history. */
function smoothed(history: readonly number[], { trend, effects }: Pattern, hasSlope: boolean): Estimator {
  const effectAt = (at: number) => effects[at % effects.length] ?? NO_EFFECT;
  const drift = hasSlope ? slopeOf(trend) : 0;
  const runIn = trend.slice(0, RUN_IN);
  const fits = LEVEL_GAINS.flatMap((gain) =>
    (hasSlope ? SLOPE_SHARES : [0]).map((share) => {
      let level = mean(runIn) - (drift * (runIn.length + 1)) / 2;
      let slope = drift;
      let loss = 0;
      for (let at = 0; at < history.length; at++) {
        const { times, plus } = effectAt(at);
        const surprise = (history[at] ?? 0) - ((level + slope) * times + plus);
        // A period that is always quiet says little about the level, and dividing by its factor would magnify its noise.
        const move = (gain * surprise) / Math.max(1, times);
        level += slope + move;
        slope += share * move;
        loss += surprise * surprise;
      }
      return { level, slope, loss };
    }),
  );
  const { level, slope } = fits.reduce((best, fit) => (fit.loss < best.loss ? fit : best));
  return (step) => {
    const { times, plus } = effectAt(history.length - 1 + step);
    return (level + (slope * (1 - DAMPING ** step)) / (1 - DAMPING)) * times + plus;
  };
}

/** Of the least-squares line. */
function slopeOf(values: readonly number[]): number {
  const middle = (values.length - 1) / 2;
  return (
    values.reduce((total, value, at) => total + value * (at - middle), 0) / ((values.length ** 3 - values.length) / 12)
  );
}

/** Classical decomposition. It needs a season and two periods more. */
function patternOf(history: readonly number[], season: number): Pattern {
  let running = sum(history.slice(0, season - 1));
  const means = history.slice(season - 1).map((value, at) => (running += value - (history[at - 1] ?? 0)) / season);
  const slope = ((means.at(-1) ?? 0) - (means[0] ?? 0)) / (means.length - 1);
  // Each mean stands for the middle of its periods, which leaves half a season at each end to the average slope.
  const trend = history.map((_, at) => {
    const place = at - (season - 1) / 2;
    const within = Math.max(0, Math.min(means.length - 1, place));
    return ((means[Math.floor(within)] ?? 0) + (means[Math.ceil(within)] ?? 0)) / 2 + (place - within) * slope;
  });
  const isProportional = history.every((value) => value >= 0) && sum(trend) > 0;
  const effects = Array.from({ length: season }, (_, place) => {
    let [actual, expected, count] = [0, 0, 0];
    for (let at = place; at < history.length; at += season, count++) {
      actual += history[at] ?? 0;
      expected += trend[at] ?? 0;
    }
    return isProportional && expected > 0
      ? { times: actual / expected, plus: 0 }
      : { times: 1, plus: (actual - expected) / count };
  });
  return { trend, effects };
}
