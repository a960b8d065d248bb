import { expect, it } from "vitest";
import { LIKELY, predict } from "../../src/forecast/predict.ts";
import { usualRanges } from "../../src/forecast/usual-ranges.ts";
import { times } from "../charts/awkward-charts.ts";
import { CALENDARS, MOVING, scoreAlerts, scoreForecasts, STEADY } from "./simulated.ts";

const WEEK = [100, 120, 110, 130, 90, 20, 10];

it("covers 72% to 88% of outcomes with its 80% interval, and beats seasonal naive", () => {
  const makers = Object.values({ ...STEADY, ...MOVING });
  const { covered, totalCovered, ratio } = scoreForecasts(makers, Object.values(CALENDARS), 8, 7);
  for (const share of [covered, totalCovered]) expect(Math.abs(share - 0.8)).toBeLessThanOrEqual(0.08);
  expect(ratio).toBeLessThan(0.85);
}, 120_000);

it("calls at most 1 steady day in 100 unusual, and most halved ones where the noise is small", () => {
  const days = { count: 8, before: 28, days: 100, seed: 7 };
  for (const maker of Object.values(STEADY)) expect(scoreAlerts([maker], days).falseAlarms).toBeLessThanOrEqual(0.01);
  expect(scoreAlerts([STEADY["steady"]], days).caught).toBeGreaterThan(0.8);
}, 120_000);

it.each([
  ["level", times(20, () => 5), 1, [5, 5]],
  ["trend", times(20, (at) => 100 - 10 * at), 1, [-100, -110]],
  ["seasonal-naive", times(31, (at) => WEEK[at % 7]), 7, [130, 90]],
])("picks %s where that is all there is", (method, history, season, expected) => {
  const prediction = predict(history, season, 2, LIKELY);
  expect([prediction.method, prediction.steps.map(({ value }) => Math.round(value))]).toEqual([method, expected]);
});

it("never estimates below zero what has never been", () => {
  const { steps } = predict(
    times(20, (at) => 195 - 10 * at + (at % 3)),
    1,
    6,
    LIKELY,
  );
  expect(steps.at(-1)).toMatchObject({ value: 0, low: 0 });
});

it("still sees an outage a week after another", () => {
  const days = times(70, (at) => (at === 60 || at === 67 ? 0 : WEEK[at % 7] + (at % 5)));
  const odd = usualRanges(days, 7, 14).flatMap(({ low, high }, at) =>
    days[56 + at] < low || days[56 + at] > high ? 56 + at : [],
  );
  expect(odd).toEqual([60, 67]);
});
