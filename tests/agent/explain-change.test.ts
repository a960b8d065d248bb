import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { ensureSampleShop } from "../../src/sample/ensure-shop.ts";
import { startFootnote } from "../support/in-process.ts";
import { claim, present, report } from "../support/shop.ts";

const home = mkdtempSync(join(tmpdir(), "footnote-why-"));
let footnote;

beforeAll(async () => {
  const { location, semantic } = await ensureSampleShop({ home, now: new Date(), timeZone: "UTC" });
  footnote = await startFootnote({ shop: { url: `sqlite:${location.path}`, semantic } });
});
afterAll(async () => {
  await footnote.close();
  rmSync(home, { recursive: true, force: true });
});

it("finds the sample's trouble with no model, in three recorded statements under one name", async () => {
  const run = await footnote.ask("why did revenue drop last month", [], { thread: "why" });
  expect(run).toMatchObject({
    status: "answered",
    basis: "metrics",
    codes: [null, null, null],
    answer: { result: "r1", chart: { type: "waterfall" } },
    usage: { modelCalls: 0, statements: 3 },
  });
  expect(run.answer.rows[0].slice(0, 2)).toEqual(["Region", "West"]);
  expect(run.claims[0].text).toMatch(/^Between .* revenue fell \d/);
  expect(run.claims[1].text).toMatch(/^By region, West stands out: it fell \d/);
  expect(run.text).toContain("Within West, ");
});

it("asks why again for a follow-up, and shows a model the explanation as no query", async () => {
  await footnote.ask("why did orders drop last month", [], { thread: "follow" });
  const narrowed = await footnote.ask("only East", [], { thread: "follow" });
  expect(narrowed.stored.state.briefing.speaker.reading.why.input).toMatchObject({
    measure: "Orders",
    filters: [{ value: "East" }],
  });
  const decline = { name: "decline", input: { reason: "not_in_data", message: "No." } };
  const run = await footnote.ask("only the rainy days", [[decline]], { thread: "follow" });
  expect(run.usage).toMatchObject({ modelCalls: 1, statements: 0 });
  expect(footnote.model.requests[0].firstUserText).toContain('{"explain_change":{"measure":"Orders"');
});

it("says so when the question has the direction wrong, and separates rate from mix", async () => {
  const run = await footnote.ask("why did complaint rate fall last month", []);
  expect(run.codes, run.replies.at(-1)).toEqual([null, null, null]);
  expect(run.answer.chart).toMatchObject({ type: "waterfall" });
  expect(run.claims[0].text).toMatch(/^It went the other way\./);
  expect(run.claims.at(-1).text).toMatch(/rate effect .* percentage points/);
});

it("lets a model mend a refused call, and holds its claims to the result", async () => {
  const explain = (measure) => ({ name: "explain_change", input: { measure, period: "last_month" } });
  const run = await footnote.ask("What on earth happened to us?", [
    [explain("Customers")],
    [explain("Orders")],
    [present("r2"), report(claim("West fell by 123,456 orders.", "r2"))],
    [report(claim("West {change(before[West], after[West])}.", "r2"))],
  ]);
  expect(run.codes).toEqual(["Unresolvable", null, null, "FIGURE_NOT_IN_EVIDENCE", null]);
  expect(run.replies[0]).toContain("Customers is a distinct count");
  expect(run.claims[0].text).toMatch(/^West fell \d/);
});
