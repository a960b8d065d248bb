import { expect, it } from "vitest";
import { layOut } from "../../charts/draw/lay-out.ts";
import { withEndsNamed } from "../../src/facts/name-periods.ts";
import type { Shape } from "../../src/facts/shape.ts";
import { Writer } from "../../src/facts/writer.ts";
import { chartOf, check, table, times } from "./awkward-charts.ts";

const PERCENT = { style: "percent" };
const parts = (before, after, member = ["West", "All others"]) => table({ member, before, after });
const textsOf = (chart) => layOut(chart, 1_200).items.flatMap((item) => (item.kind === "text" ? item.text : []));

it("steps from one total to the other, exactly", () => {
  const { x, panels } = chartOf("waterfall", parts([0.1, 0.2], [0.4, 0.1]));
  expect(x).toMatchObject({ labels: ["Before", "West", "All others", "After"] });
  expect(panels[0].series[0].values).toEqual(["0.3", "0.3", "-0.1", "0.5"]);
});

it("signs its steps, and says when the totals' bars are cut", () => {
  expect(textsOf(chartOf("waterfall", parts([50, 50], [10, 60])))).toEqual(expect.arrayContaining(["−40", "+10"]));
  expect(textsOf(chartOf("waterfall", parts([50, 50], [10, 60]))).join(" ")).not.toContain("zero");
  expect(textsOf(chartOf("waterfall", parts([50, 950], [40, 951]))).join(" ")).toContain("does not start at zero");
});

it.each([
  ["one y", table({ member: ["a", "b"], change: [1, 2] }), "the earlier and the later column"],
  ["a null", parts([1, null], [2, 3]), "missing value"],
  ["a repeated part", parts([1, 2], [2, 3], ["a", "a"]), "repeats"],
  ["a row that is the whole", parts([1, 2], [2, 3], ["a", "Overall"]), "not parts that add up"],
  ["rates", { ...parts([0.1, 0.2], [0.2, 0.3]), formats: [null, PERCENT, PERCENT] }, "not parts that add up"],
  [
    "21 rows",
    parts(
      times(21, () => 1),
      times(21, () => 2),
      times(21, (at) => `m${at}`),
    ),
    "at most 20",
  ],
  [
    "contributions that fall short",
    table({ member: ["a", "Overall"], before: [1, 5], after: [2, 9], contribution: [3, 4] }),
    "must add up to its change",
  ],
])("refuses %s", (_, result, words) => {
  expect(check("waterfall", result)).toMatchObject({ ok: false, message: expect.stringContaining(words) });
});

it("names its ends by their periods, where it leads from a figure's earlier value to the figure", () => {
  const measure = { role: "measure" } as const;
  const shape: Shape = {
    columns: [{ role: "label" }, measure, { ...measure, earlier: { column: 1, unit: "month" } }],
    period: { from: "2025-03-01T00:00:00", to: "2025-04-01T00:00:00" },
    filters: [],
    cut: null,
    grouped: true,
  };
  const ends = (y) => chartOf("waterfall", withEndsNamed(parts([1, 2], [4, 1]), shape, y, new Writer())).x;
  expect(ends(["before", "after"])).toMatchObject({ labels: ["Feb 2025", "West", "All others", "Mar 2025"] });
  expect(ends(["after", "before"])).toMatchObject({ labels: ["Before", "West", "All others", "After"] });
});
