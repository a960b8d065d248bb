import { expect, it } from "vitest";
import { checkChart } from "../../charts/check-chart.ts";
import { layOut } from "../../charts/draw/lay-out.ts";

const MONTHS = ["2025-01-01", "2025-02-01", "2025-03-01"];

function drawn(type, months = MONTHS, amounts = [5, 7, 2], period = {}) {
  const result = {
    columns: ["month", "revenue"],
    types: ["date", "number"],
    rows: months.map((month, at) => [month, amounts[at]]),
    unfinished: [{ column: 0, cell: "2025-03-01", label: "Mar 2025", cause: "clock", ...period }],
  };
  const chart = checkChart({ type, x: "month", y: ["revenue"], caption: "Revenue" }, result).value;
  const { items } = layOut(chart, 1_200);
  const words = items.flatMap((item) => (item.kind === "text" ? item.text : [])).join(" ");
  return { alt: chart.alt, words, dataset: items.find(({ kind }) => kind === "marks").config.data.datasets[0] };
}

it("draws the unfinished bar alone pale and outlined, and names it", () => {
  const { alt, words, dataset } = drawn("bar");
  expect(dataset.borderWidth.map(Boolean)).toEqual([false, false, true]);
  expect(new Set(dataset.backgroundColor).size).toBe(2);
  expect(alt).toContain("Feb 2025: 7; Mar 2025, unfinished: 2");
  expect(words).toContain("Unfinished: Mar 2025.");
});

it.each(["line", "area"])("dashes the last stretch alone of a chart of type %s", (type) => {
  const { segment } = drawn(type).dataset;
  expect([1, 2].map((p1DataIndex) => segment.borderDash({ p1DataIndex }) !== undefined)).toEqual([false, true]);
});

it("marks it in its name where periods are ranked", () => {
  expect(drawn("bar", [MONTHS[1], MONTHS[2], MONTHS[0]], [9, 5, 1]).alt).toContain("Mar 2025 (unfinished): 5");
});

const CUT = { cell: MONTHS[0], label: "Jan 2025", cause: "filter" };

it.each(["line", "bar"])("names a period that a filter cut in a %s chart, which will not change", (type) => {
  const { words } = drawn(type, MONTHS, [2, 7, 6], CUT);
  expect(words).toContain("Only partly within the dates asked for: Jan 2025.");
  expect(words).not.toMatch(/Unfinished|may yet change/);
});

it("marks a first period that a filter cut", () => {
  expect(drawn("bar", MONTHS, [2, 7, 6], CUT).alt).toContain("Jan 2025, in part: 2");
  const { segment } = drawn("line", MONTHS, [2, 7, 6], CUT).dataset;
  const dashes = [0, 1].map((at) => segment.borderDash({ p0DataIndex: at, p1DataIndex: at + 1 }));
  expect(dashes.map(Boolean)).toEqual([true, false]);
});
