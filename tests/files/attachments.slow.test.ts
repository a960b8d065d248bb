import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { MOST_FILE_BYTES } from "../../src/files/limits.ts";
import { erase } from "../../src/oversight/erase.ts";
import { downloadFile } from "../../src/platforms/common/download-file.ts";
import { isFileHost } from "../../src/platforms/slack/attachments.ts";
import { applyRetention } from "../../src/runs/sweep.ts";
import { answering, combine, GIVE_UP, read } from "../agent/workspace/script.ts";
import { type Stage, startStage } from "../platforms/contract-stage.ts";
import { POLICED_SHOP } from "../support/policed-shop.ts";
import { ASKER, personalChat } from "../support/teams-server/tenant.ts";

const GOALS = "Region;Goal\nNorth;1.200,10\nWest;0,20\nTotal;1.200,30\n";
const SUM = answering([combine("SELECT sum(Goal) AS goal FROM goals")], { kind: "value", column: "goal" });

let stage: Stage;
let script = SUM;
beforeAll(async () => {
  stage = await startStage({ ...POLICED_SHOP, script: (request) => script(request) });
});
afterAll(() => stage.close());

const settled = () =>
  expect
    .poll(() => stage.services.ledger.query("select from footnote.deliveries where not settled"), { timeout: 60_000 })
    .toEqual([]);
const prompt = () => JSON.stringify(stage.model.requests.at(-1));
const stored = async (name: string) =>
  (await stage.services.ledger.query("select from footnote.files where name = $1", [name])).length;

async function inSlack(event, files?: object[]) {
  if (files) event.payload.event.files = files;
  await stage.slack.deliver(event, `${stage.url}/slack/events`, { timeoutMs: 30_000 });
  await settled();
  return stage.slack.answers(event.channel, event.payload.event?.thread_ts ?? event.ts).at(-1);
}

it("asks what a file in Slack leaves open, answers from it, and forgets it when its thread is erased", async () => {
  const { slack } = stage;
  script = SUM;
  const question = slack.mention("What is our goal?");
  const goals = slack.attach("Goals.csv", "Region;Goal\nNorth;1.200\nWest;2.100\n");
  // From a shared channel, Slack sends only the id.
  const asked = await inSlack(question, [{ id: goals.id }, slack.attach("photo.png", "x")]);
  expect(asked.reading).toContain("“1.200” under “Goal” could be 1.2 (decimal point) or 1200 (decimal comma)");
  expect(stage.model.requests).toEqual([]);

  await inSlack(slack.press(asked, "1200 (decimal comma)"));
  expect(slack.answers(question.channel, question.ts).at(-1).reading).toMatch(
    /3,300[^]*did not read photo\.png[^]*as 1200/,
  );
  expect(prompt()).toContain("photo.png");
  expect((await inSlack(slack.mention("Again?", { thread: question.ts, user: "U0ADMIN" }))).reading).toContain("3,300");

  await erase({ thread: question.ts }, { by: { id: "test" }, dryRun: false, retract: false }, stage.services);
  expect([await stored("Goals.csv"), await stored("goals")]).toEqual([0, 0]);
  expect(slack.violations).toEqual([]);
});

it("says why there is no Run in full for more of a file's rows than a result holds", async () => {
  script = (request) => [[combine("FROM goals")], GIVE_UP][request.turn];
  const goals = stage.slack.attach("goals.csv", `Region,Goal\n${"North,1\n".repeat(5_001)}`);
  const answer = await inSlack(stage.slack.mention("List them all"), [goals]);
  expect(answer.reading).toMatch(/no “Run in full” for rows that come from attached files.*5,000/);
});

it("keeps a file from other threads, from others where its answer was private, and past retention", async () => {
  const { slack } = stage;
  const isKnownTo = async (writing: object) => {
    await inSlack(slack.mention("And now?", writing));
    return prompt().includes("secret_plan");
  };
  script = answering([read("SELECT count(*) AS n FROM customers")]);
  const question = slack.mention("How many?", { user: "U0ADMIN" });
  await inSlack(question, [slack.attach("Secret plan.csv", GOALS)]);
  script = () => GIVE_UP;
  expect(await isKnownTo({ user: "U0ADMIN" })).toBe(false);
  expect(await isKnownTo({ thread: question.ts })).toBe(false);
  expect(await isKnownTo({ thread: question.ts, user: "U0ADMIN" })).toBe(true);
  await applyRetention({ ...stage.services, now: () => Date.now() + 31 * 86_400_000 });
  expect(await isKnownTo({ thread: question.ts, user: "U0ADMIN" })).toBe(false);
});

it("names the cause where Slack's file cannot be had, and does not answer without it", async () => {
  const { slack } = stage;
  stage.model.requests.length = 0;
  const file = slack.attach("goals.csv", GOALS);
  const elsewhere = { ...file, url_private_download: stage.teams.attach("goals.csv", GOALS).content.downloadUrl };
  const refused = await inSlack(slack.mention("Goal?"), [elsewhere, { ...file, size: MOST_FILE_BYTES + 1 }]);
  expect(refused.reading).toMatch(/not kept in Slack.*limit of 50 MB/);
  expect(stage.teams.calls).not.toContain("download");

  slack.scopes.delete("files:read");
  onTestFinished(() => void slack.scopes.add("files:read"));
  expect((await inSlack(slack.mention("Goal?"), [file])).reading).toMatch(/did not read goals\.csv.*files:read/);
  expect(stage.model.requests).toEqual([]);
});

it("reads a file in a personal chat of Teams, and says so of one in a channel", async () => {
  const { teams, url } = stage;
  script = SUM;
  const [direct, inChannel] = [teams.dm("What is our goal?"), teams.mention("What is our goal?")];
  direct.attachments.push(teams.attach("goals.csv", GOALS));
  inChannel.attachments.push({ contentType: "reference", name: "goals.csv" });
  for (const activity of [direct, inChannel]) await teams.deliver(activity, url);
  await settled();
  expect(teams.answers(personalChat(ASKER)).at(-1).reading).toMatch(/1,200\.3[^]*Left out the row “Total”/);
  expect(teams.answers(inChannel).at(-1).reading).toContain("only in a personal chat");
  expect(teams.violations).toEqual([]);
});

it("says what is in a file that comes to the console with no question", async () => {
  const thread = randomUUID();
  const files = [{ name: "goals.csv", bytes: GOALS.length, base64: btoa(GOALS) }];
  await fetch(`${stage.url}/api/questions-with-files`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ id: randomUUID(), thread, text: "", files }),
  });
  await settled();
  const entries = await stage.services.ledger.query("select body from footnote.console_entries where thread = $1", [
    thread,
  ]);
  expect(JSON.stringify(entries)).toContain("I have read goals.csv: 2 rows, with Region and Goal.");
});

it.each([
  ["https://files.slack.com/files-pri/T1-F1/a.csv", true],
  ["http://files.slack.com/a.csv", false],
  ["https://files.slack.com.example.com/a.csv", false],
  ["https://files.slack.com@example.com/a.csv", false],
])("takes %s for Slack's own: %s", (address, isOwn) => {
  expect(isFileHost(new URL(address), "https://slack.com/api/")).toBe(isOwn);
});

it("follows no redirect away from the file host, tries again after a fault, and stops at the limit", async () => {
  const seen: string[] = [];
  const server = createServer(({ url }, response) => {
    seen.push(url);
    if (url === "/own/moved") response.writeHead(302, { location: "/other" }).end();
    else if (url === "/own/endless") response.write(Buffer.alloc(MOST_FILE_BYTES + 1));
    else response.writeHead(seen.length === 1 ? 503 : 200).end("rows");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(null)));
  onTestFinished(() => server.close().closeAllConnections());
  const host = { name: "The host", has: ({ pathname }: URL) => pathname.startsWith("/own/"), remedy: "" };
  const get = (path: string) =>
    downloadFile(`http://127.0.0.1:${server.address().port}/own/${path}`, host, new AbortController().signal);
  expect(String((await get("file")).value)).toBe("rows");
  expect((await get("moved")).message).toMatch(/would not let me fetch/);
  expect((await get("endless")).message).toMatch(/50 MB/);
  expect(seen).not.toContain("/other");
});
