import { checkChart } from "../../charts/check-chart.ts";

/** A result from `{ "name:type": cells }`. A column is text unless its cells are JavaScript numbers. */
export function table(columns, formats?) {
  const entries = Object.entries<unknown[]>(columns);
  const typeOf = ([key, cells]) =>
    key.split(":")[1] ?? (cells.some((cell) => typeof cell === "number") ? "number" : "string");
  return {
    columns: entries.map(([key]) => key.split(":")[0]),
    types: entries.map(typeOf),
    rows: entries[0][1].map((_, row) => entries.map(([, cells]) => cells[row])),
    ...(formats && { formats }),
  };
}

/** By default the first column is x, and the other numeric ones are y. */
export function check(type, result, spec = {}) {
  const y = result.columns.filter((_, index) => index > 0 && result.types[index] === "number");
  return checkChart({ type, x: result.columns[0], y, caption: "A caption", ...spec }, result);
}

export function chartOf(type, result, spec = {}) {
  const outcome = check(type, result, spec);
  if (!outcome.ok) throw new Error(`${outcome.code}: ${outcome.message}`);
  return outcome.value;
}

export const times = (length, make) => Array.from({ length }, (_, index) => make(index));
export const LONG_LABEL = "Orchestra of The Age of Enlightenment and the Choir of King's College, Cambridge";

const noise = (seed) => Math.abs(Math.sin(seed * 12.9898 + 1) * 43_758.5453) % 1;
const month = (index) => `${2023 + Math.floor(index / 12)}-${String((index % 12) + 1).padStart(2, "0")}`;
const day = (index) => new Date(Date.UTC(2025, 0, 1 + index)).toISOString().slice(0, 10);
const USD = { style: "currency", currency: "USD" };
const PERCENT = { style: "percent" };
const COUNTRIES = ["USA", "Canada", "France", "Brazil", "Germany", "United Kingdom", "Czech Republic", "Portugal"];
const CHANNELS = ["Web", "Retail", "Partners"];

function pivoted(names, count, x, value, columns = ["month", "country", "revenue"]) {
  const rows = names.flatMap((name, series) => times(count, (at) => [x(at), name, value(series, at)]));
  const kept = rows.filter((row) => row[2] !== undefined);
  return table(Object.fromEntries(columns.map((name, index) => [name, kept.map((row) => row[index])])));
}

const trend = (series, at) => Math.round(900 * (8 - series) + at * 90 * noise(series) + 700 * noise(series * 50 + at));
const drawn =
  (type, caption, result, spec = {}) =>
  () =>
    chartOf(type, result, { caption, ...spec });
const byCountry = { series: "country" };
const byChannel = { series: "channel" };

/** Every type, on data that is hard to draw well. */
export const AWKWARD_CHARTS = {
  "heatmap-36": drawn(
    "heatmap",
    "Retention of 36 monthly cohorts",
    {
      ...pivoted(
        times(36, month),
        36,
        (at) => at,
        (cohort, at) => (cohort + at < 36 ? 0.93 ** at - noise(cohort) * 0.06 : undefined),
        ["months_since_signup", "cohort", "retention"],
      ),
      formats: [null, null, PERCENT],
      unfinished: [{ column: 1, cell: "2025-12", label: "Dec 2025", cause: "clock" }],
    },
    { series: "cohort" },
  ),
  "heatmap-36-named": drawn(
    "heatmap",
    "Every store and product",
    pivoted(
      times(36, (at) => `${LONG_LABEL.slice(0, 8 + at)} ${at}`),
      36,
      (at) => `${LONG_LABEL.slice(at * 2)} ${at}`,
      (row, at) => (noise(row * 40 + at) - 0.3) * 1e6,
      ["product", "store", "profit"],
    ),
    { series: "store" },
  ),
  "heatmap-signed": drawn(
    "heatmap",
    "Profit by month and country",
    {
      ...pivoted([...COUNTRIES, LONG_LABEL, null], 7, month, (row, at) =>
        row === at ? null : at === 3 ? undefined : Math.round((noise(row * 9 + at) - 0.4) * 90_000),
      ),
      formats: [null, null, USD],
    },
    byCountry,
  ),
  "heatmap-one-row": drawn(
    "heatmap",
    "One country",
    pivoted(
      ["USA"],
      3,
      (at) => [LONG_LABEL, "Web", "Retail"][at],
      () => 7,
      ["channel", "country", "orders"],
    ),
    byCountry,
  ),
  "funnel-awkward": drawn(
    "funnel",
    "From a visit to a renewal",
    table({
      step: ["Visited", LONG_LABEL, "Signed up", null, "Paid", "Renewed"],
      people: [2_400_000, 2_400_000, 310_000, 41, 0, 0],
    }),
  ),
  "funnel-one-row": drawn("funnel", "Trials", table({ signed_up: [900], invited: [410], paid: [96] }), {
    x: undefined,
    y: ["signed_up", "invited", "paid"],
  }),
  "bridge-awkward": drawn(
    "bridge",
    "Cash went through zero",
    table(
      {
        step: ["1 Jan", LONG_LABEL, "Grants", "Payroll", "Tax", "31 Dec"],
        cash: [120_000, 45_500, null, -260_000, 0, -94_500],
      },
      [null, USD],
    ),
  ),
  "target-rows": drawn(
    "bar",
    "Against quota",
    table({
      country: [...COUNTRIES.slice(0, 5), "United Kingdom and Ireland"],
      sales: [900, 610, 480, null, -120, 300],
      quota: [700, 650, 900, 400, 100, null],
    }),
    { y: ["sales"], target: "quota" },
  ),
  "target-far": drawn(
    "line",
    "Far from the goal",
    pivoted(CHANNELS, 14, month, trend, ["month", "channel", "revenue"]),
    { ...byChannel, target: 12_500 },
  ),
  "target-stack": drawn(
    "stacked-bar",
    "Over the line",
    pivoted(CHANNELS, 9, month, trend, ["month", "channel", "revenue"]),
    { ...byChannel, target: 21_000 },
  ),
  "headline-awkward": drawn("headline", "Profit", {
    ...table({ month: times(8, month), profit: [4e9, null, 2.5e9, 1e9, -3e8, -1.2e9, 1_234_567_890.12, 2e8] }, [
      null,
      USD,
    ]),
    unfinished: [{ column: 0, cell: month(7), label: "Aug 2023", cause: "clock" }],
  }),
  "headline-rate": drawn(
    "headline",
    "Churn",
    table({ day: times(90, day), churn: times(90, (at) => 0.02 + noise(at) / 100) }, [null, PERCENT]),
    { target: 0.025 },
  ),
  "bar-ranking": drawn(
    "bar",
    "The USA brings in the most revenue",
    table(
      {
        BillingCountry: COUNTRIES,
        "total_revenue:number": ["523.06", "303.96", "195.10", "190.10", "156.48", "112.86", "90.24", "77.24"],
      },
      [null, USD],
    ),
  ),
  "bar-two-rows": drawn("bar", "Orders per customer", table({ plan: ["Free", "Pro"], orders_per_customer: [2.5, 4] })),
  "bar-sixty": drawn(
    "bar",
    "Sixty stores",
    table({ store: times(60, (at) => `Store number ${at + 1}`), sales: times(60, (at) => 3_400_000 / (at + 1)) }),
  ),
  "bar-scripts": drawn(
    "bar",
    "Labels in many scripts: 東京 and Київ 🚀",
    table({
      city: ["東京", "Київ", LONG_LABEL, "two\nlines", "🚀 Launch 👩‍👩‍👧 🇩🇪", null, ""],
      visits: [1200, 950, 700, 420, 0, null, 35],
    }),
  ),
  "bar-negative": drawn(
    "bar",
    "Growth by country",
    table({ country: COUNTRIES, growth: [0.31, 0.124, 0.05, 0, null, -0.02, -0.118, -0.27] }, [null, PERCENT]),
  ),
  "bar-months": drawn(
    "bar",
    "Monthly profit",
    table({
      month: [0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11].map(month),
      profit: [12_400, 18_100, -6_200, 0, 22_800, 31_000, 27_500, -14_000, 9_100, 16_000, 35_200],
    }),
  ),
  "bar-days": drawn(
    "bar",
    "Daily orders",
    table({
      "day:date": times(90, day),
      orders: times(90, (at) => (at % 31 === 20 ? null : Math.round(40 + at + 40 * noise(at)))),
    }),
  ),
  "bar-grouped": drawn(
    "bar",
    "Revenue by channel",
    pivoted(
      CHANNELS,
      4,
      (at) => 2021 + at,
      (series, at) => (series === 2 && at === 0 ? undefined : trend(series * 2, at) * 10),
      ["year", "channel", "revenue"],
    ),
    byChannel,
  ),
  "bar-grouped-rows": drawn(
    "bar",
    "Revenue and cost",
    table({
      country: COUNTRIES.slice(2),
      revenue: times(6, (at) => trend(at, 1)),
      cost: times(6, (at) => trend(at + 2, 2)),
    }),
  ),
  "bar-panels": drawn(
    "bar",
    "Revenue, orders and margin",
    table(
      {
        country: COUNTRIES,
        revenue: times(8, (at) => trend(at, 1) * 310),
        orders: times(8, (at) => trend(at, 5) % 700),
        margin: times(8, (at) => noise(at) * 0.5 - 0.1),
      },
      [null, USD, null, PERCENT],
    ),
  ),
  "bar-zeros": drawn(
    "bar",
    "Nothing was refunded",
    table({ region: ["North", "South", "East"], refunds: [0, 0, null] }),
  ),
  "bar-huge": drawn(
    "bar",
    "Wide decimals",
    table({
      account: ["A", "B", "C"],
      "balance:number": [
        "1234567890123456789012345678.0123456789",
        "734567890123456789012345678.0000000001",
        "-0.0000000001",
      ],
    }),
  ),
  "bar-hours": drawn(
    "bar",
    "Time to first reply",
    table({ hour_of_day: times(24, (at) => at), wait: times(24, (at) => 300 + 5_000 * noise(at)) }, [
      null,
      { style: "duration" },
    ]),
  ),
  "line-months": drawn(
    "line",
    "Revenue has doubled in three years",
    table({ month: times(36, month), revenue: times(36, (at) => 1_100_000 + at * 36_000 + 200_000 * noise(at)) }, [
      null,
      USD,
    ]),
  ),
  "line-eight": drawn("line", "Eight countries", pivoted(COUNTRIES, 18, month, trend), byCountry),
  "line-gaps": drawn(
    "line",
    "Gaps and a lone point",
    table({ "day:date": [0, 1, 2, 5, 8, 9, 10, 11, 12].map(day), signups: [12, 18, 15, 22, 19, null, 25, 0, 14] }),
  ),
  "line-dense": drawn(
    "line",
    "Five thousand readings",
    table({
      "at:timestamp": times(5_000, (at) => new Date(Date.UTC(2025, 2, 1, at)).toISOString()),
      latency_ms: times(5_000, (at) => 200 + 80 * Math.sin(at / 300) + 40 * noise(at)),
    }),
  ),
  "line-clock-change": drawn(
    "line",
    "The night the clocks went back",
    table({
      "hour:timestamp": [
        "00:00:00+02:00",
        "01:00:00+02:00",
        "02:00:00+02:00",
        "02:00:00+01:00",
        "03:00:00+01:00",
        "04:00:00+01:00",
      ].map((time) => `2025-10-26T${time}`),
      events: [5, 9, 7, 12, 8, 10],
    }),
  ),
  "line-panels": drawn(
    "line",
    "Revenue and conversion",
    table(
      {
        quarter: times(10, (at) => `${2023 + Math.floor(at / 4)}-Q${(at % 4) + 1}`),
        revenue: times(10, (at) => trend(1, at) * 400),
        conversion_rate: times(10, (at) => 0.021 + 0.01 * noise(at)),
      },
      [null, { style: "currency", currency: "EUR" }, PERCENT],
    ),
  ),
  "line-narrow": drawn(
    "line",
    `${LONG_LABEL}, who sold almost exactly as many records in each of these years as in the year before it`,
    table({ year: [2021, 2022, 2023, 2024], sold: [1_000_001, 1_000_004, 1_000_002, 1_000_009] }),
  ),
  "line-tiny": drawn(
    "line",
    "Tiny rates",
    table({
      weekday: ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
      error_rate: times(7, (at) => 4e-8 * noise(at)),
    }),
  ),
  "line-legend": drawn(
    "line",
    "Series that stop, and one with nothing",
    pivoted(
      [LONG_LABEL, "東京", "Nowhere"],
      12,
      (at) => day(at * 7),
      (series, at) => (series === 2 ? null : series === 1 && at > 5 ? undefined : trend(series * 3, at)),
      ["week:date", "country", "revenue"],
    ),
    byCountry,
  ),
  "area-single": drawn(
    "area",
    "Cash flow",
    table(
      { month: times(24, month), net: times(24, (at) => (at === 15 ? null : 40_000 * Math.sin(at / 3) + 15_000)) },
      [null, USD],
    ),
  ),
  "area-stacked": drawn(
    "area",
    "Web is the largest channel",
    pivoted(CHANNELS, 24, month, (series, at) => trend(series * 3, at), ["month", "channel", "revenue"]),
    byChannel,
  ),
  "stack-years": drawn(
    "stacked-bar",
    "Revenue by channel",
    pivoted(
      CHANNELS,
      6,
      (at) => String(2019 + at),
      (series, at) =>
        at === 2 || (series === 2 && at === 0)
          ? undefined
          : trend(series * 3, at) * (series === 2 && at === 4 ? -1 : 1),
      ["year", "channel", "revenue"],
    ),
    byChannel,
  ),
  "stack-eight": drawn(
    "stacked-bar",
    "Eight countries in each genre",
    pivoted(
      COUNTRIES,
      5,
      (at) => ["Rock", "Alternative & Punk", "Latin", "Electronica/Dance", "Science Fiction and Fantasy"][at],
      (series, at) => Math.round(trend(series, at) / (at + 2) / 9),
      ["genre", "country", "tracks"],
    ),
    byCountry,
  ),
  "pie-plain": drawn(
    "pie",
    "Web is over half of revenue",
    table({ channel: CHANNELS, revenue: [523_060, 303_960, 95_100] }, [null, USD]),
  ),
  "pie-slivers": drawn(
    "pie",
    "Tiny slices",
    table({ country: COUNTRIES, users: [9_000, 2_400, 800, 60, 12, 1, 0, null] }),
  ),
  "pie-long": drawn(
    "pie",
    "Shares with long names",
    table({ artist: [LONG_LABEL, "東京事変", null], share: [0.62, 0.3, 0.08] }, [null, PERCENT]),
  ),
  "scatter-named": drawn(
    "scatter",
    "More customers, more revenue",
    table(
      { customers: [13, 8, 5, 5, 4, 3, 2, null], revenue: [523, 304, 195, 190, 156, 113, 90, 77], country: COUNTRIES },
      [null, USD, null],
    ),
  ),
  "scatter-dense": drawn(
    "scatter",
    "Five thousand tracks",
    table(
      {
        length: times(5_000, (at) => 60 + 600 * noise(at) * noise(at + 0.5)),
        bytes: times(5_000, (at) => (60 + 600 * noise(at) * noise(at + 0.5)) * (20_000 + 15_000 * noise(at + 0.2))),
      },
      [{ style: "duration" }, null],
    ),
  ),
  "scatter-series": drawn(
    "scatter",
    "Discount and margin",
    pivoted(
      CHANNELS,
      20,
      (at) => Math.round(noise(at) * 30) - 5,
      (series, at) => 40 - series * 12 - noise(at) * 25 + noise(at * 3 + series) * 9,
      ["discount", "channel", "margin"],
    ),
    byChannel,
  ),
  waterfall: drawn(
    "waterfall",
    "Revenue, Oct 2025 to Nov 2025",
    table(
      {
        member: ["West", "North", "All others"],
        before: [61_204.5, 20_100, 150_310.25],
        after: [19_870.1, 28_950, 161_002],
        dimension: ["Region", "Region", "Region"],
      },
      [null, { style: "currency", currency: "USD" }, { style: "currency", currency: "USD" }, null],
    ),
  ),
  "waterfall-small-steps": drawn(
    "waterfall",
    "Sessions, 1–24 Nov 2025 to 1–24 Dec 2025",
    table({
      member: [LONG_LABEL, null, "東京", "All others"],
      before: [900_000, 4_000, 70_000, 9_000_000],
      after: [780_000, 4_000, 70_003, 9_030_000],
    }),
  ),
  "waterfall-through-zero": drawn(
    "waterfall",
    "Profit",
    table({
      team: ["Retail and wholesale partners", "Online", "All others"],
      q1: [120, 40, -30],
      q2: [-150, 75, -41.5],
    }),
  ),
  "waterfall-ratio": drawn(
    "waterfall",
    "Gross margin",
    table(
      {
        member: ["Outlet", "All others", "Overall"],
        before: [0.31, 0.45, 0.42],
        after: [0.18, 0.452, 0.395],
        contribution: [-0.027, 0.002, -0.025],
      },
      [null, { style: "percent" }, { style: "percent" }, { style: "percent" }],
    ),
  ),
};
