import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import { replyOf } from "../../../src/platforms/mcp/reply.ts";
import { verify } from "../../../src/kinds/verified/verify.ts";
import { deepScript, plan, RANK } from "../deep/script.ts";
import { claim, present, read, report } from "../../support/shop.ts";
import { GROUPS } from "../../support/policed-shop.ts";
import { keptToTheRules, MODEL, startScene } from "./scene.ts";

let scene;
beforeAll(async () => {
  const model = MODEL.replace(
    "time: Refund Date",
    "time: Refund Date\n    freshness: { column: day, delay: 6h }",
  ).replace("  orders:\n", "  orders:\n    freshness: { column: placed_on, delay: 400d }\n");
  const settings = { groups: GROUPS, timezone: "UTC", fiscalYearStart: "april" };
  scene = await startScene({ files: { "shop.model.yml": model }, settings });
});
afterAll(() => scene.close());

const refund = (day: string, count: number) =>
  scene.shop.query(
    `insert into refunds (day, reason, amount) select '2025-${day}', (array['Late', 'Broken'])[n % 2 + 1], 10 from generate_series(1, ${count}) n`,
  );

const setDay = (day: string) => scene.setTime(`2025-${day}T11:10Z`);
beforeEach(async () => {
  await scene.forgetSchedules();
  await scene.shop.query("delete from refunds");
  for (const day of ["03-31", "04-30", "05-31", "06-01"]) await refund(day, 10);
  scene.nextChannel();
  setDay("06-02");
});
afterEach(() => keptToTheRules(scene));

async function postedAt(time: string) {
  const before = scene.posts().length;
  await scene.passTo(`2025-${time}Z`);
  return scene
    .posts()
    .slice(before)
    .map(({ reading }) => reading);
}

const STALE =
  /refunds data is stale: it ends on 1 Jun 2025\. That is \d+ (?:hours|days) behind, where up to 6 hours is expected/;
const BY_MONTH = "select date_trunc('month', day) as month, count(*) as refunds from refunds group by 1 order by 1";
const SCRIPT = [
  { calls: [{ name: "run_read_query", input: { sql: BY_MONTH } }] },
  {
    calls: [
      {
        name: "present_answer",
        input: { result: "r1", chart: { type: "line", x: "month", y: ["refunds"], caption: "Refunds" } },
      },
      { name: "compose_report", input: { claims: [{ text: "There were {sum(refunds)} refunds.", evidence: ["r1"] }] } },
    ],
  },
];

it("says nothing of age while the data is as fresh as expected, and marks the running month", async () => {
  await refund("06-02", 1);
  const { reading, images, history } = await scene.say("refunds by month");
  expect(reading).not.toMatch(/stale|could not check/);
  expect(images).toHaveLength(1);
  expect(JSON.stringify(history)).toContain("Jun 2025, unfinished: 11");
  expect((await scene.say("refunds by fiscal quarter")).reading).toMatch(
    /Q1 FY2026 is not over.*FY2026 is 1 Apr 2025 to 31 Mar 2026/s,
  );
});

it("tells the reader, the model and the ledger of stale data under the model's own SQL", async () => {
  setDay("07-03");
  const { text, replies, freshness, answer } = await scene.ask("how are refunds going?", SCRIPT, { as: "U0ADMIN" });
  for (const told of [text.replace(/\s+/g, " "), replies[0]]) {
    expect(told).toMatch(STALE);
    expect(told).toContain("Jun 2025 may be incomplete: the data reaches only to 1 Jun 2025");
  }
  expect(freshness).toMatchObject([
    { table: "refunds", status: "late", latest: "2025-06-01", expectedSeconds: 21_600 },
  ]);
  expect(answer.unfinishedPeriods).toMatchObject([{ label: "Jun 2025", cause: "data" }]);
  expect(JSON.stringify(scene.model.requests[0])).toContain(
    "FY2026 is 1 Apr 2025 to 31 Mar 2026, and this is Q2 FY2026",
  );
});

it("warns under a plain question and an explanation, but not where another table is read", async () => {
  setDay("07-03");
  expect((await scene.say("refunds by month")).reading).toMatch(
    /May 2025 \(the latest full month\).*data ends in Jun 2025.*is stale/s,
  );
  expect((await scene.say("why did refunds change last month")).reading).toMatch(STALE);
  expect((await scene.ask("revenue", [], { as: "U0ADMIN" })).freshness).toMatchObject([
    { table: "orders", status: "fresh" },
  ]);
});

const ADMIN = { as: "U0ADMIN" };
const CUT_SHORT = "Jun 2025 may be incomplete";
const overMcp = async (tool: string, input: object) =>
  replyOf((await scene.ask(tool, [], { ...ADMIN, job: { kind: "direct", call: { tool, input } } })).stored);
const refundsIn = (value: string, grain: string) => ({
  spec: {
    projections: [{ field: "Refund Date", decorators: [{ type: "truncate", grain }] }, { field: "Refunds" }],
    filters: [{ field: "Refund Date", predicate: "equals", value }],
  },
});

it("tells an MCP client the same, even with no rows, and that there is a fiscal year", async () => {
  setDay("07-03");
  const told = async (tool: string, input: object) => JSON.stringify(await overMcp(tool, input));
  const quarters = await told("run_query", refundsIn("this_fiscal_year", "fiscal_quarter"));
  expect(quarters).toMatch(STALE);
  expect(quarters).toContain("Q1 FY2026 may be incomplete");
  expect(await told("run_query", refundsIn("yesterday", "day"))).toMatch(STALE);
  expect(await told("explain_change", { measure: "Refunds", period: "last_fiscal_quarter" })).toMatch(STALE);
  expect(await told("list_fields", {})).toMatch(/FY2026 is 1 Apr 2025 to 31 Mar 2026.*fiscal_year_to_date/);
});

it("says that an explained period has not all arrived, though the data is no later than expected", async () => {
  await scene.shop.query(
    "delete from orders; insert into orders select 1000 + n, 1 + n % 4, date '2025-04-01' + n % 60, n % 60 from generate_series(0, 599) n",
  );
  expect(await overMcp("explain_change", { measure: "Revenue", period: "last_month" })).toMatchObject({
    message: null,
    notices: expect.arrayContaining(["The period may be incomplete: the data reaches only to 30 May 2025."]),
  });
});

it("warns under a replay and a deep report", async () => {
  setDay("07-03");
  const { stored } = await scene.ask("how do refunds stand?", SCRIPT, ADMIN);
  await verify(stored, { person: { id: "U0ADMIN" } }, scene.services);
  const replay = await scene.ask("how do refunds stand?", [], ADMIN);
  expect(replay.stored.state.briefing.speaker.kind).toBe("verified");

  const finding = claim("There were {sum(refunds)} refunds.", "s1.r1");
  const script = deepScript({
    plan: () => plan({ ...RANK, goal: "Count the refunds" }),
    step: ({ turn }) => (turn === 0 ? [read(BY_MONTH)] : [report(finding)]),
    report: () => [present("s1.r1"), report(finding)],
  });
  const deep = await scene.ask("deep: look into refunds", script, ADMIN);
  for (const { firstUserText } of scene.model.requests) expect(firstUserText).toContain("this is Q2 FY2026");
  for (const { notices, answer } of [replay, deep]) {
    expect(notices).toEqual([expect.stringMatching(STALE), expect.stringContaining(CUT_SHORT)]);
    expect(answer.unfinishedPeriods).toMatchObject([{ label: "Jun 2025" }]);
  }
});

it("warns where the model takes missing rows for something that the data lacks", async () => {
  setDay("07-03");
  const decline = { name: "decline", input: { reason: "not_in_data", message: "There were no refunds then." } };
  const script = [[read("select reason from refunds where day = '2025-07-02'")], [decline]];
  const { status, notices } = await scene.ask("who got money back lately?", script, ADMIN);
  expect([status, notices]).toEqual(["declined", [expect.stringMatching(STALE)]]);
});

it("sends the warning with a file, which may be read apart from its answer", async () => {
  setDay("07-03");
  const whole = { name: "present_answer", input: { result: "r1", fullSql: "select * from refunds" } };
  scene.model.setScript([[read(BY_MONTH)], [whole, report(claim("Here they are.", "r1"))]]);
  await scene.say("export what was paid back", { user: "U0ADMIN" });
  const answer = scene.directTo("U0ADMIN").at(-1);
  for (const label of ["Download CSV", "Run in full"]) await scene.press(answer, label, "U0ADMIN");
  const [download, full] = scene.slack.messages.filter(({ files }) => files).map(({ reading }) => reading);
  expect([download, full]).toEqual([expect.stringMatching(STALE), expect.stringMatching(STALE)]);
  expect(download).toContain("Unfinished: Jun 2025.");
});

it("does not take a probe that fails for fresh data", async () => {
  await scene.shop.query("alter table refunds rename day to booked");
  const { reading } = await scene
    .say("refunds by reason")
    .finally(() => scene.shop.query("alter table refunds rename booked to day"));
  expect(reading).toMatch(/could not check how fresh the refunds data is/);
});

it("has a digest warn, and work out no change from half a day", async () => {
  await scene.schedule("every day at 9am: refunds yesterday");
  await refund("06-02", 1);
  const [digest] = await postedAt("06-04T09:15");
  expect(digest).toMatch(/no data has arrived yet.*is stale: it ends on 2 Jun 2025/s);
  await scene.forgetSchedules();
  await scene.schedule("every day at 9am: refunds this week");
  const [week] = await postedAt("06-05T09:15");
  expect(week).toMatch(/is stale.*No change is given, as the period's data may not all have arrived/s);
});

it("has an alert wait, say so once, and judge every period when the data arrives", async () => {
  await refund("06-02", 10);
  await scene.schedule("alert me when daily refunds fall below 5");
  await refund("06-03", 1);
  expect(await postedAt("06-04T09:05")).toEqual([]);
  expect(await postedAt("06-04T10:10")).toEqual([]);
  expect(await postedAt("06-04T12:15")).toEqual([expect.stringMatching(/Waiting for data.*Tue 3 Jun 2025.*is stale/s)]);
  // Some minutes short of a day's wait, after which it would no longer look every hour.
  expect(await postedAt("06-05T09:01")).toEqual([]);

  await Promise.all([refund("06-03", 9), refund("06-04", 2), refund("06-05", 1)]);
  const [alert, ...more] = await postedAt("06-05T10:05");
  expect(alert).toMatch(/late data has arrived.*Alert.*Wed 4 Jun 2025: 2, down 80% from 10/s);
  expect([more, await postedAt("06-05T12:00")]).toEqual([[], []]);
});

it("lets a load that is a little late pass in silence", async () => {
  await refund("06-02", 10);
  await scene.schedule("alert me when daily refunds fall below 5");
  expect(await postedAt("06-04T09:30")).toEqual([]);
  await Promise.all([refund("06-03", 10), refund("06-04", 1)]);
  expect([await postedAt("06-04T10:45"), await postedAt("06-04T14:00")]).toEqual([[], []]);
  const [{ memory }] = await scene.services.ledger.query("select memory from footnote.schedules");
  expect(memory).toMatchObject({ judged: "2025-06-03", holds: false });
});
