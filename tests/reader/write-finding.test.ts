import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Cell } from "../../src/core/result-set.ts";
import { Writer } from "../../src/facts/writer.ts";
import { finishResult } from "../../src/semantic/finish-result.ts";
import { planQuery } from "../../src/semantic/plan-query.ts";
import { readQuestion } from "../../src/reader/read-question.ts";
import { CONTEXT, modelOf, valueOf } from "../semantic/support/engines.ts";
import { shown } from "./answering.ts";
import { awkwardResults } from "./awkward-results.ts";
import { READ } from "./questions.ts";
import { STORE, threadOf } from "./store.ts";

const APRIL = { column: 0, cell: "2025-04-01", label: "Apr 2025", cause: "clock" } as const;

function plan(question: string, context = STORE) {
  const reading = valueOf(readQuestion(question, context), question);
  return { reading, planned: valueOf(planQuery(context.model, reading.spec, CONTEXT)) };
}

function findingOf(question: string, rows: Cell[][], context = STORE, language = "en") {
  const { reading, planned } = plan(question, context);
  const { result, shape } = finishResult(planned, { columns: [], types: [], rows });
  const unfinished = rows.some(([cell]) => cell === "2025-04-01") ? [APRIL] : [];
  const finding = shown(question, reading, { result: { ...result, unfinished }, shape }, context, new Writer(language));
  return { ...finding, text: finding.claims.join(" ") };
}

const CHANNELS = [
  ["Online", 600],
  ["Retail", 300],
  ["Phone", 100],
];
const months = (...amounts: number[]) => amounts.map((amount, at) => [`2025-0${at + 1}-01`, amount]);

describe("a finding", () => {
  it.each<[string, Cell[][], string]>([
    ["revenue last month", [[1234.5]], "Revenue in Mar 2025 came to $1,234.50."],
    ["how many orders in Germany", [[12]], "There are 12 orders for Germany."],
    ["revenue in 2019", [[null]], "Nothing is recorded for revenue in 2019."],
    ["share of revenue by channel", [], "Nothing is recorded for revenue."],
    ["revenue by channel", [], "Nothing is recorded for revenue."],
    ["average orders per customer", [[2.5]], "Orders per customer is 2.5."],
    [
      "revenue by channel",
      CHANNELS,
      "Online had the highest revenue, at $600.00, or 60% of the total of $1,000.00. Next is Retail at $300.00, and last is Phone at $100.00.",
    ],
    [
      "orders by channel",
      [
        ["Online", 5],
        ["Retail", 5],
        ["Phone", 1],
      ],
      "Online and Retail tie for the most orders, at 5 each.",
    ],
    [
      "bottom 2 channels by orders",
      [
        ["Phone", 1],
        ["Retail", 5],
      ],
      "Phone had the fewest orders among channels with any, at 1. Next is Retail at 5.",
    ],
    [
      "what share of revenue comes from Retail",
      [
        ["Online", 600, 0.6],
        ["Retail", 400, 0.4],
      ],
      "Retail made up 40% of revenue, with $400.00 of $1,000.00. Online had the highest revenue, at $600.00, a share of 60%.",
    ],
    [
      "revenue last month vs the month before",
      [[90, 100, -0.1]],
      "Revenue in Mar 2025 came to $90.00, down 10% from $100.00 a month earlier.",
    ],
    [
      "revenue last month vs the month before",
      [[90, 0, null]],
      "Revenue in Mar 2025 came to $90.00, against $0.00 a month earlier.",
    ],
    [
      "monthly revenue in 2025",
      months(100, 150, 120, 30),
      "Revenue in Mar 2025 (the latest full month) came to $120.00, down 20% from $150.00 in Feb 2025. The peak was $150.00 in Feb 2025. Apr 2025 is not over, and stands at $30.00 so far.",
    ],
  ])("for %j", (question, rows, text) => {
    expect(findingOf(question, rows).text).toBe(text);
  });

  it.each([
    ["top 2 channels by revenue", CHANNELS],
    ["orders by category", CHANNELS],
    ["buyers by channel", CHANNELS],
    ["average rating by channel", CHANNELS],
    [
      "revenue in Germany and France",
      [
        ["Germany", 6],
        ["France", 4],
      ],
    ],
    [
      "revenue by channel",
      [
        ["Online", 600],
        ["Retail", -300],
      ],
    ],
  ])("gives no share where the rows are not the parts of a whole: %s", (question, rows) => {
    expect(findingOf(question, rows).text).toMatch(/^[^%]+ ha[ds] the [^%]+$/);
  });

  it("never says that an unfinished period is down", () => {
    const { text, assumptions } = findingOf("revenue this month vs last month", [[90, 100, -0.1]]);
    expect(text).toBe(
      "Revenue from 1 Apr 2025 to 16 Apr 2025 stands at $90.00, against $100.00 over the same days a month earlier.",
    );
    expect(assumptions).toEqual([expect.stringContaining("the same days a month earlier")]);
    const byChannel = findingOf("revenue by channel this month vs last month", [
      ["Online", 50, 100, -0.5],
      ["Retail", 5, 10, -0.5],
    ]);
    expect(byChannel.text).not.toMatch(/down|fell|drop/);
    expect(
      findingOf("which month had the lowest revenue", [
        ["2025-04-01", 1],
        ["2025-02-01", 7],
      ]).text,
    ).toMatch(/^Revenue among months with any \(full months only\) was lowest in Feb 2025/);
  });

  it("does not take the end of old data for a fall", () => {
    const rows = [
      ["1998-02-01", 90],
      ["1998-03-01", 100],
      ["1998-04-01", 110],
      ["1998-05-01", 9],
    ];
    const { text } = findingOf("monthly revenue", rows);
    expect(text).toContain("up 10% from $100.00");
    expect(text).toContain("The data ends in May 1998, which may be incomplete");
  });

  it("does not crown the rows that have no value", () => {
    expect(
      findingOf("revenue by state", [
        [null, 70],
        ["CA", 20],
        ["OR", 10],
      ]).text,
    ).toMatch(/^CA had the highest revenue among named states, .* no state comes to \$70\.00/);
  });

  it("writes a label made of digits as it is", () => {
    expect(
      findingOf("revenue by size", [
        ["10115", 7],
        ["80331", 3],
      ]).text,
    ).toMatch(/^Size 10115 had .* size 80331 at/);
  });

  it("tells two products with one name apart", () => {
    const { text, chart } = findingOf("top 3 products by revenue", [
      ["Mug", 1, 9],
      ["Mug", 2, 7],
      ["Cup", 3, 5],
    ]);
    expect(text).toMatch(/^Mug \(product ID 1\) had the highest .* Next is Mug \(product ID 2\) at \$7\.00/);
    expect(chart).toBeNull();
  });

  it("does not take the start of the data for a rise", () => {
    const rows = [
      ["2023-01-01", 40],
      ["2024-01-01", 100],
    ];
    expect(findingOf("revenue by year", rows).text).toBe(
      "Revenue in 2024 came to $100.00, against $40.00 in 2023 (perhaps incomplete).",
    );
  });

  it("says which side of a comparison is missing", () => {
    const said = (row: Cell[]) => findingOf("revenue last month vs the month before", [row]).text;
    expect(said([90, null, null])).toContain("$90.00, with nothing to compare it with a month earlier.");
    expect(said([null, 90, null])).toBe("Nothing is recorded for revenue in Mar 2025, against $90.00 a month earlier.");
  });

  it("names the leader of several lines, overall and in the latest full period", () => {
    const rows = months(10, 20, 5, 1).flatMap(([month, amount]) => [
      [month, "Online", amount],
      [month, "Retail", 6],
    ]);
    const { claims, assumptions } = findingOf("top 2 channels by revenue by month in 2025", rows);
    expect(claims).toEqual([
      expect.stringMatching(/^Online had the highest .* at \$36\.00.* Retail at \$24\.00/),
      expect.stringMatching(/^Retail had the highest revenue in Mar 2025/),
    ]);
    expect(assumptions).toContain("Apr 2025 is not over.");
  });

  it("names the biggest moves, among the members that have both figures", () => {
    const rows = [
      ["Online", 90, 50, 0.8],
      ["Retail", 30, 60, -0.5],
      ["Phone", 20, null, null],
    ];
    expect(findingOf("revenue by channel 2024 vs 2023", rows).claims.slice(1)).toEqual([
      expect.stringMatching(/^The biggest rise .* among the 2 with both figures was for Online: \$40\.00/),
      expect.stringMatching(/^The biggest drop .* was for Retail: \$30\.00/),
    ]);
  });

  it("never sets one currency against another", () => {
    const model = modelOf(`tables:
  payments:
    dimensions: { Country: { sql: country }, Currency: { sql: currency } }
    measures: { Revenue: { agg: sum, sql: amount, currency_column: currency } }`);
    const context = { ...STORE, model, values: new Map() };
    expect(
      findingOf(
        "revenue",
        [
          ["JPY", 15_000],
          ["USD", 300],
        ],
        context,
      ).text,
    ).toBe("Revenue comes to ¥15,000 for JPY and $300.00 for USD.");
    const rows = [
      ["Japan", "JPY", 15_000],
      ["Peru", "USD", 200],
      ["Chile", "USD", 100],
    ];
    expect(findingOf("revenue by country", rows, context)).toMatchObject({
      chart: null,
      claims: [expect.stringMatching(/Japan.*¥15,000/), expect.stringMatching(/^Peru had the highest revenue for USD/)],
    });
  });

  it("ranks nothing around values that are not finite", () => {
    const rows = [
      ["Online", "NaN"],
      ["Retail", "Infinity"],
      ["Phone", 7],
    ];
    expect(findingOf("revenue by channel", rows).text).toBe(
      "Revenue comes to $7.00 for Phone. Revenue for Online and Retail is not a finite number.",
    );
    expect(findingOf("revenue", [["NaN"]]).text).toBe("Revenue is not a finite number.");
  });

  it("gives amounts of both signs, and why they have no shares", () => {
    const { text, chart } = findingOf("share of revenue by channel", [
      ["Online", 125, 25],
      ["Retail", -30, -6],
      ["Phone", -90, -18],
    ]);
    expect(text).toBe(
      "Revenue comes to $125.00 for Online, -$30.00 for Retail and -$90.00 for Phone. There are no shares, as some amounts are positive and others negative.",
    );
    expect(chart).toMatchObject({ type: "bar", y: ["Revenue"], caption: "Revenue by channel" });
  });

  it("gives the total first for one member or another, but not for one against another", () => {
    const rows = [
      ["Germany", 6],
      ["France", 4],
    ];
    expect(findingOf("how many orders from Germany or France", rows).claims[0]).toBe(
      "There are 10 orders for Germany and France in total.",
    );
    expect(findingOf("orders in Germany vs France", rows).text).toMatch(/^Germany had the most/);
  });

  it("calls a count of tallies one of rows, and offers their sum", () => {
    const model = modelOf(
      "tables: { death: { measures: { Deaths: { agg: count }, Killed: { agg: sum, sql: killed } } } }",
    );
    const { text, assumptions } = findingOf("how many deaths are there", [[2]], { ...STORE, model, values: new Map() });
    expect(text).toBe("There are 2 rows of death.");
    expect(assumptions[0]).toContain("For a sum, ask for “killed”.");
  });

  it("is in the team's language, with its caption and assumptions", () => {
    const { text, chart, assumptions } = findingOf("revenue by channel", CHANNELS, STORE, "de");
    expect(text).toMatch(/^Revenue: Der höchste Wert entfällt auf Online mit 600,00\s\$/);
    expect([chart.caption, ...assumptions]).toEqual([
      "Revenue nach Channel",
      "Ohne Zeitangabe wird nichts nach Datum ausgeschlossen.",
    ]);
  });

  it("says what it assumed", () => {
    expect(findingOf("top 3 customers by revenue last month", CHANNELS).assumptions).toEqual([
      "Customers with the same name are counted together.",
    ]);
    expect(findingOf("only Germany", [[5]], threadOf(["revenue in 2024"])).assumptions[0]).toBe(
      "Read as a follow-up: Revenue where country is Germany in 2024.",
    );
  });
});

describe("a chart", () => {
  const year = Array.from({ length: 9 }, (_, at) => [`2024-0${at + 1}-01`, at + 1]);
  it.each<[string, Cell[][], object | null]>([
    ["revenue", [[5]], null],
    [
      "revenue by channel last month",
      CHANNELS,
      { type: "bar", x: "Channel", y: ["Revenue"], caption: "Revenue by channel in Mar 2025" },
    ],
    ["revenue by channel as a table", CHANNELS, null],
    ["revenue by channel as a pie chart", CHANNELS, { type: "pie" }],
    ["average rating by channel as a pie chart", CHANNELS, { type: "bar" }],
    [
      "share of revenue by channel",
      [
        ["Online", 6, 0.6],
        ["Retail", 4, 0.4],
      ],
      { type: "pie" },
    ],
    ["monthly revenue in 2024", year, { type: "line", x: "Month" }],
    ["monthly revenue in 2025", months(1, 2, 3), { type: "bar" }],
    [
      "monthly revenue by channel in 2024",
      year.flatMap(([month = null, amount = null]) => [
        [month, "Online", amount],
        [month, "Retail", 3],
      ]),
      { type: "line", series: "Channel" },
    ],
    [
      "revenue by country and channel",
      [
        ["US", "Online", 3],
        ["IT", "Retail", 2],
        ["France", "Online", 1],
      ],
      { type: "stacked-bar", x: "Country", series: "Channel" },
    ],
    [
      "revenue by channel 2024 vs 2023",
      [
        ["Online", 6, 3, 1],
        ["Retail", 4, 4, 0],
      ],
      { y: ["Revenue", "Previous revenue"] },
    ],
    ["revenue by customer", Array.from({ length: 500 }, (_, at) => [`Customer ${at}`, 500 - at]), null],
  ])("for %j", (question, rows, chart) => {
    expect(findingOf(question, rows)).toMatchObject({ chart });
  });
});

describe("whatever the result", () => {
  const others = [
    "revenue for {odd} by country",
    "revenue and orders by channel",
    "monthly revenue and late rate",
    "late rate by country last month vs the month before",
    "top 3 products by revenue by month",
    "bottom 3 weeks by orders",
    "orders by weekday and channel",
    "weekly orders since March 2025",
  ];
  const questions = [...Object.values(READ).map(([first = ""]) => first), ...others];

  it.each(questions)("the chart and every fact stand in the finding for %j", (question) => {
    const { reading, planned } = plan(question);
    const numRuns = reading.groups.length > 0 || reading.time ? 12 : 3;
    fc.assert(
      fc.property(awkwardResults(reading, planned, STORE.now), (result) => {
        const { claims, assumptions } = shown(question, reading, { result, shape: planned.shape }, STORE);
        expect(claims.length).toBeGreaterThan(0);
        expect(assumptions.length).toBeLessThanOrEqual(8);
      }),
      { seed: 4, numRuns, endOnFailure: true },
    );
  });
});
