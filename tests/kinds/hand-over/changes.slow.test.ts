import { expect, it } from "vitest";
import { applyRetention } from "../../../src/runs/sweep.ts";
import { POLICED_SHOP } from "../../support/policed-shop.ts";
import { answerRevenue, present, read, SHOP_MODEL } from "../../support/shop.ts";
import { ownScene, restart, summarise } from "./scene.ts";

const GIVE_UP = [{ name: "decline", input: { reason: "not_in_data", message: "I cannot say." } }];

it.each(["source", "channel"])(
  "sends files to the asker alone once the %s has become confidential",
  async (changed) => {
    const before = await ownScene();
    const { message, files } = await before.asks("Export", summarise());
    before.slack.channels.get("C0GENERAL").shared = changed === "channel";
    const after = await restart(before, { shop: { private: changed === "source" } });
    expect(await after.isRefused(message, "Download CSV", "U0OTHER")).toContain("access that you do not have");
    await after.presses(message, "Run in full");
    expect([files(), after.directChat().files().length]).toEqual([[], 1]);
  },
);

it("closes rows that were stored before a policy to those whom it binds, and recalls them for nobody", async () => {
  const before = await ownScene({
    ...POLICED_SHOP,
    files: { ...POLICED_SHOP.files, "open.yml": SHOP_MODEL },
    shop: { semantic: "open.yml" },
  });
  const { event, message } = await before.asks("Phones?", summarise(null, "select name, phone from customers"));
  const after = await restart(before, POLICED_SHOP);
  expect(await after.isRefused(message, "Download CSV")).toContain("access that you do not have");
  for (const user of ["U0ASKER", "U0ADMIN"]) {
    await after.asks("Again?", [[present("r1")], GIVE_UP], { thread: event.ts, user });
    const { text, toolReplies } = after.model.requests.at(-1);
    expect([text.includes("555-01"), toolReplies[0]]).toEqual([false, expect.stringMatching(/^RESULT_UNKNOWN/)]);
  }
});

it("leaves an old answer's chart alone when its rows are asked for after retention", async () => {
  const scene = await ownScene();
  const { message } = await scene.asks("Revenue?", answerRevenue());
  await applyRetention({ ...scene.services, now: () => Date.now() + 31 * 86_400_000 });
  expect(await scene.isRefused(message, "Download CSV")).toContain("no longer stored");
  await scene.settled();
  expect(message.images).toHaveLength(1);
});

it("builds a follow-up in a direct chat on the private answer above it", async () => {
  const scene = await ownScene({ ...POLICED_SHOP, settings: { ...POLICED_SHOP.settings, plainQuestions: true } });
  const directly = async (text: string) => {
    await scene.send(scene.slack.dm(text));
    await scene.settled();
    return scene.directChat().messages().at(-1).reading;
  };
  await directly("orders by country");
  await scene.asks("revenue by customer", []);
  expect(await directly("now by month")).toMatch(/^Revenue/);
});

it("shows the rows of an approved slow read when the model then fails, with their warning, and to a follow-up", async () => {
  const nap = "create function nap() returns integer stable language sql as 'select 1 from pg_sleep(0.8)';";
  const scene = await ownScene({ sql: nap, shop: { statementSeconds: 0.5 } });
  const slow =
    "select c.country, sum(c.id) as ids from customers c join orders o on o.customer_id = c.id where (select nap()) = 1 group by 1";
  const approved = async (script) => {
    const thread = await scene.asks("Ids by country?", [[read(slow)], GIVE_UP]);
    scene.model.setScript(script);
    await scene.presses(thread.message, "Run in full");
    return thread;
  };
  expect((await approved([{ error: "spend-cap" }])).messages()[1].reading).toMatch(/may be overstated.*Germany \| 9/s);

  const { event } = await approved([
    [present(), { name: "compose_report", input: { claims: [{ text: "Germany has 9.", evidence: ["r1"] }] } }],
  ]);
  await scene.asks("And France?", [GIVE_UP], { thread: event.ts });
  expect(scene.model.requests.at(-1).firstUserText).toMatch(/Germany has 9.*cannot be cited.*"France",8/s);
});
