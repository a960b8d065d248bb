import { describe, expect, it } from "vitest";
import { readQuestion } from "../../src/reader/read-question.ts";
import { modelOf, valueOf } from "../semantic/support/engines.ts";
import { STORE } from "./store.ts";

const traders = (country: string) =>
  modelOf(`
tables:
  customers:
    key: [id]
    dimensions: { ${country} }
  employees:
    key: [id]
    dimensions: { Employee Country: { sql: country } }
    measures: { Employees: { agg: count } }
  suppliers:
    key: [id]
    dimensions: { Supplier Country: { sql: country } }
  shippers:
    key: [id]
    measures: { Shippers: { agg: count } }
  products:
    key: [id]
    measures: { Products: { agg: count } }
  orders:
    key: [id]
    time: Order Date
    dimensions: { Order Date: { sql: day, type: date } }
    measures: { Orders: { agg: count } }
  lines: { key: [id] }
joins:
  - { from: orders.customer_id, to: customers.id }
  - { from: orders.employee_id, to: employees.id }
  - { from: orders.shipper_id, to: shippers.id }
  - { from: lines.order_id, to: orders.id }
  - { from: lines.product_id, to: products.id }
  - { from: products.supplier_id, to: suppliers.id }`);

describe.each([
  ["Country", "Country: { sql: country, values: true }"],
  ["Customer Country", "Customer Country: { sql: country, values: true, synonyms: [country] }"],
])("where the customer's %s answers to the bare noun", (name, definition) => {
  const context = { ...STORE, model: traders(definition), values: new Map([[name, ["Germany", "France"]]]) };

  it.each([
    ["orders by country", name],
    ["employees by country", "Employee Country"],
    ["products by supplier country", "Supplier Country"],
  ])("%j is by %s", (question, column) => {
    expect(valueOf(readQuestion(question, context)).groups).toMatchObject([{ column }]);
  });

  it.each([
    "products by country",
    "shippers by country",
    "how many products in Germany",
    "how many shippers in France",
  ])("passes %j", (question) => expect(readQuestion(question, context).ok).toBe(false));

  it("offers the country that a product has just one of", () => {
    expect(readQuestion("products by country", context)["options"]).toContain("Products by supplier country");
  });
});

describe("a field of a table that the named one points to", () => {
  const model = modelOf(`
tables:
  contracts:
    key: [id]
    dimensions:
      Contract ID: { sql: id, type: number }
      Contract Type: { sql: type, values: true }
      Contract Status: { sql: status, values: true }
      Region: { sql: region }
      Contract Size: { sql: size }
  plans: { key: [id], dimensions: { Plan Name: { sql: name } } }
  addresses: { key: [id], dimensions: { City: { sql: city } } }
  customers:
    key: [id]
    dimensions: { Company Size: { sql: size } }
    measures: { Customers: { agg: count } }
  orders:
    key: [id]
    dimensions: { Is Rushed: { sql: is_rushed, type: boolean } }
    measures: { Orders: { agg: count }, Revenue: { agg: sum, sql: amount } }
  order_lines: { key: [id], measures: { Order Lines: { agg: count } } }
joins:
  - { from: order_lines.order_id, to: orders.id }
  - { from: orders.customer_id, to: customers.id }
  - { from: customers.contract_id, to: contracts.id }
  - { from: customers.plan_id, to: plans.id }
  - { from: customers.address_id, to: addresses.id }`);
  const values = new Map([
    ["Contract Type", ["gold"]],
    ["Contract Status", ["active"]],
  ]);
  const read = (question: string) => readQuestion(question, { ...STORE, model, values });

  it.each([
    ["which customer id has the highest revenue", /contract ID/],
    ["revenue by customer type", /^Revenue by contract type$/],
    ["revenue by customer's status", /contract status/],
    ["revenue by customer region", /^Revenue by region$/],
    ["revenue by customer name", /plan name/],
    ["revenue by order type", /contract type/],
    ["how many active orders", /contract status is active/],
    ["revenue for active customers", /contract status is active/],
  ])("is not taken for that of %j, and is offered by its own name", (question, offer) => {
    expect(read(question)).toMatchObject({ ok: false, options: [expect.stringMatching(offer)] });
  });

  it.each([
    ["revenue by customer size", "Company Size"],
    ["revenue by customer plan", "Plan Name"],
    ["revenue by customer city", "City"],
    ["revenue by customer contract type", "Contract Type"],
    ["revenue by type", "Contract Type"],
    ["revenue for gold customers", "Contract Type"],
    ["revenue for active contracts", "Contract Status"],
    ["how many rushed order lines", "Is Rushed"],
  ])("leaves %j to mean %s", (question, field) => {
    expect(JSON.stringify(valueOf(read(question)).spec)).toContain(`"${field}"`);
  });
});

describe("a name with a bracket", () => {
  const reading = (question: string, ...measures: string[]) => {
    const defined = measures.map((name) => `"${name}": { agg: sum, sql: amount }`).join(", ");
    const model = modelOf(`tables: { deals: { key: [id], measures: { ${defined} } } }`);
    const read = readQuestion(question, { ...STORE, model, values: new Map() });
    return read.ok ? read.value.figures[0].column : read.code;
  };

  it.each([
    ["umsatz", ["Umsatz (€)"], "Umsatz (€)"],
    ["revenue", ["Revenue (USD)"], "Revenue (USD)"],
    ["revenue", ["Revenue (USD)", "Revenue"], "Revenue"],
    ["revenue", ["Revenue (USD)", "Revenue (EUR)"], "AMBIGUOUS"],
    ["revenue", ["Revenue (NET)"], "UNKNOWN_WORDS"],
  ])("reads %j among %j as %s", (question, measures, meant) => {
    expect(reading(question, ...measures)).toBe(meant);
  });
});
