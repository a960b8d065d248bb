import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { DRIVERS } from "../../platforms/contract-drivers.ts";
import { type Stage, startStage } from "../../platforms/contract-stage.ts";
import { SHOP_MODEL } from "../../support/shop.ts";
import { COLLEAGUE, GENERAL, GROUP } from "../../support/teams-server/tenant.ts";

let stage: Stage;
beforeAll(async () => {
  const sql = `insert into customers select n, 'Customer number ' || n, 'Spain' from generate_series(5, 24) n;
    insert into orders select n, 5 + n % 20, date '2023-06-01' + n, n from generate_series(100, 500) n;`;
  stage = await startStage({ sql, files: { "shop.model.yml": SHOP_MODEL }, shop: { semantic: "shop.model.yml" } });
});
afterAll(() => stage.close());
beforeEach(() => stage.services.ledger.query("truncate footnote.schedules, footnote.tiles"));

/** Asks for a run without enqueueing it, and waits for the workers to find it by themselves. */
async function fallDue() {
  const { ledger } = stage.services;
  await ledger.query("update footnote.schedules set asked_at = now() - interval '1 minute'");
  await expect.poll(() => ledger.query("select from footnote.schedules where asked_at is not null")).toEqual([]);
  await stage.settled();
}

async function inTeams(activity) {
  expect((await stage.teams.deliver(activity, stage.url)).status).toBe(200);
  await stage.settled();
  expect(stage.teams.violations).toEqual([]);
  return stage.teams.answers(activity).at(-1);
}

it.each(["teams", "console"])("pins answers and posts the board in %s", async (platform) => {
  const thread = DRIVERS[platform](stage);
  for (const text of ["revenue by country in March 2025", "orders by month in Q1 2025", "board"]) {
    await thread.write(text)();
    await stage.settled();
    if (text !== "board") await thread.press("Pin");
  }
  expect((await thread.messages()).at(-1)).toMatchObject({
    reading: expect.stringMatching(/against Feb 2025.*up 59\.8%.*Orders for Mar 2025: 4, up 33\.3%/s),
    pictures: 2,
    live: [],
  });
});

it.each(["slack", "teams"])("fits every tile of a full board in one %s message", async (platform) => {
  const thread = DRIVERS[platform](stage);
  await thread.write("revenue by customer in August 2024")();
  await stage.settled();
  await thread.press("Pin");
  await stage.services.ledger.query(`insert into footnote.tiles (id, board, fingerprint, body)
    select id || n, board, fingerprint || n, body from footnote.tiles, generate_series(1, 7) n`);
  await thread.write("board")();
  await stage.settled();
  const { reading } = (await thread.messages()).at(-1);
  expect([reading.match(/against Jul 2024/g).length, reading.match(/Before/g).length]).toEqual([8, 8]);
});

it("posts a digest in the console's thread, where it can be followed up", async () => {
  const thread = DRIVERS.console(stage);
  await thread.write("every day at 9am: revenue in March 2025")();
  await stage.settled();
  await thread.press("Confirm");
  await fallDue();
  await thread.write("by country")();
  await stage.settled();
  const [, digest, followUp] = await thread.messages();
  expect([digest.reading, followUp.reading]).toEqual([
    expect.stringContaining("$313.68"),
    expect.stringContaining("$192.56"),
  ]);
});

it("posts at the top of a Teams channel in its creator's zone, takes follow-ups, and pauses when they leave", async () => {
  const { teams } = stage;
  const request = teams.mention("every day at 9am: revenue in March 2025", { from: COLLEAGUE });
  const proposal = await inTeams({ ...request, localTimezone: "Asia/Tokyo" });
  expect(proposal.reading).toContain("(Asia/Tokyo)");
  await inTeams(teams.press(proposal, "Confirm", { from: COLLEAGUE }));
  await fallDue();
  const [digest] = teams.answers(GENERAL);
  expect(digest.reading).toContain("$313.68");
  expect((await inTeams(teams.mention("by country", { thread: digest.id }))).reading).toContain("$192.56");

  const channel = teams.chats.get(GENERAL);
  channel.members = channel.members.filter(({ id }) => id !== COLLEAGUE.id);
  await fallDue();
  expect(teams.answers(GENERAL).at(-1).reading).toContain("I paused Colleague's digest");
});

it("posts an alert in a Teams group chat, which has no threads", async () => {
  const { teams } = stage;
  await inTeams(
    teams.press(await inTeams(teams.mention("alert me when daily orders go above 5", { chat: GROUP })), "Confirm"),
  );
  await fallDue();
  expect(teams.answers(GROUP).at(-1).reading).toContain("Missing data");
});
