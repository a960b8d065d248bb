import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { afterAll, expect, it } from "vitest";
import { parse } from "yaml";
import { manifest } from "../../src/cli/manifest.ts";
import { runCommand } from "../support/command.ts";
import { APP_ID } from "../support/teams-server/tenant.ts";

const cwd = mkdtempSync(join(tmpdir(), "footnote-manifest-"));
afterAll(() => rmSync(cwd, { recursive: true }));
const URL = "https://footnote.example.com";

it("zips the Teams app with its icons, for the bot and the address in the environment", async () => {
  const env = { TEAMS_APP_ID: APP_ID, FOOTNOTE_PUBLIC_URL: `${URL}/` };
  expect(await runCommand(["manifest", "teams"], { cwd, env })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`${URL}/api/messages`),
  });
  const { "manifest.json": json, ...icons } = unzipSync(readFileSync(join(cwd, "footnote-teams.zip")));
  expect(strFromU8(json)).not.toContain("${");
  expect(JSON.parse(strFromU8(json))).toMatchObject({
    id: APP_ID,
    bots: [{ botId: APP_ID, supportsFiles: true }],
    developer: { websiteUrl: URL },
    webApplicationInfo: { id: APP_ID },
    authorization: { permissions: { resourceSpecific: [{ name: "ChannelMember.Read.Group", type: "Application" }] } },
    validDomains: ["footnote.example.com"],
  });
  const widths = Object.entries(icons).map(([name, png]) => [name, Buffer.from(png).readUInt32BE(16)]);
  expect(Object.fromEntries(widths)).toEqual({ "color.png": 192, "outline.png": 32 });
});

it("writes the Slack app for Socket Mode, or for HTTP at an address", async () => {
  async function settingsWith(...args: string[]) {
    await runCommand(["manifest", "slack", ...args], { cwd });
    return parse(readFileSync(join(cwd, "footnote-slack.yml"), "utf8")).settings;
  }
  expect(await settingsWith()).toMatchObject({ socket_mode_enabled: true });
  const endpoint = { request_url: `${URL}/slack/events` };
  expect(await settingsWith("--url", URL)).toMatchObject({
    socket_mode_enabled: false,
    event_subscriptions: endpoint,
    interactivity: endpoint,
  });
});

it("leaves the agent view out of the Slack app, and asks for Teams' channel messages, only on request", async () => {
  const out = join(cwd, "app");
  const written = async (...args: string[]) => {
    await runCommand(["manifest", ...args, "--out", out, "--url", URL, "--app-id", APP_ID], { cwd });
    return readFileSync(out);
  };
  const forAgents = /agent_view|assistant:write|agent_session_stopped/g;
  expect(String(await written("slack")).match(forAgents)).toHaveLength(3);
  const plain = String(await written("slack", "--no-agent"));
  expect([plain.match(/agent|assistant/), parse(plain).oauth_config.scopes.bot.at(-1)]).toEqual([
    null,
    "reactions:write",
  ]);

  expect(parse(plain).settings.event_subscriptions.bot_events).toContain("app_home_opened");

  const asksToRead = async (...args: string[]) =>
    strFromU8(unzipSync(await written("teams", ...args))["manifest.json"]).includes("ChannelMessage.Read.Group");
  expect([await asksToRead(), await asksToRead("--hear-replies")]).toEqual([false, true]);
});

it.for<[object, RegExp]>([
  [{ appId: "footnote" }, /GUID.*--app-id/],
  [{ url: "http://footnote.example.com" }, /must look like https/],
  [{ url: "https://user:secret@footnote.example.com" }, /no password/],
  [{ out: join(cwd, "missing", "app.zip") }, /Cannot write.*--out/],
])("says what is wrong with %o", async ([change, remedy]) => {
  await expect(manifest("teams", { appId: APP_ID, url: URL, out: join(cwd, "app.zip"), ...change })).rejects.toThrow(
    remedy,
  );
});
