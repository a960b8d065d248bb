import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { BACKENDS } from "../support/installation.ts";
import { hasRedis } from "../support/redis.ts";
import { ANSWER, gate, READ, REPORT, scenes, TAKEOVER_MS } from "./recovery-scene.ts";

const setScene = scenes();
const ONE_ANSWER = [expect.stringMatching(ANSWER)];
const WITHOUT_SLACK = { SLACK_BOT_TOKEN: "", SLACK_SIGNING_SECRET: "" };
const available = BACKENDS.filter((each) => each.available);

async function healthOf({ url }) {
  const [alive, ready] = await Promise.all([fetch(`${url}/healthz`), fetch(`${url}/readyz`)]);
  return { alive: alive.status, ready: ready.status, ...(await ready.json()).checks };
}

describe.concurrent("Footnote", () => {
  const modes = available.map(({ backend }) => ({ backend, slackMode: backend === "redis" ? "socket" : "http" }));

  it.for(modes)("outlasts a crash of the ledger, with $backend queue and $slackMode events", async (mode, context) => {
    const scene = await setScene(context, { ...mode, ownLedger: true });
    const { slack, model, postgres, until } = scene;
    const [down, back] = [gate(), gate()];
    model.setScript(async ({ turn, firstUserText }) => {
      await (firstUserText.includes("Replied meanwhile?") ? down : back).opened;
      return [READ, REPORT][turn];
    });
    const processes = await Promise.all([scene.serve(), scene.serve("worker")]);
    const [bot] = processes;
    const door = mode.slackMode === "socket" ? "socket" : bot;
    const underWay = [await scene.ask(door, "Replied meanwhile?"), await scene.ask(door, "Still thinking?")];
    await until(() => model.requests.length === 2);

    await postgres.stop("crash");
    down.open();
    const missed = slack.mention("During?");
    const address = door === "socket" ? door : bot.events;
    expect((await slack.deliver(missed, address)).acknowledged).toBe(false);
    await bot.printed(/left unacknowledged: The ledger is unavailable/);
    expect(await healthOf(bot)).toMatchObject({ alive: 200, ready: 503, ledger: false });
    expect(await (await fetch(`${bot.url}/metrics`)).text()).toContain("footnote_ledger_up 0");
    await sleep(TAKEOVER_MS);
    await postgres.start();

    await until(async () => (await slack.deliver(missed, address, { retry: 1 })).acknowledged);
    await until(() => scene.requestsAbout("During?").length > 0);
    back.open();
    for (const event of [...underWay, missed]) expect(await scene.lastWords(event)).toEqual(ONE_ANSWER);
    // Every lease lapsed in the outage, yet no run changed hands and no call was made again.
    for (const event of underWay) expect(await scene.eventsOf(event, "started")).toHaveLength(1);
    expect(model.requests).toHaveLength(6);
    for (const each of processes) await until(async () => (await healthOf(each)).ready === 200);

    await postgres.stop();
    expect(await Promise.all(processes.map((each) => each.stop()))).toMatchObject([{ status: 0 }, { status: 0 }]);
  });

  it.runIf(hasRedis)("outlasts Redis, and answers what was admitted while it was away", async (context) => {
    // With one slot, a worker takes its own process's runs from the queue too.
    const scene = await setScene(context, { backend: "redis", worker: { concurrency: 1 } });
    const down = gate();
    scene.model.setScript(async ({ turn }) => (await down.opened, [READ, REPORT][turn]));
    const bot = await scene.serve();
    const before = await scene.ask(bot, "Before?");
    await scene.until(() => scene.model.requests.length === 1);

    await scene.stopRedis();
    down.open();
    const during = await scene.ask(bot, "During?");
    await scene.until(async () => (await scene.runOf(before)).state === "ended");
    expect(await healthOf(bot)).toMatchObject({ alive: 200, ready: 200, ledger: true, queue: false });
    expect((await scene.runOf(during)).state).toBe("waiting");
    await scene.startRedis();

    for (const event of [before, during]) expect(await scene.lastWords(event)).toEqual(ONE_ANSWER);
    expect([scene.model.requests.length, (await healthOf(bot)).queue]).toEqual([4, true]);
  });

  it.for(available)("makes good an emptied $backend queue", async ({ backend }, context) => {
    const scene = await setScene(context, { backend });
    const [bot, mute] = await Promise.all([scene.serve("bot"), scene.serve("worker", WITHOUT_SLACK)]);
    const undelivered = await scene.ask(bot, "Undelivered?");
    await scene.until(async () => (await scene.runOf(undelivered)).state === "ended");
    await mute.stop();
    const [waiting, overdue] = [await scene.ask(bot, "Waiting?"), await scene.ask(bot, "Overdue?")];
    await scene.query("update footnote.runs set start_by = now() where id = $1", [(await scene.runOf(overdue)).id]);
    await bot.stop();
    await scene.emptyQueue();
    expect([undelivered, waiting, overdue].flatMap(scene.readings)).toEqual([]);

    await scene.serve("worker");
    for (const event of [undelivered, waiting]) expect(await scene.lastWords(event)).toEqual(ONE_ANSWER);
    expect(await scene.lastWords(overdue)).toEqual([expect.stringContaining("waited too long")]);
    expect(await scene.runOf(overdue)).toMatchObject({ status: "failed", spent_usd: 0 });
    expect(scene.model.requests).toHaveLength(4);
  });

  it("does not sweep one person's burst ahead of another's question", async (context) => {
    const script = [{ calls: READ, delayMs: 500 }, REPORT];
    const scene = await setScene(context, { script, worker: { concurrency: 1 } });
    const bot = await scene.serve("bot");
    for (const number of [1, 2, 3, 4, 5, 6]) await scene.ask(bot, `Burst ${number}?`);
    const other = await scene.ask(bot, "Mine?", { user: "U0COLLEAGUE" });
    await bot.stop();
    await scene.emptyQueue();
    await scene.query("update footnote.runs set admitted_at = admitted_at - interval '1 minute'");

    await scene.serve("worker");
    await scene.lastWords(other);
    const order = scene.model.requests.filter(({ turn }) => turn === 0);
    expect(order.indexOf(scene.requestsAbout("Mine?")[0])).toBeLessThan(3);
  });

  it("shows in `footnote runs` an answer that Slack will never take", async (context) => {
    const scene = await setScene(context);
    scene.slack.channels.get("C0GENERAL").joined = false;
    scene.slack.fail("conversations.open", { kind: "error", error: "messages_tab_disabled", times: Infinity });
    const event = await scene.ask(await scene.serve(), "Revenue?");
    expect(await scene.lastWords(event)).toEqual([]);

    const { id } = await scene.runOf(event);
    const [list, one] = await Promise.all([scene.start(["runs"]).finished, scene.start(["runs", id]).finished]);
    expect(list.stdout).toContain(`(!) ${id}: Not delivered: Footnote is not in this channel.`);
    expect(one.stdout).toMatch(/Delivery +Not delivered: .*not_in_channel/);
  });
});
