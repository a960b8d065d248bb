import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readQuestion } from "../../src/reader/read-question.ts";
import type { QuerySpec } from "../../src/semantic/spec/query-spec.ts";
import { valueOf } from "../semantic/support/engines.ts";
import { PASSED, READ } from "./questions.ts";
import { brief, STORE, threadOf } from "./store.ts";

const specOf = (question: string, context = STORE) => brief(valueOf(readQuestion(question, context), question).spec);
const after = (previous: QuerySpec | null) => ({ ...STORE, previous, inThread: true });

describe("a follow-up", () => {
  it.each([
    ["revenue by channel in 2024", "now by month", "monthly revenue in 2024"],
    ["revenue by channel in 2024", "by country instead", "revenue by country in 2024"],
    ["revenue by channel in 2024", "also by month", "monthly revenue by channel in 2024"],
    ["revenue by channel in 2024", "break that down by country", "revenue by channel and country in 2024"],
    ["revenue by channel in 2024", "only Germany", "revenue by channel in Germany in 2024"],
    ["revenue by channel in 2024", "what about 2023?", "revenue by channel in 2023"],
    ["revenue by channel in 2024", "and orders?", "orders by channel in 2024"],
    ["revenue by channel in 2024", "add orders", "revenue and orders by channel in 2024"],
    ["revenue by channel in 2024", "just the top 3", "top 3 channels by revenue in 2024"],
    ["revenue by channel in 2024", "vs the year before", "revenue by channel 2024 vs 2023"],
    ["revenue by channel in 2024", "as a percentage", "share of revenue by channel in 2024"],
    ["revenue by channel in 2024", "for all time", "revenue by channel"],
    ["revenue last month", "now by month", "monthly revenue"],
    ["revenue last month", "daily", "daily revenue last month"],
    ["revenue last month", "and refunds?", "refunds last month"],
    ["monthly revenue by channel", "now quarterly", "quarterly revenue by channel"],
    ["revenue in Germany", "what about France", "revenue in France"],
    ["revenue in Germany", "France too", "revenue in Germany and France"],
    ["revenue in Germany", "only online", "revenue in Germany from Online"],
    ["revenue excluding Germany", "and excluding France", "revenue excluding Germany and France"],
    ["revenue by channel in Germany and France", "without France", "revenue by channel in Germany"],
    ["revenue by ship city", "only Berlin", "revenue by ship city where ship city is Berlin"],
    ["top 3 countries by revenue", "now by month", "top 3 countries by revenue by month"],
    ["top 3 products by revenue", "what about last year", "top 3 products by revenue last year"],
    ["top 3 countries by revenue", "bottom 5", "bottom 5 countries by revenue"],
    ["top 3 countries by revenue", "by orders", "top 3 countries by orders"],
    ["top 3 countries by revenue", "top 5 countries", "top 5 countries by revenue"],
    ["top 3 countries by revenue", "all countries", "revenue by country"],
    ["online revenue in Germany", "all countries", "online revenue"],
    ["online revenue in Germany in 2024", "remove the filters", "revenue in 2024"],
    ["top 3 countries by revenue", "and the worst?", "bottom 3 countries by revenue"],
    ["revenue last month", "which country?", "revenue by country last month"],
    ["revenue in Germany", "compare with France", "revenue in Germany and France"],
    ["revenue excluding Germany and France", "put France back", "revenue excluding Germany"],
    ["revenue by channel excluding Germany", "include Germany", "revenue by channel"],
    ["revenue last month", "what about 3 months ago", "revenue in January 2025"],
    ["revenue last month", "and the month before?", "revenue in February 2025"],
    ["revenue last month", "the same month last year", "revenue in March 2024"],
    ["revenue in Q1 2025", "what was it the previous quarter?", "revenue in Q4 2024"],
    ["revenue last week", "and the week before", "revenue from 2025-03-31 to 2025-04-06"],
    ["revenue in March 2025", "what about February", "revenue in February 2025"],
    ["orders shipped last month", "what about 2024", "orders shipped in 2024"],
    ["customers signed up last month", "what about 2024", "customers signed up in 2024"],
    ["what share of revenue comes from Germany", "what about France?", "share of revenue by country"],
  ])("after %j, %j is %j", (first, next, whole) => {
    expect(specOf(next, threadOf([first]))).toBe(specOf(whole));
  });

  it("carries through a whole conversation", () => {
    const thread = threadOf(["revenue by country in 2024", "now by month", "only Germany", "what about 2023"]);
    expect(valueOf(readQuestion("and orders?", thread))).toMatchObject({
      follows: true,
      question: "Orders by month where country is Germany in 2023",
    });
  });

  it("starts afresh on a whole question", () => {
    expect(specOf("orders by channel", threadOf(["revenue in Germany last month"]))).toBe("Channel, Orders");
  });

  it("can take up every spec that the reader writes", () => {
    for (const [spec, [question = ""]] of Object.entries(READ))
      expect(specOf("as a table", threadOf([question]))).toBe(spec);
  });

  it.each([
    ["revenue in Germany", "what about online?", 2],
    ["revenue in Germany", "orders?", 2],
    ["revenue in Germany", "now show orders by channel", 2],
    ["top 3 countries by revenue", "now by channel", 2],
    ["revenue last month", "and customers?", 2],
    ["orders in 2024", "how much did we make last month", 0],
    ["revenue in March 2024", "what about February", 2],
    ["revenue in 2024", "and the month before?", 0],
    ["revenue by channel", "all countries", 0],
    ["revenue in 2024", "compare with France", 2],
    ["refunds by refund status", "and orders?", 2],
    ["orders by country", "which country is the biggest?", 4],
    ["orders by channel", "by revenue", 0],
    ["late rate in Germany", "top 5 customers", 4],
    ["revenue in 2024", "and?", 0],
    ["revenue in 2024", "thanks", 0],
  ])("after %j, passes %j", (first, next, options) => {
    const read = readQuestion(next, threadOf([first]));
    expect(read.ok ? brief(read.value.spec) : read.options).toHaveLength(options);
  });
});

it("gives any whole question the same result in any thread", () => {
  const read = Object.values(READ).flat();
  const subjects = ["top 5 customers", "biggest country", "bottom 3 products this year", "revenue", "orders"];
  const whole = [
    ...[...read, ...Object.values(PASSED).flat()].filter(
      (question) =>
        /^(?:what|which|who|how|why|show)\b/i.test(question) || /\b(?:revenue|orders) (?:by|in) /.test(question),
    ),
    ...["what is our", "who are our", "show me the"].flatMap((opening) => subjects.map((each) => `${opening} ${each}`)),
    "why did revenue drop?",
    "why did orders rise in March",
  ];
  const thread = fc.record({
    previous: fc.option(fc.constantFrom(...read).map((question) => threadOf([question]).previous)),
    kept: fc.constantFrom(undefined, { shown: "table", order: { by: "figure", descending: false } } as const),
    wasWhy: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.constantFrom(...whole), thread, (question, earlier) => {
      expect(readQuestion(question, { ...STORE, ...earlier, inThread: true })).toEqual(readQuestion(question, STORE));
    }),
    { seed: 7, numRuns: 200 },
  );
});

describe("after a language model's answer", () => {
  const projections = [
    { field: "Country", alias: "Where" },
    { field: "Revenue", order_by: "desc" as const },
  ];

  it("keeps its filters, and drops a limit that only guarded its size", () => {
    const previous: QuerySpec = {
      projections: [{ field: "Country" }, { field: "Revenue" }],
      filters: {
        and: [
          { field: "Channel", predicate: "in_list", value: ["Online"] },
          { field: "Order Date", predicate: "between", value: "2024-01-01", value_end: "2024-06-30" },
        ],
      },
      limit: 1_000,
    };
    expect(specOf("now by month", after(previous))).toBe(
      "Order Date/month, Revenue | Channel = Online | Order Date between 2024-01-01 2024-06-30",
    );
  });

  it("takes a sorted limit for a top N", () => {
    expect(specOf("only 2024", after({ projections, limit: 5 }))).toBe(
      "Country, Revenue desc | Order Date @ 2024 | limit 5",
    );
  });

  it.each<[string, QuerySpec | null]>([
    ["no spec", null],
    ["a text match", { projections, filters: [{ field: "Customer", predicate: "contains", value: "Ltd" }] }],
    ["a filter on a measure", { projections, filters: [{ field: "Revenue", predicate: "greater_than", value: 5 }] }],
    [
      "an or",
      {
        projections,
        filters: { or: ["Online", "Retail"].map((value) => ({ field: "Channel", predicate: "equals", value })) },
      },
    ],
    [
      "a segment",
      {
        projections,
        segments: [{ keys: ["Customer"], filters: [{ field: "Category", predicate: "equals", value: "Toys" }] }],
      },
    ],
    ["a calculation", { projections, calculations: [{ alias: "Net", sql: "[Revenue] - [Total Freight]" }] }],
    [
      "a window",
      { projections: [{ field: "Revenue", decorators: [{ type: "window", function: "sum", mode: "running" }] }] },
    ],
    ["a field that has gone", { projections: [{ field: "Profit" }] }],
  ])("passes fragments, but not whole questions, on %s", (_, previous) => {
    for (const fragment of ["now by month", "only Germany", "and orders?", "orders", "now orders by channel"]) {
      expect(readQuestion(fragment, after(previous)), fragment).toMatchObject({ ok: false, code: "NEEDS_CONTEXT" });
    }
    expect(specOf("orders by channel", after(previous))).toBe("Channel, Orders");
  });
});
