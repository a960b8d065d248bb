import { describe, expect, it } from "vitest";
import { checkChart } from "../../charts/check-chart.ts";
import { layOut } from "../../charts/draw/lay-out.ts";
import { heatAt } from "../../charts/draw/theme.ts";
import { AWKWARD_CHARTS, chartOf, check, table, times } from "./awkward-charts.ts";

const PERCENT = { style: "percent" };
const itemsOf = (chart, kind) => layOut(chart, 1_200).items.filter((item) => item.kind === kind);
const textsOf = (chart) => itemsOf(chart, "text").map(({ text }) => text);
const steps = (...amounts) => table({ step: amounts.map((_, at) => `Step ${at}`), "amount:number": amounts });
const months = (...revenue) => table({ month: revenue.map((_, at) => `2025-0${at + 1}`), revenue });
const byCohort = { y: ["kept"], series: "cohort" };

describe("a heatmap", () => {
  const cohorts = table({
    age: [2, 0, 0, 1],
    cohort: ["2025-01", "2025-04", "2025-01", "2025-03"],
    kept: [10, 90, 50, 0],
  });

  it("puts each cell under its column and beside its row, in order, and leaves absent ones blank", () => {
    const chart = chartOf("heatmap", cohorts, byCohort);
    expect(chart.panels[0].series).toEqual([
      { name: "Jan 2025", values: [50, null, 10] },
      { name: "Feb 2025", values: [null, null, null] },
      { name: "Mar 2025", values: [null, 0, null] },
      { name: "Apr 2025", values: [90, null, null] },
    ]);
    const centre = (content) => {
      const { at, width } = itemsOf(chart, "text").find(({ text }) => text === content);
      return { x: Math.round(at.x + width / 2), y: at.y };
    };
    expect(centre("10")).toEqual({ x: centre("2").x, y: centre("Jan 2025").y });
    const colours = itemsOf(chart, "fill")
      .slice(0, 4)
      .map(({ colour }) => colour);
    expect(colours).toEqual([50, 10, 0, 90].map((value) => heatAt(value / 90, false).mark));
    expect(textsOf(chart)).toContain("A blank cell means no data, not zero.");
  });

  it("names every row and column of 36 by 36, each differently", () => {
    const scene = itemsOf(AWKWARD_CHARTS["heatmap-36-named"](), "text");
    expect(new Set(scene.filter(({ upright }) => upright).map(({ text }) => text)).size).toBe(36);
    expect(textsOf(AWKWARD_CHARTS["heatmap-36"]()).filter((text) => /^\w{3} 202\d\*?$/.test(text))).toHaveLength(36);
  });
});

it("gives each step of a funnel its conversion, in the picture and in the alt text", () => {
  const chart = chartOf("funnel", steps(200, 50, 10));
  const said = ["25% of the step before", "20% of the step before", "First step to last: 5%"];
  expect(textsOf(chart)).toEqual(expect.arrayContaining(said));
  for (const words of said) expect(chart.alt).toContain(words);
});

it("reads a funnel's or a bridge's steps from the columns of one row", () => {
  const row = table({ opening: [100], new: [30], churned: [-10], closing: [120] });
  const { x, panels } = chartOf("bridge", row, { x: undefined, y: row.columns });
  expect([x["labels"], panels[0].series[0].values]).toEqual([
    ["Opening", "New", "Churned", "Closing"],
    [100, 30, -10, 120],
  ]);
});

it("signs a bridge's steps, and forgives only what rounding to cents explains", () => {
  expect(textsOf(chartOf("bridge", steps(100, 30, null, -10, 120)))).toEqual(
    expect.arrayContaining(["+30", "no data", "−10"]),
  );
  expect(check("bridge", steps("50000.01", "10.01", "50010.01")).ok).toBe(true);
  expect(check("bridge", steps("50000.01", "10.01", "50010.11")).ok).toBe(false);
  expect(check("bridge", steps(10, 3, 14)).ok).toBe(false);
});

it("draws a target at its value, on a scale that takes it in", () => {
  const chart = chartOf("line", months(10, 20, 15), { target: 60 });
  const line = itemsOf(chart, "rule").findLast(({ dashed }) => dashed);
  expect(line.from.y).toBe(itemsOf(chart, "text").find(({ text }) => text === "60").at.y);
  expect(chart.alt).toContain("Target: 60.");
  expect(textsOf(chartOf("bar", months(1e4, 2e4), { target: 12_345 }))).toContain("Target: 12,345");
});

it.each([
  ["a rise", months(80, 100), [], "Feb 2025: 100, +25% vs Jan 2025 (80)."],
  ["an unfinished end", months(100, 80, 5), ["2025-03"], "Feb 2025: 80, −20% vs Jan 2025 (100)."],
  ["a loss before", months(-5, 20), [], "Feb 2025: 20, +25 vs Jan 2025 (-5)."],
  ["a gap before", months(5, null, 20), [], "Mar 2025: 20. "],
  ["rates", { ...months(0.2, 0.25), formats: [null, PERCENT] }, [], "Feb 2025: 25%, +5 pts vs Jan 2025 (20%)."],
])("heads a trend with its latest whole period, given %s", (_, result, cells, words) => {
  const unfinished = cells.map((cell) => ({ column: 0, cell, label: cell, cause: "clock" }));
  expect(chartOf("headline", { ...result, unfinished }).alt).toContain(`by month. ${words}`);
});

it("words a funnel in the answer's language", () => {
  const outcome = checkChart({ type: "funnel", x: "step", y: ["amount"], caption: "Trichter" }, steps(8, 1), "de");
  expect(outcome.ok && textsOf(outcome.value)).toContain("12,5\u00A0% des vorigen Schritts");
});

it.each([
  ["heatmap", "no series", months(1, 2), {}, "series for its rows"],
  ["heatmap", "a repeated pair", table({ age: [1, 1], cohort: ["a", "a"], kept: [1, 2] }), byCohort, "repeats"],
  [
    "heatmap",
    "38 columns",
    table({ age: times(38, Number), cohort: times(38, () => "a"), kept: times(38, Number) }),
    byCohort,
    "at most 37",
  ],
  ["funnel", "a step that grows", steps(5, 9), {}, '"Step 1" is larger'],
  ["funnel", "a null", steps(5, null, 1), {}, "no missing or negative step"],
  ["funnel", "one row", steps(5), {}, "needs two rows"],
  ["funnel", "a target", steps(5, 1), { target: 3 }, "no target line"],
  ["bridge", "unsigned falls", steps(100, 30, 10, 120), {}, "add up to 140, but the last row is 120"],
  ["bridge", "no step", steps(100, 100), {}, "at least one step"],
  ["headline", "no time", steps(1, 2), {}, "over a time x"],
  ["bar", "a target of text", table({ k: ["a", "b"], v: [1, 2], t: ["x", "y"] }), { target: "t" }, "not amounts"],
  [
    "line",
    "a target for each series",
    table({ k: ["a", "a"], s: ["p", "q"], v: [1, 2], t: [3, 4] }),
    { y: ["v"], series: "s", target: "t" },
    "one line",
  ],
])("refuses a %s with %s", (type, _, result, spec, words) => {
  expect(check(type, result, spec)).toMatchObject({ ok: false, message: expect.stringContaining(words) });
});
