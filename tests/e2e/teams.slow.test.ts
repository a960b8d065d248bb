import { expect, it, onTestFinished } from "vitest";
import { runCommand, startServe } from "../support/command.ts";
import { createInstallation } from "../support/installation.ts";
import { revenueScript } from "../support/shop.ts";
import { startTeamsServer } from "../support/teams-server/index.ts";
import { ASKER, OTHER_TENANT, personalChat } from "../support/teams-server/tenant.ts";

const NO_SLACK = { SLACK_BOT_TOKEN: "", SLACK_SIGNING_SECRET: "" };
const PUBLIC_URL = "https://footnote.example.com";

it("does not start with partial credentials", async () => {
  const env = { TEAMS_APP_ID: "", TEAMS_APP_PASSWORD: "secret", TEAMS_TENANT_ID: OTHER_TENANT };
  expect(await runCommand(["serve"], { env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("also needs TEAMS_APP_ID"),
  });
});

it("answers a resent mention once, with a chart and then a file, from a process that never saw it", async () => {
  const teams = await startTeamsServer({ rateLimits: true });
  onTestFinished(() => teams.close());
  const { env, model, remove } = await createInstallation({
    script: revenueScript(),
    env: { ...teams.env, ...NO_SLACK, FOOTNOTE_PUBLIC_URL: PUBLIC_URL },
  });
  onTestFinished(remove);
  async function serve(role: string) {
    const process = await startServe(env, role);
    onTestFinished(async () => {
      await process.stop("SIGKILL");
    });
    return process;
  }

  const question = teams.mention("Which countries bring in the most revenue?");
  const first = await serve("bot");
  const foreign = { ...question, channelData: { tenant: { id: OTHER_TENANT } } };
  expect((await teams.deliver(question, first.url, { authorization: null })).status).toBe(401);
  expect((await teams.deliver(foreign, first.url)).status).toBe(403);
  expect((await teams.deliver(question, first.url)).status).toBe(200);
  await first.stop("SIGKILL");

  const second = await serve("all");
  await expect.poll(() => teams.answers(question)[0]?.reading).toMatch(/^USA led with 523\.06\.\s\[1\]/);
  expect((await teams.deliver(question, second.url)).status).toBe(200);
  const [answer, ...others] = teams.answers(question);
  expect([others, answer.images.map((png) => png.readUInt32BE(16))]).toEqual([[], [1_024]]);

  teams.uninstalled.add(personalChat(ASKER));
  await teams.deliver(teams.press(answer, "Download CSV"), second.url);
  const link = () => teams.answers(question)[1]?.buttons[0]?.action.url;
  await expect.poll(link).toContain(PUBLIC_URL);
  expect(await (await fetch(link().replace(PUBLIC_URL, second.url))).text()).toContain('"USA",523.06');

  expect(await (await fetch(`${second.url}/readyz`)).json()).toMatchObject({ ready: true, checks: { teams: true } });
  const { status, stderr } = await second.stop();
  expect([status, model.requests.length, teams.violations]).toEqual([0, 2, []]);
  expect(stderr).not.toMatch(/523\.06|stand-in~secret|bot-token-|"level":"error"/);
}, 120_000);
