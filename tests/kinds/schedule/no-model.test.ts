import { afterAll, beforeAll, expect, it } from "vitest";
import { labelsOf, startScene } from "./scene.ts";

let scene: Awaited<ReturnType<typeof startScene>>;
beforeAll(async () => {
  scene = await startScene({ env: { ANTHROPIC_API_KEY: "", FOOTNOTE_MODEL: "" }, settings: {} });
  scene.nextChannel();
});
afterAll(() => scene.close());

it.each([
  ["refunds every other Friday", "every weekday at 9am: revenue yesterday"],
  ["remind me of refunds", "every weekday at 9am: revenue yesterday"],
  ["send me refunds tomorrow at 9am", "every weekday at 9am: revenue yesterday"],
  ["no, make it Fridays", "every weekday at 9am: revenue yesterday"],
  ["let me know if refunds look bad", "alert me when weekly revenue"],
  ["alert me when happiness goes above 50", "one defined metric"],
  ["alert me if it drops below 100", "I cannot tell which figure"],
  ["alert me when daily happiness goes above 50", "one defined metric"],
])("gives the right form for “%s”", async (text, form) => {
  expect((await scene.say(text)).reading).toContain(form);
});

it("takes a typed day for the answer to which day", async () => {
  const asked = await scene.say("give me a weekly digest of refunds last week");
  expect(asked.reading).toContain("On which day?");
  expect((await scene.say("fridays", { thread: asked.threadTs })).reading).toMatch(/Set up this digest.*Friday/s);
});

it("suggests no note where none would be taken", async () => {
  expect((await scene.command("notes")).reading).toMatch(/^There are no notes here\. Adding one takes/);
});

it.each([
  ["refunded for Late yesterday", "alert me if it drops below 100", /Daily refunded, reason Late, below \$100/],
  ["refunds by week", "let me know if that goes above 5", /Weekly refunds above 5/],
  ["refunds by week", "alert me if it goes above 5 a day", /Daily refunds above 5/],
  ["refunded by reason", "alert me if it drops below 100", /one figure, with no breakdown/],
])("after “%s”, takes “%s” to be of that figure", async (question, request, proposal) => {
  const { threadTs: thread } = await scene.say(question);
  expect((await scene.say(request, { thread })).reading).toMatch(proposal);
});

it("asks how often where the last answer does not say, and each button leads to a proposal", async () => {
  const { threadTs: thread } = await scene.say("refunded for all time");
  const asked = await scene.say("alert me if it drops below 100", { thread });
  expect(labelsOf(asked)).toEqual(["Daily", "Weekly", "Monthly"]);
  await scene.press(asked, "Weekly");
  expect(scene.slack.answers(scene.channel, thread).at(-1).reading).toMatch(
    /Set up this alert\? Weekly refunded below/,
  );
});

it.each([
  ["refunds last week", true],
  ["refunds in March 2025", false],
])("says whether the period of “%s” moves", async (question, moves) => {
  const { reading } = await scene.say(`every Monday at 9am: ${question}`);
  expect([reading.includes("Its period, last week, moves"), reading.includes("fixed dates")]).toEqual([moves, !moves]);
});

it("keeps a sort order on the board and in a digest", async () => {
  const question = "refunded by reason as a table, sorted ascending";
  const sorted = /Wrong size.*Late.*Broken/s;
  scene.nextChannel();
  scene.setTime("2025-04-02T08:00:00Z");
  await scene.pressForReply(await scene.say(question), "Pin");
  expect((await scene.say("board")).reading).toMatch(sorted);
  await scene.schedule(`every day at 9am: ${question}`);
  await scene.passTo("2025-04-02T09:00:05Z");
  expect(scene.posts().at(-1).reading).toMatch(sorted);
});

it("says once that a trend's last month is not over", async () => {
  scene.setTime("2025-04-02T10:00:00Z");
  expect((await scene.say("refunded by month")).reading.match(/Apr 2025 is not over, \w+/g)).toEqual([
    "Apr 2025 is not over, and",
  ]);
});
