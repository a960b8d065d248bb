import * as culori from "culori";
import { expect, it } from "vitest";
import { colourAt, heatAt, PAPER } from "../../charts/draw/theme.ts";
import { LIMITS } from "../../charts/limits.ts";
import { times } from "./awkward-charts.ts";

const COLOURS = times(LIMITS.series, colourAt);
const DARK_PAPER = "#17191d";
const distance = culori.differenceCiede2000();

/** What the console's style sheet does to a picture in dark mode. */
const FILTERS = [
  culori.filterInvert(1),
  culori.filterHueRotate(180),
  culori.filterSaturate(1.15),
  culori.filterBrightness(1.1),
];
const darkened = (colour) =>
  culori.blend([DARK_PAPER, FILTERS.reduce((each, filter) => culori.clampRgb(filter(each)), colour)], "screen");

/** Machado's matrices are for linear light, and culori applies them to whatever it is given. */
const seenWith = (filter) => (colour) => ({
  ...culori.clampRgb(filter({ ...culori.lrgb(colour), mode: "rgb" })),
  mode: "lrgb",
});

const EYES = {
  "full colour vision": [(colour) => colour, 21],
  protanopia: [seenWith(culori.filterDeficiencyProt(1)), 14],
  deuteranopia: [seenWith(culori.filterDeficiencyDeuter(1)), 14],
  tritanopia: [seenWith(culori.filterDeficiencyTrit(1)), 14],
} as const;

it.each(Object.entries(EYES))(
  "keeps every pair of series apart for %s, on white and in dark mode",
  (_, [see, least]) => {
    for (const show of [culori.rgb, darkened]) {
      const seen = COLOURS.map(({ mark }) => see(show(mark)));
      const distances = seen.flatMap((colour, at) => seen.slice(0, at).map((other) => distance(colour, other)));
      expect(Math.min(...distances)).toBeGreaterThanOrEqual(least);
    }
  },
);

it("gives every series more than the contrast of 3 that a mark needs, in dark mode", () => {
  expect(Math.min(...COLOURS.map(({ mark }) => culori.wcagContrast(darkened(mark), DARK_PAPER)))).toBeGreaterThan(3.3);
});

it("gives text a contrast of 4.5 beside a mark and on it, and of 3 in a heatmap's cell", () => {
  const cells = [false, true].flatMap((isNegative) => times(101, (depth) => heatAt(depth / 100, isNegative)));
  const least = (pairs) => Math.min(...pairs.map(([text, ground]) => culori.wcagContrast(text, ground)));
  expect(
    least(
      COLOURS.flatMap(({ text, mark, over }) => [
        [text, PAPER],
        [over, mark],
      ]),
    ),
  ).toBeGreaterThanOrEqual(4.5);
  expect(least(cells.map(({ mark, over }) => [over, mark]))).toBeGreaterThanOrEqual(3);
});
