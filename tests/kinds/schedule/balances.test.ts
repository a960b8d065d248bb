import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import { keptToTheRules, MODEL, startScene } from "./scene.ts";

const TABLES = `  plans:
    key: [id]
    span: { from: started_on, until: ended_on }
    measures:
      MRR: { agg: sum, sql: dollars, currency: USD, balance: closing }
      Billings: { agg: sum, sql: amount, currency_column: currency, balance: closing }
      Opening MRR: { agg: sum, sql: dollars, currency: USD, balance: opening, hidden: true }
      Growth Factor: { formula: "[MRR] / [Opening MRR]" }
  targets:
    time: Target Day
    dimensions:
      Target Day: { sql: day, type: date }
    measures:
      Targets: { agg: count }
      Allowance: { agg: sum, sql: amount, currency: USD }
      Overrun: { formula: "[Refunded] - [Allowance]", currency: USD }
`;

let scene;
beforeAll(async () => {
  scene = await startScene({ files: { "shop.model.yml": MODEL.replace("joins:", `${TABLES}joins:`) } });
  await scene.shop.query(`
    create table plans (id integer, started_on date, ended_on date, dollars integer, amount integer, currency text);
    insert into plans values (1, '2025-01-05', null, 100, 100, 'USD'), (2, '2025-01-20', '2025-04-08', 200, 200, 'USD'),
      (3, '2025-03-20', null, 100, 15000, 'JPY');
    create table targets as select day::date, 10 as amount from generate_series(date '2025-03-30', '2025-04-30', '1 day') day;
    insert into refunds (day, reason, amount) values ('2025-04-07', 'Late', 12), ('2025-04-09', 'Late', 12);
    grant select on plans, targets to public`);
  scene.setTime("2025-04-07T12:00Z");
});
afterAll(() => scene.close());
beforeEach(async () => {
  await scene.forgetSchedules();
  scene.nextChannel();
});
afterEach(() => keptToTheRules(scene));

it("sets a balance's tile against the close of the period before, in each currency", async () => {
  scene.setTime("2025-04-10T12:00Z");
  for (const question of ["MRR this month", "billings this month"])
    await scene.pressForReply(await scene.say(question), "Pin");
  const { reading } = await scene.say("board");
  expect(reading).toMatch(/\$200\.00.*down 50%.*\$400\.00/);
  expect(reading).not.toContain("incomplete");
  expect(reading).toContain("JPY | ¥15,000 | ¥15,000 | unchanged");
  expect(reading).toContain("USD | $100.00 | $300.00 | down 66.7%");
});

it.each([
  ["MRR vs a month ago", "down 33.3% from $300.00 at 10 Mar 2025"],
  ["MRR this month vs last month", "$400.00 at 31 Mar 2025"],
  ["monthly MRR vs a month ago", "$400.00 in Mar 2025"],
])("says from when the earlier balance is, for “%s”", async (question, earlier) => {
  scene.setTime("2025-04-10T12:00Z");
  expect((await scene.say(question)).reading).toContain(earlier);
});

it("alerts on a balance at each day's close", async () => {
  scene.setTime("2025-04-07T12:00Z");
  await scene.schedule("alert me when daily MRR drops more than 20%");
  await scene.passTo("2025-04-08T12:00Z");
  expect(scene.posts().filter(({ reading }) => /\$200/.test(reading))).toEqual([]);
  await scene.passTo("2025-04-09T12:00Z");
  expect(scene.posts().at(-1).reading).toMatch(/\$200\.00.*down 50%/);
});

it("does not take a day with no rows for a day of zero", async () => {
  scene.setTime("2025-04-08T12:00Z");
  await scene.schedule("alert me when daily overrun is below 0");
  await scene.passTo("2025-04-09T12:00Z");
  expect(scene.posts().at(-1).reading).toMatch(/nothing is recorded/i);
  expect(scene.everythingInChannel()).not.toContain("-$10.00");
});

it("never learns that a feed which has stopped is usual", async () => {
  scene.setTime("2025-05-01T08:00Z");
  await scene.schedule("alert me when daily allowance is unusual");
  scene.setTime("2025-05-20T08:00Z");
  await scene.passTo("2025-05-20T12:00Z");
  expect(scene.posts().at(-1).reading).toContain("Missing data");
  expect(scene.everythingInChannel()).not.toContain("does not hold");
});

it.each([
  ["weekly targets are unusual", /Set up this alert\? Weekly targets /],
  ["monthly growth factor is below 1", /Set up this alert\? Monthly growth factor below 1/],
  ["daily targets in March 2025 go above 1", /no breakdown or period of its own/],
])("reads a figure that is clear only over time: “%s”", async (condition, reply) => {
  expect((await scene.say(`alert me when ${condition}`)).reading).toMatch(reply);
});

it("asks which currency an alert is to watch", async () => {
  expect((await scene.say("alert me when daily billings drops more than 20%")).reading).toContain("which Currency");
});
