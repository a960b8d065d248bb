import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { checkSaved } from "../../src/cli/doctor/check-saved.ts";
import { checkSource } from "../../src/cli/doctor/check-source.ts";
import { startScene } from "../kinds/schedule/scene.ts";

it("names the fields, tiles and schedules that a schema change has broken, and where each lives", async () => {
  const scene = await startScene();
  onTestFinished(scene.close);
  scene.nextChannel();
  scene.setTime("2025-04-01T08:00Z");
  for (const question of ["refunded by reason", "holidays"]) await scene.press(await scene.say(question), "Pin");
  const requests = [
    "every day at 9am: refunded",
    "alert me when daily refunded go above 50",
    "send the board every Monday at 8",
  ];
  for (const request of [...requests, "every day at 9am: refunds"]) await scene.schedule(request);

  const { ledger, settings } = scene.services;
  const path = join(scene.folder, "shop.model.yml");
  const model = readFileSync(path, "utf8").replace(
    "      Refunds:",
    '      Mean Refund: { formula: "[Refunded] / [Refunds]" }\n$&',
  );
  writeFileSync(path, model);
  expect(await checkSaved(ledger, settings)).toMatchObject([
    { status: "ok", message: "The database accepts 5 saved queries." },
  ]);

  await scene.shop.query("alter table refunds rename amount to gross");
  const [saved] = await checkSaved(ledger, settings);
  expect([saved.status, ...saved.message.split("\n- ")]).toEqual([
    "failed",
    expect.stringMatching(/^Broken: 4 of 6\. Restore/),
    expect.stringMatching(
      /^The tile “Refunded by Reason” \(tile_\w+, in slack channel C0ROOM0, pinned by Asker\): .*amount/i,
    ),
    expect.stringMatching(/^The digest “Refunded” \(sch_\w+, in slack channel C0ROOM0, owned by Asker\): .*amount/),
    expect.stringMatching(/^The alert .*amount/),
    expect.stringMatching(/^The digest .*: Its board has 1 broken tile\.$/),
  ]);
  const line = model.split("\n").findIndex((text) => text.includes("Refunded: {")) + 1;
  expect((await checkSource(settings.sources.shop, settings)).map(({ message }) => message).join()).toMatch(
    new RegExp(`shop.model.yml:${line}: .*the field Refunded runs.*It also breaks Mean Refund\\.`),
  );

  writeFileSync(path, model.replace("Holidays: {", "Days Off: {"));
  expect((await checkSaved(ledger, settings))[0].message).toMatch(
    /The tile “Holidays” .*no longer fits the defined metrics/,
  );

  await ledger.query("update footnote.schedules set owner_left = true where number = 1");
  expect(await checkSaved(ledger, { ...settings, sources: {} })).toMatchObject([
    { status: "warning", message: expect.stringMatching(/^That source is not in the settings[^]*The alert/) },
    { status: "warning", message: expect.stringMatching(/Take over.*\n- The digest “Refunded” [^\n]*$/) },
  ]);
});
