import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import { schedulesMessage } from "../../../src/kinds/schedule/schedule-list.ts";
import type { StoredSchedule } from "../../../src/kinds/schedule/schedule.ts";
import { allSchedules } from "../../../src/ledger/schedules.ts";
import { applyRetention } from "../../../src/runs/sweep.ts";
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

const ADMIN = "U0ADMIN";
const repliesTo = ({ threadTs }) => scene.slack.answers(scene.channel, threadTs);

it("runs a digest as often as Run now is pressed, and never one that is deleted", async () => {
  await scene.schedule("every day at 9am: refunds yesterday");
  const list = await scene.command("schedules");
  for (const count of [1, 2]) {
    await scene.pressForReply(list, "Run now");
    await expect.poll(() => scene.posts().length).toBe(count);
    await scene.settled();
  }
  await scene.pressForReply(list, "Delete");
  await scene.passTo("2025-04-01T09:00:05Z");
  expect(scene.posts()).toHaveLength(2);
});

it("lets only whoever deleted something undo that, and only for a day", async () => {
  await scene.schedule("every day at 9am: refunds yesterday");
  const deleted = await scene.pressForReply(await scene.command("schedules", ADMIN), "Delete", ADMIN);
  const pressUndo = async (user: string) => (await scene.pressForReply(structuredClone(deleted), "Undo", user)).reading;
  expect(await pressUndo("U0ASKER")).toContain("nothing here to undo");

  const { ledger } = scene.services;
  await ledger.query("update footnote.schedules set deleted_at = now() - interval '25 hours'");
  expect(await pressUndo(ADMIN)).toContain("nothing here to undo");
  await applyRetention(scene.services);
  expect(await ledger.query("select from footnote.schedules")).toEqual([]);
});

it("pins a removed tile anew, and keeps a full board from taking one back", async () => {
  const answer = await scene.say("refunds yesterday");
  await scene.pressForReply(answer, "Pin");
  await scene.pressForReply(await scene.command("tiles"), "Remove");
  expect((await scene.pressForReply(answer, "Pin")).reading).toContain("Pinned");

  const removed = await scene.pressForReply(await scene.command("tiles"), "Remove");
  await scene.services.ledger.query(`insert into footnote.tiles (id, board, fingerprint, body)
    select id || n, board, fingerprint || n, body from footnote.tiles, generate_series(1, 8) n`);
  expect((await scene.pressForReply(removed, "Undo")).reading).toMatch(/which is the limit.*holds 8 of/s);
});

it("undoes Unverify", async () => {
  const answer = await scene.say("refunded last week", { user: ADMIN });
  await scene.pressForReply(await scene.pressForReply(answer, "More", ADMIN), "Verify", ADMIN);
  const list = await scene.pressForReply(await scene.command("verified", ADMIN), "Unverify", ADMIN);
  expect(list.reading).toMatch(/“refunded last week” is no longer verified.*No answer is verified/s);
  await scene.pressForReply(list, "Undo", ADMIN);
  expect((await scene.say("refunded last week")).reading).toContain("Verified by Admin");
  expect(repliesTo(answer)[0].reading).toContain("Verified by Admin");
});

it("does not call a query that was set aside verified when Unverify is undone", async () => {
  const answer = await scene.say("refunded last month", { user: ADMIN });
  await scene.pressForReply(await scene.pressForReply(answer, "More", ADMIN), "Verify", ADMIN);
  await scene.services.ledger.query("update footnote.verified_answers set set_aside = 'A field has gone.'");
  const list = await scene.pressForReply(await scene.command("verified", ADMIN), "Unverify", ADMIN);
  const undone = await scene.pressForReply(list, "Undo", ADMIN);
  expect(undone.reading).toContain("“refunded last month” is back on the list, and still set aside.");
});

it("keeps from an admin the title of a schedule for one person, or for another channel that is private", async () => {
  await scene.send(scene.slack.dm("every day at 9am: refunds yesterday", { user: "U0LEAVER" }));
  await scene.settled();
  await scene.press(scene.directTo("U0LEAVER").at(-1), "Confirm", "U0LEAVER");
  await scene.schedule("every day at 9am: revenue by country", { label: "Send it to me alone" });
  await scene.schedule("every day at 9am: refunded yesterday");

  const titlesIn = (message) =>
    JSON.stringify(message)
      .match(/[A-Z]\w+'s digest|Refund\w+|Revenue/g)
      .sort();
  const hidden = ["Asker's digest", "Leaver's digest"];
  expect(titlesIn((await scene.command("schedules", ADMIN)).reading)).toEqual([...hidden, "Refunded"]);

  const [{ body }] = await allSchedules<StoredSchedule>(scene.services.ledger);
  const place = { ...body.place, channel: "C0OTHER", direct: false };
  const fromElsewhere = async (open: boolean) => {
    const surroundings = { locate: async () => ({ url: null, open }), checkUp: async () => null };
    return titlesIn(await schedulesMessage(place, { id: ADMIN }, { ...scene.services, surroundings }));
  };
  expect(await fromElsewhere(true)).toEqual([...hidden, "Refunded"]);
  expect(await fromElsewhere(false)).toEqual(["Asker's digest", ...hidden]);
  expect((await scene.command("schedules")).reading).toContain("Revenue by country");
});

it("starts a schedule from when it is confirmed", async () => {
  const proposal = await scene.say("every day at 9am: refunds yesterday");
  scene.setTime("2025-04-01T10:00Z");
  await scene.press(proposal, "Confirm");
  expect(repliesTo(proposal)[0].reading).toContain("Starting: Wed 2 Apr 2025, 09:00");
});

it("offers a preset again once its proposal is cancelled, and not before", async () => {
  const answer = await scene.say("refunds yesterday");
  const presets = await scene.pressForReply(answer, "Schedule");
  await scene.press(presets, "Mondays at 9");
  await scene.press(repliesTo(answer).at(-1), "Cancel");
  await scene.press(presets, "Mondays at 9");
  expect((await scene.pressForReply(presets, "Mondays at 9")).reading).toContain("chosen that already");
  expect(repliesTo(answer).slice(1).map(labelsOf)).toEqual([[], ["Confirm", "Cancel"]]);
});

it("says that a retracted answer has a tile, and offers to remove it", async () => {
  const answer = await scene.say("refunded yesterday");
  await scene.pressForReply(answer, "Pin");
  const form = await scene.pressForReply(await scene.pressForReply(answer, "More", ADMIN), "Retract…", ADMIN);
  expect(form.reading).toContain("goes on running in 1 tile");
  const retracted = await scene.pressForReply(form, "Retract", ADMIN);
  await scene.pressForReply(retracted, "Remove the tile", ADMIN);
  expect((await scene.command("tiles")).reading).toContain("Nothing is pinned");
});

it("names a follow-up's file for what it holds", async () => {
  const first = await scene.say("refunds last month");
  await scene.press(await scene.say("now by reason", { thread: first.threadTs }), "Download CSV");
  expect(scene.slack.files().at(-1).name).toBe("refunds-by-reason-last-month.csv");
});

it("says why auto-run sends no file for a why", async () => {
  const answer = await scene.say("auto-run: why did refunded change yesterday?");
  expect(answer.reading).toContain("Auto-run sent no file");
  expect(labelsOf(answer)).toContain("Download CSV");
});

it("counts only questions as questions", async () => {
  const user = "U0COLLEAGUE";
  await scene.services.ledger.query("delete from footnote.tiles");
  scene.setTime(new Date().toISOString());
  for (const text of ["refunds yesterday", "board", "remember: it rains", "every day at 9am: refunds"])
    await scene.say(text, { user });
  expect((await scene.command("usage", user)).reading).toContain("Today: $0.00, on 1 question\n");
});
