import { afterAll, beforeAll, expect, it } from "vitest";
import { checkChart } from "../../charts/check-chart.ts";
import { startFootnote } from "../support/in-process.ts";
import { read } from "../support/shop.ts";

const daily = (table: string, last: string) =>
  `create table ${table} as select day::date, 10 as amount from generate_series(date '2025-01-01', '${last}', '1 day') day;`;
const entry = (table: string, measure: string) => `
  ${table}:
    time: ${table} Date
    dimensions: { ${table} Date: { sql: day, type: date } }
    measures: { ${measure}: { agg: sum, sql: amount } }`;

let footnote;
beforeAll(async () => {
  footnote = await startFootnote({
    sql: daily("sales", "2025-06-30") + daily("bills", "2025-06-12"),
    files: { "shop.model.yml": `tables:${entry("sales", "Revenue")}${entry("bills", "Cost")}` },
    shop: { semantic: "shop.model.yml" },
  });
});
afterAll(() => footnote.close());

const firstOf = ({ stored }) => stored.state.results.get("r1");
const marksOf = (run) =>
  (firstOf(run).result.unfinished ?? []).map(({ cell, cause }) => `${cell.slice(0, 10)} ${cause}`);

it("marks in the picture the weeks that a month cuts", async () => {
  const run = await footnote.ask("weekly revenue in March 2025", []);
  expect(marksOf(run)).toEqual(["2025-02-24 filter", "2025-03-31 filter"]);
  const chart = checkChart(run.stored.state.presentation.chart, firstOf(run).result).value;
  expect(chart).toMatchObject({ unfinished: [0, 5], cut: [0, 5] });
  expect(chart.notes.join(" ")).toMatch(/^Only partly within the dates asked for: .*24 Feb.* and .*31 Mar/);
  expect(marksOf(await footnote.ask("monthly revenue in Q1 2025", []))).toEqual([]);
});

it("marks them for ad-hoc SQL too", async () => {
  const sql = `select date_trunc('month', day)::date as month, sum(amount) as revenue from sales
    where day between '2025-01-15' and '2025-03-31' group by 1 order by 1`;
  const decline = { name: "decline", input: { reason: "not_in_data", message: "No." } };
  expect(marksOf(await footnote.ask("How did it go?", [[read(sql)], [decline]]))).toEqual(["2025-01-01 filter"]);
});

it("finds out whether data that stopped long ago fills its last month", async () => {
  const [whole, short] = [await footnote.ask("revenue by month", []), await footnote.ask("cost by month", [])];
  expect([whole, short].map((run) => firstOf(run).read.shape.reaches)).toEqual(["2025-06-30", "2025-06-12"]);
  expect(whole.claims[0].text).toMatch(/^Revenue in Jun 2025 came to/);
  expect(short.claims[0].text).toContain("May 2025 (the latest full month)");
});
