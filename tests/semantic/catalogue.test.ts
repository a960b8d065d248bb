import { expect, it } from "vitest";
import { z } from "zod";
import { describeModel, SPEC_GUIDE } from "../../src/semantic/catalogue/describe-model.ts";
import { searchFields } from "../../src/semantic/catalogue/search-fields.ts";
import { planQuery } from "../../src/semantic/plan-query.ts";
import { querySpecSchema } from "../../src/semantic/spec/query-spec.ts";
import { CONTEXT, fixture, modelOf } from "./support/engines.ts";
import { fields } from "./support/specs.ts";
import { wideModel } from "./support/wide-model.ts";

const shop = modelOf(fixture("shop.model.yml").replace("Tier: { sql", "Tier: { hidden: true, sql"));
const found = (...search: [query: string, kind?: "measure" | "dimension"]) =>
  searchFields(shop, ...search).fields.map(({ name }) => name);

it("lists each table with its time, its measures and its dimensions", () => {
  expect(describeModel(shop)).toContain(`lines (time: Order Date; each row has one orders, products)
  measures:
  - Bulk Units: sum of quantity in lines where quantity > 2
  - Net (currency): [Revenue] - [Freight]
  - Revenue (currency; also sales): sum of price * quantity in lines
  - Top Price: highest of price in lines
  dimensions:
  - Quantity (number)`);
});

it("keeps a hidden field out of the catalogue, search and suggestions, but lets a spec name it", () => {
  expect(describeModel(shop)).not.toContain("Tier");
  expect(found("tier")).toEqual([]);
  expect(planQuery(shop, { projections: fields("Tiers") }, CONTEXT)).toMatchObject({
    message: expect.not.stringContaining('"Tier"'),
  });
  expect(planQuery(shop, { projections: fields("Tier") }, CONTEXT).ok).toBe(true);
});

it("gives the same bytes whatever the order of the file, with every measure inline", () => {
  const text = describeModel(modelOf(wideModel(100)));
  expect(describeModel(modelOf(wideModel(100, { reversed: true })))).toBe(text);
  expect(text.match(/^ {2}- (?:Count|Amount|Late)/gm)).toHaveLength(400);
  expect(text).toContain("  - Region 1\n");
  expect(text).toContain("6 dimensions: use search_fields");
});

it("stays bounded on the largest model, whose last field is still found", () => {
  const largest = modelOf(wideModel(500));
  expect(describeModel(largest).length).toBeLessThan(55_000);
  expect(searchFields(largest, "owner 499").text).toMatch(/^dimension of table_499: Owner 499\n[^]*more match/);
});

it("ranks by name and synonym, through plurals and slips", () => {
  expect(found("sale")).toEqual(["Revenue"]);
  expect(found("categories")).toEqual(["Category"]);
  expect(found("frieght")).toEqual(expect.arrayContaining(["Freight", "Average Freight"]));
  expect(found("orders", "measure").slice(0, 2)).toEqual(["Orders", "Paid Orders"]);
  expect(searchFields(shop, "zebra", "measure")).toEqual({
    fields: [],
    text: expect.stringContaining("No measure matches"),
  });
});

it("teaches only examples that plan", () => {
  const examples = SPEC_GUIDE.split("\n").filter((line) => line.startsWith("{"));
  expect(examples.map((example) => planQuery(shop, JSON.parse(example), CONTEXT))).toMatchObject(
    Array.from({ length: 4 }, () => ({ ok: true, value: { corrections: [] } })),
  );
});

it("has a JSON Schema that is compact and names each predicate once", () => {
  const schema = JSON.stringify(z.toJSONSchema(querySpecSchema));
  expect(schema.length).toBeLessThan(5_000);
  expect(schema.match(/does_not_end_with/g)).toHaveLength(1);
});
