import { afterAll, beforeAll, expect, it } from "vitest";
import { startScene } from "./scene.ts";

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
