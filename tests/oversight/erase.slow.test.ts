import { afterAll, beforeAll, expect, it } from "vitest";
import { describeEvent } from "../../src/messages/timeline.ts";
import { usageJson } from "../../src/cli/run-json.ts";
import { erase } from "../../src/oversight/erase.ts";
import { loadRun } from "../../src/runs/stored-run.ts";
import { sweepSchedules } from "../../src/kinds/schedule/run-due.ts";
import { membershipThrough } from "../../workers/schedule.ts";
import { deepScript, plan, RANK } from "../kinds/deep/script.ts";
import { DRIVERS } from "../platforms/contract-drivers.ts";
import { type Stage, startStage } from "../platforms/contract-stage.ts";
import { runCommand } from "../support/command.ts";
import { answerRevenue, claim, firstResultOf, present, read, report, REVENUE_SQL } from "../support/shop.ts";
import { ASKER } from "../support/teams-server/tenant.ts";
import { gate, sendOwed, signal, tablesHolding } from "./scene.ts";

const FOR_REAL = { by: { id: "ops" }, dryRun: false, retract: false };

let stage: Stage;
beforeAll(async () => {
  const groups = { admins: { admin: true, members: ["U0ASKER", ASKER.aadObjectId, "asker"] } };
  const settings = { groups, oversight: { channel: "C0DATA" } };
  stage = await startStage({ settings, slack: { channels: [{ id: "C0DATA" }] } });
});
afterAll(() => stage.close());

const query = (sql: string, values?: unknown[]) => stage.services.ledger.query(sql, values);
const holding = (word: string) => tablesHolding(stage.services.ledger, word);
const latestRun = async () => (await query("select id from footnote.runs order by number desc limit 1"))[0].id;

/** Puts a word into the statement, the rows, the chart and the claim. */
const planting = (word: string) => (request) => {
  const result = firstResultOf(request);
  const sql = `select country || ' ${word}' as land, count(*) as buyers from customers group by 1 order by 2 desc, 1`;
  const chart = { type: "bar", x: "land", y: ["buyers"], caption: `Buyers and ${word}` };
  return [[read(sql)], [present(result, chart), report(claim(`USA ${word} led with 2.`, result))]][request.turn];
};

async function say(thread, text: string) {
  await thread.write(text)();
  await stage.settled();
}

async function inSlack(event) {
  await stage.slack.deliver(event, `${stage.url}/slack/events`, { timeoutMs: 30_000 });
  await stage.settled();
  return stage.slack.answers(event.channel, event.payload.event?.thread_ts ?? event.ts).at(-1);
}

it.each(["teams", "console"])(
  "leaves no word of a thread in %s in any table, and can be repeated",
  async (platform) => {
    const word = `canary${platform}`;
    const thread = DRIVERS[platform](stage);
    stage.model.setScript(planting(word));
    await say(thread, `Who buys ${word}?`);
    const target = { thread: await latestRun() };
    for (const label of ["Download CSV", "Pin", "👎"]) await thread.press(label);
    await (platform === "teams" ? thread.press("👎", `Not ${word}`) : thread.pressPrivately("Send", `Not ${word}`));
    await stage.settled();
    const planted = await holding(word);
    expect(planted).toEqual(expect.arrayContaining(["runs", "events", "deliveries", "file_chunks", "tiles", "votes"]));

    const foreseen = await erase(target, { ...FOR_REAL, dryRun: true }, stage.services);
    expect(await holding(word)).toEqual(planted);
    expect(await erase(target, FOR_REAL, stage.services)).toEqual(foreseen);
    expect(foreseen.value).toMatchObject({ erased: { length: 2 }, deleted: { files: 1, tiles: 1, votes: 1 } });
    await stage.settled();
    expect(await holding(word)).toEqual([]);
    const pictures =
      "select id from footnote.console_pictures union select key from footnote.teams_memos where key ~ '^picture'";
    expect(await query(pictures)).toEqual([]);
    expect(await thread.messages()).toHaveLength(platform === "console" ? 0 : 2);

    const again = await erase(target, { ...FOR_REAL, retract: true }, stage.services);
    await stage.settled();
    expect(again.value).toMatchObject({ erased: [], erasedBefore: { length: 2 } });
    expect(JSON.stringify(await thread.messages())).not.toContain(word);
  },
);

it("erases a person from all that was made of their words, and keeps what it cost and who did what", async () => {
  const { slack, model, services } = stage;
  const word = "canaryperson";
  const colleague = { user: "U0COLLEAGUE" };
  model.setScript(planting(word));
  const asked = slack.mention(`Which countries buy ${word}?`, colleague);
  const answer = await inSlack(asked);
  const run = await latestRun();
  for (const label of ["Pin", "More"]) await inSlack(slack.press(answer, label));
  const offer = await slack.waitFor(() => slack.ephemerals.find(({ reading }) => reading.includes("[Verify]")));
  await inSlack(slack.press(offer, "Verify"));
  await inSlack(slack.press(await inSlack(slack.mention(`remember: ${word} is a bird`, colleague)), "Confirm"));
  await inSlack(slack.mention("board"));
  await inSlack(slack.press(await inSlack(slack.mention("every day at 9am: board")), "Confirm"));
  await query("update footnote.schedules set asked_at = now() - interval '1 minute'");
  await sweepSchedules({ services, scope: "slack", queue: "run", membership: membershipThrough(stage.outboxes.slack) });
  await stage.settled();

  model.setScript(answerRevenue(null));
  const others = await inSlack(slack.mention("Which countries earn most?"));
  await inSlack(slack.mention("And by revenue?", { thread: asked.ts }));
  await inSlack(slack.press(others, "👎", colleague));
  const form = await slack.waitFor(() => slack.ephemerals.findLast(({ reading }) => reading.includes("[Send]")));
  await inSlack(slack.press(form, "Send", { ...colleague, typed: `No ${word}` }));
  await sendOwed(stage);
  expect(await holding(word)).toEqual(expect.arrayContaining(["notes", "prefixes", "verified_answers", "votes"]));
  const spent = await query("select id, spent_usd from footnote.runs order by number");

  const erased = await runCommand(["runs", "erase", "--person", "colleague@example.com", "--by", "ops"], stage);
  expect(erased.stdout).toMatch(/^Erased 5 runs\..*Deleted 1 vote, 1 verified answer, 1 note and 1 tile\./s);
  await sendOwed(stage);
  expect([await holding(word), await holding("colleague@example.com")]).toEqual([[], []]);
  expect(JSON.stringify(slack.answers("C0DATA", null).map(({ reading }) => reading))).not.toContain(word);
  expect(await query("select id, spent_usd from footnote.runs order by number")).toEqual(spent);
  const kept = await loadRun(services.ledger, run);
  expect([kept.run.command.asker, await query("select from footnote.schedules")]).toMatchObject([
    { id: "U0COLLEAGUE" },
    { length: 1 },
  ]);
  expect(kept.state.events.map(describeEvent).join("\n")).toMatch(
    /tokens in.*Erased: read-started, of customers.*ops erased its content/s,
  );
  await inSlack(slack.press(others, "Download CSV"));
  expect(slack.files().at(-1).bytes.toString()).toContain("523.06");
});

it("erases a deep run with its steps, and still shows what it cost", async () => {
  const step = ({ turn, result }) =>
    turn === 0 ? [read(`${REVENUE_SQL}, 'canarydeep' || c.country`)] : [report(claim("USA led with 523.06.", result))];
  stage.model.setScript(
    deepScript({ plan: () => plan({ ...RANK, goal: "Rank canarydeep" }, { ...RANK, id: "s2" }), step }),
  );
  await say(DRIVERS.slack(stage), "deep: look into canarydeep");
  const [{ id, parent }] = await query("select id, parent from footnote.runs order by number desc limit 1");
  const usage = async () => usageJson(await loadRun(stage.services.ledger, parent));
  const { costUsd } = await usage();
  expect([costUsd > 0, await holding("canarydeep")]).toEqual([true, expect.arrayContaining(["events", "runs"])]);
  expect((await erase({ thread: id }, FOR_REAL, stage.services)).value.erased).toHaveLength(3);
  expect([await holding("canarydeep"), await usage()]).toMatchObject([[], { costUsd }]);
});

it("erases the items that are in the ids of a deep run's steps and pictures", async () => {
  const rows = "select left(country, 0) || 'canaryitem' as country, name, id * 10 as points from customers";
  const step = ({ turn, result }) => (turn === 0 ? [read(rows)] : [report(claim("These are the customers.", result))]);
  const chart = { type: "bar", x: "name", y: ["points"], caption: "Points" };
  const shown = [
    present("s1.r1"),
    present("s2-canaryitem.r1", chart),
    report(claim("These are the customers.", "s1.r1")),
  ];
  stage.model.setScript(deepScript({ step, report: () => shown }));
  await say(DRIVERS.slack(stage), "deep: look into each");
  expect(await holding("canaryitem")).toEqual(expect.arrayContaining(["deliveries", "events", "runs"]));
  await erase({ thread: await latestRun() }, FOR_REAL, stage.services);
  expect(await holding("canaryitem")).toEqual([]);
});

it("stops a live run and those behind it, whose worker can write nothing back", async () => {
  const thread = DRIVERS.slack(stage);
  stage.model.requests.length = 0;
  const release = gate(stage.model, planting("canarylive"));
  await thread.write("Who buys canarylive?")();
  await thread.write("And who sells canarylive?")();
  await expect.poll(() => stage.model.requests.length).toBe(1);
  await expect.poll(() => thread.messages()).toHaveLength(2);
  const erased = await erase({ thread: await latestRun() }, FOR_REAL, stage.services);
  release();
  await stage.settled();
  expect([erased.value.stopped.length, await holding("canarylive")]).toEqual([2, []]);
  const note = { reading: "An admin erased this question and its answer from my records." };
  await expect.poll(() => thread.messages()).toMatchObject([note, note]);
});

it("lets a delivery that had loaded the answer store none of it", async () => {
  const outbox = stage.outboxes.console;
  const upload = outbox.upload.bind(outbox);
  const [reached, erased, uploaded] = [signal(), signal(), signal()];
  outbox.upload = async (...input) => {
    outbox.upload = upload;
    reached.resolve();
    await erased.promise;
    return upload(...input).finally(uploaded.resolve);
  };
  stage.model.setScript(planting("canarylate"));
  await DRIVERS.console(stage).write("Who buys canarylate?")();
  await reached.promise;
  await erase({ person: "asker" }, FOR_REAL, stage.services);
  erased.resolve();
  await uploaded.promise;
  await stage.settled();
  expect([await holding("canarylate"), await query("select from footnote.console_pictures")]).toEqual([[], []]);
});

it("says so when no thread has the id", async () => {
  expect(await erase({ thread: "1.2" }, FOR_REAL, stage.services)).toMatchObject({ code: "NO_THREAD" });
});
