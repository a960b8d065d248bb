import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Stage, startStage } from "../platforms/contract-stage.ts";
import { answerRevenue, SHOP_MODEL } from "../support/shop.ts";
import { COLLEAGUE, GROUP } from "../support/teams-server/tenant.ts";

const WHICH_YEAR = { reason: "ambiguous", message: "Which year?", options: ["This year", "Last year"] };
const declining = (input: object) => () => [{ name: "decline", input }];

let stage: Stage;
beforeAll(async () => {
  stage = await startStage({
    files: { "shop.yml": SHOP_MODEL },
    shop: { semantic: "shop.yml" },
    slack: { channels: [{ id: "C0BOTH" }] },
    settings: ({ shop }) => ({
      sources: Object.fromEntries(
        ["north_site", "south_site"].map((name) => [name, { url: shop.readerUrl, channels: ["C0BOTH"] }]),
      ),
    }),
  });
  stage.teams.permissions.add("ChannelMessage.Read.Group");
});
afterAll(() => stage.close());

/** Delivers events at the same moment, and gives the commands of the runs that they started. */
async function runsFrom(...events) {
  const { slack, teams, url, services } = stage;
  const commands = () => services.ledger.query("select command from footnote.runs order by number");
  const before = (await commands()).length;
  const sent = await Promise.all(
    events.map((event) =>
      event.payload ? slack.deliver(event, `${url}/slack/events`, { timeoutMs: 20_000 }) : teams.deliver(event, url),
    ),
  );
  await stage.settled();
  expect([sent.filter(({ status }) => status !== 200), slack.violations, teams.violations]).toEqual([[], [], []]);
  return (await commands()).slice(before).map(({ command }) => command);
}

async function asked(event, decline: object = WHICH_YEAR) {
  stage.model.setScript(declining(decline));
  await runsFrom(event);
  stage.model.setScript(answerRevenue(null));
  return event;
}

describe("in Slack", () => {
  const ask = (decline?: object, writing?: object) => asked(stage.slack.mention("Who did best?", writing), decline);
  const reply = ({ channel, ts }, text: string, writing = {}) =>
    stage.slack.say(text, { channel, thread: ts, ...writing });

  it("answers the asker's reply, once, and nothing that they say afterwards", async () => {
    const question = await ask();
    const year = reply(question, "2025");
    expect(await runsFrom(year, year)).toMatchObject([
      { question: "Who did best?\n(Meaning: 2025)", messageId: year.ts },
    ]);
    expect(stage.slack.answers(question.channel, question.ts).at(-1).reading).toContain("523.06");
    expect(await runsFrom(year, reply(question, "Thanks"))).toEqual([]);
  });

  it("ignores all other talk, stores none of it, and still takes the reply", async () => {
    const question = await ask();
    const elsewhere = stage.slack.say("A topic");
    const talk = [
      reply(question, "hush 2024, surely", { user: "U0COLLEAGUE" }),
      reply(question, "<@U0COLLEAGUE> hush, which year was it?"),
      reply(question, "<!here> hush, anyone?"),
      reply(question, "hush", { fromBot: true }),
      reply(question, "…"),
      reply(elsewhere, "hush 2024"),
      stage.slack.say("hush 2024"),
    ];
    expect(await runsFrom(...talk)).toEqual([]);
    const { ledger } = stage.services;
    for (const { tablename } of await ledger.query("select tablename from pg_tables where schemaname = 'footnote'"))
      expect(await ledger.query(`select from footnote.${tablename} t where t::text like '%hush%'`)).toEqual([]);
    expect(await runsFrom(reply(question, "last year!"))).toMatchObject([
      { question: "Who did best?\n(Meaning: Last year)" },
    ]);
  });

  it("takes one of two messages that arrive together", async () => {
    const question = await ask();
    expect(await runsFrom(reply(question, "2025"), reply(question, "I think"))).toHaveLength(1);
  });

  it("makes one run of a reply that mentions Footnote, which comes as two events", async () => {
    const mention = stage.slack.mention("2025", { thread: (await ask()).ts });
    expect(await runsFrom(stage.slack.twin(mention), mention)).toHaveLength(1);
  });

  it("takes a short reply that mentions Footnote as the reply, and a whole question as it is", async () => {
    const said = async (text: string) => runsFrom(stage.slack.mention(text, { thread: (await ask()).ts }));
    expect(await said("2024")).toMatchObject([{ question: "Who did best?\n(Meaning: 2024)", plain: false }]);
    expect(await said("revenue by country")).toMatchObject([{ question: "revenue by country", plain: true }]);
  });

  it("no longer waits once the thread has another run", async () => {
    const question = await ask();
    await runsFrom(stage.slack.mention("revenue by country", { thread: question.ts, user: "U0COLLEAGUE" }));
    expect(await runsFrom(reply(question, "2025"))).toEqual([]);
  });

  it("does not take a late copy of one reply for the reply to the next question", async () => {
    const question = await ask();
    const first = await asked(reply(question, "2025"), { reason: "ambiguous", message: "By which measure?" });
    expect(await runsFrom(first)).toEqual([]);
    expect(await runsFrom(reply(question, "revenue"))).toMatchObject([
      { question: "Who did best?\n(Meaning: 2025)\n(Meaning: revenue)" },
    ]);
  });

  it("gives the model a reply that would read as a plain question", async () => {
    const question = await ask({ reason: "not_in_data", message: "I have no profit. What else would help?" });
    expect(await runsFrom(reply(question, "revenue by country"))).toMatchObject([
      { question: "revenue by country", plain: false },
    ]);
  });

  it("waits for nothing after a decline that asks nothing", async () => {
    const question = await ask({ reason: "not_in_data", message: "I have no profit." });
    expect(await runsFrom(reply(question, "A pity"))).toEqual([]);
  });

  it("takes a word that only one source's name has as the choice of it, and nothing else", async () => {
    const question = await ask(WHICH_YEAR, { channel: "C0BOTH" });
    expect(await runsFrom(reply(question, "Let me check"), reply(question, "site"))).toEqual([]);
    expect(await runsFrom(reply(question, "South."))).toMatchObject([
      { question: "Who did best?", source: "south_site" },
    ]);
  });

  it("leaves a question that was put privately to be answered there", async () => {
    const question = await ask(WHICH_YEAR, { channel: "C0SHARED" });
    expect(await runsFrom(reply(question, "Back in a moment"))).toEqual([]);
  });
});

describe("in Teams", () => {
  it("answers the asker's reply in a channel's thread, and nobody else's", async () => {
    const { teams } = stage;
    const question = await asked(teams.mention("Who did best?"));
    expect(await runsFrom(teams.reply("2024", question, { from: COLLEAGUE }), teams.say("2024"))).toEqual([]);
    expect(await runsFrom(teams.reply("2025", question))).toMatchObject([
      { question: "Who did best?\n(Meaning: 2025)" },
    ]);
    expect(teams.answers(question).at(-1).reading).toContain("523.06");
  });

  it("needs a mention in a group chat, where a message is not a reply to anything", async () => {
    await asked(stage.teams.mention("Who did best?", { chat: GROUP }));
    expect(await runsFrom(stage.teams.say("Lunch?", { chat: GROUP }))).toEqual([]);
  });
});
