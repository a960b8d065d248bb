import { expect, it, onTestFinished } from "vitest";
import { startFootnote } from "../support/in-process.ts";

async function start() {
  const footnote = await startFootnote({ workers: false });
  onTestFinished(footnote.close);
  const send = (event) => footnote.send(event, { timeoutMs: 20_000 });
  const statuses = async () =>
    (await footnote.services.ledger.query("select status from footnote.runs order by number")).map(
      ({ status }) => status,
    );
  return { slack: footnote.slack, send, statuses };
}

it("stops the presser's own runs in that thread, by Slack's stop button", async () => {
  const { slack, send, statuses } = await start();
  const question = slack.mention("Sales?");
  const inThread = (user: string) => slack.mention("And by month?", { thread: question.ts, user });
  for (const event of [question, inThread("U0ASKER"), inThread("U0COLLEAGUE"), slack.mention("Orders?")])
    await send(event);

  await send(slack.stopSession(question));
  expect(await statuses()).toEqual(["cancelled", "cancelled", null, null]);
  await send(slack.stopSession(question));
  await slack.waitFor(() => slack.ephemerals.length > 0);
  expect(slack.ephemerals).toMatchObject([
    { user: "U0ASKER", reading: expect.stringMatching(/^Only the person who asked/) },
  ]);
  expect([await statuses(), slack.violations]).toEqual([["cancelled", "cancelled", null, null], []]);
});

it("stops only the question that the button was under, in a direct chat", async () => {
  const { slack, send, statuses } = await start();
  const [first, second] = [slack.dm("Sales?"), slack.dm("Orders?")];
  for (const event of [first, second, slack.stopSession(second), slack.stopSession(second)]) await send(event);
  expect(await statuses()).toEqual([null, "cancelled"]);
  await expect.poll(() => slack.ephemerals).toMatchObject([{ reading: "Nothing is running in this thread." }]);
});
