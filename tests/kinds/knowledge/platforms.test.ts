import { afterAll, beforeAll, expect, it } from "vitest";
import { DRIVERS } from "../../platforms/contract-drivers.ts";
import { SEAT, type Stage, startStage } from "../../platforms/contract-stage.ts";
import { answerSpec, SHOP_MODEL } from "../../support/shop.ts";
import { ASKER } from "../../support/teams-server/tenant.ts";

let stage: Stage;
beforeAll(async () => {
  stage = await startStage({
    script: answerSpec(),
    files: { "shop.model.yml": SHOP_MODEL },
    shop: { semantic: "shop.model.yml" },
    settings: { groups: { admins: { admin: true, members: [SEAT.person.id, ASKER.aadObjectId] } } },
  });
});
afterAll(() => stage.close());

it.each(["teams", "console"])("keeps a note and a verified answer in %s", async (platform) => {
  const thread = DRIVERS[platform](stage);
  const say = async (text: string) => {
    await thread.write(text)();
    await stage.settled();
    return (await thread.messages()).at(-1);
  };
  expect(await say(`remember: *${platform}* is [a place](https://example.com)`)).toMatchObject({ live: [] });
  await thread.press("Confirm");
  await say("notes");
  await expect.poll(() => thread.privately()).toMatch(/Added by .+, for shop/);

  await say(`Best markets, ${platform}?`);
  await thread.press("More");
  await thread.pressPrivately("Verify");
  stage.model.requests.length = 0;
  expect((await say(`best markets ${platform}`)).reading).toMatch(/USA had the highest revenue[^]*Verified by/);
  expect(stage.model.requests).toEqual([]);
  expect(stage.teams.violations).toEqual([]);
});
