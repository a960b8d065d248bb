import { describe, expect, it } from "vitest";
import { decodeText } from "../../../src/platforms/teams/parse-activity.ts";
import {
  ASKER,
  COLLEAGUE,
  EXTERNAL,
  GENERAL,
  GROUP,
  GUEST,
  MIXED_GROUP,
  personalChat,
  SHARED,
} from "../../support/teams-server/tenant.ts";
import { messageOf, saying } from "../slack/harness.ts";
import { open, useLedger } from "./harness.ts";

const stores = useLedger();
const BUTTON = messageOf({ kind: "buttons", buttons: [{ id: "work:1", label: "Show work" }] });
const WORK = messageOf({ kind: "code", title: "[1] 3 rows", code: "select secret" });

describe("what is said", () => {
  it("belongs to its thread in a channel, and to the whole of a group or personal chat", async () => {
    const { teams, deliver, question, place, said } = await open(stores);
    const later = [
      teams.mention("And?", { thread: question.id }),
      teams.mention("Hi", { chat: GROUP }),
      teams.dm("Hi"),
    ];
    for (const activity of [question, ...later]) await deliver(activity);
    expect(said.map((each) => each.place)).toEqual([
      place,
      place,
      { ...place, channel: GROUP, thread: null },
      { ...place, channel: personalChat(ASKER), thread: null, direct: true },
    ]);
    expect(said[0].person).toEqual({ id: ASKER.aadObjectId, name: "Asker", email: "asker@example.com" });
    expect(teams.calls.filter((call) => call === "member")).toHaveLength(1);
  });

  it("is ignored without a mention, from a bot, as an edit and as a reaction", async () => {
    const { teams, deliver, question, said } = await open(stores);
    const others = [
      teams.say("Who led?"),
      teams.say("<at>Footnote</at> typed, not picked", { chat: GROUP }),
      { ...question, from: { id: "28:another-bot" } },
      ...["messageUpdate", "messageReaction", "installationUpdate"].map((type) => ({ ...question, type })),
    ];
    for (const activity of others) expect((await deliver(activity)).status).toBe(200);
    expect((await deliver({ ...question, type: "invoke", name: "task/fetch" })).status).toBe(501);
    expect(said).toEqual([]);
  });

  it.for([
    ["<at>Footnote</at>, is a &lt; b &amp;&amp; c &gt; d?", "is a < b && c > d?"],
    ["sales of <at>Ann Lee</at>&nbsp;<at>Footnote</at> please <at>Footnote</at>", "sales of @Ann Lee please"],
    ['<quoted messageId="1"/>\n<at>Footnote</at> &#26481;&#x4EAC; &amp;lt; &#9999999;', "東京 &lt; &#9999999;"],
    ["&lt;at&gt;Footnote&lt;/at&gt; where x<y", "<at>Footnote</at> where x<y"],
  ])("is decoded: %s", ([text, typed]) => {
    expect(decodeText(text, ["<at>Footnote</at>"])).toBe(typed);
  });
});

describe("who is asking", () => {
  it("tells guests, people of other organisations and people with no Entra id from members", async () => {
    const { teams, deliver, said } = await open(stores);
    Object.assign(teams.people[1], { userRole: undefined, userPrincipalName: "c_example.org#EXT#@example.com" });
    const strangers = [
      { ...ASKER, id: "29:anonymous", aadObjectId: undefined },
      { ...ASKER, id: "29:unlisted" },
    ];
    for (const from of [ASKER, COLLEAGUE, GUEST, EXTERNAL, ...strangers])
      await deliver(teams.mention("Hi", { from, chat: SHARED }));
    expect(said.map(({ person }) => person.outsider)).toEqual([
      undefined,
      "guest",
      "guest",
      "external",
      "external",
      "external",
    ]);
  });

  it("knows where another organisation can read", async () => {
    const { teams, deliver, said } = await open(stores);
    for (const chat of [GENERAL, SHARED, GROUP, MIXED_GROUP]) await deliver(teams.mention("Hi", { chat }));
    expect(said.map(({ place }) => place.shared)).toEqual([false, true, false, true]);
  });

  it("goes by the whole roster where a channel's type is not given", async () => {
    const { teams, deliver, said } = await open(stores);
    const staff = Array.from({ length: 600 }, (_, index) => ({ ...COLLEAGUE, id: `29:${index}` }));
    for (const chat of [GENERAL, SHARED]) {
      teams.chats.get(chat).members = [...staff, ...teams.chats.get(chat).members];
      const activity = teams.mention("Hi", { chat });
      await deliver({ ...activity, channelData: { tenant: activity.channelData.tenant } });
    }
    expect(said.map(({ place }) => place.shared)).toEqual([false, true]);
  });

  it("looks again at a shared channel of unstated type once someone is added", async () => {
    const { teams, deliver, said } = await open(stores);
    teams.chats.get(SHARED).members = [ASKER];
    const untyped = (activity) => ({ ...activity, channelData: { tenant: activity.channelData.tenant } });
    await deliver(untyped(teams.mention("Hi", { chat: SHARED })));
    await deliver(teams.add(EXTERNAL, SHARED));
    await deliver(untyped(teams.mention("Hi", { chat: SHARED })));
    expect(said.map(({ place }) => place.shared)).toEqual([false, true]);
  });

  it("looks again at a group chat once someone is added", async () => {
    const { teams, deliver, said } = await open(stores);
    await deliver(teams.mention("Hi", { chat: GROUP }));
    await deliver(teams.add(EXTERNAL, GROUP));
    await deliver(teams.mention("Hi", { chat: GROUP }));
    expect(said.map(({ place }) => place.shared)).toEqual([false, true]);
  });

  it.for([429, 500, 503])("leaves the activity to be sent again while Teams answers %i", async (status) => {
    const { teams, deliver, question, said } = await open(stores);
    teams.fail("member", { status });
    expect([(await deliver(question)).status, said.length]).toEqual([503, 0]);
    expect([(await deliver(question)).status, said[0].person.outsider]).toEqual([200, undefined]);
  });
});

describe("a private reply", () => {
  it("to a message goes to the personal chat once, and the thread learns only that", async () => {
    const { teams, deliver, question, inbox, listener } = await open(stores);
    inbox.respond = async () => saying("You have spent $2.");
    await deliver(question);
    await deliver(question);
    await listener.close();
    expect(teams.messages.map(({ conversation, reading }) => [conversation, reading])).toEqual([
      [personalChat(ASKER), expect.stringMatching(/Only you can see it here\.\nYou have spent \$2\.$/)],
      [question.conversation.id, "I replied in our personal chat."],
    ]);
  });

  it("of one line to a press is shown at the card, and posts nothing", async () => {
    const { teams, deliver, inbox, post } = await open(stores);
    inbox.respond = async () => saying("Only the person who asked can stop this.");
    expect((await deliver(teams.press(await post(BUTTON), "Show work"))).body).toEqual({
      statusCode: 200,
      type: "application/vnd.microsoft.activity.message",
      value: "Only the person who asked can stop this.",
    });
    expect(teams.messages).toHaveLength(1);
  });

  it("that is longer goes to the presser's personal chat, whole, past a rate limit", async () => {
    const { teams, deliver, inbox, post, listener } = await open(stores);
    const statements = Array.from({ length: 6 }, (_, index) => `select ${"column, ".repeat(1_200)}end${index}`);
    inbox.respond = async () => messageOf(...statements.map((code) => ({ kind: "code", title: "Read", code })));
    const card = await post(BUTTON);
    teams.fail("send", { status: 429 });
    expect((await deliver(teams.press(card, "Show work", { from: COLLEAGUE }))).body.value).toContain("personal chat");
    await listener.close();
    const pages = teams.answers(personalChat(COLLEAGUE));
    expect(pages.flatMap(({ reading }) => reading.match(/end\d/g))).toEqual(
      statements.map((_, index) => `end${index}`),
    );
    expect([teams.messages.length, teams.violations]).toEqual([1 + pages.length, []]);
  });

  it("has buttons that act on the thread that it was asked for in, for its reader alone", async () => {
    const { teams, deliver, inbox, post, place, pressed } = await open(stores);
    inbox.respond = async () => messageOf({ kind: "buttons", buttons: [{ id: "approve:1", label: "Run in full" }] });
    await deliver(teams.press(await post(BUTTON), "Show work", { from: COLLEAGUE }));
    await expect.poll(() => teams.answers(personalChat(COLLEAGUE))).toHaveLength(1);
    inbox.respond = async () => null;

    const [card] = teams.answers(personalChat(COLLEAGUE));
    const genuine = teams.press(card, "Run in full", { from: COLLEAGUE });
    const borrowed = teams.press({ ...card, conversation: personalChat(ASKER) }, "Run in full");
    const altered = JSON.parse(JSON.stringify(genuine).replace("approve:1", "approve:2"));
    for (const activity of [genuine, borrowed, altered]) await deliver(activity);
    expect(pressed.slice(1)).toMatchObject([
      { place, buttonId: "approve:1" },
      { place: { direct: true } },
      { place: { direct: true } },
    ]);
  });

  it("is never shown in the thread when the personal chat is closed", async () => {
    const { teams, deliver, question, inbox, post, listener } = await open(stores);
    teams.uninstalled.add(personalChat(ASKER));
    inbox.respond = async () => WORK;
    const pressing = await deliver(teams.press(await post(BUTTON), "Show work"));
    await deliver(question);
    await listener.close();
    expect(teams.messages.at(-1).reading).toMatch(/could not reply privately\. Add Footnote/);
    expect(JSON.stringify([pressing, teams.messages])).not.toContain("secret");
  });
});
