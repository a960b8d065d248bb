import { describe, expect, it } from "vitest";
import { open, saying, valueOf } from "./harness.ts";

describe.each(["a thread", "a direct chat"])("in %s of many pages", (kind) => {
  async function prepare() {
    const opened = await open({ pageSize: 3 });
    const { slack, outbox } = opened;
    const place = kind === "a thread" ? opened.place : valueOf(await outbox.directChat(opened.place, "U0ASKER"));
    const say = (text: string, more = {}) =>
      slack.say(text, { channel: place.channel, thread: place.thread ?? undefined, ...more });
    const chatter = () => [1, 2, 3, 4, 5, 6, 7].forEach((n) => say(`Remark ${n}`));
    return { ...opened, place, say, chatter };
  }

  it("finds the post whose answer was lost, also after an update, and no other", async () => {
    const { slack, outbox, place, chatter } = await prepare();
    const since = new Date();
    chatter();
    await outbox.post(place, saying("Another run"), "run-1");
    slack.fail("chat.postMessage", { kind: "drop" });
    expect(await outbox.post(place, saying("This run"), "run-2")).toMatchObject({ code: "UNCERTAIN" });
    const { ts } = slack.answers(place.channel, place.thread)[1];
    await outbox.update(place, ts, saying("Progress"), "progress");
    chatter();

    expect(await outbox.find(place, "run-2", since)).toEqual({ ok: true, value: [ts] });
    expect(await outbox.find(place, "run-3", since)).toEqual({ ok: true, value: [] });
    expect(slack.violations).toEqual([]);
  });

  it("does not take a failed search for an empty one", async () => {
    const { slack, outbox, place, chatter } = await prepare();
    chatter();
    for (const method of ["conversations.replies", "conversations.history"]) {
      slack.fail(method, { kind: "http", status: 500, when: (args) => "cursor" in args });
    }
    expect(await outbox.find(place, "run", new Date())).toMatchObject({ code: "RETRY" });
  });

  it("reads the latest things that people said before the question", async () => {
    const { outbox, place, post, say, chatter } = await prepare();
    chatter();
    say("Ask <@U0ASKER> if a &lt; b", { user: "U0COLLEAGUE" });
    await post(saying("An earlier answer"), place);
    say("Deploy finished", { fromBot: true });
    say("has joined", { subtype: "channel_join" });
    const question = say("And now?");
    say("Afterwards");

    expect(valueOf(await outbox.remarks(place, question.ts, 3))).toEqual([
      { author: "Asker", text: "Remark 6" },
      { author: "Asker", text: "Remark 7" },
      { author: "Colleague", text: "Ask @Asker if a < b" },
    ]);
  });
});

it("counts a thread's parent once, and asks nothing for a question that starts its thread", async () => {
  const { slack, outbox, place, callsOf } = await open({ pageSize: 1 });
  expect(valueOf(await outbox.remarks(place, place.thread, 10))).toEqual([]);
  expect(callsOf("conversations.replies")).toEqual([]);
  for (const text of ["One", "Two"]) slack.say(text, { thread: place.thread });
  expect(valueOf(await outbox.remarks(place, null, 10)).map(({ text }) => text)).toEqual(["Who led?", "One", "Two"]);
});

it("finds nothing in a thread that was deleted", async () => {
  const { slack, outbox, place } = await open();
  slack.deleteMessage({ channel: place.channel, ts: place.thread });
  expect(await outbox.find(place, "run", new Date())).toEqual({ ok: true, value: [] });
});
