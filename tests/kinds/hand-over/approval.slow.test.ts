import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { startInProcess } from "../../support/in-process.ts";
import {
  answerRevenue,
  BAR,
  claim,
  present,
  query,
  read,
  report,
  REVENUE_SPEC,
  REVENUE_SQL,
  SHOP_MODEL,
} from "../../support/shop.ts";
import { ALL_EVENTS, labelsOf, linesOf, ownScene, sceneOf, snapshot, startScene, summarise } from "./scene.ts";

const FUNCTIONS = `
  create function nap(seconds float) returns integer stable language sql as 'select 1 from pg_sleep(seconds)';
  create function wipe() returns integer language sql security definer as 'delete from orders returning 1';`;
const SLOW_REVENUE = REVENUE_SQL.replace("group by", "where (select nap(1.2)) = 1 group by");
const TOO_SLOW = [{ name: "decline", input: { reason: "not_in_data", message: "That takes too long to read." } }];

let scene;
beforeAll(async () => void (scene = await startScene({ sql: FUNCTIONS, shop: { statementSeconds: 1 } })));
afterAll(() => scene.close());
afterEach(() => {
  scene.clock.aheadMs = 0;
  const broken = [...scene.slack.violations.splice(0), ...scene.model.violations.splice(0), ...scene.slack.pings()];
  scene.slack.ephemerals.length = 0;
  if (broken.length > 0) throw new Error(broken.join("\n"));
});

const handOvers = async () =>
  (await scene.ledger.query("select from footnote.runs where lane like '%hand-over'")).rowCount;
const napping = async (own = scene) =>
  (await own.shop.query("select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'"))
    .rowCount;

describe("Download CSV", () => {
  it("sends the rows already read, to anyone in the thread, once, and reads nothing again", async () => {
    const { message, files } = await scene.asks("Revenue by country?", answerRevenue());
    expect(labelsOf(message)).toEqual(["Show work", "Download CSV", "Pin", "Schedule"]);
    await scene.shop.query("alter table orders rename to away");
    await Promise.all([scene.presses(message, "Download CSV", "U0OTHER"), scene.presses(message, "Download CSV")]);
    await scene.shop.query("alter table away rename to orders");

    expect(files().map(({ name }) => name)).toEqual(["revenue-by-country.csv"]);
    expect(linesOf(files()[0])).toEqual([
      '\uFEFF"country","revenue"',
      '"USA",523.06',
      '"Germany",303.96',
      '"France",39.60',
    ]);
    expect((await scene.privately()).reading).toMatch(/on its way|sent already/);
  });

  it("says so when Slack will not take the file, and can be tried again", async () => {
    const { message, files } = await scene.asks("Revenue?", answerRevenue(null));
    scene.slack.fail("files.getUploadURLExternal", { kind: "error", error: "file_uploads_disabled" });
    await scene.presses(message, "Download CSV");
    expect(message.reading).toContain("The file could not be sent");
    await scene.presses(message, "Download CSV");
    expect([files().length, message.reading.includes("could not be sent")]).toEqual([1, false]);
  });
});

describe("Run in full", () => {
  it("shows the statement, the estimate and the limits, then sends every row and says who decided", async () => {
    const { message, files, messages } = await scene.asks("Export all events", summarise());
    expect(message.reading).toContain(ALL_EVENTS);
    expect(message.reading).toMatch(/estimates 6,000 rows.*100,000 rows, 64 MiB or 15 minutes/s);
    expect(labelsOf(message)).toEqual(["Run in full", "Dismiss", "Show work", "Download CSV", "Pin", "Schedule"]);
    expect(
      message.buttons.map(({ value }) => value).filter((value) => !/^[a-z-]+:run_[0-9a-f]{16}$/.test(value)),
    ).toEqual([]);

    await scene.presses(message, "Run in full", "U0ADMIN");
    const lines = linesOf(files()[0]);
    expect([lines.length, lines.at(-1)]).toEqual([6_001, `6000,"'=note 6000"`]);
    expect(messages()).toEqual([message]);
    expect(message.reading).toContain(
      "admin approved running it in full. 6,000 rows went out as export-all-events.csv.",
    );
    expect(labelsOf(message)).not.toContain("Run in full");
    expect(await scene.eventsOfLatest("approved")).toMatchObject({ by: { id: "U0ADMIN" } });
    expect(await scene.eventsOfLatest("handed-over")).toMatchObject({ done: true });
  });

  it("runs once for a double click, two people at once and a retried request", async () => {
    const { message, files } = await scene.asks("Export", summarise());
    const before = await handOvers();
    const click = scene.slack.press(message, "Run in full");
    const others = [
      scene.slack.press(message, "Run in full"),
      scene.slack.press(message, "Run in full", { user: "U0ADMIN" }),
    ];
    await Promise.all([click, click, ...others].map(scene.send));
    await scene.settled();
    await scene.send(click);
    expect([(await handOvers()) - before, files().length]).toEqual([1, 1]);
    expect((await scene.privately()).reading).toContain("it runs once");
  });

  it("is decided one way when an approval races a dismissal", async () => {
    for (const labels of [
      ["Run in full", "Dismiss"],
      ["Dismiss", "Run in full"],
    ]) {
      const { message, files } = await scene.asks("Export", summarise());
      await Promise.all(labels.map((label) => scene.slack.press(message, label)).map(scene.send));
      await scene.settled();
      expect(files()).toHaveLength(message.reading.includes("dismissed") ? 0 : 1);
    }
  });

  it("explains privately to anyone else, and leaves the offer open", async () => {
    const { message, files } = await scene.asks("Export", summarise());
    expect(await scene.isRefused(message, "Run in full", "U0OTHER")).toContain(
      "Only the person who asked, or an admin",
    );
    expect(await scene.isRefused(message, "Dismiss", "U0OTHER")).toContain("Only the person who asked");
    expect(await scene.isRefused(message, "Run in full", "U0GUEST")).toContain("Only full members");
    await scene.presses(message, "Run in full");
    expect(files()).toHaveLength(1);
  });

  it("takes nothing from a forged value", async () => {
    const offered = await scene.asks("Export", summarise());
    const own = await scene.asks("Revenue?", answerRevenue(null), { user: "U0ADMIN" });
    const before = await handOvers();
    const approval = offered.message.buttons.find(({ label }) => label === "Run in full").value;
    const forgeries = [
      approval,
      own.message.buttons[0].value.replace("work", "approve"),
      `${approval}:select * from orders`,
      JSON.stringify({ sql: "select 1" }),
    ];
    for (const value of forgeries) {
      const press = scene.slack.press(own.message, "Show work", { user: "U0ADMIN" });
      press.payload.actions[0].value = value;
      await scene.send(press);
      expect((await scene.privately()).reading).toMatch(/no longer leads anywhere|nothing to run/);
    }
    expect(await handOvers()).toBe(before);
  });

  it("can be dismissed, and restored by whoever dismissed it, until it expires after a day", async () => {
    const { message, files } = await scene.asks("Export", summarise());
    const open = snapshot(message);
    await scene.presses(message, "Dismiss");
    expect([message.reading.includes("Asker dismissed"), labelsOf(message)[0]]).toEqual([true, "Undo"]);
    const dismissed = snapshot(message);
    expect(await scene.isRefused(open, "Run in full", "U0ADMIN")).toContain("dismissed this");
    expect(await scene.isRefused(message, "Undo", "U0ADMIN")).toContain("Only Asker");
    await scene.presses(message, "Undo");
    expect(labelsOf(message)).toContain("Run in full");

    scene.clock.aheadMs = 24 * 3_600_000 + 1_000;
    expect(await scene.isRefused(message, "Run in full")).toContain("expired");
    scene.clock.aheadMs = 23 * 3_600_000;
    await scene.presses(message, "Dismiss");
    scene.clock.aheadMs = 25 * 3_600_000;
    expect(await scene.isRefused(dismissed, "Undo")).toContain("expired");
    expect(files()).toEqual([]);
  });

  it("is refused past a limit, not cut", async () => {
    const { message, files } = await scene.asks("Export", summarise("select n from generate_series(1, 100001) n"));
    await scene.presses(message, "Run in full");
    expect(message.reading).toContain("more than 100,000 rows, so it was refused rather than cut");
    expect(files()).toEqual([]);
    expect((await scene.ledger.query("select from footnote.files where bytes is null")).rowCount).toBe(0);
  });

  it("is still read-only in the engine when a SELECT calls a function that writes", async () => {
    const { message, files } = await scene.asks("Export", summarise("select wipe()"));
    await scene.presses(message, "Run in full");
    expect(message.reading).toMatch(/approved.*read-only/s);
    expect([files(), (await scene.shop.query("select from orders")).rowCount]).toEqual([[], 10]);
  });

  it("shows the model a wider statement that would not run, while it can be mended", async () => {
    const offering = (fullSql) => [{ name: "present_answer", input: { result: "r1", fullSql } }];
    const run = await scene.ask("Export", [
      [read(REVENUE_SQL)],
      offering("select nope from events"),
      offering("delete from events"),
      [present(), report(claim("USA led."))],
    ]);
    expect(run.codes.slice(1, 3)).toEqual(["DATABASE_ERROR", "SQL_NOT_A_READ"]);
  });

  it("can be stopped, and holds its thread up meanwhile no more than it does the others", async () => {
    const { event, message, files } = await scene.asks("Export", summarise("select nap(60)"));
    await scene.send(scene.slack.press(message, "Run in full"));
    await expect.poll(async () => (await napping()) === 1 && labelsOf(message).includes("Stop")).toBe(true);

    scene.model.setScript(answerRevenue(null));
    await scene.send(scene.slack.mention("Revenue?", { thread: event.ts }));
    await scene.slack.waitFor(() =>
      scene.slack.answers(event.channel, event.ts).some(({ reading }) => reading.startsWith("USA led")),
    );

    expect(await scene.isRefused(message, "Stop", "U0OTHER")).toContain("Only the person who asked");
    await scene.presses(message, "Stop");
    await expect.poll(napping).toBe(0);
    expect([message.reading.includes("Stopped by Asker."), files()]).toEqual([true, []]);
  });

  it("offers a read that timed out, and answers with a checked chart when its result is small", async () => {
    const { message, messages, files } = await scene.asks("Revenue by country?", [[read(SLOW_REVENUE)], TOO_SLOW]);
    expect(message.reading).toMatch(/takes too long.*too slow.*nap\(1\.2\)/s);

    scene.model.requests.length = 0;
    scene.model.setScript([
      [present("r1", BAR), report(claim("USA led with 999."))],
      [report(claim("USA led with 523.06."))],
    ]);
    await scene.presses(message, "Run in full");
    expect(scene.model.requests[0].firstUserText).toMatch(/has now been run.*"USA","523.06".*will be r2/s);
    expect(scene.model.requests[1].toolReplies[1]).toContain("FIGURE_NOT_IN_EVIDENCE");
    expect(messages()[1]).toMatchObject({
      reading: expect.stringMatching(/^USA led with 523\.06/),
      images: [expect.any(String)],
    });
    expect([files(), message.reading.includes("Its answer follows.")]).toEqual([[], true]);
  });

  it("keeps the model's cautions and the warning of a repeated key, with a file and with an answer", async () => {
    const model = `tables:
  events: { key: [id], caution: Old events are lost., dimensions: { Note: { sql: note } }, measures: { Events: { agg: count } } }
  kinds: { key: [id], dimensions: { Kind: { sql: kind } } }
joins: [{ from: events.id, to: kinds.id }]`;
    const own = await ownScene({
      sql: `${FUNCTIONS} create table kinds as select 1 as id, 'a' as kind from generate_series(1, 2);`,
      files: { "shop.model.yml": model },
      shop: { statementSeconds: 1, semantic: "shop.model.yml" },
      settings: { plainQuestions: false },
    });
    const doubts = /Old events are lost\..*several rows of kinds have the same id/s;
    const joined = "from events left join kinds on kinds.id = events.id";
    const spec = { projections: ["Note", "Kind", "Events"].map((field) => ({ field })) };
    for (const call of [query(spec), read(`select note, kind ${joined}`)]) {
      const { message, event } = await own.asks("Export", [[call], TOO_SLOW]);
      await own.presses(message, "Run in full");
      expect(own.slack.answers(event.channel, event.ts).find(({ files }) => files).reading).toMatch(doubts);
    }

    const slow = read(`select count(*) as n ${joined} where (select nap(1.2)) = 1`);
    const { message, messages } = await own.asks("How many?", [[slow], TOO_SLOW]);
    const facts = [{ kind: "value", result: "r1", column: "n" }];
    own.model.setScript([[present("r1"), { name: "compose_report", input: { facts } }]]);
    await own.presses(message, "Run in full");
    expect(messages()[1].reading).toContain("6,001");
    expect(messages()[1].reading).toMatch(doubts);
  });

  it("still knows that a limit cut the list of a spec that timed out", async () => {
    const slow = SHOP_MODEL.replace("  orders:", "$&\n    sql: select * from orders where (select nap(1.2)) = 1");
    const own = await ownScene({
      sql: FUNCTIONS,
      files: { "shop.model.yml": slow },
      shop: { statementSeconds: 1, semantic: "shop.model.yml" },
      settings: { plainQuestions: false },
    });
    const { message, messages } = await own.asks("Top two?", [[query({ ...REVENUE_SPEC, limit: 2 })], TOO_SLOW]);
    const rank = (end) => ({
      name: "compose_report",
      input: { facts: [{ kind: "rank", result: "r1", column: "Revenue", end }] },
    });
    own.model.setScript([[present("r1"), rank("lowest")], [rank("highest")]]);
    await own.presses(message, "Run in full");
    expect(messages()[1].reading).toMatch(/^USA.*highest.*\$523\.06.*cut to its first 2 rows/s);
  });

  it("offers a read that had too many rows, and sends those as a file", async () => {
    const { message, files } = await scene.asks("Every event?", [[read(ALL_EVENTS)], TOO_SLOW]);
    await scene.presses(message, "Run in full");
    expect(linesOf(files()[0])).toHaveLength(6_001);
  });

  it("sends one file when the reply to sharing it is lost", async () => {
    const { message, files } = await scene.asks("Export", summarise());
    scene.slack.fail("files.completeUploadExternal", { kind: "drop" });
    await scene.presses(message, "Run in full");
    expect([files().length, message.reading.includes("6,000 rows went out")]).toEqual([1, true]);
  });
});

it("resumes under the same grant when its worker goes away", async () => {
  const own = await startScene({ sql: FUNCTIONS, settings: { worker: { drainSeconds: 0 } } });
  onTestFinished(own.close);
  const { message, files } = await own.asks("Export", summarise("select id from events where (select nap(2)) = 1"));
  await own.send(own.slack.press(message, "Run in full"));
  await expect.poll(() => napping(own)).toBe(1);
  await own.stop();

  const next = sceneOf(await startInProcess(own));
  onTestFinished(next.stop);
  await next.settled();
  expect(files().map((file) => linesOf(file).length)).toEqual([6_001]);
  const { rows } = await own.ledger.query(
    "select type, count(*)::integer from footnote.events where type in ('approved', 'handed-back') group by 1 order by 1",
  );
  expect(rows).toEqual([
    { type: "approved", count: 1 },
    { type: "handed-back", count: 1 },
  ]);
});

it("needs a member of the named group other than the asker, where the source says so", async () => {
  const own = await startScene({ shop: { approvers: "leads" } });
  onTestFinished(own.close);
  await own.says("auto-run on");
  const { message, files } = await own.asks("Export", summarise());
  expect(message.reading).toMatch(/Auto-run held back because this source needs a second.*member of leads/s);
  for (const user of ["U0ASKER", "U0ADMIN"])
    expect(await own.isRefused(message, "Run in full", user)).toContain("member of leads other than");
  expect(files()).toEqual([]);
  await own.presses(message, "Run in full", "U0LEAD");
  expect(files()).toHaveLength(1);
});
