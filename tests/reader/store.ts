import { type QuestionContext, readQuestion } from "../../src/reader/read-question.ts";
import type { Filter, QuerySpec } from "../../src/semantic/spec/query-spec.ts";
import { modelOf, valueOf } from "../semantic/support/engines.ts";

/** A model with a trap in most tables. */
const MODEL = `
tables:
  orders:
    key: id
    time: Order Date
    dimensions:
      Order Date: { sql: ordered_at, type: timestamp }
      Shipped Date: { sql: shipped_on, type: date }
      Channel: { sql: channel, values: true }
      Order Status: { sql: status, values: true }
      Ship City: { sql: ship_city, values: true }
      Is Gift: { sql: is_gift, type: boolean }
      Coupon: { sql: coupon, values: true, hidden: true }
    measures:
      Orders: { agg: count, synonyms: [purchases] }
      Late Orders: { agg: count, where: shipped_on > due_on }
      Buyers: { agg: count_distinct, sql: customer_id }
      Total Freight: { agg: sum, sql: freight, currency: USD }
      Average Rating: { agg: avg, sql: rating }
      Late Rate: { formula: "[Late Orders] / [Orders]", format: percent }
      Secret Margin: { agg: sum, sql: margin, hidden: true }
  lines:
    key: id
    measures:
      Revenue: { agg: sum, sql: amount, currency: USD, synonyms: [sales, turnover] }
      Units Sold: { agg: sum, sql: quantity, synonyms: [units] }
  products:
    key: id
    dimensions:
      Product Name: { sql: name }
      Product ID: { sql: id, type: number, format: label }
      Category: { sql: category, values: true }
      Size: { sql: size, values: true }
    measures:
      Products: { agg: count }
  customers:
    key: id
    time: Signup Date
    dimensions:
      Customer: { sql: name }
      Signup Date: { sql: signed_up_on, type: date }
      Country: { sql: country, values: true }
      Customer City: { sql: city, values: true }
      State: { sql: state, values: true }
      Plan: { sql: plan, values: true }
    measures:
      Customers: { agg: count }
  refunds:
    key: id
    time: Refund Date
    dimensions:
      Refund Date: { sql: refunded_on, type: date }
      Refund Status: { sql: status, values: true }
    measures:
      Refunds: { agg: count }
      Refund Amount: { agg: sum, sql: amount, currency: USD }
  suppliers:
    key: id
    dimensions:
      Supplier Country: { sql: country, values: true }
joins:
  - { from: lines.order_id, to: orders.id }
  - { from: lines.product_id, to: products.id }
  - { from: orders.customer_id, to: customers.id }
  - { from: refunds.order_id, to: orders.id }
  - { from: products.supplier_id, to: suppliers.id }
`;

const VALUES = {
  Channel: ["Online", "Retail", "Phone", "R&D", "Area 51", "{odd}"],
  "Order Status": ["paid", "cancelled", "on_hold"],
  "Ship City": ["Berlin", "Paris", "New York", "York", "São Paulo"],
  Coupon: ["SPRING"],
  Category: ["Books", "Toys", "Laptop", "News", "Chef's Tools", "Phone"],
  Size: ["5", "10"],
  Country: ["Germany", "France", "US", "IT", "Trinidad and Tobago", "Trinidad"],
  "Customer City": ["Berlin", "Lyon", "May"],
  State: ["IN", "OR", "ME", "CA"],
  Plan: ["Annual", "Overall", "Free"],
  "Refund Status": ["open", "settled"],
  "Supplier Country": ["Germany", "Japan"],
};

/** It is Wednesday, 16 April 2025. */
export const STORE: QuestionContext = {
  model: modelOf(MODEL),
  values: new Map(Object.entries(VALUES)),
  now: new Date("2025-04-16T10:00:00Z"),
  timeZone: "UTC",
  previous: null,
  inThread: false,
};

/** The context of a thread in which these questions were answered. */
export function threadOf(questions: readonly string[], context = STORE): QuestionContext {
  return questions.reduce(
    (sofar, question) => ({
      ...sofar,
      inThread: true,
      previous: valueOf(readQuestion(question, sofar), question).spec,
    }),
    context,
  );
}

const SIGNS = { equals: "=", does_not_equal: "!=", in_list: "in", exclude_list: "not in", in_period: "@" };

/** A spec on one line: `Order Date/month, Revenue desc | Country = Germany | limit 5`. Only aliases are left out. */
export function brief({ projections = [], calculations = [], filters = [], limit }: QuerySpec): string {
  const columns = projections.map(({ field, decorators = [], order_by: order }) => {
    const details = decorators.flatMap(({ type, ...rest }) => [
      ...(type === "contribute" ? ["share"] : []),
      ...Object.values(rest),
    ]);
    return [[field, ...details].join("/").replace("/true", "/change"), order].filter(Boolean).join(" ");
  });
  const computed = calculations.map(({ sql, order_by: order }) => [sql, order].filter(Boolean).join(" "));
  const condition = (filter: Filter) => {
    if (!("field" in filter)) return JSON.stringify(filter);
    const { field, predicate, value, value_end: end, top_n_measure: measure } = filter;
    return [field, { ...SIGNS }[predicate as keyof typeof SIGNS] ?? predicate, value, end, measure]
      .filter((part) => part !== undefined)
      .join(" ");
  };
  return [
    [...columns, ...computed].join(", "),
    ...[filters].flat().map(condition),
    ...(limit ? [`limit ${limit}`] : []),
  ].join(" | ");
}
