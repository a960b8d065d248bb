import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { examine } from "../../src/cli/doctor/examine.ts";
import { startInProcess } from "../support/in-process.ts";
import { linesOf, sceneOf, startScene, summarise } from "../kinds/hand-over/scene.ts";
import { evaluate } from "../support/evaluate.ts";
import { claim, firstResultOf, present, read, report, SHOP_MODEL } from "../support/shop.ts";

/** Without the French customer's 2 orders there are 8, and without the German's too, 5. */
const modelWithout = (...countries: string[]) =>
  SHOP_MODEL.replace(
    "    key: [id]\n",
    `    key: [id]\n    where: country not in ('${countries.join("', '")}')\n    where_label: without closed markets\n`,
  );
const MODELLED = { files: { "shop.model.yml": modelWithout("France") }, shop: { semantic: "shop.model.yml" } };
const WARNING = "It lacks their rule for customers: without closed markets.";
const COUNT = "select count(*) as orders from defined.orders";

const answerSql = (sql: string) => (request) => {
  const name = firstResultOf(request);
  return [[read(sql)], [present(name), report(claim("They come to {orders}.", name))]][request.turn];
};

describe("ad-hoc SQL on a modelled source", () => {
  let scene;
  beforeAll(async () => void (scene = await startScene({ ...MODELLED, sql: "analyze orders, customers;" })));
  afterAll(() => scene.close());

  it("warns the model and the reader of a where that it lacks", async () => {
    const run = await scene.ask("Order tally?", answerSql("select count(*) as orders from orders"));
    expect(scene.model.requests[0].system).toContain("defined.customers: where country not in ('France')");
    expect(run.replies[0]).toContain("Read defined.orders instead");
    expect(run.text).toContain(WARNING);
    expect(run.text).not.toMatch(/not in|defined\./);
  });

  it("reads a defined table, and shows the statement that ran", async () => {
    const run = await scene.ask("Order tally?", answerSql(COUNT));
    expect(run.text).toContain("They come to 8.");
    expect(run.text).not.toContain("leave out");
    expect((await scene.shop.query(run.answer.sql)).rows).toEqual([{ orders: "8" }]);

    const { message } = await scene.asks("Order tally?", answerSql(COUNT));
    await scene.presses(message, "Show work");
    const { reading } = await scene.privately();
    expect(reading).toContain("not in ('France')");
    expect(reading).toContain("without closed markets");
  });

  it("passes the gate and runs in full", async () => {
    const all = "select id from defined.orders order by id";
    const { files, message } = await scene.asks("auto-run: Export", summarise(all, `${all} limit 3`));
    expect(message.reading).toContain("Auto-run approved");
    expect(linesOf(files()[0])).toHaveLength(1 + 8);
  });

  it("warns of a wider statement in its offer", async () => {
    const { message } = await scene.asks("Export", summarise("select id from orders", "select id from defined.orders"));
    expect(message.reading).toContain(WARNING);
  });

  it("drafts a statement that runs anywhere", async () => {
    const draft = { name: "draft_statement", input: { sql: "select count(o.id) from defined.orders o" } };
    const run = await scene.ask("draft: the order tally", [[draft, report(claim("It counts orders.", "schema"))]]);
    expect((await scene.shop.query(run.stored.state.draft.sql)).rows).toEqual([{ count: "8" }]);
  });

  it("may be the gold of an evaluation", async () => {
    const { cases } = await evaluate(scene, [{ question: "How many orders?", sql: COUNT }]);
    expect(cases).toMatchObject([{ outcome: "correct", answeredBy: "reader" }]);
  });

  it("is found broken when it was saved, and its table has left the model", async () => {
    const { settings } = scene.services;
    const saved = [{ sql: COUNT }, { sql: "select * from defined.refunds" }];
    expect(await examine(saved, settings.sources.shop, settings)).toEqual([
      null,
      expect.stringContaining("no table refunds"),
    ]);
  });
});

it("follows the model in a tile and in a verified answer", async () => {
  const scene = await startScene(MODELLED);
  onTestFinished(scene.close);
  const { message } = await scene.asks("Order tally?", answerSql(COUNT));
  await scene.presses(message, "More", "U0ADMIN");
  await scene.presses(await scene.privately(), "Verify", "U0ADMIN");
  await scene.presses(message, "Pin", "U0ADMIN");
  await scene.stop();
  writeFileSync(join(scene.folder, "shop.model.yml"), modelWithout("France", "Germany"));
  const next = sceneOf(await startInProcess(scene));
  onTestFinished(next.stop);

  expect((await next.asks("board", [])).message.reading).toMatch(/\b5\b/);
  expect(await next.ask("Order tally?", [])).toMatchObject({ answer: { rows: [[5]] }, usage: { modelCalls: 0 } });
});

it("reads only the columns that are not excluded", async () => {
  const model = modelWithout("France").replace("      Phone: { sql: phone }\n", "");
  const scene = await startScene({
    files: { "shop.model.yml": model },
    shop: { ...MODELLED.shop, exclude: ["customers.phone"] },
  });
  onTestFinished(scene.close);
  const role = new URL(scene.shop.readerUrl).username;
  await scene.shop.query(
    `revoke select on customers from ${role}; grant select (id, name, country) on customers to ${role}`,
  );

  const script = [
    [read("select * from defined.customers"), read("select phone from defined.customers")],
    { text: "" },
    { text: "" },
  ];
  const run = await scene.ask("Who buys?", script);
  expect(run.stored.state.results.get("r1").read).toMatchObject({ columns: ["id", "name", "country"], rowCount: 3 });
  expect(run.codes[1]).toBe("DATABASE_ERROR");
});
