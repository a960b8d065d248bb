import { expect, it } from "vitest";
import { heatmapTable, pivotOf } from "../../src/messages/pivot.ts";
import { tableOf } from "../../src/messages/result-parts.ts";
import { table } from "../charts/awkward-charts.ts";

const cohorts = table(
  {
    "cohort:date": ["2025-02-01", "2025-01-01", "2025-01-01", "2025-01-01", "2025-02-01"],
    age: [10, 2, 10, 1, 1],
    kept: [0.25, 0.5, 0, 1, 0.75],
  },
  [{ style: "period", grain: "month" }, null, { style: "percent" }],
);
const gridOf = (part) => [part.columns.map(({ label }) => label), ...part.rows];

it("lays two dimensions out as a grid, in order, and tells an absent pair from a zero", () => {
  expect(gridOf(pivotOf(cohorts, "en", "age"))).toEqual([
    ["Kept: Cohort ↓ Age →", "1", "2", "10"],
    ["Jan 2025", "100%", "50%", "0%"],
    ["Feb 2025", "75%", "–", "25%"],
  ]);
  expect(gridOf(pivotOf(cohorts, "en"))[0]).toEqual(["Kept: Age ↓ Cohort →", "Jan 2025", "Feb 2025"]);
});

it("pivots the columns that a heatmap draws, and leaves out the rest", () => {
  const rows = cohorts.rows.map((row) => [7, ...row]);
  const wider = {
    columns: ["size", ...cohorts.columns],
    types: ["number", ...cohorts.types],
    formats: [null, ...cohorts.formats],
    rows,
  };
  const spec = { type: "heatmap" as const, x: "Age", y: ["kept"], series: "cohort", caption: "Kept" };
  expect(heatmapTable(wider, spec, "en")).toEqual(pivotOf(cohorts, "en", "age"));
});

it("shows a forecast's rounded amounts without cents", () => {
  const result = table({ forecast: ["486000", 1_000] }, [{ style: "currency", currency: "USD" }]);
  const forecast = { measure: "Revenue", level: 0.8, actuals: [] };
  expect(
    tableOf({ ...result, forecast }, "de")
      .rows.flat()
      .join(),
  ).toMatch(/^486\.000\s\$,1\.000\s\$$/);
});

it.each([
  ["two amounts", { country: ["a", "b", "c", "d"], orders: [1, 1, 2, 2], revenue: [5, 6, 7, 8] }],
  ["a pair twice", { a: ["p", "p", "q", "q"], b: ["x", "x", "x", "y"], n: [1, 2, 3, 4] }],
  ["text in the cells", { a: ["p", "p", "q", "q"], b: ["x", "y", "x", "y"], n: ["1", "2", "3", "4"] }],
])("leaves a result with %s as it is", (_, columns) => {
  expect(pivotOf(table(columns), "en")).toBeNull();
});
