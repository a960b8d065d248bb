import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { thumbsDownRuns } from "../../src/ledger/votes.ts";
import { DRIVERS } from "../platforms/contract-drivers.ts";
import { type Stage, startStage } from "../platforms/contract-stage.ts";
import { keptToTheRules } from "../kinds/schedule/scene.ts";
import { answerRevenue, SHOP_MODEL } from "../support/shop.ts";
import { ASKER, GENERAL, personalChat } from "../support/teams-server/tenant.ts";
import { gate, sendOwed } from "./scene.ts";

let stage: Stage;
beforeAll(async () => {
  const groups = { admins: { admin: true, members: ["U0ASKER", ASKER.aadObjectId, "asker"] } };
  stage = await startStage({
    files: { "shop.model.yml": SHOP_MODEL },
    shop: { semantic: "shop.model.yml" },
    settings: { groups, oversight: { channel: GENERAL } },
  });
});
afterAll(() => stage.close());
afterEach(() => {
  keptToTheRules(stage);
  if (stage.teams.violations.length > 0) throw new Error(stage.teams.violations.join("\n"));
});

async function answered(platform: string, question: string) {
  const thread = DRIVERS[platform](stage);
  await thread.write(question)();
  await stage.settled();
  return thread;
}

describe.each(["slack", "teams", "console"])("in %s", (platform) => {
  it("keeps one vote for a person, asks what was wrong, and lets them change their mind", async () => {
    const thread = await answered(platform, "revenue in March 2025");
    const comments = async () =>
      (await thumbsDownRuns(stage.services.ledger))
        .filter(({ command }) => command.place.platform === platform)
        .map((run) => run.comments);

    await thread.press("👎");
    expect(await comments()).toEqual([[]]);
    const typed = "It counts <refunds> & \0 tests";
    await (platform === "teams" ? thread.press("👎", typed) : thread.pressPrivately("Send", typed));
    await thread.press("👎");
    expect(await comments()).toEqual([["It counts <refunds> & \0 tests"]]);

    await thread.press("👍");
    await thread.press("More");
    expect(await comments()).toEqual([]);
    await expect.poll(thread.privately).toContain("1 up and 0 down");
  });

  it("retracts an answer with its chart and its file, and builds nothing on it", async () => {
    const thread = await answered(platform, "revenue by country");
    await thread.press("Download CSV");
    await stage.settled();
    const kept = async () => [
      ...stage.slack.files(),
      ...stage.teams.answers(personalChat(ASKER)).filter(({ kind }) => kind === "consent"),
      ...(await stage.services.ledger.query(`select id from footnote.files
        union all select id from footnote.console_pictures
        union all select key from footnote.teams_memos where key like 'picture%'`)),
    ];
    expect(await kept()).toHaveLength(platform === "console" ? 2 : 3);

    await thread.press("More");
    await thread.pressPrivately("Retract…");
    await thread.pressPrivately("Retract", "Refunds were <!here> counted");
    await stage.settled();
    const reading = "Asker retracted this answer. Do not rely on it. Reason: Refunds were <!here> counted";
    const note = { reading, labels: [], pictures: 0, live: [] };
    expect([await thread.messages(), await kept()]).toEqual([[note, note], []]);

    await thread.pressPrivately("Retract…");
    await expect.poll(thread.privately).toContain("Asker retracted this answer");
    stage.model.setScript(answerRevenue(null));
    await thread.write("And how did that come about?")();
    await stage.settled();
    expect(stage.model.requests.at(-1).firstUserText).not.toContain("523.06");
  });
});

it.each(["teams", "console"])("retracts an answer in %s when an admin says so in its thread", async (platform) => {
  const thread = await answered(platform, "orders in January 2025");
  await thread.write("retract")();
  await expect.poll(thread.privately).toContain("orders in January 2025");
  await thread.pressPrivately("Retract", "Too early");
  await stage.settled();
  expect((await thread.messages())[0].reading).toBe(
    "Asker retracted this answer. Do not rely on it. Reason: Too early",
  );
});

it.each(["slack", "teams"])("cancels a question that is deleted in %s before its answer", async (platform) => {
  const thread = DRIVERS[platform](stage);
  const release = gate(stage.model, answerRevenue(null));
  await thread.write("Who led, roughly?")();
  await expect.poll(() => thread.messages()).toMatchObject([{ labels: ["Stop"] }]);
  await thread.deleteQuestion();
  release();
  await stage.settled();
  expect(await thread.messages()).toEqual([]);
  const latest = "select status from footnote.runs order by number desc limit 1";
  expect(await stage.services.ledger.query(latest)).toEqual([{ status: "cancelled" }]);
});

it("tells a data team in Teams once, with a link, though the reply to the post is lost", async () => {
  const { teams } = stage;
  const thread = await answered("teams", "orders in February 2025");
  await sendOwed(stage);
  teams.fail("update", { when: (body) => body.includes("asks the data team") });
  await thread.press("More");
  await thread.pressPrivately("Ask the data team");
  await sendOwed(stage);
  expect(teams.answers(GENERAL).filter(({ reading }) => reading.includes("asks the data team"))).toMatchObject([
    {
      reading: expect.stringContaining("orders in February 2025"),
      buttons: [{ action: { url: expect.stringMatching(/\/l\/message\/19%3Ageneral.*parentMessageId=\d+$/) } }],
    },
  ]);
});
