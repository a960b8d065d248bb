import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { checkChart } from "../../charts/check-chart.ts";
import { timeTicks } from "../../charts/draw/time-ticks.ts";
import { formatCell } from "../../src/core/format-value.ts";
import { previousOf, scopeOf } from "../../src/kinds/board/previous-period.ts";
import { readQuestion } from "../../src/reader/read-question.ts";
import { shown } from "../reader/answering.ts";
import { periodText } from "../../src/semantic/change/compared-periods.ts";
import { planChange } from "../../src/semantic/change/plan-change.ts";
import { planQuery } from "../../src/semantic/plan-query.ts";
import { calendarOf, periodNamed } from "../../src/semantic/spec/periods.ts";
import { CONTEXT, DIALECTS, type Engine, engineWith, modelOf, valueOf } from "./support/engines.ts";

const model = modelOf(`
tables:
  sales:
    time: Sold At
    dimensions: { Sold At: { sql: at, type: timestamp }, Shop: { sql: shop } }
    measures: { Revenue: { agg: sum, sql: amount } }`);

/** At 20:00 UTC on every day from 2022 to 15 April 2025, which in Tokyo is the next morning. */
const SALES = Array.from({ length: 1_201 }, (_, at) => ({ time: Date.UTC(2022, 0, 1 + at, 20), amount: at + 1 }));
const ROWS = SALES.map(({ time, amount }) => `('${new Date(time).toISOString()}', 'North', ${amount})`);
const FEBRUARY = { fiscalYear: { firstMonth: 2, namedBy: "end" } } as const;
const read = (question: string, more = {}) =>
  readQuestion(question, {
    ...CONTEXT,
    ...FEBRUARY,
    model,
    values: new Map(),
    previous: null,
    inThread: false,
    ...more,
  });
const by = (decorator: object, alias?: string) => ({ field: "Sold At", alias, decorators: [decorator] });

/** Counts months by hand, with none of the product's arithmetic. */
function totalsByName({ firstMonth, namedBy }, withQuarter: boolean) {
  const totals = new Map<string, number>();
  for (const { time, amount } of SALES) {
    const inTokyo = new Date(time + 9 * 3_600_000);
    const month = inTokyo.getUTCMonth() + 1;
    const began = inTokyo.getUTCFullYear() - (month < firstMonth ? 1 : 0);
    const year = `FY${namedBy === "end" && firstMonth > 1 ? began + 1 : began}`;
    const name = withQuarter ? `Q${Math.floor(((month - firstMonth + 12) % 12) / 3) + 1} ${year}` : year;
    totals.set(name, (totals.get(name) ?? 0) + amount);
  }
  return [...totals];
}

describe.each(DIALECTS)("fiscal periods on %s", (dialect) => {
  let engine: Engine;
  beforeAll(async () => {
    const table = `CREATE TABLE sales (at ${dialect === "postgres" ? "timestamptz" : "text"}, shop text, amount integer)`;
    engine = await engineWith(dialect, `${table}; INSERT INTO sales VALUES ${ROWS.join(", ")}`);
  });
  afterAll(() => engine.close());

  it.each([1, 2, 4, 9, 12])(
    "groups, numbers and filters as a count by hand does, from month %i",
    async (firstMonth) => {
      for (const namedBy of ["start", "end"] as const) {
        const context = { fiscalYear: { firstMonth, namedBy }, timeZone: "Asia/Tokyo" };
        const ask = (axes: object[], filters: object[] = []) =>
          engine.ask(model, { projections: [...axes, { field: "Revenue" }], filters }, context);
        const [years, quarters] = [false, true].map((each) => totalsByName(context.fiscalYear, each));
        for (const [grain, expected] of [
          ["fiscal_year", years],
          ["fiscal_quarter", quarters],
        ] as const) {
          const { rows, result } = await ask([by({ type: "truncate", grain })]);
          expect(rows.map(([start, total]) => [formatCell(start, "date", result.formats[0]), total])).toEqual(expected);
        }
        const numbered = await ask(
          ["fiscal_year", "fiscal_quarter"].map((extract) => by({ type: "extract", extract })),
        );
        expect(numbered.rows.map(([year, quarter, total]) => [`Q${quarter} FY${year}`, total])).toEqual(quarters);
        for (const [value, expected] of [
          ["FY2024", new Map(years).get("FY2024")],
          ["FY2023-Q3", new Map(quarters).get("Q3 FY2023")],
          ["last_fiscal_quarter", quarters.at(-2)[1]],
          ["fiscal_year_to_date", years.at(-1)[1]],
        ])
          expect((await ask([], [{ field: "Sold At", predicate: "in_period", value }])).rows).toEqual([[expected]]);
      }
    },
  );

  it("reads earlier fiscal quarters for a comparison and a moving window", async () => {
    const revenue = (decorator: object) => ({ field: "Revenue", decorators: [decorator] });
    const projections = [
      by({ type: "truncate", grain: "fiscal_quarter" }),
      revenue({ type: "temporalize", transform: "year_over_year" }),
      revenue({ type: "window", mode: "moving", function: "sum", size: 2 }),
    ];
    const filters = [{ field: "Sold At", predicate: "in_period", value: "FY2025-Q1" }];
    const { rows } = await engine.ask(model, { projections, filters }, { ...FEBRUARY, timeZone: "Asia/Tokyo" });
    const total = new Map(totalsByName(FEBRUARY.fiscalYear, true));
    expect(rows).toEqual([["2024-02-01", total.get("Q1 FY2024"), total.get("Q1 FY2025") + total.get("Q4 FY2024")]]);
  });

  it.each([
    ["revenue by fiscal quarter", /Q\d FY202\d/],
    ["revenue by fiscal year", /in FY2025/],
    ["revenue in Q4 FY2025", /in Q4 FY2025/],
    ["revenue FY2025 vs FY2024", /in FY2025/],
    ["revenue FY2025 vs FY2023", /in FY2025/],
    ["revenue by month in FY2025", /in FY2025/],
    ["which fiscal quarter had the highest revenue", /highest in Q\d FY202\d/],
    ["revenue by fiscal quarter year over year", /Q\d FY202\d.* a year earlier/],
  ])("names fiscal periods in the finding for %j", async (question, named) => {
    const reading = valueOf(read(question));
    const answer = await engine.ask(model, reading.spec, FEBRUARY);
    expect(shown(question, reading, answer, { ...CONTEXT, model }).claims.join(" ")).toMatch(named);
  });

  it("labels a chart by fiscal quarter", async () => {
    const { result } = await engine.ask(model, valueOf(read("revenue by fiscal quarter in FY2025")).spec, FEBRUARY);
    const chart = valueOf(checkChart({ type: "bar", x: "Fiscal quarter", y: ["Revenue"], caption: "Revenue" }, result));
    expect(chart.alt).toMatch(/Q1 FY2025: 72,585; Q2 FY2025/);
    const [ticks] = timeTicks(chart.x);
    expect(ticks.map(({ label, context = "" }) => label + context)).toEqual(["Q1FY2025", "Q2", "Q3", "Q4"]);
  });
});

it.each([
  ["revenue last fiscal quarter", "from 1 Nov 2024 to 31 Jan 2025"],
  ["revenue FY2025", "from 1 Feb 2024 to 31 Jan 2025"],
  ["revenue in fy 25", "from 1 Feb 2024 to 31 Jan 2025"],
  ["revenue for fiscal 2024", "from 1 Feb 2023 to 31 Jan 2024"],
  ["revenue Q2 FY25", "from 1 May 2024 to 31 Jul 2024"],
  ["revenue in the second quarter of last financial year", "from 1 May 2024 to 31 Jul 2024"],
  ["revenue fiscal year to date", "from 1 Feb 2025 to 16 Apr 2025"],
  ["revenue this fiscal year vs last fiscal year", "from 1 Feb 2024 to 16 Apr 2024"],
  ["revenue vs the previous fiscal quarter", "from 1 Nov 2024 to 16 Jan 2025"],
  ["revenue from FY2023 to FY2024", "from 1 Feb 2022 to 31 Jan 2024"],
  ["revenue by fiscal quarter", "FY2026 is 1 Feb 2025 to 31 Jan 2026"],
  ["revenue last quarter", "from 1 Jan 2025 to 31 Mar 2025"],
  ["revenue by quarter", "calendar quarters, not fiscal"],
])("reads %j, shows its dates, and reads its own wording of it alike", (question, dates) => {
  const reading = valueOf(read(question));
  expect(valueOf(planQuery(model, reading.spec, { ...CONTEXT, ...FEBRUARY })).reading.join(" ")).toContain(dates);
  expect(valueOf(read(reading.question)).spec).toEqual(reading.spec);
});

it.each([
  ["revenue by quarter in FY2025", "Revenue by fiscal quarter in FY2025"],
  ["revenue by fiscal quarter last year", "Revenue by fiscal quarter last fiscal year"],
  ["revenue FY2025 vs 2024", "Revenue in FY2025 vs FY2024"],
])("asks about %j, which mixes the two calendars", (question, option) => {
  expect(read(question)).toMatchObject({ ok: false, options: [option] });
});

it("keeps the fiscal grain in a follow-up", () => {
  const previous = valueOf(read("revenue by fiscal quarter")).spec;
  const { spec } = valueOf(read("only FY2024", { previous, inThread: true }));
  expect(spec).toEqual(valueOf(read("revenue by fiscal quarter in FY2024")).spec);
});

it("refuses fiscal words where no fiscal year is set, and names the setting", () => {
  const refusals = [
    read("revenue last fiscal quarter", { fiscalYear: undefined }),
    planQuery(model, { projections: [by({ type: "truncate", grain: "fiscal_year" })] }, CONTEXT),
    planQuery(model, valueOf(read("revenue FY2025")).spec, CONTEXT),
  ];
  for (const refusal of refusals) expect(refusal.message).toContain("fiscalYearStart");
  expect(periodNamed("last_fiscal_month", calendarOf({ ...CONTEXT, ...FEBRUARY }))).toBeNull();
});

it("compares fiscal periods by name in an explanation and on a tile", () => {
  const context = { ...CONTEXT, ...FEBRUARY };
  const { why } = valueOf(read("why did revenue rise last fiscal quarter"));
  const { periods } = planChange(model, why.input, context);
  expect([periodText(periods.before), periodText(periods.after)]).toEqual(["Q3 FY2025", "Q4 FY2025"]);
  const calendar = calendarOf(context);
  const before = (question: string) => {
    const { spec } = valueOf(read(question));
    return previousOf(spec, scopeOf(spec, model, calendar), { model, now: calendar.now }).label;
  };
  expect(before("revenue last fiscal year")).toBe("FY2024");
  expect(before("revenue fiscal year to date")).toBe("1 Feb 2024 to 16 Apr 2024 10:00");
});
