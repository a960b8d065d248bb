import { afterAll, beforeAll, expect, it } from "vitest";
import { POLICED_SHOP } from "../../support/policed-shop.ts";
import { answerSpec } from "../../support/shop.ts";
import { ASKER, GROUP, GUEST, personalChat } from "../../support/teams-server/tenant.ts";
import { type Stage, startStage } from "../contract-stage.ts";

const GROUPS = {
  emea: { members: [ASKER.email], values: { country: ["Germany", "France"] } },
};

let stage: Stage;
beforeAll(async () => {
  stage = await startStage({ ...POLICED_SHOP, settings: { plainQuestions: false, groups: GROUPS } });
});
afterAll(() => stage.close());

async function send(activity, script?) {
  if (script) stage.model.setScript(script);
  expect((await stage.teams.deliver(activity, stage.url)).status).toBe(200);
  await stage.settled();
  expect(stage.teams.violations).toEqual([]);
  return stage.teams.answers(activity);
}

it("sends a restricted answer to the personal chat of an asker matched by e-mail, who can then share it", async () => {
  const { teams } = stage;
  const [note] = await send(teams.mention("Revenue by country?"), answerSpec());
  const answer = teams.answers(personalChat(ASKER)).at(-1);
  expect(answer.reading).toContain("Germany led");
  expect(JSON.stringify([note.history, answer.reading.match(/USA/)])).not.toMatch(/Germany|USA/);
  await send(teams.press(answer, "Share to thread"));
  expect(teams.answers(note.conversation).map(({ reading }) => reading)).toEqual([
    expect.stringMatching(/Asker shared this answer\..*Germany led/s),
  ]);
});

it("refuses a guest without calling the model", async () => {
  stage.model.requests.length = 0;
  const [refusal] = await send(stage.teams.mention("Revenue?", { from: GUEST }));
  expect([refusal.reading, stage.model.requests]).toEqual([expect.stringContaining("only full members"), []]);
});

it("treats a group chat as one thread", async () => {
  const { teams, services } = stage;
  for (const text of ["Revenue?", "And again?"]) await send(teams.mention(text, { chat: GROUP }), answerSpec());
  const threads = await services.ledger.query("select thread from footnote.runs order by number desc limit 2");
  expect([threads[0], teams.answers(GROUP).length]).toEqual([threads[1], 2]);
});

it("never answers twice, when the replies to its posts are lost and its card is deleted", async () => {
  const { teams, model } = stage;
  let release;
  const held = new Promise((resolve) => (release = resolve));
  model.setScript((request) => held.then(() => answerSpec()(request)));
  const question = teams.dm("Revenue, once?");
  const before = teams.answers(question).length;
  const cards = () => teams.answers(question).slice(before);
  teams.fail("send", {});
  await teams.deliver(question, stage.url);
  await expect.poll(() => cards()[1]?.reading).toContain("[Stop]");

  teams.deleteMessage(cards()[1]);
  teams.fail("send", {});
  teams.fail("update", { when: (body) => body.includes("Germany led") && cards().length === 3 });
  release();
  await stage.settled();
  expect(cards().map(({ reading }) => reading)).toEqual([
    "My reply follows.",
    "My reply follows.",
    expect.stringMatching(/^Germany led/),
  ]);
});

it("shows that it is typing, and then a progress card that goes when the answer comes", async () => {
  const { teams, model } = stage;
  let release;
  const held = new Promise((resolve) => (release = resolve));
  model.setScript((request) => held.then(() => answerSpec()(request)));
  const question = teams.dm("Revenue, slowly?");
  const before = teams.answers(question).length;
  const cards = () => teams.answers(question).slice(before);
  teams.typing.length = 0;
  await teams.deliver(question, stage.url);
  await expect.poll(() => cards()[0]?.reading).toContain("[Stop]");
  const [progress] = cards();
  expect(teams.typing).toHaveLength(1);

  release();
  await stage.settled();
  expect(cards().map(({ reading }) => reading)).toEqual([expect.stringMatching(/^Germany led/)]);
  expect(cards()[0].id).not.toBe(progress.id);
  expect(cards()[0].history[0].activity.summary).toMatch(/^Germany led/);
});
