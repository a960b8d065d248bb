import { afterAll, beforeAll, expect, it } from "vitest";
import { startFootnote } from "../support/in-process.ts";

const MODEL = `
tables:
  sales:
    key: [id]
    time: Day
    dimensions:
      Day: { sql: day, type: date }
      Kind: { sql: "case when id % 10 = 1 or id % 10 = 2 and day = '2025-03-03' then 'gift' else 'ordinary' end" }
      Region: { sql: region, values: true }
    measures:
      Takings: { agg: sum, sql: amount }
`;
// Ten sales of 100 a day in each region. One huge deal in February; all but West halve in May; loading stops on 14 June.
const SQL = `
  create table sales as
  select row_number() over () as id, day::date, region,
    case when day >= '2025-05-01' and region <> 'West' then 50 else 100 end as amount
  from generate_series(date '2025-01-01', '2025-06-14', '1 day') day,
    unnest(array['North', 'South', 'East', 'West']) region, generate_series(1, 10);
  insert into sales values (0, '2025-02-10', 'North', 200000);`;

let footnote;
beforeAll(async () => {
  footnote = await startFootnote({
    sql: SQL,
    files: { "m.yml": MODEL },
    shop: { semantic: "m.yml" },
    env: { FOOTNOTE_MODEL: "none" },
  });
});
afterAll(() => footnote.close());

async function why(month: string) {
  const run = await footnote.ask(`why did takings change in ${month} 2025`, []);
  expect(run).toMatchObject({ status: "answered", withheld: 0 });
  return run.text;
}

it("warns that a fall may only be data that stops", async () => {
  expect(await why("June")).toContain("nothing is recorded for Takings from 15 Jun 2025 to 30 Jun 2025");
});

it("does not call one large deal a broad change, and does call an even one so", async () => {
  const lumpy = await why("March");
  expect(lumpy).toMatch(/not evenly spread by region.*Most of the change is in region North/s);
  expect(lumpy).not.toMatch(/broad|nothing is recorded|Overall/);
  expect(await why("April")).toContain("The change is broad");
});

it("explains the total of an answer that was filtered to several members", async () => {
  await footnote.ask("takings in West and East in May 2025", [], { thread: "two" });
  const { text } = await footnote.ask("why did it drop?", [], { thread: "two" });
  expect(text).toMatch(/from 60,000 to 46,500/);
  expect((await footnote.ask("why did takings drop in West vs East in May 2025", [])).status).toBe("declined");
});

it("calls the one member that did not fall the exception", async () => {
  expect(await why("May")).toContain("West is the exception");
});
