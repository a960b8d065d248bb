import { expect, it } from "vitest";
import { erase } from "../../src/oversight/erase.ts";
import { sceneOf } from "../kinds/hand-over/scene.ts";
import { startFootnote, startInProcess } from "../support/in-process.ts";
import { answerRevenue } from "../support/shop.ts";
import { sendOwed } from "./scene.ts";

it("erases from what the data team was told, after oversight is switched off", async ({ onTestFinished }) => {
  const scene = sceneOf(
    await startFootnote({
      settings: { oversight: { channel: "C0DATA", weeklyReport: false } },
      slack: { channels: [{ id: "C0DATA" }] },
    }),
  );
  onTestFinished(scene.close);
  const told = () => scene.slack.answers("C0DATA", null).map(({ reading }) => reading.includes("canary"));
  const { message } = await scene.asks("Which canary earns most?", answerRevenue(null));
  await scene.presses(message, "👎");
  await sendOwed(scene);
  expect(told()).toEqual([true]);

  await scene.stop();
  scene.configure({ settings: { oversight: { weeklyReport: false } } });
  const { services, work, stop } = await startInProcess(scene, { workers: false });
  onTestFinished(stop);
  await erase({ person: "U0ASKER" }, { by: { id: "ops" }, dryRun: false, retract: false }, services);
  work();
  await expect.poll(told).toEqual([false]);
});
