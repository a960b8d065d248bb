import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { listen, messageOf, saying } from "./harness.ts";

const SHOW_WORK = messageOf({ kind: "buttons", buttons: [{ id: "work:1", label: "Show work" }] });

function gate() {
  let release = () => {};
  const passed = new Promise<null>((resolve) => (release = () => resolve(null)));
  return { passed, release };
}

describe.each(["http", "socket"] as const)("over %s", (mode) => {
  describe.each(["a question", "a press"])("%s", (kind) => {
    async function prepare() {
      const bot = await listen(mode);
      const event =
        kind === "a press" ? bot.slack.press(await bot.post(SHOW_WORK), "Show work") : bot.slack.dm("Sales?");
      return { ...bot, event, received: kind === "a press" ? bot.pressed : bot.said };
    }

    it("is acknowledged only once the inbox has committed it", async () => {
      const { slack, inbox, deliver, event, received } = await prepare();
      const commit = gate();
      inbox.respond = () => commit.passed;

      const delivery = deliver(event);
      await slack.waitFor(() => received.length === 1);
      expect(await Promise.race([delivery, sleep(150, "unanswered")])).toBe("unanswered");
      commit.release();
      expect(await delivery).toMatchObject({ acknowledged: true });
    });

    it("is not acknowledged when the inbox fails, and gets in when it is sent again", async () => {
      const { slack, inbox, deliver, event, received } = await prepare();
      inbox.respond = () => Promise.reject(new Error("the ledger is down"));
      const failed = await deliver(event, mode === "socket" ? { timeoutMs: 500 } : {});
      expect(failed).toMatchObject({ acknowledged: false, status: mode === "http" ? 503 : null });
      await slack.waitFor(() => received.length === 1);

      inbox.respond = async () => null;
      expect(await deliver(event, { retry: 1 })).toMatchObject({ acknowledged: true });
      expect(received).toEqual([received[0], received[0]]);
    });

    it("is acknowledged without waiting for its private reply", async () => {
      const { slack, inbox, deliver, event, callsOf } = await prepare();
      inbox.respond = async () => saying("For your eyes");
      slack.fail("chat.postEphemeral", { kind: "hang" });
      expect(await deliver(event, { timeoutMs: 10_000 })).toMatchObject({ acknowledged: true });
      await slack.waitFor(() => callsOf("chat.postEphemeral").length === 1);
      await slack.close();
    });
  });

  it("acknowledges what it ignores, and neither passes it on, looks anything up for it, nor logs it", async () => {
    const { slack, deliver, said, logged, callsOf } = await listen(mode);
    const ignored = [
      slack.say("Just chatting"),
      slack.say("Still chatting, <@U0COLLEAGUE>", { thread: slack.mention("Sales?").ts }),
      slack.mention("I am a bot", { fromBot: true }),
      slack.dm("My own answer", { user: slack.botUserId }),
      slack.dm("joined", { subtype: "channel_join" }),
      slack.edit(slack.mention("Before"), "After")[1],
      { type: "events_api", payload: { type: "event_callback", event: { type: "reaction_added" } } },
      { type: "interactive", payload: { type: "view_submission" } },
    ];
    for (const event of ignored) expect(await deliver(event)).toMatchObject({ acknowledged: true });
    expect([said, callsOf("users.info"), callsOf("conversations.info")]).toEqual([[], [], []]);
    expect(logged.join("")).not.toContain("chatting");
  });

  it("suggests nothing where the app was not installed again with the agent's scope", async () => {
    const { slack, deliver, listener, callsOf, logged } = await listen(mode, { withoutScopes: ["assistant:write"] });
    expect(await deliver(slack.openApp())).toMatchObject({ acknowledged: true });
    await listener.close();
    expect([callsOf("users.info"), slack.violations, logged.filter((line) => line.includes("greeting"))]).toEqual([
      [],
      [],
      [],
    ]);
  });

  it("finishes the event in hand before it closes", async () => {
    const { slack, inbox, deliver, said, listener } = await listen(mode);
    const commit = gate();
    inbox.respond = () => commit.passed;
    const delivery = deliver(slack.dm("Sales?"));
    await slack.waitFor(() => said.length === 1);

    const closing = listener.close();
    expect(await Promise.race([closing, sleep(100, "open")])).toBe("open");
    commit.release();
    await closing;
    expect(await delivery).toMatchObject({ acknowledged: true });
    expect(listener.connected()).toBe(false);
    expect(await deliver(slack.dm("Too late"))).toMatchObject({ acknowledged: false });
  });

  it("logs no secret and nothing that was said", async () => {
    const { slack, inbox, deliver, logged } = await listen(mode);
    inbox.respond = async () => saying("confidential reply");
    slack.fail("chat.postEphemeral", { kind: "error", error: "invalid_blocks" });
    await deliver(slack.mention("confidential question"));
    await slack.waitFor(() => slack.ephemerals.length === 1);
    expect(logged.join("")).toContain("invalid_blocks");
    expect(logged.join("")).not.toMatch(/confidential|stand-in/);
  });
});

describe("the HTTP endpoint", () => {
  it("refuses a wrong, stale or missing signature and an oversized body", async () => {
    const { slack, deliver, said, target } = await listen("http");
    const event = slack.mention("Sales?");
    expect(await deliver(event, { signingSecret: "another" })).toMatchObject({ status: 401 });
    expect(await deliver(event, { signedAt: new Date(Date.now() - 310_000) })).toMatchObject({ status: 401 });
    expect(await fetch(target, { method: "POST", body: JSON.stringify(event.payload) })).toMatchObject({ status: 401 });
    expect(await deliver(slack.mention("x".repeat(1_100_000)))).toMatchObject({ status: 413 });
    expect(await fetch(target)).toMatchObject({ status: 404 });
    expect(said).toEqual([]);
  });

  it("answers Slack's check of the URL", async () => {
    const { deliver } = await listen("http");
    const { body } = await deliver({ type: "events_api", payload: { type: "url_verification", challenge: "abc" } });
    expect(JSON.parse(body)).toEqual({ challenge: "abc" });
  });
});

describe("the socket", () => {
  it.each(["link_disabled", "drop"] as const)("comes back after %s, through failed attempts", async (reason) => {
    const { slack, deliver, listener, callsOf } = await listen("socket");
    expect(listener.connected()).toBe(true);
    slack.fail("apps.connections.open", { kind: "drop" });
    slack.disconnect(reason);

    await slack.waitFor(() => !listener.connected());
    await slack.waitFor(() => listener.connected());
    expect(callsOf("apps.connections.open").map((call) => call.outcome)).toEqual(["ok", "dropped", "ok"]);
    expect(await deliver(slack.dm("Still there?"))).toMatchObject({ acknowledged: true });
  });

  it.each(["warning", "refresh_requested"] as const)("takes presses all through a %s", async (reason) => {
    const { slack, deliver, listener, post, callsOf } = await listen("socket");
    const press = slack.press(await post(SHOW_WORK), "Show work");
    const networkIsBack = slack.fail("apps.connections.open", { kind: "drop", times: Infinity });
    const closeOld = slack.disconnect(reason);
    await slack.waitFor(() => callsOf("apps.connections.open").length > 1);
    expect([listener.connected(), (await deliver(press)).acknowledged]).toEqual([true, true]);

    networkIsBack();
    await slack.waitFor(() => slack.connections() === 2);
    for (const _socket of ["old", "new"]) expect(await deliver(press)).toMatchObject({ acknowledged: true });
    closeOld();
    expect(await deliver(press)).toMatchObject({ acknowledged: true });
    expect([listener.connected(), slack.connections()]).toEqual([true, 1]);
    expect(callsOf("apps.connections.open").filter(({ outcome }) => outcome === "ok")).toHaveLength(2);
  });

  it("opens one new socket when the old one closes before it could be replaced", async () => {
    const { slack, deliver, listener } = await listen("socket");
    const networkIsBack = slack.fail("apps.connections.open", { kind: "drop", times: Infinity });
    slack.disconnect("warning")();
    await slack.waitFor(() => !listener.connected());
    networkIsBack();
    await slack.waitFor(() => listener.connected());
    expect(await deliver(slack.dm("Still there?"))).toMatchObject({ acknowledged: true });
    expect(slack.connections()).toBe(1);
  });

  it("closes a socket that is under notice too", async () => {
    const { slack, listener } = await listen("socket");
    slack.disconnect("warning");
    await slack.waitFor(() => slack.connections() === 2);
    await listener.close();
    await expect.poll(slack.connections).toBe(0);
  });

  it("stops reconnecting once it is closed", async () => {
    const { slack, listener, callsOf } = await listen("socket");
    slack.disconnect("drop");
    await slack.waitFor(() => !listener.connected());
    await listener.close();
    await sleep(500);
    expect(slack.connections()).toBe(0);
    expect(callsOf("apps.connections.open").length).toBeLessThanOrEqual(2);
  });
});
