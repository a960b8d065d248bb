import { expect, it } from "vitest";
import type { Evidence } from "../../src/facts/shape.ts";
import { stateFact } from "../../src/facts/state-fact.ts";
import { Writer } from "../../src/facts/writer.ts";
import { forecastResult } from "../../src/forecast/forecast-result.ts";
import { times } from "../charts/awkward-charts.ts";

/** Months from January 2023. An undefined amount has no row. */
function history(amounts: readonly (number | null | undefined)[], today: string, amount = "total"): Evidence {
  const rows = amounts.flatMap((value, at) =>
    value === undefined ? [] : [[new Date(Date.UTC(2023, at)).toISOString().slice(0, 10), value]],
  );
  const columns = [
    { role: "label" },
    { role: "measure", amount, adds: amount === "total" },
  ] as Evidence["shape"]["columns"];
  return {
    name: "r1",
    today,
    result: {
      columns: ["month", "sales"],
      types: ["date", "number"],
      formats: [{ style: "period", grain: "month" }, null],
      rows,
    },
    shape: { columns, filters: [], period: null, cut: null, grouped: true },
  };
}
const steady = times(16, () => 100);
const forecastOf = (evidence: Evidence, w = new Writer()) => forecastResult(evidence, { periods: 2 }, w);

it("leaves out a last month in which the data may stop, and estimates it instead", () => {
  const { result, reading } = forecastOf(history([...steady, 30], "2024-06-03"))["value"];
  expect(result.rows.map((row) => row.slice(0, 2))).toEqual(
    ["05", "06", "07", "08"].map((month) => [`2024-${month}-01`, "100"]),
  );
  expect(reading).toContain("Jan 2023 to Apr 2024");
});

it("starts where old data ends, and says so", () => {
  const old = history(steady, "2026-01-10");
  const { result, warnings } = forecastOf({ ...old, shape: { ...old.shape, reaches: "2024-04-30" } })["value"];
  expect([result.rows.map(([month]) => month), warnings]).toEqual([
    ["2024-05-01", "2024-06-01"],
    [expect.stringContaining("Apr 2024")],
  ]);
});

it("takes a month with no rows as zero for a sum, but never for an average", () => {
  const gap = steady.with(3, undefined);
  const [sum, average] = ["total", "average"].map((amount) => forecastOf(history(gap, "2024-05-10", amount))["value"]);
  expect([sum.result.forecast.actuals[3][1], average.result.forecast.actuals[3][1]]).toEqual([0, null]);
  expect([average.notes.join(), average.shape.forecast.total]).toEqual([
    expect.stringContaining("Apr 2023"),
    undefined,
  ]);
});

it("refuses several rows for a period", () => {
  const one = history(steady, "2024-05-10");
  const two = { ...one, result: { ...one.result, rows: [...one.result.rows, ...one.result.rows] } };
  expect(forecastOf(two)).toMatchObject({ code: "NOT_A_TIME_SERIES" });
});

it.each([
  ["en", "The forecast of sales from Jun 2024 to Jul 2024 is about 200"],
  ["de", "etwa 200"],
  ["fr", "environ 200"],
  ["es", "alrededor de 200"],
  ["pt", "cerca de 200"],
  ["ja", "≈ 200"],
])("says it in %s", (language, words) => {
  const [evidence, w] = [history(steady, "2024-05-10"), new Writer(language)];
  const stated = stateFact({ kind: "forecast" }, { ...evidence, ...forecastOf(evidence, w)["value"] }, w);
  expect(stated["value"]).toContain(words);
});

it("does not take for zero the months that a filter on the amounts left out", () => {
  const sifted = history([...steady, undefined, 100], "2024-07-03");
  const filters = [{ field: "sales", test: ">", negated: false, values: [50], ofGroups: true }] as const;
  expect(forecastOf({ ...sifted, shape: { ...sifted.shape, filters } })).toMatchObject({ code: "NOT_A_TIME_SERIES" });
});
