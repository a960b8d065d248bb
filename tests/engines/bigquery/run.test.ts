import { DateTime } from "luxon";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { GIB } from "../../../src/engines/billing.ts";
import { weeklyReport } from "../../../src/oversight/weekly-report.ts";
import { labelsOf, startScene } from "../../kinds/hand-over/scene.ts";
import { claim, present, read, report } from "../../support/shop.ts";
import { startBigQuery } from "../../support/warehouses/bigquery.ts";
import { tablesOf } from "../contract/tables.ts";

const [TABLE] = tablesOf(
  "CREATE TABLE sales (amount integer, region text); INSERT INTO sales VALUES (40, 'North'), (2, 'South')",
);
const MODEL = `tables:
  history:
    dimensions: { Region: { sql: region, values: true } }
    measures: { Turnover: { agg: sum, sql: amount } }`;
const GIVE_UP = [{ name: "decline", input: { reason: "not_in_data", message: "That costs too much to read." } }];
const total = (table: string, name = "total") => [read(`SELECT SUM(amount) AS ${name} FROM ${table}`)];

let server, scene;
beforeAll(async () => {
  server = await startBigQuery();
  const sizes = Object.entries({ sales: 4, history: 512, archive: 2_048 });
  const { location } = await server.load(sizes.map(([name, size]) => ({ ...TABLE, name, bytes: size * GIB })));
  scene = await startScene({
    shop: { url: location.url, billing: { runGib: 10 }, semantic: "model.yml" },
    files: { "model.yml": MODEL },
  });
});
afterAll(async () => {
  await scene.close();
  await server.close();
});

const billedGib = () => [...server.jobs.values()].map(({ billed }) => billed / GIB);

it("stops reading when the run's cap is used up, and labels its jobs with the run", async () => {
  server.jobs.clear();
  const { codes, replies, stored } = await scene.ask("Totals?", [
    ...["a", "b", "c"].map((name) => total("sales", name)),
    GIVE_UP,
  ]);
  expect(codes.slice(0, 3)).toEqual([null, null, "TOO_COSTLY"]);
  expect(replies[2]).toContain("more than the 2 GiB that this run has left");
  expect([...server.jobs.values()].map(({ configuration }) => configuration.labels.footnote_run)).toEqual([
    stored.run.id,
    stored.run.id,
  ]);
});

it("offers a read that is past the cap with its price, and runs it once approved", async () => {
  server.jobs.clear();
  const { message, messages } = await scene.asks("All of history?", [total("history"), GIVE_UP]);
  expect(message.reading).toContain("it will bill for 512 GiB (about $3.13).");
  expect([labelsOf(message), billedGib()]).toEqual([expect.arrayContaining(["Run in full"]), []]);

  scene.model.setScript([total("sales"), [present("r1"), report(claim("The total is 42."))]]);
  await scene.presses(message, "Run in full");
  expect([messages()[1].reading, billedGib()]).toEqual([expect.stringMatching(/^The total is 42/), [512, 4]]);
});

it("does not run an approved read that is past the source's last cap", async () => {
  server.jobs.clear();
  const { message } = await scene.asks("The whole archive?", [total("archive"), GIVE_UP]);
  expect(message.reading).toContain("2 TiB (about $12.50). That is over this source's limit");
  await scene.presses(message, "Run in full");
  expect([message.reading, billedGib()]).toEqual([expect.stringContaining("more than the limit of 1 TiB"), []]);
});

it("offers a plain question in the same way", async () => {
  server.jobs.clear();
  const { message, messages } = await scene.asks("Turnover by region", [GIVE_UP]);
  expect(message.reading).toContain("512 GiB (about $3.13)");
  await scene.presses(message, "Run in full");
  expect([messages()[1].reading, billedGib()]).toEqual([expect.stringMatching(/North.*40/s), [512]]);
});

it("sends the warehouse nothing for the weekly report", async () => {
  await scene.asks("Any zebras?", [GIVE_UP]);
  const values = vi.spyOn(scene.services.sources.get("shop").lists, "get");
  const week = { from: DateTime.now().minus({ days: 1 }), until: DateTime.now().plus({ days: 1 }) };
  const { lacking } = await weeklyReport(week, scene.services, async () => true);
  expect([lacking, values.mock.calls]).toEqual([[], []]);
});
