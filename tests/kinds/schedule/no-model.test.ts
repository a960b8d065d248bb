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
  ["let me know if refunds look bad", "alert me when weekly revenue"],
  ["alert me when daily happiness goes above 50", "one defined metric"],
])("gives the right form for “%s”", async (text, form) => {
  expect((await scene.say(text)).reading).toContain(form);
});

it("suggests no note where none would be taken", async () => {
  expect((await scene.command("notes")).reading).toMatch(/^There are no notes here\. Adding one takes/);
});
