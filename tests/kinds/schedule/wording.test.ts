import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import { keptToTheRules, labelsOf, startScene } from "./scene.ts";

let scene: Awaited<ReturnType<typeof startScene>>;
beforeAll(async () => void (scene = await startScene()));
afterAll(() => scene.close());
beforeEach(async () => {
  scene.nextChannel();
  scene.setTime("2025-04-01T08:00Z");
  await scene.forgetSchedules();
});
afterEach(() => keptToTheRules(scene));

const proposing = (input: object) => ({ name: "propose_schedule", input });
const inThreadOf = ({ threadTs }) => ({ thread: threadTs });
const command = async (text: string, writing: object) => {
  scene.slack.ephemerals.length = 0;
  await scene.send(scene.slack.mention(text, { channel: scene.channel, ...writing }));
  return scene.slack.waitFor(() => scene.slack.ephemerals.pop());
};

it("has the model reword any request, and schedules nothing until its creator confirms", async () => {
  scene.model.setScript([
    [proposing({ kind: "digest", subject: "refunds yesterday", timing: "werktags um 9" })],
    [proposing({ kind: "digest", subject: "refunds yesterday", timing: "every weekday at 9am" })],
  ]);
  const proposal = await scene.say("Schick mir werktags um 9 die Erstattungen von gestern");
  expect(proposal.reading).toMatch(/Set up this digest\? Refunds, yesterday.*every weekday at 09:00/s);
  expect(JSON.stringify(scene.model.requests.at(-1))).toContain("TIMING_UNREAD");
  expect((await scene.command("schedules")).reading).toContain("You have no schedules");

  await scene.press(proposal, "Confirm");
  await scene.passTo("2025-04-01T09:00:05Z");
  expect(scene.posts().at(-1).reading).toContain("(Mon 31 Mar 2025): 3");
});

it("hands the model an alert whose condition it cannot read", async () => {
  scene.model.setScript([[proposing({ kind: "alert", subject: "daily refunded goes above 40" })]]);
  const proposal = await scene.say("alert me when we pay back forty dollars or so in a single day");
  expect(proposal.reading).toContain("Set up this alert? Daily refunded above $40.00");
});

it("tells the model why a metric cannot be watched, and lets it decline", async () => {
  const decline = { name: "decline", input: { reason: "not_in_data", message: "Happiness is not measured." } };
  scene.model.setScript([[proposing({ kind: "alert", subject: "daily joy goes above 50" })], [decline]]);
  expect((await scene.say("alert me when daily happiness goes above 50")).reading).toContain("is not measured");
  expect(JSON.stringify(scene.model.requests.at(-1))).toContain("one defined metric");
});

it.each([
  ["remind me of refunds yesterday every Monday", "Every Monday at noon", "every Monday at 12:00"],
  ["alert me when refunds go above 2", "Weekly", "Weekly refunds above 2"],
])("offers the ways to finish “%s”", async (text, label, expected) => {
  const asked = await scene.say(text);
  await scene.press(asked, label);
  expect(scene.slack.answers(scene.channel, asked.threadTs).at(-1).reading).toContain(expected);
});

it("takes “this” for the answer whose Schedule was pressed, until there is a newer one", async () => {
  const first = await scene.say("refunds yesterday");
  const thread = inThreadOf(first);
  await scene.say("refunded last month", thread);
  await scene.pressForReply(first, "Schedule");
  expect((await scene.say("send this every Friday at 4pm", thread)).reading).toContain("digest? Refunds, yesterday");
  await scene.say("refunded last week", thread);
  expect((await scene.say("send this every Friday at 4pm", thread)).reading).toContain("digest? Refunded, last week");
});

it("warns that a digest names no period", async () => {
  expect((await scene.say("schedule a daily digest of refunds at 9am")).reading).toContain("names no period");
});

it("pins in words, and titles a ranking by its end", async () => {
  const answer = await scene.say("bottom 2 reasons by refunded last month");
  expect((await command("pin this", inThreadOf(answer))).reading).toContain(
    "“Bottom 2 reasons by refunded, last month”",
  );
  expect((await scene.say("show me the board")).reading).toContain("Bottom 2 reasons by refunded");
});

it("takes “remember that” for a note, and “show notes” for the list", async () => {
  expect(labelsOf(await scene.say("remember that weeks start on Monday"))).toEqual(["Confirm", "Cancel"]);
  expect((await scene.command("show notes")).reading).toContain("weeks start on Monday");
});

it("runs a digest's verified query for as long as its words have one", async () => {
  const admin = { user: "U0ADMIN" };
  const answer = await scene.say("refunded last month", admin);
  const verified = await command("verify as: refunds last month", { ...admin, ...inThreadOf(answer) });
  const proposal = await scene.schedule("every day at 9am: refunds last month");
  expect(proposal.reading).toContain("the verified query for these words");
  await scene.passTo("2025-04-01T09:00:05Z");
  await scene.pressForReply(verified, "Unverify", "U0ADMIN");
  await scene.passTo("2025-04-02T09:00:05Z");
  expect(scene.posts().map(({ reading }) => reading)).toEqual([
    expect.stringContaining("Refunded, last month (Mar 2025): $75.00"),
    expect.stringContaining("Refunds, last month (Mar 2025): 5"),
  ]);
});
