import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import { GROUPS } from "../../support/policed-shop.ts";
import { keptToTheRules, startScene } from "./scene.ts";

let scene;
beforeAll(async () => {
  scene = await startScene({ settings: { groups: GROUPS, timezone: "UTC", language: "de" } });
});
afterAll(() => scene.close());
beforeEach(() => {
  scene.nextChannel();
  scene.setTime("2025-04-01T12:00Z");
});
afterEach(() => keptToTheRules(scene));

it("words a plain answer and its tiles in the team's language", async () => {
  const answer = await scene.say("refunded yesterday");
  expect(answer.reading).toMatch(/^Refunded am 31\. März 2025: 45,00\s\$/);
  await scene.pressForReply(answer, "Pin");
  await scene.pressForReply(await scene.say("refunded by reason yesterday"), "Pin");
  const { reading } = await scene.say("board");
  expect(reading).toMatch(/45,00\s\$, ein Anstieg um 50\s% gegenüber 30,00\s\$ für So 30\. März 2025/);
  expect(reading).toContain("Zuvor | Veränderung");
  expect(reading).not.toContain("unchecked");
});

it("words an alert and its explanation in it", async () => {
  await scene.schedule("alert me when daily refunded drops more than 20%");
  await scene.passTo("2025-04-02T12:00Z");
  expect(scene.posts().at(-1).reading).toMatch(/^Alarm: .*15,00\s\$, ein Rückgang um 66,7\s%.*Die Veränderung ist/s);
});

it("sets a month that is not over apart in it", async () => {
  const { reading } = await scene.say("monthly refunded");
  expect(reading).toMatch(/März 2025 \(letzter voller Monat\): 75,00.*April 2025 läuft noch/);
});
