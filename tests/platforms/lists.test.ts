// Lists and their buttons, through each platform's own requests.
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { SHOP_MODEL } from "../support/shop.ts";
import { ASKER } from "../support/teams-server/tenant.ts";
import { DRIVERS } from "./contract-drivers.ts";
import { SEAT, type Stage, startStage } from "./contract-stage.ts";

let stage: Stage;
beforeAll(async () => {
  const groups = { admins: { admin: true, members: ["U0ASKER", ASKER.aadObjectId, SEAT.person.id] } };
  const shop = { semantic: "shop.model.yml" };
  stage = await startStage({ files: { "shop.model.yml": SHOP_MODEL }, shop, settings: { groups } });
});
afterAll(() => stage.close());
beforeEach(() => stage.services.ledger.query("truncate footnote.notes"));
afterEach(() => {
  const broken = [stage.slack, stage.teams, stage.model].flatMap(({ violations }) => violations.splice(0));
  if (broken.length > 0) throw new Error(broken.join("\n"));
});

it("shows only the retraction in a retracted answer's timeline", async () => {
  const thread = DRIVERS.console(stage);
  await thread.write("revenue in March 2025")();
  await stage.settled();
  const [{ id }] = await stage.services.ledger.query("select id from footnote.runs order by number desc limit 1");
  const timeline = async () => (await (await fetch(`${stage.url}/api/timeline?run=${id}`)).json()).steps;
  expect(JSON.stringify(await timeline())).toContain("313.68");
  await thread.press("More");
  await thread.pressPrivately("Retract…");
  await thread.pressPrivately("Retract");
  expect(await timeline()).toMatchObject([{ text: "asker retracted the answer" }]);
});

describe.for(["slack", "teams", "console"] as const)("%s", (platform) => {
  async function start(...steps: [said: string, label: string][]) {
    const thread = DRIVERS[platform](stage);
    const say = async (text: string) => {
      await thread.write(text)();
      await stage.settled();
    };
    for (const [said, label] of steps) {
      await say(said);
      await thread.press(label);
      await stage.settled();
    }
    const shows = (pattern: RegExp) => expect.poll(() => thread.privately()).toMatch(pattern);
    return { thread, say, shows, proposal: async () => (await thread.messages())[0].reading };
  }

  it("keeps one list of schedules current through Pause, Delete and Undo", async () => {
    const { thread, say, shows, proposal } = await start(["every day at 9am: revenue yesterday", "Confirm"]);
    await say("my schedules");
    await thread.pressPrivately("Pause");
    await shows(/Paused “Revenue, yesterday”.*Paused: /s);
    expect(await thread.privately()).not.toContain("Next:");

    await thread.pressPrivately("Delete");
    await shows(/Deleted “Revenue, yesterday”.*You have no schedules/s);
    await stage.settled();
    expect(await proposal()).toContain("deleted the digest “Revenue, yesterday”");

    await thread.pressPrivately("Undo");
    await thread.pressPrivately("Resume");
    await shows(/Resumed “Revenue, yesterday”.*Next: /s);
    await stage.settled();
    expect(await proposal()).toContain("The digest is set");
    expect((await thread.privately()).match(/A digest, sent/g)).toHaveLength(1);
  });

  it("names a tile that is removed, and puts it back", async () => {
    const { thread, say, shows } = await start(["orders last month", "Pin"]);
    await say("tiles");
    await thread.pressPrivately("Remove");
    await shows(/“Orders, last month” is off the board.*Nothing is pinned/s);
    await thread.pressPrivately("Undo");
    await shows(/is back on the board.*holds 1 of/s);
    expect(await thread.privately()).not.toContain("Nothing is pinned");
  });

  it("puts a removed note back as confirmed", async () => {
    const { thread, say, shows, proposal } = await start([`remember that ${platform} is a channel`, "Confirm"]);
    await say("notes");
    await thread.pressPrivately("Remove");
    await shows(new RegExp(`The note “${platform} is a channel” is removed`));
    await thread.pressPrivately("Undo");
    await shows(new RegExp(`is back.*Added by.*${platform} is a channel`, "s"));
    await stage.settled();
    expect(await proposal()).toContain("Added to the notes");
  });
});
