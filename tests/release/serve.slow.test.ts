import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startServe } from "../support/command.ts";
import type { RequestView } from "../support/model-server/index.ts";
import { restoreRelease, RUNS } from "./restore.ts";

const ASKER = "U0ASKER";
const ADMIN = "U0ADMIN";

let site: Awaited<ReturnType<typeof restoreRelease>>;
let bot: Awaited<ReturnType<typeof startServe>>;

const present = (result: string) => ({ name: "present_answer", input: { result } });
const report = (text: string, result: string) => ({
  name: "compose_report",
  input: { claims: [{ text, evidence: [result] }] },
});

/** A model that still reports in the released form. Its prompts may be the release's or today's. */
function script({ firstUserText, tools, turn }: RequestView) {
  const offers = (name: string) => tools.some((tool) => tool.name === name);
  if (firstUserText.includes("Take as long as you like")) return { hang: true };
  if (offers("judge_step")) return [{ name: "judge_step", input: { met: true, reason: "It gives what was asked." } }];
  if (!offers("run_read_query")) return [present("s1.r1"), report("Cedar GmbH came to 303.96.", "s2-germany.r1")];

  const result = /next result will be (\S*r\d+)/.exec(firstUserText)[1];
  if (turn === 0) return [{ name: "run_read_query", input: { sql: "select count(*) * 111 as points from orders" } }];
  if (result === "s2-germany.r1") return [report("{customer[highest revenue]} led with {highest(revenue)}.", result)];
  const isMidFlight = result === "r1" && firstUserText.includes("Rank our markets by takings");
  return [present(result), report(isMidFlight ? "USA led with 523.06." : "That makes 1,110 points.", result)];
}
const NEW_ANSWER = /1,110 points/;

beforeAll(async () => {
  site = await restoreRelease();
  site.model.setScript(script);
  // Refunds fall from 6 a day to 4, and from $75 to $50, so that a figure shows whether it was read afresh.
  await site.shop.query("delete from refunds where reason = 'Broken'");
  await site.ledger.query(
    "update footnote.schedules set next_at = now() - interval '1 minute' where body->'content'->>'kind' = 'alert'",
  );
  bot = await startServe(site.env);
});
afterAll(async () => {
  await bot?.stop("SIGKILL");
  await site.remove();
});

const old = (name: string) => site.posted.find((message) => message.name === name);
const isNew = ({ ts }) => !site.posted.some((message) => message.ts === ts);
const kindOf = ({ value }) => value.split(":")[0];
const rows = async (sql: string, ...params: unknown[]) => (await site.ledger.query(sql, params)).rows;
const statusOf = async (name: string) =>
  (await rows("select status from footnote.runs where id = $1", RUNS[name]))[0].status;

/** Footnote's messages in the thread of an old one, as they are now. */
const threadOf = (name: string) => site.slack.answers(old(name).channel, old(name).threadTs ?? null);
const readingsIn = (name: string) => threadOf(name).map(({ reading }) => reading);
const newPostsIn = (channel: string) =>
  site.slack
    .answers(channel, null)
    .filter(isNew)
    .map(({ reading }) => reading);
const csvIn = (name: string) =>
  threadOf(name).flatMap(({ files = [] }) => files.map(({ bytes }) => bytes.toString()))[0];
const holds = (pattern: RegExp) => expect.arrayContaining([expect.stringMatching(pattern)]);

async function send(event) {
  expect(await site.slack.deliver(event, bot.events, { timeoutMs: 30_000 })).toMatchObject({ acknowledged: true });
}
const pressButton = (message, button, how: object) =>
  send(site.slack.press({ ...message, buttons: [button] }, button.label, how));

function press(name: string, kind: string, user = ASKER, typed: string | null = null) {
  const button = old(name).buttons.find((each) => kindOf(each) === kind);
  return pressButton(old(name), button, { user, typed });
}

/** What only the person who does something is told of it. */
async function replyTo(act: () => Promise<void>) {
  const { ephemerals } = site.slack;
  const before = ephemerals.length;
  await act();
  return (await site.slack.waitFor(() => ephemerals[before])).reading;
}
const reply = (...args: Parameters<typeof press>) => replyTo(() => press(...args));
const say = (text: string, writing = {}) => send(site.slack.mention(text, writing));

describe("work that the release left unfinished", () => {
  /** The thread has one message for each pattern, so no progress message is left and nothing is doubled. */
  async function expectThread(name: string, ...patterns: RegExp[]) {
    for (const pattern of patterns) await expect.poll(() => readingsIn(name)).toEqual(holds(pattern));
    await expect.poll(() => readingsIn(name)).toHaveLength(patterns.length);
  }
  const turnsAbout = (text: string) =>
    site.model.requests.filter(({ firstUserText }) => firstUserText.includes(text)).map(({ turn }) => turn);

  it("delivers an answer that was finished, once and with its chart, and asks no model", async () => {
    await expectThread("undelivered", /USA.*523\.06/);
    expect(threadOf("undelivered")[0].images).toHaveLength(1);
    expect(turnsAbout("Chart our takings")).toEqual([]);
  });

  it("delivers a digest of which only the placeholder was posted, with the figure that it had read", async () => {
    const digest = expect.stringMatching(/Refunded[^]*\$75\b/);
    // The first was delivered by the release.
    await expect.poll(() => readingsIn("placeholder")).toEqual([digest, digest]);
  });

  it("finds a post whose reply was lost, and leaves one answer", async () => {
    await expectThread("lostReply", /Late[^]*\$50\b/);
  });

  it("resumes a run in mid-flight at its second turn, and then the question that waited behind it", async () => {
    await expectThread("midFlight", /USA led with 523\.06/, NEW_ANSWER);
    expect(turnsAbout("Rank our markets by takings")).toEqual([1, 0, 1]);
    expect([await statusOf("midFlight"), await statusOf("queued")]).toEqual(["answered", "answered"]);
  });

  it("wakes a parked deep run when its last step ends, and repeats no step", async () => {
    await expectThread("parked", /Cedar GmbH came to 303\.96/);
    const steps = await rows("select status from footnote.runs where parent = $1", RUNS.parked);
    expect(steps.map(({ status }) => status)).toEqual(["answered", "answered", "answered", "answered"]);
  });

  it("checks an alert that is due, and remembers that it had gone off", async () => {
    await expect.poll(() => newPostsIn("C0SALES")).toEqual([expect.stringMatching(/Recovered[^]*\b4\b/i)]);
  });
});

describe("what the release stored", () => {
  it("draws the board from its tile, with fresh figures", async () => {
    await say("board", { channel: "C0BOARD", thread: old("board").threadTs });
    await expect.poll(() => threadOf("board").find(isNew)?.reading).toMatch(/Refunded by reason[^]*Late[^]*\b50\b/);
  });

  it("runs the verified query again, with no model", async () => {
    const event = site.slack.mention("What was the largest order?");
    await send(event);
    await expect
      .poll(() => site.slack.answers(event.channel, event.ts).at(-1)?.reading)
      .toMatch(/^(?=[^]*120\.5)(?=[^]*Verified by Admin)/);
  });
});

/** What each kind of button must still do. They are pressed in this order, with those that destroy something last. */
const BUTTONS: Record<string, () => Promise<unknown>> = {
  async stop() {
    await press("unwanted", "stop");
    await expect.poll(() => readingsIn("unwanted")).toEqual([expect.stringMatching(/Stopped/)]);
    expect(await statusOf("unwanted")).toBe("cancelled");
  },
  async work() {
    expect(await reply("answer", "work")).toContain("sum(o.total) as revenue");
    expect(await reply("deep", "work")).toContain("c.country = 'Germany'");
  },
  more: async () => expect(await reply("answer", "more")).toMatch(/\[Ask the data team\]/),
  async up() {
    await reply("answer", "up");
    expect(await rows("select thumb from footnote.votes where run_id = $1", RUNS.answer)).toEqual([{ thumb: "up" }]);
  },
  async down() {
    await reply("verified", "down");
    await expect.poll(() => newPostsIn("C0DATA")).toEqual(holds(/What was the largest order\?/));
  },
  async comment() {
    await reply("commentBox", "comment", ASKER, "It counts resellers too.");
    await expect.poll(() => JSON.stringify(site.slack.answers("C0DATA", null))).toContain("It counts resellers too.");
  },
  async "ask-team"() {
    await reply("declined", "ask-team");
    await expect.poll(() => newPostsIn("C0DATA")).toEqual(holds(/What is our churn\?/));
  },
  async choose() {
    await press("ambiguous", "choose");
    await expect.poll(() => readingsIn("ambiguous")).toEqual(holds(NEW_ANSWER));
    expect(site.model.requests.at(-1).firstUserText).toContain("Most revenue");
  },
  async "ask-model"() {
    await press("replayed", "ask-model", "U0COLLEAGUE");
    await expect.poll(() => readingsIn("replayed")).toEqual(holds(NEW_ANSWER));
  },
  async download() {
    await press("answer", "download");
    await expect.poll(() => csvIn("answer")).toMatch(/"USA",523\.06\r\n"Germany",303\.96/);
  },
  async approve() {
    await press("offer", "approve");
    await expect.poll(() => csvIn("offer")).toMatch(/\n1,100\.00\r\n[^]*\n10,19\.80\r\n$/);
  },
  async restore() {
    await press("dismissed", "restore");
    await expect.poll(() => readingsIn("dismissed")).toEqual(holds(/\[Run in full\]/));
  },
  async dismiss() {
    await press("autoRun", "dismiss", "U0COLLEAGUE");
    await expect.poll(() => readingsIn("autoRun")).toEqual(holds(/\[Undo\]/));
  },
  review: async () => expect(await reply("review", "review", ADMIN)).toContain("select id, total from orders"),
  async share() {
    await press("private", "share");
    await expect
      .poll(() => JSON.stringify(site.slack.messages.filter(({ channel }) => channel === "C0SALES")))
      .toContain("303.96");
  },
  async "auto-off"() {
    expect(await rows("select from footnote.auto_runs")).toHaveLength(1);
    await reply("autoRun", "auto-off", "U0COLLEAGUE");
    expect(await rows("select from footnote.auto_runs")).toHaveLength(0);
  },
  async "auto-on"() {
    await reply("offer", "auto-on");
    expect(await rows("select from footnote.auto_runs where asker ~ $1", ASKER)).toHaveLength(1);
  },
  async pin() {
    await reply("answer", "pin");
    expect(await replyTo(() => say("tiles"))).toContain("[Remove]");
  },
  schedule: async () => expect(await reply("answer", "schedule")).toContain("[Mondays at 9]"),
  async "schedule-at"() {
    await press("presets", "schedule-at");
    await expect.poll(() => readingsIn("answer")).toEqual(holds(/every weekday at 09:00/));
  },
  async confirm() {
    await press("proposal", "confirm");
    await expect.poll(() => scheduleOf("proposal")).toMatchObject({ owner: ASKER, paused: null });
  },
  async consent() {
    await press("privateProposal", "consent");
    await expect.poll(() => scheduleOf("privateProposal")).toMatchObject({ body: { consent: { shared: false } } });
  },
  async cancel() {
    await press("unwantedProposal", "cancel");
    await expect.poll(() => readingsIn("unwantedProposal")).toEqual(holds(/Nothing was scheduled/));
  },
  async "run-now"() {
    await expect.poll(() => scheduleOf("digestSet")).toMatchObject({ open_run: null });
    await reply("digestList", "run-now");
    await expect.poll(() => newPostsIn("C0BOARD")).toEqual(holds(/Refunded[^]*\$50\b/));
  },
  async pause() {
    await reply("digestList", "pause");
    expect(await scheduleOf("digestSet")).toMatchObject({ paused: expect.any(String) });
  },
  async "take-over"() {
    await reply("orphanList", "take-over", ADMIN);
    expect(await scheduleOf("leaverSet")).toMatchObject({ owner: ADMIN });
  },
  async resume() {
    await site.ledger.query("update footnote.schedules set paused = 'it was asked for' where owner = $1", [ADMIN]);
    await reply("orphanList", "resume", ADMIN);
    expect(await scheduleOf("leaverSet")).toMatchObject({ paused: null });
  },
  async "keep-note"() {
    await reply("proposedNote", "keep-note", ADMIN);
    expect(await noteOf("proposedNote")).toEqual({ confirmed_at: expect.any(Date) });
  },
  async verify() {
    await reply("more", "verify", ADMIN);
    expect(await verifiedList()).toContain("Which countries bring in the most revenue?");
  },
  async "verify-alone"() {
    await reply("standsAlone", "verify-alone", ADMIN);
    expect(await verifiedList()).toContain("Count the orders on record");
  },
  async unverify() {
    expect(await verifiedList()).toContain("largest order");
    await reply("verifiedReply", "unverify", ADMIN);
    expect(await verifiedList()).not.toContain("largest order");
  },
  async "drop-note"() {
    expect(await noteOf("unwantedNote")).toEqual({ confirmed_at: null });
    await reply("unwantedNote", "drop-note", ADMIN);
    expect(await noteOf("unwantedNote")).toBeUndefined();
  },
  async unpin() {
    const tiles = () => replyTo(() => say("tiles", { channel: "C0BOARD" }));
    expect(await tiles()).toContain("Refunded by reason");
    await reply("tiles", "unpin");
    expect(await tiles()).not.toContain("Refunded by reason");
  },
  async delete() {
    await reply("digestList", "delete");
    expect(await scheduleOf("digestSet")).toBeUndefined();
  },
  retract: async () => expect(await reply("more", "retract", ADMIN)).toContain("[Retract]"),
  async "retract-now"() {
    await reply("retractPrompt", "retract-now", ADMIN, "It counted resellers.");
    await expect.poll(() => readingsIn("disliked")[0]).toContain("It counted resellers.");
    expect(readingsIn("disliked").join()).not.toContain("4 customers");
  },
};

/** A schedule takes its id from the run that proposed it. */
const scheduleOf = async (name: string) =>
  (
    await rows(
      "select * from footnote.schedules where id = $1 and deleted_at is null",
      RUNS[name].replace("run_", "sch_"),
    )
  )[0];
const noteOf = async (name: string) =>
  (await rows("select confirmed_at from footnote.notes where run_id = $1 and deleted_at is null", RUNS[name]))[0];
const verifiedList = () => replyTo(() => say("verified", { user: ADMIN }));

describe("a button that the release posted", () => {
  it.each(Object.entries(BUTTONS))("%s still works", (_kind, expectItsEffect) => expectItsEffect());

  it("is understood on every message, and leads to no fault", async () => {
    const all = site.posted.flatMap((message) => message.buttons.map((button) => ({ message, button })));
    expect(new Set(all.map(({ button }) => kindOf(button)))).toEqual(new Set(Object.keys(BUTTONS)));
    const [{ message: first, button: known }] = all;
    const forged = { ...known, value: `work:run_${"0".repeat(16)}` };
    const deadEnd = await replyTo(() => pressButton(first, forged, {}));

    for (const { message, button } of all)
      await pressButton(message, button, { user: message.channel.startsWith("D") ? ASKER : ADMIN });
    await expect.poll(() => rows("select id from footnote.runs where state <> 'ended'")).toEqual([]);
    const { status, stderr } = await bot.stop();

    expect(site.slack.ephemerals.filter(({ reading }) => reading === deadEnd)).toHaveLength(1);
    expect(stderr.split("\n").filter((line) => line.includes('"level":"error"'))).toEqual([]);
    expect([status, site.slack.violations, site.model.violations]).toEqual([0, [], []]);
  });
});
