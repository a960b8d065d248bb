import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, it } from "vitest";
import { departuresIn } from "../../../src/semantic/defined/departures.ts";
import { expandDefined } from "../../../src/semantic/defined/expand.ts";
import { loadSaas, SAAS_MODEL, SAAS_QUESTIONS } from "../../support/saas/index.ts";
import { CONTEXT, type Engine, engineAt, modelOf, valueOf } from "../support/engines.ts";

const model = modelOf(readFileSync(SAAS_MODEL, "utf8"));
let engine: Engine;
let catalogue;
beforeAll(async () => {
  const database = await loadSaas();
  engine = await engineAt({ dialect: "postgres", url: await database.readerUrl() }, () => database.drop());
  catalogue = valueOf(await engine.source.catalogue());
}, 120_000);
afterAll(() => engine.close());

const cellOf = async (sql: string) =>
  Number((await engine.read(valueOf(expandDefined(model, sql, { ...CONTEXT, catalogue })))).rows[0]?.[0]);
const warningsOf = (sql: string) => departuresIn(model, catalogue, sql).map(({ warning }) => warning);
const NOVEMBER = "issued_on between '2026-11-01' and '2026-11-30'";

it("gives November's revenue without the test accounts, or says that they are in it", async () => {
  expect(await cellOf(`select round(sum(usd_cents) / 100) from defined.invoice where ${NOVEMBER}`)).toBe(490_928);
  const raw = `select round(sum(amount_cents * usd_rate) / 100) from billing.invoices i
    join finance.fx_rates f on f.currency = i.currency and f.month = date_trunc('month', issued_on)
    where status <> 'void' and ${NOVEMBER}`;
  expect(await cellOf(raw)).toBeGreaterThan(500_000);
  expect(warningsOf(raw)).toEqual([expect.stringContaining("without test and deleted accounts")]);
});

it("runs SQL on a table that only the model has", async () => {
  const { rows } = await engine.ask(model, { projections: [{ field: "Churned Customers" }] });
  expect(await cellOf("select count(*) from mrr_month where mrr = 0 and prev > 0")).toBe(rows[0]?.[0]);
});

it("warns of no gold statement but the one that reads accounts by name alone", () => {
  const warned = SAAS_QUESTIONS.filter(({ sql }) => warningsOf(sql).length > 0);
  expect(warned.map(({ question, sql }) => [question, warningsOf(sql)])).toEqual([
    ["Tell me about Acme Corp", [expect.any(String)]],
  ]);
});
