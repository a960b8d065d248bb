import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { answerRevenue } from "../../support/shop.ts";
import { labelsOf, linesOf, startScene, summarise } from "./scene.ts";

let scene;
beforeAll(async () => {
  scene = await startScene({ sql: "create table big as select n as id from generate_series(1, 150000) n; analyze;" });
  await scene.says("auto-run on");
});
afterAll(() => scene.close());

it("names the bound that is given up, those that remain, and what happens when the gate declines", async () => {
  expect(await scene.says("Auto-run on")).toMatch(
    /give up.*5,000 rows.*remains.*read-only.*100,000 rows.*Otherwise I say why/s,
  );
});

it("sends the file after the answer with no click, and records that", async () => {
  const { message, files } = await scene.asks("Export", summarise());
  expect(linesOf(files()[0])).toHaveLength(6_001);
  expect(message.reading).toContain("Auto-run approved running it in full. 6,000 rows went out");
  expect(message.history.flatMap(labelsOf)).not.toContain("Run in full");
  expect([await scene.eventsOfLatest("approved"), (await scene.eventsOfLatest("offered")).offer.gate]).toMatchObject([
    { by: null },
    { reasons: [] },
  ]);
});

it("hands over the answer's own statement where there is no wider one", async () => {
  expect((await scene.asks("Revenue?", answerRevenue(null))).files().map((file) => linesOf(file).length)).toEqual([4]);
});

it.each([
  ["a statement that the run did not execute", summarise("select note from events")],
  [
    "a full scan of a large table",
    summarise("select id from big where id % 100 = 0", "select id from big where id % 100 = 0 limit 3"),
  ],
])("holds back from %s, says why and offers the button, and the verdict stands", async (_, script) => {
  const { message, files } = await scene.asks("Export", script);
  const [{ text }] = (await scene.eventsOfLatest("offered")).offer.gate.reasons;
  expect([message.reading.includes(`Auto-run held back because ${text}`), files()]).toEqual([true, []]);
  expect(await scene.eventsOfLatest("ended")).toMatchObject({ status: "answered" });
  await scene.presses(message, "Run in full");
  expect(files()).toHaveLength(1);
});

it("is for one person in one channel, or for one question", async () => {
  expect((await scene.asks("Export", summarise(), { user: "U0OTHER" })).files()).toEqual([]);
  expect((await scene.asks("Export", summarise(), { channel: "C0CLEARED" })).files()).toEqual([]);
  expect((await scene.asks("auto-run: Export", summarise(), { user: "U0OTHER" })).files()).toHaveLength(1);
});

it("is turned on by a button, and is frozen into a run at admission", async () => {
  const lead = { user: "U0LEAD" };
  const { message, files } = await scene.asks("Export", summarise(), lead);
  await scene.presses(message, "More", lead.user);
  await scene.presses(await scene.privately(), "Turn auto-run on", lead.user);
  expect([(await scene.privately()).reading.startsWith("Auto-run is on"), files()]).toEqual([true, []]);

  const turnedOffMidway = async (request) => {
    if (request.turn === 0) await scene.says("auto-run off", lead);
    return summarise()(request);
  };
  expect((await scene.asks("Export", turnedOffMidway, lead)).files()).toHaveLength(1);
  expect((await scene.asks("Export", summarise(), lead)).files()).toEqual([]);
});

it("can be kept to some groups", async () => {
  const own = await startScene({ settings: { autoRun: { groups: ["leads"] } } });
  onTestFinished(own.close);
  expect(await own.says("auto-run on", { user: "U0OTHER" })).toContain("Only admins and members of leads");
  expect((await own.asks("auto-run: Export", summarise(), { user: "U0OTHER" })).message.reading).toContain(
    "Only admins and members of leads",
  );
  expect(await own.says("auto-run on", { user: "U0LEAD" })).toContain("Auto-run is on");
});
