import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { sendNotifications } from "../../src/oversight/send-notifications.ts";
import { checkDataTeam } from "../../src/cli/doctor/check-data-team.ts";
import { exportCases } from "../../src/eval/export-cases.ts";
import { reportQueuer } from "../../src/oversight/queue-reports.ts";
import { retract } from "../../src/oversight/retract.ts";
import { tellDataTeam } from "../../src/oversight/tell-data-team.ts";
import { dayOf, lastWeek, weekOf } from "../../src/oversight/week.ts";
import { weeklyReport } from "../../src/oversight/weekly-report.ts";
import { loadRun } from "../../src/runs/stored-run.ts";
import { sceneOf, snapshot } from "../kinds/hand-over/scene.ts";
import { keptToTheRules } from "../kinds/schedule/scene.ts";
import { runCommand } from "../support/command.ts";
import { startFootnote } from "../support/in-process.ts";
import { GROUPS, POLICED_SHOP } from "../support/policed-shop.ts";
import { answerSpec } from "../support/shop.ts";
import { gate, sendOwed } from "./scene.ts";

const HOLIDAYS = answerSpec({ projections: [{ field: "Holidays" }] }, "There are {Holidays} holidays.");
const DECLINE = [[{ name: "decline", input: { reason: "not_in_data", message: "That is not recorded." } }]];

let scene: ReturnType<typeof sceneOf>;
beforeAll(async () => {
  const footnote = await startFootnote({
    ...POLICED_SHOP,
    settings: { plainQuestions: false, groups: GROUPS, oversight: { channel: "C0DATA" } },
    slack: {
      ...POLICED_SHOP.slack,
      channels: [
        { id: "C0DATA" },
        { id: "C0CLEARED" },
        { id: "C0APART", joined: false },
        { id: "C0SECRET", kind: "private" },
      ],
    },
  });
  scene = sceneOf(footnote);
});
afterAll(() => scene.close());
afterEach(() => keptToTheRules(scene));

const runOf = (message): string => message.buttons.at(-1).value.split(":")[1];
const runOfLatest = async () =>
  (await scene.services.ledger.query("select id from footnote.runs order by number desc limit 1"))[0].id;

async function replyTo(message, label: string, how = {}) {
  await scene.send(scene.slack.press(message, label, how));
  return scene.privately();
}

async function toldOf(runId: string) {
  await sendOwed(scene);
  return scene.slack.answers("C0DATA", null).filter(({ reading }) => reading.includes(runId));
}

describe("the data team", () => {
  it("gets one message for a thumb down, through a refusal and a lost reply, which the comment then joins", async () => {
    const { message } = await scene.asks("How many holidays, @here?", HOLIDAYS);
    const when = ({ channel }) => channel === "C0DATA";
    scene.slack.fail("chat.postMessage", { kind: "error", error: "not_in_channel", when });
    scene.slack.fail("chat.postMessage", { kind: "drop", when });
    await Promise.all([1, 2].map(() => scene.send(scene.slack.press(message, "👎"))));
    const [form] = [await scene.privately(), await scene.privately()];
    expect(await toldOf(runOf(message))).toHaveLength(1);

    expect((await replyTo(form, "Send", { typed: " " })).reading).toContain("The box was empty");
    expect((await replyTo(form, "Send", { typed: "x".repeat(1_001) })).reading).toContain("over 1,000 characters");
    await replyTo(form, "Send", { typed: "It misses <!channel> Easter" });
    expect(await toldOf(runOf(message))).toMatchObject([
      {
        reading: expect.stringMatching(/^Asker gave 👎.*How many holidays, @here\?.*It misses <!channel> Easter/s),
        markup: [`https://stand-in.slack.com/archives/C0GENERAL/p${message.ts.replace(".", "")}`],
      },
    ]);

    await replyTo(message, "👍");
    expect(await toldOf(runOf(message))).toMatchObject([{ reading: expect.stringContaining("changed it to 👍") }]);
  });

  it.each([
    ["a private answer", answerSpec(), {}],
    ["a covered answer in a cleared channel", answerSpec(), { channel: "C0CLEARED" }],
    ["a private channel", HOLIDAYS, { channel: "C0SECRET" }],
  ])("is shown neither the question nor the comment of %s", async (_, script, writing) => {
    const { message: inThread } = await scene.asks("The hushed figures?", script, writing);
    const answer = inThread.buttons.length > 0 ? inThread : scene.directChat().messages().at(-1);
    await replyTo(await replyTo(answer, "👎"), "Send", { typed: "The hushed 303.96 is wrong" });
    const [told] = await toldOf(runOf(answer));
    expect(told.reading).toContain("I do not quote the question or their comment");
    expect(JSON.stringify(told.history)).not.toMatch(/hushed|303\.96|Germany/);
  });

  it("is quoted nothing while Slack will not say who can read its channel", async () => {
    const { message } = await scene.asks("What is our hushed plan?", DECLINE);
    const when = ({ channel }) => channel === "C0DATA";
    scene.slack.fail("conversations.info", { kind: "error", error: "missing_scope", when });
    await replyTo(message, "Ask the data team");
    expect(await toldOf(runOf(message))).toMatchObject([{ reading: expect.stringContaining("I do not quote") }]);
  });

  it("gets what was refused at a mistyped channel, once the settings are mended", async () => {
    const { message } = await scene.asks("What is our reach?", DECLINE);
    const { ledger, settings } = scene.services;
    const { run } = await loadRun(ledger, runOf(message));
    const mistyped = { ...settings, oversight: { channel: "C0DTA" } };
    await tellDataTeam(ledger, { kind: "help", run, person: run.command.asker }, mistyped);
    expect(await toldOf(run.id)).toHaveLength(1);
  });

  it.each([
    ["C0DATA", "ok", "Footnote is in C0DATA."],
    ["C0APART", "failed", "Add Footnote to C0APART."],
    ["C0DTA", "failed", "Check the id C0DTA"],
    ["19:data@thread.tacv2", "failed", "Teams, which is not set up"],
  ])("at %s is found by doctor to be %s", async (channel, status, words) => {
    const { settings, log } = scene.services;
    expect(await checkDataTeam({ ...settings, oversight: { channel } }, log)).toMatchObject([
      { status, message: expect.stringContaining(words) },
    ]);
  });

  it("can be asked about a decline, once by each person", async () => {
    const { message } = await scene.asks("What is our churn?", DECLINE);
    await replyTo(message, "Ask the data team");
    expect((await replyTo(message, "Ask the data team")).reading).toContain("already");
    expect(await toldOf(runOf(message))).toMatchObject([
      { reading: expect.stringMatching(/about a question that I declined.*What is our churn\?/s) },
    ]);
  });
});

it("takes no vote from someone who may not see the answer", async () => {
  const { message: note } = await scene.asks("Revenue by country?", answerSpec());
  const { buttons } = scene.directChat().messages().at(-1);
  const refused = await replyTo({ ...note, buttons }, "👎", { user: "U0COLLEAGUE" });
  expect(refused.reading).toContain("access that you do not have");
  expect(await scene.services.ledger.query("select from footnote.votes where voter = 'U0COLLEAGUE'")).toEqual([]);
});

it("exports no thumbs down from a cleared channel, a shared answer or a direct chat unless asked to", async () => {
  await replyTo((await scene.asks("Secluded and cleared?", answerSpec(), { channel: "C0CLEARED" })).message, "👎");
  const shared = await scene.asks("Secluded and shared?", answerSpec());
  await scene.presses(scene.directChat().messages().at(-1), "Share to thread");
  await replyTo(shared.messages()[0], "👎");
  scene.model.setScript(HOLIDAYS);
  await scene.send(scene.slack.dm("Secluded and direct?", { user: "U0ADMIN" }));
  await scene.settled();
  await replyTo(scene.directChat("U0ADMIN").messages().at(-1), "👎", { user: "U0ADMIN" });
  const secluded = async (withPrivate: boolean) => {
    const { lines } = await exportCases(scene.services.ledger, { sources: ["shop"], withPrivate });
    return lines.filter(({ question }) => question.startsWith("Secluded")).length;
  };
  expect([await secluded(false), await secluded(true)]).toEqual([0, 3]);
});

describe("retraction", () => {
  it("reaches a decline and someone else's private answer, when an admin says it in their thread", async () => {
    const { message: decline, event } = await scene.asks("What is our churn?", DECLINE);
    const admin = { user: "U0ADMIN", thread: event.ts };
    await scene.asks("Revenue by country?", answerSpec(), { thread: event.ts });
    const direct = scene.directChat().messages().at(-1);
    expect(await scene.says("retract", { thread: event.ts })).toBe("Only an admin can retract an answer.");

    await scene.send(scene.slack.mention("retract", admin));
    const list = await scene.privately();
    expect(list.reading).toMatch(/A private answer.*Asker.*What is our churn\?/s);
    await replyTo(await replyTo(list, "Retract…", admin), "Retract", admin);
    await scene.send(scene.slack.mention("Retract.", admin));
    await replyTo(await scene.privately(), "Retract", admin);
    await scene.settled();
    const note = "Admin retracted this answer. Do not rely on it.";
    expect([direct.reading, decline.reading]).toEqual([note, note]);
    expect(await scene.says("retract", admin)).toContain("no answer here");
  });

  it("is for admins, ends a verification, is recorded, and answers the old buttons", async () => {
    const { message } = await scene.asks("Count the holidays", HOLIDAYS);
    const before = snapshot(message);
    const admin = { user: "U0ADMIN" };
    expect((await replyTo(message, "More")).buttons.map(({ label }) => label)).toEqual(["Ask the data team"]);
    const more = await replyTo(message, "More", admin);
    await replyTo(more, "Verify", admin);
    const verified = () => scene.services.ledger.query("select from footnote.verified_answers");
    expect(await verified()).toHaveLength(1);

    const form = await replyTo(more, "Retract…", admin);
    expect((await replyTo(form, "Retract")).reading).toBe("Only an admin can retract an answer.");
    await replyTo(form, "Retract", admin);
    await scene.settled();
    expect([message.reading, await verified(), await scene.eventsOfLatest("retracted")]).toEqual([
      "Admin retracted this answer. Do not rely on it.",
      [],
      { by: { id: "U0ADMIN", name: "Admin" } },
    ]);
    expect((await replyTo(before, "Download CSV")).reading).toBe(message.reading);
    expect(await scene.says("verify", { ...admin, thread: message.threadTs })).toBe("That answer has been withdrawn.");
  });

  it("reaches both messages of a shared private answer, from the command line", async () => {
    const thread = await scene.asks("Revenue by country?", answerSpec());
    const direct = scene.directChat().messages().at(-1);
    await scene.presses(direct, "Share to thread");
    const [inThread] = thread.messages();
    const id = runOf(direct);
    const done = await runCommand(["runs", "retract", id, "--reason", "Stale.", "--by", "ops"], { env: scene.env });
    await scene.settled();
    expect(done).toMatchObject({ status: 0, stdout: expect.stringContaining(`Retracted ${id}.`) });
    const note = "An admin retracted this answer. Do not rely on it. Reason: Stale.";
    expect([inThread.reading, direct.reading]).toEqual([note, note]);
    expect(await retract(id, { by: { id: "ops" } }, scene.services)).toEqual({ ok: true, value: 0 });
  });

  it("deletes a message that can no longer be edited", async () => {
    const { messages } = await scene.asks("Holidays?", HOLIDAYS);
    scene.slack.fail("chat.update", {
      kind: "error",
      error: "edit_window_closed",
      when: ({ channel }) => channel === "C0GENERAL",
    });
    await retract(await runOfLatest(), { by: { id: "ops" } }, scene.services);
    await scene.settled();
    expect(messages()).toEqual([]);
  });
});

it("cancels a deleted question that began a thread, which Slack turns into a tombstone, but keeps an answer", async () => {
  const answered = await scene.asks("Holidays?", HOLIDAYS);
  await scene.send(scene.slack.remove(answered.event));
  const release = gate(scene.model, HOLIDAYS);
  const event = scene.slack.mention("Holidays again?");
  await scene.send(event);
  await scene.slack.waitFor(() => scene.slack.answers(event.channel, event.ts)[0]);
  await scene.send(scene.slack.remove(event));
  release();
  await scene.settled();
  expect([scene.slack.answers(event.channel, event.ts), answered.message.reading]).toEqual([
    [],
    expect.stringContaining("There are 2 holidays"),
  ]);
});

describe("the weekly report", () => {
  it.each([
    ["2025-03-30T21:59:00Z", "monday", "2025-03-17"],
    ["2025-03-30T22:00:00Z", "monday", "2025-03-24"],
    ["2025-03-30T12:00:00Z", "sunday", "2025-03-23"],
  ])("at %s in Berlin, with weeks from %s, is of the week from %s", (now, weekStart, first) => {
    expect(dayOf(lastWeek(Date.parse(now), { timeZone: "Europe/Berlin", weekStart }).from)).toBe(first);
  });

  it("goes once to each admin, whatever the number of workers, with no word of a private question", async () => {
    const { ledger } = scene.services;
    const earlier = await runOfLatest();
    await scene.asks("Could you show the churn risk of customers in Germany?", DECLINE);
    await scene.asks("Churn risk by cohort", DECLINE, { user: "U0COLLEAGUE" });
    await scene.asks("Revenue after layoffs", answerSpec());
    await scene.asks("Holidays before the merger", HOLIDAYS, { channel: "C0SECRET" });
    await scene.asks("Revenue of the takeover", answerSpec(), { channel: "C0CLEARED" });
    scene.model.setScript(HOLIDAYS);
    await scene.send(scene.slack.dm("Holidays and bonuses"));
    await scene.settled();
    await ledger.query(
      `update footnote.runs set admitted_at = '2025-03-26', spent_usd = 0.25
       where number > (select number from footnote.runs where id = $1)`,
      [earlier],
    );

    const groups = { admins: { admin: true, members: ["U0ADMIN", "Colleague@example.com", "U0COLLEAGUE"] } };
    const settings = { ...scene.services.settings, groups, oversight: { weeklyReport: true } };
    async function reportsAt(time: string) {
      const services = { ...scene.services, settings, now: () => Date.parse(time) };
      await Promise.all([1, 2, 3].map(() => reportQueuer(["slack"])(services)));
      await sendOwed({ ...scene, services });
      return ["U0ADMIN", "U0COLLEAGUE"]
        .flatMap((user) => scene.directChat(user).messages())
        .filter(({ reading }) => reading.startsWith("The week"));
    }
    expect(await reportsAt("2025-03-31T08:59:00Z")).toEqual([]);
    await reportsAt("2025-03-31T09:00:00Z");
    const reports = await reportsAt("2025-04-02T09:00:00Z");
    expect(reports).toHaveLength(2);
    expect(reports[0].reading).toMatch(
      /^The week of 24 Mar 2025 to 30 Mar 2025: 6 questions from 2 people, and \$1\.50 spent.*Answered: 4.*Declined: 2.*lacks\n• churn risk: 2 questions\n• cohort: 1 question\nDays/s,
    );
  });

  it("is held back from someone who has stopped being an admin since it fell due", async () => {
    const { ledger } = scene.services;
    const groups = { admins: { admin: true, members: ["U0COLLEAGUE"] } };
    const settings = { ...scene.services.settings, groups, oversight: { weeklyReport: true } };
    const row = "footnote.bulletins where key like '%2025-06-02%'";
    onTestFinished(() => ledger.query(`delete from ${row}`).then(() => {}));
    await reportQueuer(["slack"])({ ...scene.services, settings, now: () => Date.parse("2025-06-11T09:00:00Z") });
    const outcome = () =>
      sendNotifications(scene).then(() => ledger.query(`select problem from ${row} and faults + sent > 0`));
    await expect.poll(outcome).toHaveLength(1);
    expect(await outcome()).toEqual([{ problem: "U0COLLEAGUE is no longer an admin." }]);
  });

  it("counts decisions in the week that they were made", async () => {
    const thisWeek = () =>
      weeklyReport(weekOf("2025-05-06", scene.services.settings), scene.services, async () => true);
    const { message } = await scene.asks("Holidays?", HOLIDAYS);
    const run = runOf(message);
    await scene.presses(message, "Download CSV");
    await replyTo(message, "👍");
    for (const table of ["events", "votes"])
      await scene.services.ledger.query(`update footnote.${table} set at = '2025-05-06' where run_id = $1`, [run]);
    expect(await thisWeek()).toMatchObject({ questions: 0, downloads: 1, thumbsUp: 1, thumbsDown: 0 });
  });
});
