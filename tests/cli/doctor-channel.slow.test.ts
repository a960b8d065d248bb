import { describe, expect, it, onTestFinished } from "vitest";
import { checkChannel, clearChannel } from "../../src/cli/doctor/check-channel.ts";
import { orFailure } from "../../src/cli/doctor/finding.ts";
import { createLog } from "../../src/config/log.ts";
import { listen, saying } from "../platforms/slack/harness.ts";
import { runCommand } from "../support/command.ts";
import { createInstallation } from "../support/installation.ts";

const log = createLog({ level: "silent", secrets: [] });
const CHANNELS = [
  { id: "C0OUTSIDE", joined: false },
  { id: "C0OLD", archived: true },
];
const like = (pattern: RegExp) => expect.stringMatching(pattern);
const byName = (checks) =>
  Object.fromEntries(checks.map(({ name, status, message }) => [name, `${status}: ${message}`]));

/** A listening bot, and doctor's part for a channel of the same workspace. */
async function start(options = {}) {
  const bot = await listen("http", { channels: CHANNELS, ...options });
  const { botToken, apiUrl, signingSecret } = bot.slack;
  const settings = { slack: { ok: true, value: { botToken, apiUrl, mode: { kind: "http", signingSecret } } } };
  return {
    ...bot,
    check: async (channel = "C0GENERAL", token?: string) =>
      byName(await orFailure("sample", () => checkChannel(channel, settings, token, log))),
    clear: async () => byName(await clearChannel("C0GENERAL", settings, log)).sample,
    samples: () => bot.slack.answers("C0GENERAL", null),
  };
}

describe("footnote doctor --channel", () => {
  it("posts a sample, says what to look at, and removes it on request", async () => {
    const { env, slack, remove } = await createInstallation({
      slack: { rateLimits: true, fileReadyMs: 400, shareMs: 400 },
    });
    onTestFinished(remove);
    const doctor = (...args: string[]) =>
      runCommand(["doctor", ...args], { env: { ...env, SLACK_CONFIG_TOKEN: slack.configToken } });
    const { stdout } = await doctor("--channel", "C0GENERAL", "--json");
    const [sample, shared] = slack.messages;
    expect(byName(JSON.parse(stdout).checks)).toMatchObject({
      "slack blocks": like(/^ok/),
      "slack manifest": like(/^ok/),
      "sample message": like(/^ok/),
      "sample file": like(/^ok/),
      sample: like(new RegExp(`^ok.*/C0GENERAL/p${sample.ts.replace(".", "")}.*broken picture.*--remove-sample`, "s")),
    });
    expect(sample).toMatchObject({
      text: like(/made-up.*1,280/),
      reading: like(/West \| 87/),
      images: [slack.files()[0].id],
    });
    expect([shared.threadTs, String(shared.files[0].bytes)]).toEqual([
      sample.ts,
      like(/^region,orders\r\nNorth,1280\r\n/),
    ]);

    expect(await doctor("--channel", "C0GENERAL", "--remove-sample")).toMatchObject({
      status: 0,
      stdout: like(/^ok +sample: Removed 1 sample /),
    });
    expect([slack.messages, slack.files(), slack.violations]).toEqual([[], [], []]);
    expect(await doctor("--remove-sample")).toMatchObject({ status: 2, stderr: like(/needs --channel/) });
  });

  it("proves that presses arrive, and removes by its button nothing but samples", async () => {
    const { slack, check, clear, samples, deliver, pressed, post, place } = await start();
    const answer = await post(saying("A digest"), { ...place, thread: null });
    expect(await check()).toMatchObject({ "slack manifest": like(/^skipped.*SLACK_CONFIG_TOKEN/) });
    await check();
    for (const label of ["Test buttons", "👎", "Remove sample"]) {
      const before = slack.ephemerals.length;
      expect(await deliver(slack.press(samples()[1], label))).toMatchObject({ acknowledged: true });
      await slack.waitFor(() => slack.ephemerals.length > before);
    }
    expect(slack.ephemerals.map(({ reading }) => reading)).toEqual([
      like(/^Buttons work/),
      like(/^Buttons work/),
      "The sample is removed.",
    ]);
    expect([slack.messages.filter(({ fromBot }) => fromBot), slack.files(), pressed, slack.violations]).toEqual([
      [answer],
      [],
      [],
      [],
    ]);
    expect(await clear()).toMatch(/^ok: There is none/);
  });

  it.for<[string, RegExp]>([
    ["#general", /is not a channel's id.*click the channel's name/],
    ["", /is not a channel's id/],
    ["C0NOWHERE", /no channel C0NOWHERE.*If it is private/],
    ["C0OUTSIDE", /not in C0OUTSIDE.*\/invite @Footnote/],
    ["C0OLD", /archived/],
    ["19:abc@thread.tacv2", /Slack only/],
  ])("says what is wrong with %j, and sends nothing", async ([channel, remedy]) => {
    const { slack, check } = await start();
    expect(await check(channel)).toEqual({ sample: like(new RegExp(`^failed: .*${remedy.source}`)) });
    expect([slack.files(), slack.messages.filter(({ fromBot }) => fromBot)]).toEqual([[], []]);
  });

  it("names a scope that posting needs, and only warns of one that reading back needs", async () => {
    const { slack, check } = await start({ withoutScopes: ["files:write", "channels:history"] });
    expect(await check()).toEqual({ sample: like(/^failed: The app lacks files:write\./) });
    slack.scopes.add("files:write");
    const unread = like(/^warning.*channels:history/);
    expect(await check()).toMatchObject({ "sample message": unread, "sample file": unread, sample: like(/^ok/) });
  });

  it("fails when Slack takes the sample only without its chart, and quotes the validators", async () => {
    const { slack, check } = await start();
    const errors = [{ pointer: "/1/slack_file", message: "unsupported" }];
    slack.fail("chat.postMessage", {
      kind: "error",
      error: "invalid_blocks",
      times: 9,
      when: ({ blocks }) => blocks.includes("slack_file"),
    });
    slack.fail("blocks.validate", { kind: "error", error: "invalid_blocks", errors });
    slack.fail("apps.manifest.validate", {
      kind: "error",
      error: "invalid_manifest",
      errors: [{ pointer: "/features", message: "unknown" }],
    });
    expect(await check("C0GENERAL", slack.configToken)).toMatchObject({
      "slack blocks": like(/^warning.*\nIn an answer, at \/1\/slack_file: unsupported$/),
      "slack manifest": like(/^failed.*\nat \/features: unknown$/),
      "sample message": like(/^failed: Answers would have no chart/),
    });
  });

  it("warns where Slack refuses its newer blocks, and says which", async () => {
    const { slack, check } = await start();
    slack.fail("chat.postMessage", {
      kind: "error",
      error: "invalid_blocks",
      when: ({ blocks }) => blocks.includes("data_table"),
    });
    expect((await check())["sample message"]).toMatch(/^warning.*without data_table and context_actions blocks/);
  });

  it("leaves no chart behind when the post is refused, and warns of a token that cannot validate", async () => {
    const { slack, check } = await start();
    slack.fail("chat.postMessage", { kind: "error", error: "restricted_action" });
    expect(await check("C0GENERAL", slack.botToken)).toMatchObject({
      "slack manifest": like(/^warning.*not_allowed_token_type.*SLACK_CONFIG_TOKEN/),
      sample: like(/^failed: It was not posted.*do not let Footnote post here/),
    });
    expect(slack.files()).toEqual([]);
  });
});
