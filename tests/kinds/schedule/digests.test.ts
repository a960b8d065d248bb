import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { answerSpec, claim, firstResultOf, query, report } from "../../support/shop.ts";
import { keptToTheRules, labelsOf, startScene } from "./scene.ts";

const REFUNDS = answerSpec({ projections: [{ field: "Refunds" }] }, "There are {Refunds}.");

let scene;
beforeAll(async () => void (scene = await startScene()));
afterAll(() => scene.close());
beforeEach(async () => {
  await scene.forgetSchedules();
  scene.nextChannel();
  scene.setTime("2025-03-31T12:00Z");
  scene.model.requests.length = 0;
});
afterEach(() => keptToTheRules(scene));

const readings = () => scene.posts().map(({ reading }) => reading);

describe("asking for a digest", () => {
  it("is shown back in its creator's zone, and made only when they confirm", async () => {
    const proposal = await scene.say("every weekday at 9am: refunded yesterday", { user: "U0EMEA" });
    expect(proposal.reading).toContain("every weekday at 09:00 (America/New_York)");
    expect(proposal.reading).toContain("Mon 31 Mar 2025, 09:00; Tue 1 Apr 2025, 09:00; Wed 2 Apr 2025, 09:00");
    expect((await scene.pressForReply(proposal, "Confirm", "U0ADMIN")).reading).toContain("only the person who asked");
    await scene.passTo("2025-03-31T13:01Z");
    expect(readings()).toEqual([]);

    const presses = [1, 2].map(() => scene.slack.press(proposal, "Confirm", { user: "U0EMEA" }));
    await Promise.all(presses.map((press) => scene.send(press, { timeoutMs: 20_000 })));
    await scene.passTo("2025-04-01T13:01Z");
    expect([proposal.reading, labelsOf(proposal)]).toEqual([expect.stringContaining("The digest is set"), []]);
    expect(readings()).toEqual([expect.stringContaining("(Mon 31 Mar 2025): $45.00, up 50% from $30.00")]);
    expect(scene.model.requests).toEqual([]);
  });

  it("can be cancelled, expires, and says what it cannot read", async () => {
    expect((await scene.schedule("every day at 9am: refunds", { label: "Cancel" })).reading).toContain(
      "Nothing was scheduled",
    );
    expect((await scene.say("every other day at 9am: refunds")).reading).toContain("could not read");
    const proposal = await scene.say("every day at 9am: refunds in March 2025");
    expect(proposal.reading).toContain("fixed dates");
    scene.setTime("2025-04-01T12:01Z");
    expect((await scene.pressForReply(proposal, "Confirm")).reading).toContain("more than a day old");
    expect((await scene.command("schedules")).reading).toContain("no schedules");
  });

  it("starts from an answer, by its button or in words", async () => {
    const answer = await scene.say("refunds yesterday");
    await scene.press(await scene.pressForReply(answer, "Schedule"), "Mondays at 9");
    const proposal = scene.slack.answers(scene.channel, answer.threadTs).at(-1);
    expect(proposal.reading).toMatch(/Refunds, yesterday.*every Monday at 09:00/s);
    const inWords = await scene.say("send this every Friday at 4pm", { thread: answer.threadTs });
    expect(inWords.reading).toMatch(/Refunds, yesterday.*every Friday at 16:00/s);
  });

  it("stops at twenty for a person", async () => {
    const proposal = await scene.say("every day at 8am: refunds");
    await scene.schedule("every day at 9am: refunds");
    await scene.services.ledger.query(`insert into footnote.schedules (id, scope, workspace, owner, body, next_at)
      select 'sch_' || lpad(n::text, 16, '0'), scope, workspace, owner, body, next_at from footnote.schedules, generate_series(1, 19) n`);
    expect((await scene.pressForReply(proposal, "Confirm")).reading).toContain("20 schedules, which is the limit");
  });
});

describe("a digest", () => {
  it("is context for a mention under it, which runs as that asker", async () => {
    await scene.pressForReply(await scene.say("refunded yesterday"), "Pin");
    await scene.schedule("send the board every day at 8");
    await scene.passTo("2025-04-01T08:01Z");
    const [digest] = scene.posts();
    expect((await scene.pressForReply(digest, "Show work", "U0ADMIN")).reading).toContain("refunds");
    const followUp = await scene.say("by reason", { thread: digest.ts, user: "U0COLLEAGUE" });
    expect(followUp.reading).toMatch(/Broken.*\$25\.00/s);
  });

  it("of a free question tells the model that nobody can answer, and offers it no tile tool", async () => {
    await scene.command("auto-run on");
    expect((await scene.say("every day at 9am: anything odd?")).reading).toContain("for at most $");
    await scene.schedule("every day at 9am: anything odd?", { label: "Post it in the channel" });
    expect(scene.model.requests).toEqual([]);
    scene.model.setScript(REFUNDS);
    await scene.passTo("2025-04-01T09:01Z");
    expect(scene.model.requests[0].firstUserText).toContain("nobody can answer");
    expect(JSON.stringify(scene.model.requests)).not.toContain("_tile");
    expect(readings()).toEqual([expect.stringMatching(/^There are 6.*anything odd\?/s)]);
  });

  it("of why something changed is explained each time, with no model", async () => {
    await scene.schedule("every day at 9am: why did refunded change yesterday?", { label: "Post it in the channel" });
    await scene.passTo("2025-04-01T09:01Z");
    expect([readings(), scene.model.requests]).toEqual([
      [expect.stringMatching(/Between 30 Mar 2025 and 31 Mar 2025.*\$45/s)],
      [],
    ]);
  });

  it("skips a slot while its last run is still going", async () => {
    await scene.schedule("every hour: anything odd?", { label: "Post it in the channel" });
    let release;
    const held = new Promise((resolve) => (release = resolve));
    scene.model.setScript((request) => held.then(() => REFUNDS(request)));
    const first = scene.passTo("2025-03-31T13:01Z");
    await expect.poll(() => scene.model.requests).toHaveLength(1);
    const second = scene.passTo("2025-03-31T14:01Z");
    const nextAt = () => scene.services.ledger.query(`select next_at as "at" from footnote.schedules`);
    await expect.poll(nextAt).toEqual([{ at: new Date("2025-03-31T15:00Z") }]);
    release();
    await Promise.all([first, second]);
    const slots = `select from footnote.runs where admission_key like '["slot"%2025-03-31T1%'`;
    expect(await scene.services.ledger.query(slots)).toHaveLength(1);
  });

  it("pauses after three failures in a row, and tells its channel only that", async () => {
    await scene.schedule("every day at 9am: holidays", { user: "U0COLLEAGUE" });
    await scene.shop.query("alter table holidays rename to gone");
    for (const day of ["01", "02", "03", "04"]) await scene.passTo(`2025-04-${day}T09:01Z`);
    await scene.shop.query("alter table gone rename to holidays");
    const told = scene.directTo("U0COLLEAGUE");
    expect(told.map(({ reading }) => /A scheduled run failed|failed 3 times/.exec(reading)?.[0])).toEqual([
      ...Array(3).fill("A scheduled run failed"),
      "failed 3 times",
    ]);
    const notice = expect.stringMatching(/^I paused .*digest for this channel, because it failed 3 times in a row\.$/);
    expect(readings()).toEqual([notice]);
    await scene.press(told.at(-1), "Resume", "U0COLLEAGUE");
    await scene.passTo("2025-04-05T09:01Z");
    expect(readings()).toEqual([notice, expect.stringContaining("Holidays: 2.")]);
  });

  it("pauses when its creator is deactivated, and waits while Slack cannot tell", async () => {
    await scene.schedule("every day at 9am: refunds", { user: "U0LEAVER" });
    scene.slack.people.get("U0LEAVER").deactivated = true;
    const mend = scene.slack.fail("users.info", { kind: "http", status: 503, times: 100 });
    await scene.passTo("2025-04-01T09:01Z");
    expect(readings()).toEqual([]);
    mend();
    for (const day of ["01", "02"]) await scene.passTo(`2025-04-${day}T09:02Z`);
    expect(readings()).toEqual([expect.stringContaining("I paused Leaver's digest")]);
    expect((await scene.command("schedules", "U0ADMIN")).reading).toContain("Paused: its creator has left");
  });

  it("is paused, resumed, run and deleted by its creator or an admin alone", async () => {
    await scene.schedule("every day at 9am: refunds");
    expect((await scene.command("schedules", "U0COLLEAGUE")).reading).toContain("no schedules");
    const list = await scene.command("schedules");
    expect((await scene.pressForReply(list, "Delete", "U0COLLEAGUE")).reading).toContain("Only a schedule's creator");
    await scene.pressForReply(list, "Pause", "U0ADMIN");
    await scene.passTo("2025-04-01T09:01Z");
    await scene.pressForReply(await scene.command("schedules"), "Resume");
    await scene.passTo("2025-04-01T09:02Z");
    expect(readings()).toEqual([]);
    await scene.pressForReply(list, "Run now");
    await expect.poll(readings).toEqual([expect.stringContaining("Refunds: 6.")]);
    await scene.pressForReply(list, "Delete");
    await scene.passTo("2025-04-02T09:01Z");
    expect(readings()).toHaveLength(1);
  });
});

describe("restricted data", () => {
  const ASK = "every day at 9am: revenue by country last month";

  it("goes to its creator alone without their consent", async () => {
    await scene.schedule(ASK, { label: "Send it to me alone" });
    await scene.passTo("2025-04-01T09:01Z");
    expect(scene.directTo("U0ASKER").at(-1).reading).toContain("Germany | $101.32");
    expect([readings(), /Germany/.test(scene.everythingInChannel())]).toEqual([[], false]);
  });

  it("is posted with consent, under the rights of the day, until those outgrow it", async () => {
    const { groups } = scene.services.settings;
    await scene.schedule(ASK, { label: "Post it in the channel" });
    groups.emea.values.country = ["France"];
    await scene.passTo("2025-04-01T09:01Z");
    groups.emea.values.country = ["Germany", "France", "USA"];
    await scene.passTo("2025-04-02T09:01Z");
    groups.emea.values.country = ["Germany", "France"];
    expect(readings()).toEqual([expect.stringContaining("France")]);
    expect(scene.everythingInChannel()).not.toMatch(/Germany|USA/);
    expect(scene.directTo("U0ASKER").at(-1).reading).toMatch(/have changed since you agreed.*USA/s);
  });

  it.each([
    ["is made private", ({ settings }) => ({ settings: { ...settings, private: true } })],
    ["has other policies", ({ model }) => ({ model: { ...model, masks: [] } })],
  ])("is no longer posted once its source %s", async (_, change) => {
    await scene.schedule(ASK, { label: "Post it in the channel" });
    const configured = scene.services.sources.get("shop");
    const original = { ...configured };
    Object.assign(configured, change(configured));
    await scene.passTo("2025-04-01T09:01Z").finally(() => Object.assign(configured, original));
    expect(readings()).toEqual([]);
    expect(scene.directTo("U0ASKER").at(-1).reading).toMatch(/have changed since you agreed.*Germany/s);
  });

  it.each(["Run in full", "Download CSV"])("is not handed to the channel by “%s” on a digest", async (label) => {
    const spec = {
      projections: [{ field: "Order Date", order_by: "asc" }, { field: "Country" }, { field: "Revenue" }],
    };
    await scene.schedule("every day at 9am: anything odd?", { label: "Post it in the channel" });
    scene.model.setScript((request) => {
      const result = firstResultOf(request);
      const present = { name: "present_answer", input: { result, fullSpec: spec } };
      return [[query({ ...spec, limit: 2 })], [present, report(claim("Here are the first.", result))]][request.turn];
    });
    await scene.passTo("2025-04-01T09:01Z");
    const before = scene.slack.messages.length;
    await scene.press(scene.posts()[0], label);
    const withFiles = scene.slack.messages.slice(before).filter(({ files }) => files);
    expect(withFiles.map(({ channel }) => channel)).toEqual(["D0ASKER"]);
  });

  it("stays out of a channel that has since been shared with another organisation", async () => {
    await scene.schedule("every day at 9am: refunds");
    scene.slack.channels.get(scene.channel).shared = true;
    await scene.passTo("2025-04-01T09:01Z");
    expect([readings(), scene.directTo("U0ASKER").at(-1).reading]).toEqual([[], expect.stringContaining("Refunds: 6")]);
  });

  it("is not posted from a tile that was pinned after the consent", async () => {
    async function pinPrivately(question: string, user: string) {
      await scene.say(question, { user });
      await scene.pressForReply(scene.directTo(user).at(-1), "Pin", user);
    }
    await pinPrivately("orders", "U0ADMIN");
    await scene.schedule("send the board every day at 9am", { label: "Post it in the channel", user: "U0ADMIN" });
    await pinPrivately("revenue by country", "U0ASKER");
    await scene.passTo("2025-04-01T09:01Z");
    expect(readings()).toEqual([
      expect.stringMatching(/Orders: 10.*Revenue by country: not shown\. It is restricted/s),
    ]);
  });
});
