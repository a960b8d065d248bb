import { afterAll, beforeAll, expect, it } from "vitest";
import { startFootnote } from "../support/in-process.ts";
import { answerRevenue, claim, present, read, report, REVENUE_SQL, revenueScript } from "../support/shop.ts";

const LED = claim("USA led with 523.06.");
const INFLATED =
  "select c.country, sum(c.id) as ids from customers c join orders o on o.customer_id = c.id group by 1 order by 1";
const decline = (message: string) => [{ name: "decline", input: { reason: "not_in_data", message } }];

let footnote;
beforeAll(async () => void (footnote = await startFootnote()));
afterAll(() => footnote.close());

it("forgives nulls, blanks, filler and JSON sent as a string", async () => {
  const run = await footnote.ask("Revenue?", [
    [{ name: "inspect_schema", input: { search: "orders", table: null } }, read(REVENUE_SQL)],
    [
      {
        name: "present_answer",
        input: {
          result: "r1",
          fullSql: "",
          chart: JSON.stringify({ type: "bar", x: "country", y: ["revenue"], series: null, caption: "Revenue" }),
        },
      },
      { name: "compose_report", input: { claims: JSON.stringify([LED]), assumptions: null, notAnswered: "None." } },
    ],
  ]);
  expect(run).toMatchObject({
    codes: [null, null, null, null],
    status: "answered",
    notices: [],
    answer: { chart: { type: "bar" } },
  });
});

it("keeps a null that picks a fact's rows", async () => {
  const run = await footnote.ask("How many customers are not in the USA?", [
    [read("select nullif(country = 'USA', false) as home, count(*) as customers from customers group by 1")],
    [present(), { name: "compose_report", input: { facts: [{ kind: "value", where: { home: null }, by: null }] } }],
  ]);
  expect(run.text).toContain("customers for the group with no home");
});

it("counts one mistake in a batch of reads as one failed repair", async () => {
  const run = await footnote.ask("Revenue?", [
    [1, 2, 3].map((n) => read(`select nope + ${n} from orders`)),
    ...revenueScript("r4"),
  ]);
  expect(run).toMatchObject({ status: "answered", limit: null });
});

it("keeps the sound claims of a first report when the second is worse", async () => {
  const run = await footnote.ask("Revenue?", [
    [read(REVENUE_SQL)],
    [present(), report(LED, claim("France had 77."))],
    [report(claim("USA led.", "R1"))],
  ]);
  expect(run).toMatchObject({ status: "answered", claims: [LED], withheld: 1 });
});

it.each([
  ['select sum(total) as "Revenue, up 45% on last year" from orders', "FIGURE_NOT_IN_EVIDENCE"],
  ["select sum(total) as revenue, 'up 45% on last year' as trend from orders", "FIGURE_NOT_IN_EVIDENCE"],
  ["select 999999 as revenue from orders limit 1", "FIGURE_NOT_IN_EVIDENCE"],
  [`select sum(total) as "Revenue in 2025", count(*) as orders_30d from orders where placed_on >= '2025-01-01'`, null],
  [`select count(*) as "Orders over 100" from orders where total > 100`, null],
  ["select 2025 as year, name from customers", null],
])("presenting %s gives %s", async (sql, code) => {
  expect((await footnote.ask("Revenue?", [[read(sql)], [present(), ...decline("Enough.")]])).codes[1]).toBe(code);
});

it("keeps a result's warning beside it when the model fails after presenting, or declines after reading it", async () => {
  const failed = await footnote.ask("Ids?", [[read(INFLATED), present()], { error: "spend-cap" }]);
  const [warning] = failed.stored.state.results.get("r1").read.warnings;
  expect([failed.status, failed.notices]).toEqual(["failed", expect.arrayContaining([warning])]);

  const declined = await footnote.ask("Ids in 2025?", [[read(INFLATED)], decline("I have no costs for 2025.")]);
  expect([declined.status, declined.notices]).toEqual(["declined", [warning]]);
  expect(declined.text).toContain("[1] 3 rows");
});

it("tells the model when an earlier result was read", async () => {
  await footnote.ask("Revenue today?", answerRevenue(), { thread: "week" });
  footnote.clock.aheadMs = 7 * 86_400_000;
  await footnote.ask("Revenue today?", answerRevenue(), { thread: "week" });
  footnote.clock.aheadMs = 0;
  const [, today, readOn] = /It is \w+ ([\d-]+).*Read at ([\d-]+)/s.exec(footnote.model.requests[0].firstUserText);
  expect(Date.parse(today) - Date.parse(readOn)).toBeGreaterThanOrEqual(7 * 86_400_000);
});
