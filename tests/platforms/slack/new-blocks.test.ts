import { expect, it } from "vitest";
import type { Part } from "../../../src/messages/message.ts";
import { checkBlocks } from "../../support/slack-server/check-blocks.ts";
import { createWorkspace } from "../../support/slack-server/workspace.ts";
import { messageOf, open, PNG, tableOf, valueOf } from "./harness.ts";

const refusedBlocks = ["data_table", "context_actions", "plan"];
const CONTROLS: Part = {
  kind: "buttons",
  buttons: [
    { id: "work", label: "Show work" },
    { id: "up", label: "👍", thumb: "up" },
    { id: "down", label: "👎", thumb: "down" },
  ],
};
const typesOf = ({ blocks }) => blocks.map(({ type }) => type);

it("posts one message with its chart where the newer blocks are refused and the file is slow", async () => {
  const { slack, outbox, place, post } = await open({ refusedBlocks, fileReadyMs: 400, rateLimits: false });
  const image = valueOf(await outbox.upload(place, { png: PNG, title: "Sales", alt: "Bars" }));
  await post(messageOf({ kind: "chart", image, title: "Sales", alt: "Bars", fallback: tableOf(2, 2) }, CONTROLS));
  const [message, ...others] = slack.answers(place.channel, place.thread);
  expect([typesOf(message), message.images, message.history.length]).toEqual([["image", "actions"], [image], 1]);
  expect(message.buttons.map(({ value }) => value)).toEqual(["work", "up", "down"]);
  expect([others, slack.violations]).toEqual([[], []]);
});

it("falls back to the older table and checklist, and does not offer refused blocks again at once", async () => {
  const { post, callsOf } = await open({ refusedBlocks, rateLimits: false });
  const table = await post(messageOf(tableOf(40, 2)));
  const checklist = [{ text: "Rank them", state: "done" }] as const;
  const progress = await post(messageOf({ kind: "progress", done: [], now: "Investigating…", checklist }));
  expect([typesOf(table), progress.reading]).toEqual([["table", "context"], "✓ Rank them\n⏳ Investigating…"]);
  expect(callsOf("chat.postMessage").map(({ outcome }) => outcome)).toEqual(["invalid_blocks", "ok", "ok"]);
});

it("keeps to the newer blocks after a message that was refused in every form", async () => {
  const { slack, outbox, place, post } = await open({ rateLimits: false });
  const mend = slack.fail("chat.postMessage", { kind: "error", error: "ekm_access_denied", times: Infinity });
  expect((await outbox.post(place, messageOf(tableOf(40, 2)), "refused")).code).toBe("REFUSED");
  mend();
  expect(typesOf(await post(messageOf(tableOf(40, 2))))).toEqual(["data_table"]);
});

const raw = { type: "raw_text", text: "a" };
const bold = { type: "rich_text", elements: [{ type: "rich_text_section", elements: [{ type: "text", text: "a" }] }] };
const task = { task_id: "1", title: "Look", status: "pending" };
const thumb = { text: { type: "plain_text", text: "👍" }, value: "up" };

it.each([
  ["a data table with no caption", { type: "data_table", rows: [[raw], [raw]] }],
  ["a data table with only a header", { type: "data_table", caption: "c", rows: [[raw]] }],
  ["a data table of 101 rows", { type: "data_table", caption: "c", rows: Array(102).fill([raw]) }],
  ["rich text in a data table's header", { type: "data_table", caption: "c", rows: [[bold], [raw]] }],
  ["a plan whose title is a text object", { type: "plan", title: thumb.text, tasks: [task] }],
  ["a plan with one task id twice", { type: "plan", title: "t", tasks: [task, task] }],
  ["one thumb", { type: "context_actions", elements: [{ type: "feedback_buttons", positive_button: thumb }] }],
  ["a button among context actions", { type: "context_actions", elements: [{ type: "button", ...thumb }] }],
])("has the stand-in refuse %s", (_name, block) => {
  expect(() => checkBlocks(createWorkspace({}), [block])).toThrow("invalid_blocks");
});
