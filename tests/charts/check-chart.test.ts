import { describe, expect, it } from "vitest";
import { AWKWARD_CHARTS, chartOf, check, table, times } from "./awkward-charts.ts";

const sales = table({ country: ["USA", "Canada"], revenue: [5, 3] });
const ab = ["a", "b"];
const names = (count) => times(count, (at) => `name ${at}`);
const ones = (count) => times(count, () => 1);
const PERCENT = { style: "percent" };

function expectRefusal(outcome, code, words) {
  expect(outcome).toMatchObject({ ok: false, code, message: expect.stringContaining(words) });
}

describe("refusals", () => {
  it.each([{ x: "contry" }, { y: ["contry"] }, { series: "contry" }])("lists the columns for %j", (spec) => {
    expectRefusal(
      check("bar", sales, spec),
      "CHART_COLUMN_NOT_IN_RESULT",
      '"country" and "revenue". Did you mean "country"?',
    );
  });

  it.each([
    ["text", "bar", table({ k: ab, v: ["1", "2"], n: [1, 2] }), 'Use a numeric column ("n")'],
    ["an id", "bar", table({ k: ab, v: [1, 2] }, [null, { style: "label" }]), "holds labels"],
    ["NaN", "line", table({ k: ab, v: [1, "NaN"] }), 'holds "NaN"'],
    ["a value beyond a float", "bar", table({ k: ab, v: [1, "1e400"] }), "cannot be drawn"],
    ["a scatter over names", "scatter", table({ k: ab, v: [1, 2] }), '"k" holds string values'],
  ])("does not draw %s as an amount", (_, type, result, words) => {
    expectRefusal(check(type, result, { y: ["v"] }), "CHART_COLUMN_NOT_NUMERIC", words);
  });

  it.each([
    [[], []],
    [["a"], [1]],
    [ab, [null, null]],
    [ab, [1, null]],
  ])("needs two values: %j %j", (k, v) => {
    expectRefusal(check("bar", table({ k, v }), { y: ["v"] }), "CHART_TOO_FEW_ROWS", "without a chart");
  });

  const days = times(401, (at) => new Date(at * 86_400_000).toISOString().slice(0, 10));
  it.each([
    ["a repeated x", "bar", table({ k: ["a", "a"], s: ab, v: [1, 2] }), {}, 'Set series to "s"'],
    [
      "namesakes",
      "bar",
      table({ k: ["a", "b", "a"], v: [3, 2, 1], k_id: [7, 8, 9] }),
      { y: ["v"] },
      '"k_id" in the label',
    ],
    ["a repeated null", "pie", table({ k: [null, null], v: [1, 2] }), {}, "More than one row"],
    ["one number spelled twice", "bar", table({ "id:number": ["1.0", "1.00"], v: [1, 2] }), {}, "More than one row"],
    [
      "one instant spelled twice",
      "line",
      table({ t: ["2025-01-01T01:00Z", "2025-01-01T02:00+01:00"], v: [1, 2] }),
      {},
      "More than one row",
    ],
    [
      "a repeated x and series",
      "line",
      table({ k: ["a", "a"], s: ["x", "x"], v: [1, 2] }),
      { series: "s" },
      '"s" = "x"',
    ],
    ["two columns of one name", "bar", { ...sales, columns: ["n", "n"] }, {}, "distinct alias"],
    ["a column used twice", "bar", sales, { y: ["revenue", "revenue"] }, "used twice"],
    ["series with several y", "bar", table({ k: ab, s: ab, v: [1, 2], w: [1, 2] }), { series: "s" }, "exactly one y"],
    ["a pie of two measures", "pie", table({ k: ab, v: [1, 2], w: [1, 2] }), {}, "one y column"],
    ["a negative slice", "pie", table({ k: ab, v: [5, -1] }), {}, "negative"],
    ["a pie of zeros", "pie", table({ k: ab, v: [0, 0] }), {}, "Every value is zero"],
    ["a pie of rates", "pie", table({ k: ab, v: [0.7, 0.6] }, [null, PERCENT]), {}, "add up to 130%"],
    ["nine slices", "pie", table({ k: names(9), v: ones(9) }), {}, "at most 8 slices"],
    ["nine series", "line", table({ k: names(9), s: names(9), v: ones(9) }), { series: "s" }, "at most 8 series"],
    ["61 bars", "bar", table({ k: names(61), v: ones(61) }), {}, "at most 60"],
    [
      "an essay on each bar",
      "bar",
      table({ k: names(40).map((name) => name.repeat(14)), v: ones(40) }),
      {},
      "3,000 characters",
    ],
    ["31 pairs of bars", "bar", table({ k: names(31), v: ones(31), w: ones(31) }), {}, "62 bars"],
    ["401 days of bars", "bar", table({ k: days, v: ones(401) }), {}, "Use a line chart"],
    ["a line through 61 names", "line", table({ k: names(61), v: ones(61) }), {}, "at most 60"],
    ["a null time on a line", "line", table({ k: ["2025-01", null], v: [1, 2] }), {}, "Filter it out"],
    [
      "a stack of two units",
      "stacked-bar",
      table({ k: ab, v: [1, 2], w: [1, 2] }, [null, null, PERCENT]),
      {},
      "different units",
    ],
    ["a hole in a stacked area", "area", table({ k: ab, v: [1, 2], w: [1, null] }), {}, "look like zero"],
    ["a negative in a stacked area", "area", table({ k: ab, v: [1, 2], w: [1, -1] }), {}, "negative"],
    ["four scales", "line", table({ k: ab, a: [1, 1], b: [1e2, 1], c: [1e4, 1], d: [1e6, 1] }), {}, "at most 3 panels"],
  ])("refuses %s", (_, type, result, spec, words) => {
    expectRefusal(check(type, result, spec), "CHART_SHAPE_MISMATCH", words);
  });
});

describe("what is drawn", () => {
  it("keeps cells exact and in order, and labels null and empty categories", () => {
    const wide = "1234567890123456789012345678.0123456789";
    const chart = chartOf("bar", table({ k: ["z", null, "", "a\nb"], v: [wide, 0, null, 2.5] }));
    expect(chart.x.labels).toEqual(["z", "(no value)", "(empty)", "a b"]);
    expect(chart.panels[0].series[0].values).toEqual([wide, 0, null, 2.5]);
  });

  it("pivots series, leaving a gap for a pair with no row", () => {
    const result = table({
      k: ["Jan", "Mar", "Jan", "Feb", "Mar"],
      s: ["a", "a", null, null, null],
      v: [1, 2, 3, 4, 5],
    });
    const chart = chartOf("line", result, { series: "s" });
    expect(chart.x.labels).toEqual(["Jan", "Feb", "Mar"]);
    expect(chart.panels[0].series).toEqual([
      { name: "a", values: [1, null, 2] },
      { name: "(no value)", values: [3, 4, 5] },
    ]);
  });

  it("finds a column whose case the database changed", () => {
    expect(chartOf("bar", sales, { y: ["Revenue"] }).panels[0].series[0].values).toEqual([5, 3]);
  });

  it("gives measures of another scale or unit their own panel", () => {
    const result = table({ k: ab, revenue: [900, 800], orders: [9, 7], cost: [500, 400], rate: [8, 7] }, [
      null,
      null,
      null,
      null,
      PERCENT,
    ]);
    expect(chartOf("line", result).panels.map(({ name }) => name)).toEqual(["Revenue and cost", "Orders", "Rate"]);
  });

  it("lets a scatter repeat x, names its points and owns up to those it cannot place", () => {
    const chart = chartOf("scatter", table({ x: [5, 2, 5, null], y: [1, 2, 3, 4], who: ["a", "b", "c", "d"] }));
    expect([chart.x.positions, chart.panels[0].series[0].values, chart.pointNames]).toEqual([
      [2, 5, 5],
      [2, 1, 3],
      ["b", "a", "c"],
    ]);
    expect(chart.notes).toEqual(["Not drawn: 1 point with a missing value."]);
  });

  it("names the parts that a stack lacks", () => {
    const chart = chartOf("stacked-bar", table({ k: ab, web: [1, 0], retail: [null, 2] }));
    expect(chart.notes).toEqual(["No data for Retail (a)."]);
  });

  it.each([
    ["total_revenue", "BillingCountry", "Total revenue by billing country"],
    ["NET_MRR", "CustomerID", "Net MRR by customer ID"],
    ["latency_ms", "plan", "Latency (ms) by plan"],
    ["SUM(i.Total)", "Name", "SUM(i.Total) by name"],
  ])("words %s and %s for people", (y, x, subtitle) => {
    expect(chartOf("bar", table({ [x]: ab, [y]: [1, 2] })).subtitle).toBe(subtitle);
  });
});

describe("alt text", () => {
  it("says once what the title and the subtitle both say", () => {
    const chart = chartOf("bar", table({ plan: ab, orders: [1, 2] }), { caption: "Orders by plan" });
    expect(chart.alt).toBe("Bar chart: Orders by plan. a: 1; b: 2.");
  });

  it("lists a small chart whole", () => {
    expect(chartOf("bar", table({ plan: ab, orders_per_customer: [2.5, null], n: [4, 10] })).alt).toBe(
      "Bar chart: A caption. Orders per customer and N by plan. Orders per customer: a: 2.5; b: no data. N: a: 4; b: 10.",
    );
  });

  it("gives the ends and extremes of a long series", () => {
    const chart = chartOf(
      "line",
      table({ year: times(20, (at) => 2000 + at), n: times(20, (at) => 100 - (at - 5) ** 2) }),
    );
    expect(chart.alt).toContain("From 2000 to 2019. Highest 100 (2005), lowest -96 (2019); starts at 75, ends at -96.");
  });

  it("counts the series that it has no room for", () => {
    const long = (at) => `${at} ${"long ".repeat(30)}`;
    const result = table({
      k: times(16, (at) => long(at % 2)),
      s: times(16, (at) => long(at >> 1)),
      v: times(16, (at) => at),
    });
    const { alt } = chartOf("bar", result, { series: "s", caption: "c".repeat(200) });
    expect(alt).toMatch(/And \d more series\.$/);
    expect(alt.length).toBeLessThan(1_000);
  });
});

it.each(Object.keys(AWKWARD_CHARTS))("%s is plain data", (name) => {
  const chart = AWKWARD_CHARTS[name]();
  expect(JSON.parse(JSON.stringify(chart))).toStrictEqual(chart);
});
