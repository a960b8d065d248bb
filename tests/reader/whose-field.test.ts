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
