import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { rightsOf } from "../../src/access/rights.ts";
import { checkUserGroups } from "../../src/cli/doctor/check-user-groups.ts";
import { loadSettings } from "../../src/config/load-settings.ts";
import { accept } from "../../src/core/refusal.ts";
import { openSlack } from "../../src/platforms/slack/open-slack.ts";
import { withCurrent } from "../../src/runs/services.ts";
import { userGroupReader } from "../../src/runs/user-groups/read-due.ts";
import { keptToTheRules, startScene } from "../kinds/schedule/scene.ts";
import { runCommand } from "../support/command.ts";
import { startInProcess } from "../support/in-process.ts";
import { GROUPS } from "../support/policed-shop.ts";

const ID = "S0EMEA";
const groups = { ...GROUPS, emea: { ...GROUPS.emea, members: ["U0LISTED"], slackGroup: ID } };

let scene;
let list;
const query = (sql: string) => scene.services.ledger.query(sql);
const isMember = (id: string, { services } = scene) =>
  withCurrent(services, async ({ settings }) => rightsOf({ id }, settings.groups).groups.includes("emea"));
const readDue = (from = list) => withCurrent(scene.services, userGroupReader(from));
async function aMinuteLater() {
  await query("update footnote.user_groups set changes = changes + 1, due_at = now()");
  await readDue();
}
function slackFails() {
  const mend = scene.slack.fail("usergroups.list", { kind: "http", status: 503, times: Infinity });
  onTestFinished(mend);
  return mend;
}

beforeAll(async () => {
  const slack = { userGroups: [{ id: ID, handle: "emea", users: ["U0ASKER"] }] };
  scene = await startScene({ settings: { groups }, slack });
  scene.channel = "C0GENERAL";
  list = (await openSlack(scene.services.settings.slack.value, scene.services.log)).userGroups;
});
afterAll(() => scene.close());
beforeEach(async () => {
  scene.slack.userGroups.set(ID, { id: ID, handle: "emea", users: ["U0ASKER", "U0OTHER"] });
  await aMinuteLater();
  await scene.slack.waitFor(async () => (await isMember("U0ASKER")) && isMember("U0OTHER"));
});
afterEach(() => keptToTheRules(scene));

describe("a group that follows a Slack user group", () => {
  it("gives its people, and those that it lists, its rows", async () => {
    for (const as of ["U0ASKER", "U0LISTED"])
      expect((await scene.ask("revenue", [], { as })).answer.rows).toEqual([["343.56"]]);
    expect(await isMember("U0COLLEAGUE")).toBe(false);
  });

  it("is known to `query --as`, and to `mcp` when it picks its sources", async () => {
    const shop = { semantic: "shop.model.yml" };
    scene.configure({ settings: { groups }, shop: { ...shop, groups: ["emea"] } });
    onTestFinished(() => scene.configure({ settings: { groups }, shop }));
    const input = JSON.stringify({ projections: [{ field: "Revenue" }] });
    const [queried, served] = await Promise.all([
      runCommand(["query", "-", "--json", "--as", "U0ASKER"], { env: scene.env, input }),
      runCommand(["mcp", "--as", "U0ASKER"], { env: scene.env }),
    ]);
    expect(served.stderr).toContain("Serving shop over MCP, to U0ASKER in emea.");
    expect(JSON.parse(queried.stdout).rows).toEqual([["343.56"]]);
  });

  it("loses a member in every process by the time the event is acknowledged, even while Slack cannot be asked", async () => {
    const other = await startInProcess(scene, { workers: false });
    onTestFinished(other.stop);
    expect(await isMember("U0ASKER", other)).toBe(true);
    slackFails();
    await scene.send(scene.slack.setMembers(ID, ["U0OTHER", "U0COLLEAGUE"]));
    const people = ["U0ASKER", "U0OTHER", "U0COLLEAGUE"];
    expect(await Promise.all(people.map((id) => isMember(id, other)))).toEqual([false, true, false]);
  });

  it("gains a member after an event, and follows a change whose event was lost", async () => {
    await scene.send(scene.slack.setMembers(ID, ["U0ASKER", "U0COLLEAGUE"]));
    await expect.poll(() => isMember("U0COLLEAGUE")).toBe(true);
    scene.slack.setMembers(ID, ["U0ASKER"]);
    await aMinuteLater();
    await expect.poll(() => isMember("U0COLLEAGUE")).toBe(false);
  });

  it("is not given a member back by a reading that was under way", async () => {
    slackFails();
    let isRead = false;
    async function stale() {
      await scene.send(scene.slack.setMembers(ID, ["U0OTHER"]));
      isRead = true;
      return accept([{ id: ID, handle: "emea", disabled: false, members: ["U0ASKER", "U0OTHER"] }]);
    }
    await expect
      .poll(() =>
        query("update footnote.user_groups set due_at = now()")
          .then(() => readDue(stale))
          .then(() => isRead),
      )
      .toBe(true);
    expect(await isMember("U0ASKER")).toBe(false);
  });

  it("ends the run of someone who is taken out", async () => {
    const ending = scene.ask("Who buys most?", [{ hang: true }], { forModel: true });
    await expect.poll(() => scene.model.requests.length).toBe(1);
    await scene.send(scene.slack.setMembers(ID, []));
    expect(await ending).toMatchObject({ status: "failed", stopReason: "rights-changed" });
  });

  it("has only those that it lists once the user group is disabled or gone", async () => {
    await scene.send(scene.slack.setDisabled(ID, true));
    expect([await isMember("U0ASKER"), await isMember("U0LISTED")]).toEqual([false, true]);
    await expect.poll(() => scene.logLines.join()).toContain("S0EMEA is disabled");
    await expect.poll(() => isMember("U0ASKER")).toBe(false);

    await scene.send(scene.slack.setDisabled(ID, false));
    await expect.poll(() => isMember("U0ASKER")).toBe(true);
    scene.slack.userGroups.clear();
    await aMinuteLater();
    await expect.poll(() => isMember("U0ASKER")).toBe(false);
  });

  it("lapses a quarter of an hour after Slack last answered, and its people's schedules wait", async () => {
    scene.setTime("2025-04-02T08:00:00Z");
    onTestFinished(() => scene.forgetSchedules().then(() => void (scene.clock.aheadMs = 0)));
    await scene.schedule("every day at 9am: revenue", { label: "Send it to me alone" });
    const mend = slackFails();
    await query("update footnote.user_groups set changes = changes + 1, read_at = now() - interval '14 minutes'");
    expect(await isMember("U0ASKER")).toBe(true);
    await query("update footnote.user_groups set read_at = now() - interval '15 minutes'");
    expect([await isMember("U0ASKER"), await isMember("U0LISTED")]).toEqual([false, true]);
    expect((await scene.ask("revenue", [])).text).toContain("Slack has not told me for a while");
    const slots = () => query("select from footnote.runs where admission_key like '[\"slot\"%'");
    await scene.passTo("2025-04-02T09:01:00Z");
    expect(await slots()).toHaveLength(0);

    mend();
    await aMinuteLater();
    await expect.poll(() => isMember("U0ASKER")).toBe(true);
    await scene.passTo("2025-04-02T09:02:00Z");
    expect(scene.directTo("U0ASKER").at(-1).reading).toContain("343.56");
  });

  it("is checked by doctor", async () => {
    scene.slack.userGroups.set("S0OFF", { id: "S0OFF", handle: "former", users: ["U0ASKER"], disabled: true });
    const more = { ...groups, off: { slackGroup: "S0OFF" }, typo: { slackGroup: "S0EMEO" } };
    const { settings, log } = scene.services;
    const findings = await checkUserGroups({ ...settings, groups: more }, log);
    expect(findings.map(({ status, name, message }) => `${status} ${name}: ${message}`)).toEqual([
      "ok group emea: It follows @emea, which has 2 members.",
      expect.stringMatching(/^failed group off: .*@former is disabled/),
      expect.stringMatching(/^failed group typo: .*no user group S0EMEO.*S0EMEA \(@emea\)/),
    ]);
    const [unset] = await checkUserGroups({ ...settings, slack: accept(null) }, log);
    expect(unset).toMatchObject({ status: "failed", message: expect.stringContaining("Slack is not set up") });
  });

  it("must name it by its id", () => {
    scene.configure({ settings: { groups: { emea: { slackGroup: "@emea" } } } });
    onTestFinished(() => scene.configure({ settings: { groups }, shop: { semantic: "shop.model.yml" } }));
    expect(() => loadSettings({ env: scene.env, cwd: scene.folder })).toThrow(/footnote.yml:3: .*not its handle/);
  });
});
