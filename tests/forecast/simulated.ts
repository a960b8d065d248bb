// Seeded series of the kinds that businesses have, and the scores that the test and the benchmark share.
import { mean, sum } from "../../src/forecast/methods.ts";
import { LIKELY, predict } from "../../src/forecast/predict.ts";
import { usualRanges } from "../../src/forecast/usual-ranges.ts";
import { type Random, seededRandom } from "../../src/sample/random.ts";

const normal = (random: Random) =>
  Math.sqrt(-2 * Math.log(1 - random.fraction())) * Math.cos(2 * Math.PI * random.fraction());

function poisson(random: Random, rate: number): number {
  let count = 0;
  for (let time = -Math.log(1 - random.fraction()); time < rate; time -= Math.log(1 - random.fraction())) count++;
  return count;
}

/** Each makes one series, period by period, from a place in its seasonal pattern and its share of the way through. */
type Maker = (random: Random) => (pattern: number, progress: number) => number;

export const STEADY: Record<string, Maker> = {
  steady: (random) => (pattern) => 1_000 * pattern + 80 * normal(random),
  skewed: (random) => (pattern) => 1_000 * pattern * Math.exp(0.35 * normal(random)),
  "small counts": (random) => (pattern) => poisson(random, 8 * pattern),
  "closed at times": (random) => (pattern) => (pattern < 0.9 ? 0 : 1_000 * pattern * (1 + 0.1 * normal(random))),
  "heavy tails": (random) => (pattern) => 1_000 * pattern + (random.chance(0.05) ? 120 : 50) * normal(random),
};

export const MOVING: Record<string, Maker> = {
  growing: (random) => (pattern, progress) => (500 + 1_000 * progress) * pattern * (1 + 0.06 * normal(random)),
  compounding: (random) => (pattern, progress) => 500 * 3 ** progress * pattern * (1 + 0.05 * normal(random)),
  "no season": (random) => (_, progress) => 1_000 - 300 * progress + 60 * normal(random),
  "around zero": (random) => (pattern) => 1_000 * (pattern - 1) + 90 * normal(random),
  wandering(random) {
    let level = 1_000;
    return (pattern) => (level *= Math.exp(0.03 * normal(random))) * pattern * (1 + 0.04 * normal(random));
  },
  "level shift"(random) {
    const [when, by] = [random.fraction(), 0.7 + 0.6 * random.fraction()];
    return (pattern, progress) => 1_000 * (progress > when ? by : 1) * pattern * (1 + 0.06 * normal(random));
  },
};

export const CALENDARS = {
  "24 months, 6 ahead": { season: 12, length: 24, steps: 6 },
  "48 months, 6 ahead": { season: 12, length: 48, steps: 6 },
  "20 quarters, 4 ahead": { season: 4, length: 20, steps: 4 },
  "120 days, 14 ahead": { season: 7, length: 120, steps: 14 },
};

function seriesOf(maker: Maker, random: Random, season: number, length: number): number[] {
  const pattern = Array.from({ length: season }, () => 0.7 + 0.6 * random.fraction());
  const next = maker(random);
  return Array.from({ length }, (_, at) => next(pattern[at % season], at / length));
}

/** Forecasts the held-back end of `count` series of each kind. `ratio` is its error over seasonal naive's, both averaged. */
export function scoreForecasts(
  makers: readonly Maker[],
  calendars: readonly (typeof CALENDARS)[keyof typeof CALENDARS][],
  count: number,
  seed: number,
) {
  const random = seededRandom(seed);
  const scores = calendars.flatMap(({ season, length, steps }) =>
    makers.flatMap((maker) =>
      Array.from({ length: count }, () => {
        const series = seriesOf(maker, random, season, length + steps);
        const [history, outcomes] = [series.slice(0, length), series.slice(length)];
        const prediction = predict(history, season, steps, LIKELY);
        const holds = ({ low, high }, outcome: number) => Number(low <= outcome && outcome <= high);
        const size = mean(series.map(Math.abs)) || 1;
        return {
          covered: mean(outcomes.map((outcome, at) => holds(prediction.steps[at], outcome))),
          totalCovered: holds(prediction.total(0), sum(outcomes)),
          error: mean(outcomes.map((outcome, at) => Math.abs(outcome - prediction.steps[at].value))) / size,
          naive:
            mean(outcomes.map((outcome, at) => Math.abs(outcome - history[length - season + (at % season)]))) / size,
        };
      }),
    ),
  );
  const average = (key: keyof (typeof scores)[number]) => mean(scores.map((score) => score[key]));
  return {
    covered: average("covered"),
    totalCovered: average("totalCovered"),
    ratio: average("error") / average("naive"),
  };
}

/** The share of ordinary days that are called unusual, and of days that would be at `factor` times their amount. */
export function scoreAlerts(makers: readonly Maker[], { count, before, days, seed, factor = 0.5 }) {
  const random = seededRandom(seed);
  const scores = makers.flatMap((maker) =>
    Array.from({ length: count }, () => {
      const series = seriesOf(maker, random, 7, before + days);
      const ranges = usualRanges(series, 7, days);
      const firesAt = (times: number) =>
        mean(
          ranges.map(({ low, high }, at) =>
            Number(series[before + at] * times < low || series[before + at] * times > high),
          ),
        );
      return { falseAlarms: firesAt(1), caught: firesAt(factor) };
    }),
  );
  return {
    falseAlarms: mean(scores.map((score) => score.falseAlarms)),
    caught: mean(scores.map((score) => score.caught)),
  };
}
