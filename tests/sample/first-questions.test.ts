import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { ensureSampleShop } from "../../src/sample/ensure-shop.ts";
import { SHOP_MODEL } from "../../src/sample/shop-model.ts";
import { suggestQuestions } from "../../src/reader/suggest-questions.ts";
import { modelOf } from "../semantic/support/engines.ts";
import { startFootnote } from "../support/in-process.ts";
import { tokensOf } from "../support/model-server/protocol.ts";
import { claim, present, report } from "../support/shop.ts";

const home = mkdtempSync(join(tmpdir(), "footnote-first-"));
const now = new Date();
const year = now.getUTCFullYear();
const context = { model: modelOf(SHOP_MODEL), values: new Map(), now, timeZone: "UTC", recent: true };
const suggested = suggestQuestions(context, 6);

let footnote;
beforeAll(async () => {
  const { location, semantic } = await ensureSampleShop({ home, now, timeZone: "UTC" });
  footnote = await startFootnote({ shop: { url: `sqlite:${location["path"]}`, semantic } });
});
afterAll(async () => {
  await footnote.close();
  rmSync(home, { recursive: true });
});

it("opens with the questions that lead to the shop's story", () => {
  expect(suggested.slice(0, 3)).toEqual([
    "Revenue by region last month",
    "Why did revenue change last month?",
    "Revenue by month in the last 12 months",
  ]);
});

it.each([...suggested, `Revenue ${year - 1} vs ${year - 2}`])("answers %j in full, with no model", async (question) => {
  const run = await footnote.ask(question, []);
  expect(run).toMatchObject({ status: "answered", usage: { modelCalls: 0 } });
  expect(run.codes).toEqual([null, null, null]);
  expect(run.stored.state.report).toMatchObject({ withheld: 0, withheldNotes: 0 });
  expect(run.text).not.toMatch(/was cut|same name|comparable/);
});

it("keeps the fixed prompt and tools within 6,400 tokens", async () => {
  await footnote.ask("Is the shop in good shape?", [
    [{ name: "decline", input: { reason: "not_in_data", message: "I cannot tell." } }],
  ]);
  const [{ system, tools }] = footnote.model.requests;
  expect(tokensOf([system, tools])).toBeLessThanOrEqual(6400);
});

it("says that a model's limit cut the result", async () => {
  const spec = { projections: [{ field: "Product" }, { field: "Revenue" }], limit: 3 };
  const script = [
    [{ name: "run_query", input: { spec } }],
    [present("r1"), report(claim("The highest revenue is {max(Revenue)}."))],
  ];
  expect((await footnote.ask("Tell me about our range", script)).text).toContain("cut to its first 3 rows");
});
