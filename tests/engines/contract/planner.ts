import { afterAll, beforeAll, expect, it } from "vitest";
import { balanceDate } from "../../../src/core/column-traits.ts";
import {
  BILLING_MEASURES,
  billingData,
  billingScript,
  randomBillingSpec,
  REGIONS,
} from "../../semantic/support/billing-data.ts";
import { ADMIN, type Engine, fixture, modelOf, within } from "../../semantic/support/engines.ts";
import { naiveAnswer } from "../../semantic/support/naive-answer.ts";
import { naiveBillingAnswer } from "../../semantic/support/naive-billing.ts";
import { withoutTests } from "../../semantic/support/naive-rows.ts";
import { randomSpec } from "../../semantic/support/random-spec.ts";
import { type Data, dice, type Row, shopData, shopScript } from "../../semantic/support/shop-data.ts";
import type { Adapter } from "./adapter.ts";
import { expectNothingOfDirtyRows, parcels } from "./dirty-rows.ts";
import { engineOver } from "./loaded.ts";
import { tablesOf } from "./tables.ts";

const SEED = Number(process.env["SEMANTIC_SEED"] ?? 1);
const runsOn = (adapter: Adapter) => Number(process.env["SEMANTIC_RUNS"] ?? adapter.specs ?? 120);

const data = shopData(SEED);
const model = modelOf(fixture("shop.model.yml"));
const policed = modelOf(`${fixture("shop.model.yml")}
policies:
  - { filter: Country, by: country }
  - { filter: Category, by: category }
`);
const rights = {
  admin: false,
  groups: ["emea"],
  values: { country: ["Chile", "France", "Peru"], category: ["cups", "tea"] },
};

function withoutForbiddenRows(all: Data): Data {
  const keep = (table: string, column: string, allowed: unknown[]) =>
    (all[table] ?? []).filter((row) => allowed.includes(row[column]));
  const ids = (rows: Row[]) => rows.map(({ id }) => id);
  const customers = keep("customers", "country", rights.values.country);
  const products = keep("products", "category", rights.values.category);
  const orders = keep("orders", "customer_id", ids(customers));
  return {
    ...all,
    customers,
    products,
    orders,
    tickets: keep("tickets", "customer_id", ids(customers)),
    lines: keep("lines", "order_id", ids(orders)).filter((line) => ids(products).includes(line.product_id)),
    product_tags: keep("product_tags", "product_id", ids(products)),
  };
}

function* cases(count: number) {
  const roll = dice(SEED * 1_000 + count);
  for (let run = 0; run < count; run++) {
    const context = {
      timeZone: roll.pick(["UTC", "Europe/Berlin", "America/New_York", "Asia/Kathmandu"]),
      sourceTimeZone: "UTC",
      weekStart: roll.pick(["monday", "sunday"] as const),
      ...(roll.chance(0.5) && { catalogue: undefined }),
    };
    yield { spec: randomSpec(roll), context };
  }
}

export function randomSpecs(adapter: Adapter): void {
  const RUNS = runsOn(adapter);
  let whole: Engine;
  let pruned: Engine;
  beforeAll(async () => {
    whole = await engineOver(adapter, [...tablesOf(shopScript(data)), parcels(true)]);
    pruned = await engineOver(adapter, [...tablesOf(shopScript(withoutForbiddenRows(data))), parcels(false)]);
  });
  afterAll(() => Promise.all([whole.close(), pruned.close()]));

  it("agree with a naive evaluator, row for row and in order", { timeout: 600_000 }, async () => {
    let answered = 0;
    for (const { spec, context } of cases(RUNS)) {
      const { rows, cut, planned } = await whole.ask(model, spec, context);
      const expected = naiveAnswer({ ...context, data: withoutTests(data) }, spec);
      const about = `${JSON.stringify({ spec, context })}\n${planned.sql}`;
      expect({ rows, cut }, about).toEqual({ rows: within(expected.rows, rows), cut: expected.cut });
      if (rows.length > 1) answered++;
    }
    expect(answered).toBeGreaterThan(RUNS / 2);
  });

  it("give a restricted asker what an admin gets once the forbidden rows are gone", { timeout: 600_000 }, async () => {
    let narrowed = 0;
    for (const { spec, context } of cases(RUNS / 2)) {
      const [restricted, onPruned, onWhole] = await Promise.all([
        whole.ask(policed, spec, { ...context, rights }),
        pruned.ask(policed, spec, { ...context, rights: ADMIN }),
        whole.ask(policed, spec, { ...context, rights: ADMIN }),
      ]);
      const about = `${JSON.stringify({ spec, context })}\n${restricted.planned.sql}`;
      expect(restricted.rows, about).toEqual(within(onPruned.rows, restricted.rows));
      const differs = JSON.stringify(restricted.rows) !== JSON.stringify(onWhole.rows);
      expect(onWhole.planned.covered || !differs, about).toBe(true);
      if (differs) narrowed++;
    }
    expect(narrowed).toBeGreaterThan(RUNS / 4);
  });

  it("tell a restricted asker nothing of forbidden rows on which a cast or a division fails", () =>
    expectNothingOfDirtyRows(whole, pruned, rights, SEED));
}

export function randomBillingSpecs(adapter: Adapter): void {
  const RUNS = runsOn(adapter);
  const billing = billingData(SEED);
  const billingModel = modelOf(fixture("billing.model.yml"));
  let engine: Engine;
  beforeAll(async () => {
    engine = await engineOver(adapter, tablesOf(billingScript(billing)));
  });
  afterAll(() => engine.close());

  it.each(BILLING_MEASURES)("agree with a naive evaluator on %s", { timeout: 600_000 }, async (measure) => {
    const roll = dice(SEED * 1_000 + BILLING_MEASURES.indexOf(measure));
    let figures = 0;
    for (let run = 0; run < RUNS / 40 || (figures === 0 && run < 40); run++) {
      const spec = randomBillingSpec(roll, measure);
      const regions = roll.chance(0.25) ? REGIONS.slice(1) : null;
      const setting = {
        timeZone: roll.pick(["UTC", "Europe/Berlin", "America/New_York"]),
        weekStart: roll.pick(["monday", "sunday"] as const),
      };
      const { rows, result, planned } = await engine.ask(billingModel, spec, {
        ...setting,
        sourceTimeZone: "UTC",
        rights: regions ? { admin: false, groups: ["sales"], values: { region: regions } } : ADMIN,
        ...(roll.chance(0.5) && { catalogue: undefined }),
      });

      const first = result.columns.indexOf("f0");
      const time = result.columns.findIndex((name) => name.startsWith("Metric Time"));
      const actual = rows.map((row, at) => [
        ...row.slice(0, first).filter((_, column) => column !== time),
        ...(time < 0 ? [] : [row[time]]),
        ...row.slice(first),
        balanceDate(result, first, result.rows[at] ?? []),
      ]);
      const keyOf = (row: unknown[]) => JSON.stringify(row.slice(0, first));
      const sorted = (all: unknown[][]) => all.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b)));
      const expected = sorted(naiveBillingAnswer({ ...setting, regions, data: billing }, spec));
      const about = `${JSON.stringify({ spec, setting, regions })}\n${planned.sql}`;
      expect(sorted(actual), about).toEqual(within(expected, sorted(actual)));
      figures += rows.filter((row) => row[first]).length;
    }
    expect(figures).toBeGreaterThan(0);
  });
}
