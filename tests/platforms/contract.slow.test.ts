// What every platform owes, checked through its own requests against real runs.
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { answerRevenue, claim, firstResultOf, present, read, report } from "../support/shop.ts";
import { ASKER, COLLEAGUE, personalChat } from "../support/teams-server/tenant.ts";
import { DRIVERS } from "./contract-drivers.ts";
import { type Stage, startStage } from "./contract-stage.ts";

const HOSTILE = [
  "a*b_c<d",
  "*bold* _it_",
  "<!channel>",
  "@here",
  "[x](http://example.com)",
  "<at>All</at>",
  "{{DATE(2025-01-01T00:00:00Z)}}",
];
const ALL_EVENTS = "select id, note from events order by id";
const SQL = `
  create table events as select n as id, 'note ' || n as note from generate_series(1, 6000) n;
  alter table events add primary key (id); analyze events;
  create table remarks as select unnest(array['${HOSTILE.join("', '")}']) as remark;`;
const AMBIGUOUS = {
  name: "decline",
  input: { reason: "ambiguous", message: "Best by what?", options: ["By revenue", "By orders"] },
};

const showing = (sql: string, fullSql?: string) => (request) => {
  const result = firstResultOf(request);
  const presenting = fullSql ? { name: "present_answer", input: { result, fullSql } } : present(result);
  return [[read(sql)], [presenting, report(claim("Here are the rows.", result))]][request.turn];
};

let stage: Stage;
beforeAll(async () => void (stage = await startStage({ sql: SQL })));
afterAll(() => stage.close());
afterEach(() => {
  const broken = [stage.slack, stage.teams, stage.model].flatMap(({ violations }) => violations.splice(0));
  if (broken.length > 0) throw new Error(broken.join("\n"));
});

describe.for(["slack", "teams", "console"] as const)("%s", (platform) => {
  function start(script) {
    stage.model.setScript(script);
    stage.model.requests.length = 0;
    return DRIVERS[platform](stage);
  }

  async function asked(text: string, script) {
    const thread = start(script);
    expect(await thread.write(text)()).toBe(true);
    await stage.settled();
    return thread;
  }

  /** Asks, and keeps the model from answering until `release` is called. */
  async function working() {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const thread = start((request) => held.then(() => answerRevenue(null)(request)));
    await thread.write("Revenue?")();
    await expect.poll(() => thread.messages()).toMatchObject([{ labels: ["Stop"] }]);
    return { thread, release };
  }

  it("answers a question that is sent three times with one run, one message and a chart", async () => {
    const thread = start(answerRevenue());
    const send = thread.write("Is a < b && revenue > 0?");
    expect(await Promise.all([send(), send()])).toEqual([true, true]);
    await stage.settled();
    expect(await send()).toBe(true);
    await stage.settled();
    expect(await thread.messages()).toMatchObject([
      { reading: expect.stringMatching(/^USA led with 523\.06\.\s\[1\]/), pictures: 1 },
    ]);
    const [latest] = await stage.services.ledger.query(
      "select command from footnote.runs order by number desc limit 1",
    );
    expect([stage.model.requests.length, latest.command.question]).toEqual([2, "Is a < b && revenue > 0?"]);
  });

  it("acknowledges nothing that the inbox did not take, and answers it when it is sent again", async () => {
    const thread = start(answerRevenue(null));
    const send = thread.write("Revenue?");
    stage.intake.down = true;
    const acknowledged = await send();
    stage.intake.down = false;
    expect([acknowledged, await send()]).toEqual([false, true]);
    await stage.settled();
    expect(await thread.messages()).toMatchObject([{ reading: expect.stringContaining("Germany | 303.96") }]);
  });

  it("shows progress with Stop, which ends the run in the same message", async () => {
    const { thread, release } = await working();
    await thread.press("Stop");
    release();
    await stage.settled();
    expect(await thread.messages()).toMatchObject([
      { reading: expect.stringContaining("Stopped by Asker."), labels: [] },
    ]);
  });

  it("answers in a new message when the first was deleted", async () => {
    const { thread, release } = await working();
    await thread.deleteLatest();
    release();
    await stage.settled();
    expect(await thread.messages()).toMatchObject([{ reading: expect.stringContaining("USA led") }]);
  });

  it("asks back with buttons, and goes on once however often one is pressed", async () => {
    const thread = await asked("Best countries?", [[AMBIGUOUS]]);
    stage.model.setScript(answerRevenue(null));
    await thread.press("By revenue");
    await thread.press("By revenue");
    await stage.settled();
    expect(await thread.messages()).toMatchObject([
      { labels: ["By revenue", "By orders"] },
      { reading: expect.stringContaining("USA led") },
    ]);
  });

  it("shows the work and the reply to a command only to the person who asked for them", async () => {
    const thread = await asked("Revenue?", answerRevenue(null));
    await thread.press("Show work");
    await thread.write("help")();
    await expect.poll(() => thread.privately()).toMatch(/sum\(o\.total\).*Good to know/s);
    expect(JSON.stringify(await thread.messages())).not.toMatch(/sum\(o\.total\)|Good to know/);
  });

  it("shows cells as they are, with nothing in them live", async () => {
    const [{ reading, live }] = await (await asked("Remarks?", showing("select remark from remarks"))).messages();
    expect(HOSTILE.filter((cell) => !reading.replaceAll("\u2060", "").includes(cell))).toEqual([]);
    expect(live).toEqual([]);
  });

  it("shortens a table of 500 rows, and gives them all as a file", async () => {
    const thread = await asked("Events?", showing(`${ALL_EVENTS} limit 500`));
    const [{ reading }] = await thread.messages();
    expect([reading.includes("note 15"), reading.includes("note 500")]).toEqual([true, false]);
    expect(reading).toMatch(/\d+ of 500 rows/);
    await thread.press("Download CSV");
    await stage.settled();
    expect((await thread.files()).map((file) => file.toString().trim().split("\r\n").length)).toEqual([501]);
  });

  it("runs in full once it is approved, says who approved, and hands over every row", async () => {
    const thread = await asked("Export events", showing(`${ALL_EVENTS} limit 3`, ALL_EVENTS));
    expect((await thread.messages())[0].reading).toContain(ALL_EVENTS);
    await thread.press("Run in full");
    await stage.settled();
    const [{ reading, labels }] = await thread.messages();
    expect([reading, labels]).toEqual([
      expect.stringMatching(/Asker approved.*6,000 rows/),
      expect.not.arrayContaining(["Run in full"]),
    ]);
    expect((await thread.files()).map((file) => file.toString().trim().split("\r\n").at(-1))).toEqual([
      '6000,"note 6000"',
    ]);
  });
});

it("gives a download in Teams to each person who asks for it, once", async () => {
  const { teams, url } = stage;
  stage.model.setScript(answerRevenue(null));
  const root = teams.say("A new thread");
  await teams.deliver(teams.mention("Revenue?", { thread: root.id }), url);
  await stage.settled();
  const offers = () =>
    [ASKER, COLLEAGUE].map((who) => teams.answers(personalChat(who)).filter(({ kind }) => kind === "consent").length);
  const [asker, colleague] = offers();
  for (const [from, expected] of [
    [COLLEAGUE, [asker, colleague + 1]],
    [COLLEAGUE, [asker, colleague + 1]],
    [ASKER, [asker + 1, colleague + 1]],
  ]) {
    await teams.deliver(teams.press(teams.answers(root)[0], "Download CSV", { from }), url);
    await stage.settled();
    expect(offers()).toEqual(expected);
  }
});
