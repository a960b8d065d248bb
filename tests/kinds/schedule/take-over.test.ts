import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { erase } from "../../../src/oversight/erase.ts";
import { checkNextOwner } from "../../../src/kinds/schedule/check-owner.ts";
import { tablesHolding } from "../../oversight/scene.ts";
import { GROUPS, POLICED_SHOP } from "../../support/policed-shop.ts";
import { keptToTheRules, labelsOf, startScene } from "./scene.ts";

const CLEARED = "C0ROOM39";
const BY_COUNTRY = "every day at 9am: revenue by country";

let scene;
const readings = () => scene.posts().map(({ reading }) => reading);
const rows = () => scene.services.ledger.query("select owner, body, paused from footnote.schedules");

async function grant(emea: object) {
  const groups = { admins: { admin: true, members: ["U0ADMIN", "U0COLLEAGUE"] }, emea: { ...GROUPS.emea, ...emea } };
  scene.configure({ settings: { groups }, shop: { ...POLICED_SHOP.shop, cleared: [CLEARED] } });
  await scene.reloadNow();
}

/** As usual, they are also taken out of their groups. */
async function leave() {
  scene.slack.people.get("U0LEAVER").deactivated = true;
  await grant({ members: [] });
}

async function takeOver() {
  return (await scene.pressForReply(await scene.command("schedules", "U0ADMIN"), "Take over", "U0ADMIN")).reading;
}

beforeAll(async () => void (scene = await startScene({ reloads: true })));
afterAll(() => scene.close());
beforeEach(async () => {
  scene.nextChannel();
  scene.setTime("2025-04-01T08:00Z");
  scene.slack.people.get("U0LEAVER").deactivated = false;
  await grant({ members: ["U0LEAVER"] });
});
afterEach(async () => {
  await scene.forgetSchedules();
  keptToTheRules(scene);
});

describe("a schedule whose owner has left", () => {
  it.each([
    ["that its owner agreed to", undefined, "Post it in the channel"],
    ["that is cleared", CLEARED, "Confirm"],
  ])("goes on under an admin, with no more rows than before, in a channel %s", async (_, channel, label) => {
    scene.channel = channel ?? scene.channel;
    await scene.schedule(BY_COUNTRY, { user: "U0LEAVER", label });
    await leave();
    await scene.passTo("2025-04-01T09:01Z");
    expect(await takeOver()).toMatch(/^“.*” is yours now.*member of emea.*next on Wed 2 Apr 2025, 09:00/);

    await scene.passTo("2025-04-02T09:01Z");
    expect(readings().at(-1)).toMatch(/Germany[^]*France/);
    await grant({ values: { country: ["France", "USA"] } });
    await scene.passTo("2025-04-03T09:01Z");
    expect(readings()).toHaveLength(3);
    expect(readings().at(-1)).toContain("France");
    expect(readings().at(-1)).not.toContain("Germany");
    expect(scene.everythingInChannel()).not.toContain("USA");
  });

  it("is found before its next slot, listed first, taken once and by an admin alone, and recorded", async () => {
    await scene.schedule("every day at 10am: refunded");
    await scene.schedule("every day at 9am: refunds", { user: "U0LEAVER" });
    expect(labelsOf(await scene.command("schedules", "U0ADMIN"))).not.toContain("Take over");
    await leave();
    await scene.services.ledger.query("update footnote.schedules set owner_checked_at = now() - interval '61 minutes'");
    await Promise.all([checkNextOwner(scene.scheduler), checkNextOwner(scene.scheduler)]);
    await expect
      .poll(() => scene.services.ledger.query("select from footnote.schedules where owner_left"))
      .toHaveLength(1);
    const list = await scene.command("schedules", "U0ADMIN");
    expect(list.reading).toMatch(
      /^2 schedules\. 1 has lost its owner, and can be taken over\.\nRefunds[^]*Leaver has left/,
    );

    // A press redraws its list, and each of these stands for a list of its own.
    const copy = () => structuredClone(list);
    expect((await scene.pressForReply(list, "Take over", "U0ASKER")).reading).toContain("Only an admin");
    const press = () => scene.send(scene.slack.press(copy(), "Take over", { user: "U0ADMIN" }), { timeoutMs: 20_000 });
    await Promise.all([press(), press()]);
    await expect
      .poll(() => scene.slack.ephemerals.map(({ reading }) => reading.split(".")[0]).sort())
      .toEqual(["“Refunds” is yours now", "⚠️ It is yours already"]);
    expect((await scene.pressForReply(list, "Take over", "U0COLLEAGUE")).reading).toContain("It belongs to Admin");
    const { body } = (await rows()).find(({ owner }) => owner === "U0ADMIN");
    expect(body.takeOvers).toMatchObject([{ from: { id: "U0LEAVER" }, by: "U0ADMIN" }]);
    expect((await scene.command("schedules", "U0ADMIN")).reading).toMatch(
      /Set up by Leaver[^]*Taken over by Admin on Tue 1 Apr/,
    );

    await scene.passTo("2025-04-01T09:01Z");
    expect(readings()).toEqual([expect.stringContaining("Refunds: 6")]);
  });

  it("outlives that owner's erasure once it is taken over, without their name", async () => {
    const { services } = scene;
    await scene.schedule("every day at 9am: refunds", { user: "U0LEAVER" });
    await leave();
    await scene.passTo("2025-04-01T09:01Z");
    await takeOver();
    await scene.passTo("2025-04-02T09:01Z");
    scene.slack.people.get("U0LEAVER").deactivated = false;
    await scene.schedule("every day at 10am: refunded", { user: "U0LEAVER" });

    const options = { by: { id: "ops" }, dryRun: false, retract: false };
    expect((await erase({ person: "U0LEAVER" }, options, services)).value.deleted.schedules).toBe(1);
    await scene.settled();
    expect(await rows()).toMatchObject([{ owner: "U0ADMIN", paused: null }]);
    const posted = readings().length;
    await scene.passTo("2025-04-03T09:01Z");
    expect(readings().slice(posted)).toEqual([expect.stringContaining("Refunds: 6")]);
    expect(await tablesHolding(services.ledger, '"Leaver')).toEqual([]);

    await erase({ person: "U0ADMIN" }, options, services);
    await scene.settled();
    expect(await rows()).toEqual([]);
  });

  it("moves from its owner's direct chat to the admin's, and is never sent to the old one again", async () => {
    const { slack } = scene;
    async function write(text: string, user: string) {
      await scene.send(slack.dm(text, { user }), { timeoutMs: 20_000 });
      await scene.settled();
    }
    await write(BY_COUNTRY, "U0LEAVER");
    await scene.press(scene.directTo("U0LEAVER").at(-1), "Confirm", "U0LEAVER");
    await leave();
    await scene.passTo("2025-04-01T09:01Z");
    expect(await takeOver()).toContain("say “schedules” there");

    await write("schedules", "U0ADMIN");
    const list = await slack.waitFor(() =>
      [...slack.ephemerals, ...scene.directTo("U0ADMIN")].find((message) => labelsOf(message).includes("Take over")),
    );
    await scene.press(list, "Take over", "U0ADMIN");
    await scene.passTo("2025-04-02T09:01Z");
    expect(scene.directTo("U0ADMIN").map(({ reading }) => reading)).toContainEqual(expect.stringContaining("USA"));
    expect(JSON.stringify(scene.directTo("U0LEAVER"))).not.toContain("USA");
  });
});
