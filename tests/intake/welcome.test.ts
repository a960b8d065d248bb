import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Stage, startStage } from "../platforms/contract-stage.ts";
import { SHOP_MODEL } from "../support/shop.ts";
import { ASKER, COLLEAGUE, GENERAL, GROUP, personalChat, SHARED } from "../support/teams-server/tenant.ts";

let stage: Stage;
beforeAll(async () => {
  stage = await startStage({
    files: { "shop.yml": SHOP_MODEL, "pay.yml": SHOP_MODEL.replace("Revenue:", "Salary:") },
    shop: { semantic: "shop.yml" },
    settings: ({ shop }) => ({
      groups: { hr: { members: ["asker@example.com"] } },
      sources: { pay: { url: shop.readerUrl, semantic: "pay.yml", groups: ["hr"] } },
    }),
  });
});
afterAll(() => stage.close());

const send = (event) => stage.slack.deliver(event, `${stage.url}/slack/events`, { timeoutMs: 20_000 });

describe("the welcome", () => {
  it("is posted once to a Slack channel, with questions that anyone there may ask", async () => {
    const { slack } = stage;
    const joined = slack.join("C0GENERAL");
    await Promise.all([joined, joined, slack.join("C0GENERAL"), slack.join("C0SHARED", "U0COLLEAGUE")].map(send));
    const welcome = await slack.waitFor(() => slack.answers("C0GENERAL", null)[0]);
    expect(welcome.reading).toMatch(/^Hello, I am Footnote\. Mention me.*Revenue by month/s);
    expect(welcome.reading).not.toMatch(/salary|pay/i);
    expect(slack.answers("C0SHARED", null)).toEqual([]);

    await send(slack.join("C0SHARED"));
    const shared = await slack.waitFor(() => slack.answers("C0SHARED", null)[0]);
    expect(shared.reading).not.toMatch(/revenue|orders|shop/i);
    expect([slack.messages, slack.violations]).toEqual([[welcome, shared], []]);
  });

  it("is posted once wherever Footnote is added in Teams, and not when a person is", async () => {
    const { teams, url } = stage;
    await teams.deliver(teams.add(COLLEAGUE, GROUP), url);
    const chats = [GENERAL, SHARED, personalChat(ASKER)];
    for (const chat of [GENERAL, ...chats]) await teams.deliver(teams.install(chat), url);
    await expect.poll(() => teams.messages.map(({ conversation }) => conversation).sort()).toEqual(chats.toSorted());
    const named = chats.map((chat) => [...new Set(teams.answers(chat)[0].reading.match(/Revenue|Salary/g))].sort());
    expect([...named.slice(0, 2), teams.violations]).toEqual([["Revenue"], [], []]);
    expect(teams.answers(personalChat(ASKER))[0].reading).toMatch(/Ask me.*in (?:shop|pay): /s);
  });
});

describe("Slack's agent view", () => {
  async function suggestedTo(user: string) {
    const opened = stage.slack.openApp({ user });
    await send(opened);
    const prompts = await stage.slack.waitFor(() => stage.slack.prompts.get(opened.payload.event.channel));
    return prompts.map(({ message }) => message);
  }

  it("suggests questions from the sources that each person may ask, which are answered with no model", async () => {
    const [inGroup, outside] = [await suggestedTo("U0ASKER"), await suggestedTo("U0COLLEAGUE")];
    expect([inGroup.join(), outside.join()]).toEqual([
      expect.stringMatching(/Salary/),
      expect.not.stringMatching(/salary/i),
    ]);
    for (const text of outside) await send(stage.slack.dm(text, { user: "U0COLLEAGUE" }));
    await stage.settled();
    expect(await stage.services.ledger.query("select status from footnote.runs")).toEqual(
      Array(4).fill({ status: "answered" }),
    );
    expect([stage.model.requests, stage.slack.violations]).toEqual([[], []]);
  });

  it("names no metric to someone who may not ask", async () => {
    expect(await suggestedTo("U0EXTERNAL")).toEqual(["What can I ask?"]);
  });
});
