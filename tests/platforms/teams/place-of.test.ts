import { expect, it } from "vitest";
import { threadKey } from "../../../src/runs/place.ts";
import { ASKER, GENERAL, GROUP, personalChat, TENANT } from "../../support/teams-server/tenant.ts";
import { messageOf, saying, valueOf } from "../slack/harness.ts";
import { open, useLedger } from "./harness.ts";

const stores = useLedger();
const BUTTON = messageOf({ kind: "buttons", buttons: [{ id: "work:1", label: "Show work" }] });
const storedKey = (channel: string, thread: string | null) => JSON.stringify(["teams", TENANT, channel, thread]);

it("gives each conversation the key that it had before Teams named its reply chains", async () => {
  const { teams, deliver, said, question } = await open(stores);
  for (const replyChains of [false, true]) {
    teams.rollout.replyChains = replyChains;
    await deliver(teams.mention("And by month?", { thread: question.id }));
    await deliver(teams.mention("Sales?", { chat: GROUP }));
    await deliver(teams.dm("Sales?"));
  }
  const keys = [storedKey(GENERAL, question.id), storedKey(GROUP, null), storedKey(personalChat(ASKER), null)];
  expect(said.map(({ place }) => threadKey(place))).toEqual([...keys, ...keys]);
  expect(said.slice(3).map(({ place }) => place)).toEqual(said.slice(0, 3).map(({ place }) => place));
});

it("answers in the thread of a personal chat, which stays one conversation", async () => {
  const { teams, deliver, said, pressed, post, outbox } = await open(stores);
  teams.rollout.replyChains = true;
  const reply = teams.dm("And by month?", { thread: teams.dm("Sales?").id });
  await deliver(reply);
  const [{ place }] = said;
  const card = await post(BUTTON, place);
  await deliver(teams.press(card, "Show work"));
  valueOf(await outbox.update(place, card.id, saying("Done"), "final"));

  expect(threadKey(place)).toBe(storedKey(personalChat(ASKER), null));
  expect(pressed[0].place).toEqual(place);
  expect(teams.answers(reply).map(({ reading }) => reading)).toEqual(["Done"]);
  expect([teams.answers(personalChat(ASKER)), teams.violations]).toEqual([[], []]);
  expect(teams.calls.filter((call) => call === "openChat")).toHaveLength(1);
});

it("leaves a reply to be sent again while Teams cannot say which chat it is in", async () => {
  const { teams, deliver, said } = await open(stores);
  teams.rollout.replyChains = true;
  const reply = teams.dm("And by month?", { thread: teams.dm("Sales?").id });
  teams.fail("openChat", { status: 503 });
  expect([(await deliver(reply)).status, (await deliver(reply)).status]).toEqual([503, 200]);
  expect(said.map(({ place }) => place.channel)).toEqual([personalChat(ASKER)]);
});
