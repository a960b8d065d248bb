import type { ForecastMethod } from "../facts/shape.ts";
import { type Estimator, mean, METHODS, sum } from "./methods.ts";

export interface Estimate {
  readonly value: number;
  readonly low: number;
  readonly high: number;
}

export interface Prediction {
  readonly method: ForecastMethod;
  /** The history was long enough to try the seasonal methods. */
  readonly triedSeasons: boolean;
  /** What the method missed by in the backtest, as a share of what happened. */
  readonly error: number;
  /** One for each period ahead. */
  readonly steps: readonly Estimate[];
  /** For the sum of the periods from this index of `steps` on. */
  total(from: number): Estimate;
}

/** Intervals, by the share of outcomes that they should hold and the normal quantile that gives it. */
export const LIKELY = { level: 0.8, z: 1.2816 } as const;
export const USUAL = { level: 0.999, z: 3.2905 } as const;

const SHORTEST_HISTORY = 12;
/** The backtest reaches the furthest period from at least this many starting points, and starts from at most that many. */
const FEWEST_TRIALS = 4;
const MOST_TRIALS = 90;
/** Errors are taken between logarithms, after adding this multiple of the mean. A large one leaves them as they are. */
const SHIFTS = [1_000, 1, 0.25, 0.02];

interface Trial {
  readonly estimate: number;
  readonly actual: number;
}

/** How many periods of history it takes to look so many ahead. */
export function historyNeeded(steps: number): number {
  return Math.max(SHORTEST_HISTORY, 2 * steps);
}

/**
 * Replays the past with each method, each time from only what was known by then, and goes on with the one that missed by
 * least. Its intervals come from those same misses. `history` has no gaps, and is at least `historyNeeded` long.
 * Calls for a history that only grows may share `fitted`.
 */
export function predict(
  history: readonly number[],
  season: number,
  steps: number,
  { z }: { z: number },
  fitted = new Map<string, Estimator>(),
): Prediction {
  const lastStart = history.length - steps - FEWEST_TRIALS + 1;
  const triedSeasons = season > 1 && season + 2 <= lastStart;
  const first = Math.max(
    triedSeasons ? season + 2 : 0,
    Math.floor(history.length / 3),
    history.length - MOST_TRIALS - steps,
  );
  const floor = history.every((value) => value >= 0) ? 0 : -Infinity;
  const estimatesFrom = (method: ForecastMethod, known: number) => {
    const key = `${method} ${known}`;
    const estimator = fitted.get(key) ?? METHODS[method].fit(history.slice(0, known), season);
    fitted.set(key, estimator);
    return Array.from({ length: steps }, (_, at) => Math.max(floor, estimator(at + 1)));
  };

  const backtests = (Object.keys(METHODS) as ForecastMethod[])
    .filter((method) => triedSeasons || !METHODS[method].isSeasonal)
    .map((method) => {
      const runs = history.slice(first).map((_, at) => {
        const estimates = estimatesFrom(method, first + at);
        const actuals = history.slice(first + at, first + at + steps);
        return actuals.map((actual, step): Trial => ({ actual, estimate: estimates[step] ?? 0 }));
      });
      return { method, runs, missed: sum(runs.flat().map(({ actual, estimate }) => Math.abs(actual - estimate))) };
    });
  const { method, runs, missed } = backtests.reduce((best, each) => (each.missed < best.missed ? each : best));

  const scale = floor === 0 ? scaleFor(telling(runs.flat())) : PLAIN;
  const spreadOf = (trials: readonly Trial[]) =>
    Math.sqrt(mean(telling(trials).map(({ actual, estimate }) => (scale.to(actual) - scale.to(estimate)) ** 2)));
  // Trials that reach far overlap, so they count for fewer than they are.
  const reachOf = (trials: readonly Trial[], step: number) =>
    spreadOf(trials) * studentised(z, Math.max(2, telling(trials).length / Math.sqrt(step)));
  const around = (value: number, reach: number, times = 1): Estimate => ({
    value: value * times,
    low: Math.max(floor, scale.from(scale.to(value) - reach)) * times,
    high: scale.from(scale.to(value) + reach) * times,
  });

  const estimates = estimatesFrom(method, history.length);
  const reaches = estimates.map((_, at) =>
    reachOf(
      runs.flatMap((run) => run[at] ?? []),
      at + 1,
    ),
  );
  return {
    method,
    triedSeasons,
    error: missed && missed / sum(runs.flat().map(({ actual }) => Math.abs(actual))),
    // A later period is never surer than an earlier one.
    steps: estimates.map((value, at) => around(value, Math.max(...reaches.slice(0, at + 1)))),
    total(from) {
      const trials = runs
        .filter(({ length }) => length === steps)
        .map((run) => run.slice(from))
        .map((run) => ({
          actual: mean(run.map(({ actual }) => actual)),
          estimate: mean(run.map(({ estimate }) => estimate)),
        }));
      return around(mean(estimates.slice(from)), reachOf(trials, steps ** 2), steps - from);
    },
  };
}

/** Without the days on which a shop is known to be closed, whose perfect record would narrow the interval of the others. */
function telling(trials: readonly Trial[]): readonly Trial[] {
  const open = trials.filter(({ actual, estimate }) => actual !== 0 || estimate !== 0);
  return open.length > 0 ? open : trials;
}

const PLAIN = { to: (value: number) => value, from: (value: number) => value };

/** The scale on which the misses look most like one normal spread: errors may grow with the amount, and lean upwards. */
function scaleFor(trials: readonly Trial[]): typeof PLAIN {
  const size = mean(trials.map(({ actual }) => actual));
  if (size === 0) return PLAIN;
  const scales = SHIFTS.map((multiple) => {
    const shift = multiple * size;
    const to = (value: number) => Math.log(value + shift);
    const variance = mean(trials.map(({ actual, estimate }) => (to(actual) - to(estimate)) ** 2));
    const unlikeliness = Math.log(variance) / 2 + mean(trials.map(({ actual }) => to(actual)));
    return { to, from: (value: number) => Math.exp(value) - shift, unlikeliness };
  });
  return scales.reduce((best, scale) => (scale.unlikeliness < best.unlikeliness ? scale : best));
}

/** Student's t for a normal quantile, by the first terms of its Cornish-Fisher expansion. */
function studentised(z: number, freedom: number): number {
  return z + (z ** 3 + z) / (4 * freedom) + (5 * z ** 5 + 16 * z ** 3 + 3 * z) / (96 * freedom ** 2);
}
