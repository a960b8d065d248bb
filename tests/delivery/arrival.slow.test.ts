import { afterEach, describe, expect, it, onTestFinished } from "vitest";
import { startFootnote } from "../support/in-process.ts";
import { answerRevenue } from "../support/shop.ts";

const FINDING = expect.stringMatching(/^USA .*523\.06/);
const isAnswer = ({ text }) => text.startsWith("USA");
const isProgress = (args) => !isAnswer(args);

let footnote, slack;
afterEach(() => {
  if (slack.violations.length > 0) throw new Error(`Slack's rules were broken: ${slack.violations.join("\n")}`);
});

async function start({ withoutScopes = [], leaseSeconds = 1 } = {}) {
  footnote = await startFootnote({ slack: { withoutScopes }, settings: { worker: { leaseSeconds } } });
  slack = footnote.slack;
  onTestFinished(footnote.close);
}

const callsTo = (method) => slack.calls.filter((call) => call.method === method);
const threadOf = ({ channel, ts }) => slack.answers(channel, ts);
const questionOf = ({ channel, ts }) => slack.messages.find((each) => each.channel === channel && each.ts === ts);

/** Asks, and holds the model up. By a clock that stands still, the run is quick however long that takes. */
async function ask({ quick = false, event = slack.mention("Revenue by country?") } = {}) {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  footnote.model.setScript((request) => held.then(() => answerRevenue()(request)));
  const askedAt = Date.now();
  if (quick) Object.defineProperty(footnote.clock, "aheadMs", { get: () => askedAt - Date.now() });
  await footnote.send(event, { timeoutMs: 20_000 });
  return { event, finish: () => (release(), footnote.settled()) };
}

const progressIn = (event) => slack.waitFor(() => threadOf(event).find(({ reading }) => reading.includes("[Stop]")));

function expectOnlyTheAnswer(event) {
  expect(threadOf(event)).toMatchObject([{ text: FINDING, images: [expect.any(String)] }]);
}

describe("a quick run", () => {
  it("is marked as heard, and posts nothing but its answer, which notifies with the finding", async () => {
    await start();
    const { event, finish } = await ask({ quick: true });
    await slack.waitFor(() => questionOf(event).reactions?.has("eyes"));
    await finish();
    expectOnlyTheAnswer(event);
    expect(slack.notifications(event.channel, event.ts)).toEqual([FINDING]);
    expect([callsTo("chat.update"), callsTo("chat.delete"), [...questionOf(event).reactions]]).toEqual([[], [], []]);
  });

  it("sets the agent status in a thread of Footnote's own chat, until the answer is there", async () => {
    await start();
    const root = slack.dm("An earlier message");
    const { finish } = await ask({ quick: true, event: slack.dm("Revenue by country?", { thread: root.ts }) });
    await slack.waitFor(() => questionOf(root).agentStatus === "processing");
    slack.fail("agents.sessions.setStatus", { kind: "http", status: 503 });
    await finish();
    expect([questionOf(root).agentStatus, callsTo("reactions.add")]).toEqual(["active", []]);
  });

  it("makes no call that the first manifest had no scope for", async () => {
    await start({ withoutScopes: ["reactions:write", "assistant:write"] });
    const { event, finish } = await ask();
    await progressIn(event);
    await finish();
    expectOnlyTheAnswer(event);
  });
});

describe("a slow run's progress message", () => {
  it("comes after 2 s, and goes when the answer comes", async () => {
    await start();
    const asked = Date.now();
    const { event, finish } = await ask();
    expect((await progressIn(event)).history[0].at - asked).toBeGreaterThan(1_900);
    await finish();
    expectOnlyTheAnswer(event);
    expect(slack.notifications(event.channel, event.ts).at(-1)).toEqual(FINDING);
  });

  it("goes though Slack puts its deletion off, and the answer is not sent again meanwhile", async () => {
    await start({ leaseSeconds: 15 });
    const { event, finish } = await ask();
    await progressIn(event);
    slack.fail("chat.delete", { kind: "http", status: 503, times: 2 });
    await finish();
    expectOnlyTheAnswer(event);
    expect([threadOf(event)[0].history.length, callsTo("chat.delete").length]).toEqual([1, 3]);
  });

  it("is found and taken away when its id was never learned", async () => {
    await start();
    const blind = slack.fail("conversations.replies", { kind: "http", status: 503, times: Infinity });
    slack.fail("chat.postMessage", { kind: "drop", when: isProgress });
    const { event, finish } = await ask();
    await progressIn(event);
    const finished = finish();
    await slack.waitFor(() => threadOf(event).some(isAnswer));
    blind();
    await finished;
    expectOnlyTheAnswer(event);
  });

  it("loses its Stop button where nothing may be deleted", async () => {
    await start();
    const { event, finish } = await ask();
    await progressIn(event);
    slack.fail("chat.delete", { kind: "error", error: "cant_delete_message" });
    await finish();
    expect(threadOf(event)).toMatchObject([{ reading: "Finished.", buttons: [] }, { text: FINDING }]);
  });
});

describe("an answer", () => {
  it("is found, with its chart, when the reply to its post is lost", async () => {
    await start();
    slack.fail("chat.postMessage", { kind: "drop", when: isAnswer });
    const { event, finish } = await ask();
    await finish();
    expectOnlyTheAnswer(event);
    expect(callsTo("chat.postMessage").filter(({ args }) => isAnswer(args))).toHaveLength(1);
  });

  it("that cannot be written gives way to an apology, even when Slack puts that off", async () => {
    await start();
    footnote.outboxes.slack.upload = () => Promise.reject(new Error("A fault of Footnote's own"));
    const { event, finish } = await ask();
    await progressIn(event);
    slack.fail("chat.postMessage", { kind: "rate-limit", seconds: 1 });
    await finish();
    expect(threadOf(event)).toMatchObject([{ text: expect.stringContaining("Something went wrong") }]);
  });

  it("stands once when the post of a worker that was overtaken arrives after its successor's", async () => {
    await start();
    const outbox = footnote.outboxes.slack;
    const { post } = outbox;
    let stalled, wake;
    const woken = new Promise((resolve) => (wake = resolve));
    outbox.post = (place, message, tag) => {
      if (stalled || !message.summary.startsWith("USA")) return post(place, message, tag);
      return (stalled = woken.then(() => post(place, message, tag)));
    };
    const { event, finish } = await ask();
    const finished = finish();
    await slack.waitFor(() => Boolean(stalled));
    await footnote.ledger.query("update footnote.deliveries set epoch = epoch + 1, lease_until = null");
    await finished;
    wake();
    await Promise.resolve(stalled);
    await slack.waitFor(() => threadOf(event).length === 1);
    await footnote.settled();
    expectOnlyTheAnswer(event);
    expect(callsTo("chat.postMessage").filter(({ args }) => isAnswer(args))).toHaveLength(2);
  });
});
