import { describe, expect, it } from "vitest";
import { messageOf, open, PNG, saying, tableOf, valueOf } from "./harness.ts";

const IMAGE = { png: PNG, title: "Revenue by country", alt: "A bar chart" };
const chartAnswer = (image: string) =>
  messageOf(
    { kind: "claims", claims: [{ text: "USA led with 523.06.", footnotes: [1] }] },
    { kind: "chart", image, title: IMAGE.title, alt: IMAGE.alt, fallback: tableOf(2, 2) },
    { kind: "buttons", buttons: [{ id: "work", label: "Show work" }] },
  );

describe("faults", () => {
  it.each([
    [{ kind: "error", error: "is_archived" }, "REFUSED", /archived/],
    [{ kind: "error", error: "not_in_channel" }, "REFUSED", /\/invite/],
    [{ kind: "error", error: "token_revoked" }, "REFUSED", /SLACK_BOT_TOKEN/],
    [{ kind: "error", error: "service_unavailable" }, "RETRY", /busy/],
    [{ kind: "error", error: "ratelimited" }, "RETRY", /rate limit/],
    [{ kind: "rate-limit", seconds: null }, "RETRY", /rate limit/],
    [{ kind: "error", error: "internal_error" }, "UNCERTAIN", /internal_error/],
    [{ kind: "http", status: 502 }, "UNCERTAIN", /502/],
    [{ kind: "http", status: 200 }, "UNCERTAIN", /could not be read/],
    [{ kind: "drop" }, "UNCERTAIN", /did not answer/],
  ] as const)("%j is %s after one call", async (fault, code, message) => {
    const { slack, outbox, place, callsOf } = await open();
    slack.fail("chat.postMessage", fault);
    expect(await outbox.post(place, saying("Working"), "run")).toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
    expect(callsOf("chat.postMessage")).toHaveLength(1);
  });

  it("knows that nothing was sent when the connection is refused", async () => {
    const { slack, outbox, place } = await open();
    await slack.close();
    // The first call may still find the connection that was kept alive.
    await outbox.post(place, saying("Working"), "run");
    expect(await outbox.post(place, saying("Working"), "run")).toMatchObject({ code: "RETRY" });
  });

  it("reports a deleted message", async () => {
    const { slack, outbox, place, post } = await open();
    const message = await post();
    slack.deleteMessage(message);
    expect(await outbox.update(place, message.ts, saying("Done"), "final")).toMatchObject({ code: "MESSAGE_GONE" });
  });
});

describe("rate limits", () => {
  it("remembers a pause for that method alone", async () => {
    const { slack, outbox, place, post, callsOf } = await open();
    const { ts } = await post();
    slack.fail("chat.update", { kind: "rate-limit", seconds: 60 });
    expect(await outbox.update(place, ts, saying("Done"), "final")).toMatchObject({
      code: "RETRY",
      retryAfterMs: 60_000,
    });
    const again = await outbox.update(place, ts, saying("Done"), "final");
    expect(again).toMatchObject({ code: "RETRY", retryAfterMs: expect.toSatisfy((ms) => ms > 0 && ms <= 60_000) });
    expect(callsOf("chat.update")).toHaveLength(1);
    expect(await post()).toMatchObject({ reading: "Working" });
  });

  it("leaves room for 30 answers after a flood of progress", async () => {
    const { outbox, place, post, callsOf } = await open();
    const { ts } = await post();
    const flood = (count: number, urgency) =>
      Promise.all(Array.from({ length: count }, () => outbox.update(place, ts, saying("Step"), urgency)));
    const progress = await flood(100, "progress");
    expect(progress[0]).toMatchObject({ ok: true });
    expect(progress.at(-1)).toMatchObject({ code: "RETRY", retryAfterMs: expect.any(Number) });
    expect(await flood(30, "final")).toEqual(Array(30).fill({ ok: true, value: null }));
    expect(callsOf("chat.update").filter(({ outcome }) => outcome !== "ok")).toEqual([]);
  });
});

describe("charts", () => {
  async function prepare(options = {}) {
    const opened = await open(options);
    const image = valueOf(await opened.outbox.upload(opened.place, IMAGE));
    const deliver = () => opened.outbox.post(opened.place, chartAnswer(image), "tag");
    const shown = () => opened.slack.thread(opened.place.channel, opened.place.thread)[0];
    return { ...opened, image, deliver, shown };
  }

  it("keeps a posted picture through an edit, and lets no edit bring one in", async () => {
    const { slack, outbox, place, image, deliver, shown, post } = await prepare();
    valueOf(await outbox.update(place, valueOf(await deliver()), chartAnswer(image), "final"));
    expect([shown().images, shown().history.length]).toEqual([[image], 2]);

    const bare = await post();
    valueOf(await outbox.update(place, bare.ts, chartAnswer(image), "final"));
    expect([bare.images, bare.reading]).toEqual([[], expect.stringContaining("r1c0 | r1c1")]);
    expect(slack.violations).toEqual([]);
  });

  it("shows an upload in the one message, though Slack refuses its id for 2 s", async () => {
    const { slack, place, image, deliver } = await prepare({ fileReadyMs: 2_000 });
    expect(await deliver()).toMatchObject({ ok: true });
    expect(slack.thread(place.channel, place.thread)).toMatchObject([{ images: [image], text: "The summary." }]);
    expect(slack.files()).toMatchObject([{ id: image, bytes: PNG, title: IMAGE.title, alt: IMAGE.alt }]);
    expect(slack.violations).toEqual([]);
  });

  it("answers with the table when the file is never ready", async () => {
    const { shown, deliver } = await prepare({ fileReadyMs: Infinity });
    expect(await deliver()).toMatchObject({ ok: true });
    expect(shown().blocks.map(({ type }) => type)).toEqual(["rich_text", "context", "data_table", "actions"]);
  });

  it.each([
    [1, ["rich_text", "context", "data_table", "actions"]],
    [2, ["rich_text", "context", "table", "actions"]],
    [3, ["section", "section", "section", "actions"]],
    [4, []],
  ])("still delivers the figures after %i refusals", async (times, types) => {
    const { slack, shown, deliver } = await prepare();
    slack.fail("chat.postMessage", { kind: "error", error: "some_new_error", times });
    expect(await deliver()).toMatchObject({ ok: true });
    expect(shown().blocks.map(({ type }) => type)).toEqual(types);
    expect(shown().reading).toMatch(/^USA led with 523\.06\.\s\[1\].*Revenue by country.*r1c0 \| r1c1/s);
    expect(slack.violations).toEqual([]);
  });

  it("gives up, with Slack's reason, when even plain text is refused", async () => {
    const { slack, deliver } = await prepare();
    slack.fail("chat.postMessage", { kind: "error", error: "some_new_error", times: Infinity });
    expect(await deliver()).toMatchObject({ code: "REFUSED", message: expect.stringContaining("some_new_error") });
  });

  it.each([
    ["files.getUploadURLExternal", { kind: "drop" }],
    ["upload", { kind: "http", status: 500 }],
    ["files.completeUploadExternal", { kind: "rate-limit", seconds: 0 }],
  ] as const)("stores one file when %s fails once", async (method, fault) => {
    const { slack, outbox, place, callsOf } = await open();
    slack.fail(method, fault);
    expect(await outbox.upload(place, IMAGE)).toMatchObject({ code: "RETRY" });
    const id = valueOf(await outbox.upload(place, IMAGE));
    expect(slack.files()).toMatchObject([{ id }]);
    expect(callsOf("upload").filter(({ outcome }) => outcome === "ok")).toHaveLength(1);
  });

  it("reports a workspace with uploads switched off", async () => {
    const { slack, outbox, place } = await open();
    slack.fail("files.getUploadURLExternal", { kind: "error", error: "file_uploads_disabled" });
    expect(await outbox.upload(place, IMAGE)).toMatchObject({ code: "REFUSED" });
  });
});

it("opens a direct chat that can be posted to", async () => {
  const { slack, outbox, place, post } = await open();
  const chat = valueOf(await outbox.directChat({ ...place, shared: true }, "U0COLLEAGUE"));
  const { channel } = slack.dm("Hello", { user: "U0COLLEAGUE" });
  expect(chat).toEqual({ ...place, channel, thread: null, direct: true, shared: false });
  expect(await post(saying("Yours alone"), chat)).toMatchObject({ channel, threadTs: undefined });
});
