import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import type { RunEvent } from "../../../src/agent/events.ts";
import { progressMessage } from "../../../src/messages/progress-message.ts";
import { forceEnd } from "../../../src/ledger/events.ts";
import { precedentsOf } from "../../../src/ledger/precedents.ts";
import { backlog } from "../../../src/ledger/runs.ts";
import { admit } from "../../../src/runs/admission/admit.ts";
import { applyRetention, createSweep } from "../../../src/runs/sweep.ts";
import { SHARED_QUEUE } from "../../../src/runs/enqueue.ts";
import { askerKey } from "../../../src/runs/place.ts";
import { loadRun } from "../../../src/runs/stored-run.ts";
import { gate } from "../../e2e/recovery-scene.ts";
import { startCollector } from "../../support/collector.ts";
import { startInProcess } from "../../support/in-process.ts";
import { createInstallation, type Installation } from "../../support/installation.ts";
import { GROUPS, POLICED_SHOP } from "../../support/policed-shop.ts";
import { claim, query, report, REVENUE_SPEC } from "../../support/shop.ts";
import { asked, deepScript, judge, plan, QUESTION, RANK } from "./script.ts";

let installation: Installation;
const configure = (settings = {}, shop = {}) =>
  installation.configure({ settings: { worker: { drainSeconds: 0 }, ...settings }, shop });

beforeAll(async () => void (installation = await createInstallation(POLICED_SHOP)));
afterAll(() => installation.remove());

async function start(script, { env = {}, settings = {}, shop = {} } = {}) {
  configure(settings, shop);
  const footnote = await startInProcess({ ...installation, env: { ...installation.env, ...env } });
  onTestFinished(footnote.stop);
  footnote.model.setScript(script);
  footnote.model.requests.length = 0;
  return footnote;
}

const rows = async (sql: string, ...values: unknown[]) => (await installation.ledger.query(sql, values)).rows;
const requests = (stage: string) => installation.model.requests.map(asked).filter((each) => each.stage === stage);
const stepStates = async (runId: string) =>
  (await rows("select state from footnote.runs where parent = $1 order by number", runId)).map(({ state }) => state);

/** Asks, and waits until the run has let go of its worker with `count` steps held at the model. */
async function untilParked(footnote, count: number, options = {}) {
  const { runId } = await admit(footnote.question(QUESTION, options), footnote.services);
  await expect.poll(() => requests("step").filter(({ item }) => item).length).toBe(count);
  await expect
    .poll(() => rows("select from footnote.runs where id = $1 and lease_until is null", runId))
    .toHaveLength(1);
  return runId;
}
const hangingItems = deepScript({ step: ({ item }) => (item ? { hang: true } : undefined) });
const POLICED = { settings: POLICED_SHOP.settings, shop: POLICED_SHOP.shop };
const bySpec = ({ turn, result }) => [[query(REVENUE_SPEC)], [report(claim("Germany had 303.96.", result))]][turn];
const onGermany = () => [report(claim("Germany had 303.96.", "s1.r1"))];

it("keeps its place in the thread while it waits, and counts as one unfinished question", async () => {
  const { opened, open } = gate();
  const footnote = await start(deepScript({ step: ({ item }) => (item ? opened : undefined) }));
  const runId = await untilParked(footnote, 3, { thread: "busy" });
  const { place, asker } = footnote.question("");
  const keys = { asker: askerKey(place, asker), thread: "", channel: "" };
  expect((await precedentsOf(footnote.services.ledger, keys)).unfinished).toBe(1);
  expect(await backlog(footnote.services.ledger)).toMatchObject({ running: 1, waiting: 0 });

  const next = await admit(footnote.question(QUESTION, { thread: "busy" }), footnote.services);
  open();
  const [first, second] = [await footnote.ended(runId), await footnote.ended(next.runId)];
  expect(second.stored.state.events[0].at >= first.stored.state.events.at(-1).at).toBe(true);

  footnote.clock.aheadMs = 400 * 86_400_000;
  // A pass skips any run that is locked just then.
  const kept = () =>
    applyRetention(footnote.services).then(() => rows("select from footnote.events where content is not null"));
  await expect.poll(kept).toEqual([]);
  await rows("delete from footnote.runs where id = $1", runId);
  expect(await stepStates(runId)).toEqual([]);
});

it("is carried to its end by the sweeper when every job is lost", async () => {
  const footnote = await start(deepScript({ plan: () => plan(RANK) }));
  const { enqueue } = footnote.services;
  const sweep = createSweep({ ...footnote.services, enqueue: { ...enqueue } }, SHARED_QUEUE);
  enqueue.run = enqueue.admitted = () => {};
  const { runId } = await admit(footnote.question(QUESTION), footnote.services);
  await expect
    .poll(async () => {
      await rows(
        "update footnote.runs set admitted_at = admitted_at - interval '1 min', ended_at = ended_at - interval '1 min'",
      );
      await sweep();
      return (await loadRun(footnote.services.ledger, runId)).run.status;
    })
    .toBe("answered");
});

it("has its steps ended by the sweeper when whoever stopped it was cut off", async () => {
  const footnote = await start(hangingItems);
  const runId = await untilParked(footnote, 3);
  const ended = { type: "ended", at: new Date().toISOString(), status: "cancelled", shortfalls: [] } as RunEvent;
  await forceEnd(footnote.services.ledger, runId, "cancelled", ended);
  await createSweep(footnote.services, SHARED_QUEUE)();
  expect(await stepStates(runId)).toEqual(["ended", "ended", "ended", "ended"]);
});

it("ends the steps that are still out at its deadline, and reports what it has", async () => {
  const footnote = await start(hangingItems);
  const runId = await untilParked(footnote, 3);
  const [{ seconds }] = await rows(
    "select extract(epoch from wake_by - now())::integer as seconds from footnote.runs where id = $1",
    runId,
  );
  expect(seconds).toBeLessThan(1_800);
  footnote.clock.aheadMs = (seconds + 1) * 1_000;
  await rows("update footnote.runs set wake_by = now() where id = $1", runId);
  footnote.services.enqueue.run({ id: runId, queue: SHARED_QUEUE }, "late");
  expect(await footnote.ended(runId)).toMatchObject({
    status: "answered",
    claims: [claim("USA led with 523.06.", "s1.r1")],
    notices: [expect.stringMatching(/for USA, Germany and France ran out of time/)],
  });
});

it("shows nothing when its asker loses rights while steps are out", async () => {
  const script = deepScript({ step: (request) => (request.item ? { hang: true } : bySpec(request)) });
  const before = await start(script, POLICED);
  const runId = await untilParked(before, 2, { as: "U0EMEA" });
  await before.stop();

  const groups = { ...GROUPS, emea: { ...GROUPS.emea, values: { country: ["France"] } } };
  const after = await start(script, { ...POLICED, settings: { ...POLICED.settings, groups } });
  expect(await after.ended(runId)).toMatchObject({
    status: "failed",
    stopReason: "rights-changed",
    claims: [],
    answer: null,
  });
  await expect.poll(() => stepStates(runId)).toEqual(["ended", "ended", "ended"]);
  expect(after.model.requests).toEqual([]);
});

it("is private if one step read what a policy covers, and the thread never sees a goal or an item", async () => {
  const { opened, open } = gate();
  const step = async (request) => (await opened, bySpec(request));
  const deep = deepScript({ step, report: onGermany });
  // Someone who is kept to defined metrics can be switched to it too.
  const switching = [{ name: "switch_workflow", input: { workflow: "deep" } }];
  const footnote = await start((request) => (asked(request).stage ? deep(request) : switching), POLICED);
  const { slack } = footnote;
  const event = slack.mention("Look into each of our countries");
  await footnote.send(event, { timeoutMs: 20_000 });
  await expect.poll(() => requests("step").length).toBe(1);
  const [{ id }] = await rows("select id from footnote.runs where parent is null order by number desc limit 1");
  expect(progressMessage(await loadRun(footnote.services.ledger, id)).parts[0].checklist).toEqual([
    { text: "Step 1", state: "active" },
    { text: "Step 2", state: "waiting" },
  ]);
  open();
  await footnote.settled();

  const [message] = slack.answers(event.channel, event.ts);
  expect(message.reading).toContain("direct message");
  expect(message.history.map(({ reading }) => reading).join()).not.toMatch(/Rank|buys|Germany|France/);
  expect(slack.messages.find(({ reading }) => reading.includes("303.96")).channel).toMatch(/^D/);
  expect(installation.model.requests.map(({ text }) => text).join()).not.toContain("523.06");
});

it("takes each stage's model, turns to economy on the whole run's spend, and leaves one trace", async () => {
  const collector = await startCollector();
  onTestFinished(() => collector.close());
  const priced = (model: string) => ({ model: `compatible:${model}`, prices: { input: 0, output: 10 } });
  const stages = Object.fromEntries(["plan", "step", "verify", "report"].map((stage) => [stage, priced(stage)]));
  const settings = { profiles: { mixed: { ...priced("base"), stages, economy: priced("economy") } } };
  const costing = (usd: number, calls) => ({ calls, usage: { inputTokens: 1, outputTokens: usd * 100_000 } });
  // Of $2, the planner and the first step spend 1.51, though the second step has spent nothing of its own grant.
  const script = deepScript({
    plan: () => costing(1.4, plan(RANK, { ...RANK, id: "s2", dependsOn: ["s1"] })),
    verify: ({ step }) => (step === "s1" ? costing(0.11, judge(true)) : undefined),
  });
  const env = { ...installation.model.env("compatible"), ...collector.env };
  const footnote = await start(script, { env, settings });
  expect(await footnote.ask(`with mixed: ${QUESTION}`, script)).toMatchObject({ status: "answered", partial: false });
  expect(footnote.model.requests.map(({ body }) => body.model).join(" ")).toBe(
    "plan step step verify economy economy economy economy",
  );

  await footnote.stop();
  expect(new Set(collector.spans.map(({ traceId }) => traceId)).size).toBe(1);
  const lead = "admit > invoke_agent deep";
  expect(collector.paths()).toEqual(
    expect.arrayContaining([
      `${lead} > chat plan`,
      `${lead} > invoke_agent step > chat verify`,
      `${lead} > invoke_agent step > execute_tool run_read_query`,
    ]),
  );
});

it("starts fewer steps at once where the money would give each too little, and still does them all", async () => {
  const footnote = await start(deepScript(), { settings: { budget: { runUsd: 0.25 } } });
  const run = await footnote.ask(QUESTION, deepScript());
  expect(run).toMatchObject({ status: "answered", partial: false });
  const order = run.stored.state.events.filter(({ step }) => step?.startsWith("s2-")).map(({ type }) => type);
  expect(order.indexOf("step-settled")).toBeLessThan(order.lastIndexOf("step-granted"));
});

it("is declined, with the remedy, where there is no language model", async () => {
  const footnote = await start([], { ...POLICED, env: { FOOTNOTE_MODEL: "none" } });
  expect(await footnote.ask("deep: revenue by country", [])).toMatchObject({
    status: "declined",
    message: expect.stringMatching(/deep investigation workflow needs a language model.*ANTHROPIC_API_KEY/),
  });
});
