import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { checkChart } from "../../charts/check-chart.ts";
import { startFootnote } from "../support/in-process.ts";
import { BAR, claim, present, query, read, report, REVENUE_SPEC, REVENUE_SQL, SHOP_MODEL } from "../support/shop.ts";

const options = { files: { "shop.model.yml": SHOP_MODEL }, shop: { semantic: "shop.model.yml" } };
let footnote;
beforeAll(
  async () =>
    void (footnote = await startFootnote({ ...options, recordRequests: true, settings: { plainQuestions: false } })),
);
afterAll(() => footnote.close());

const RANK = { kind: "rank", result: "r1", column: "revenue" };
const LED = "USA had the highest revenue, at 523.06, or 60.4% of the total of 866.62.";
const facts = (fact: object, more = {}) => ({ name: "compose_report", input: { facts: [fact], ...more } });
const afterReading = (...reports: object[]) => [
  [read(REVENUE_SQL)],
  [present(), reports[0]],
  ...reports.slice(1).map((each) => [each]),
];

describe("a report", () => {
  it("is the server's sentences, with the model's comment and assumptions marked as its own", async () => {
    const more = { comment: "The USA leans on two customers.", assumptions: ["Refunds are not taken off."] };
    const run = await footnote.ask("Who leads?", afterReading(facts(RANK, more)));
    expect(run).toMatchObject({ status: "answered", comment: more.comment });
    expect(run.claims).toEqual([{ text: LED, evidence: ["r1"], checked: true }]);
    expect(run.text).toContain(`${LED} [1]\n\nComment (unchecked): ${more.comment}\n`);
    expect(run.text).toContain("· Revenue: sum of total · Assumed: Refunds are not taken off ·");
  });

  it("is offered as facts alone, and still accepted as claims, whose wording is marked", async () => {
    const run = await footnote.ask("Who leads?", afterReading(report(claim("France led with {revenue[USA]}."))));
    expect(run.claims).toEqual([{ text: "France led with 523.06.", evidence: ["r1"], checked: false }]);
    expect(run.text).toContain("· unchecked wording ·");
    const tool = footnote.model.requests[0].body.tools.find(({ name }) => name === "compose_report");
    expect(JSON.stringify(tool)).not.toMatch(/claims|\$ref/);
  });

  it("withholds a fact that fails twice, and keeps the others", async () => {
    const mixed = { name: "compose_report", input: { facts: [RANK, { ...RANK, kind: "value" }] } };
    const run = await footnote.ask("Who leads?", afterReading(mixed, mixed));
    expect(run.replies[2]).toContain('Fact 2: That is 3 rows of r1, not one. Narrow "where" by country');
    expect(run).toMatchObject({ status: "answered", withheld: 1, claims: [{ text: LED }] });
  });

  it.each([
    ["date_trunc('month', placed_on::timestamptz)", /^Feb 20\d\d +\d/m],
    ["total > 100", /[Ll]arge ‘(?:yes|no)’ /],
  ])("names a group of ad-hoc SQL by %s in words", async (group, said) => {
    const sql = `select ${group} as is_large, count(*) as orders from orders group by 1`;
    const run = await footnote.ask("How many?", [[read(sql)], [present("r1"), facts({ ...RANK, column: "orders" })]]);
    expect(run.text).toMatch(said);
  });

  it("gives a definition with no read", async () => {
    const run = await footnote.ask("What do we mean by sales?", [[facts({ kind: "definition", name: "sales" })]]);
    expect(run).toMatchObject({
      status: "answered",
      claims: [
        { text: expect.stringMatching(/^Revenue is defined as: sum of total/) },
        { text: expect.stringMatching(/by customer, country/) },
      ],
    });
  });

  it("refuses a tag that names no language", async () => {
    const run = await footnote.ask("Who leads?", afterReading(facts(RANK, { language: "German!" }), facts(RANK)));
    expect(run.replies[2]).toContain("language: must be a BCP 47 language tag");
  });
});

describe("the model's own words", () => {
  it.each(["The USA made 523.06.", "Die USA machten ٥٢٣.", "It is up ½.", "Over 60% is one country."])(
    "lose a comment that keeps its numeral, and the facts stand: %s",
    async (comment) => {
      const run = await footnote.ask("Who leads?", afterReading(facts(RANK, { comment }), facts(RANK, { comment })));
      expect(run).toMatchObject({
        codes: [null, null, "FIGURE_NOT_IN_EVIDENCE", null],
        comment: null,
        notices: [],
        claims: [{ text: LED }],
      });
    },
  );

  const monthly = `select date_trunc('month', placed_on)::date as month, sum(total * 1.10) as revenue, percentile_cont(0.9) within group (order by total) as p90
    from orders where total > 15 group by 1`;
  it.each([
    [{ comment: "March 2025 closed Q1 well." }, {}, [null, null]],
    [{ comment: "Orders over 15 did well." }, {}, [null, "FIGURE_NOT_IN_EVIDENCE"]],
    [{ assumptions: ["EUR is converted at 1.10 USD.", "p90 is what 90% stay under."] }, {}, [null, null]],
    [{ assumptions: ["January was 342.45."] }, {}, [null, "FIGURE_NOT_IN_EVIDENCE"]],
    [{}, { caption: "Orders over 15, the top 7 months of 2025" }, [null, null]],
    [{}, { caption: "Revenue of 342.45 in January" }, ["FIGURE_NOT_IN_EVIDENCE", "ANSWER_NOT_PRESENTED"]],
  ])("may repeat only the numerals that their kind allows: %j %j", async (more, chart, codes) => {
    const calls = [present("r1", { ...BAR, x: "month", ...chart }), facts(RANK, more)];
    const run = await footnote.ask("What were our top 7 months?", [[read(monthly)], calls, [facts(RANK)]]);
    expect(run.codes.slice(1, 3)).toEqual(codes);
  });

  it("label and format the columns of its own SQL, for sentences, tables and charts", async () => {
    const sql = "select name, id * 1800 as w, round(100.0 * id / 8, 1) as pct from customers where id < 3";
    const columns = [
      { name: "w", label: "Wartezeit", format: "duration" },
      { name: "pct", label: "Quote von 99", format: "percent" },
    ];
    const chart = { type: "bar", x: "name", y: ["pct"], caption: "Quote" };
    const calls = [present("r1", chart), facts({ ...RANK, column: "w" }, { language: "de" })];
    const run = await footnote.ask("Wer wartet?", [[{ name: "run_read_query", input: { sql, columns } }], calls]);
    expect(run.replies[0]).toContain('The label "Quote von 99" was dropped');
    expect(run.claims[0].text).toMatch(/^Wartezeit .*: Der höchste Wert entfällt auf Birch Supply mit 1 h\.$/);
    expect(run.text).toMatch(/Wartezeit.*\n.*\nAlder Works +30 min +12,5\s%/);
    expect(checkChart(chart, run.stored.state.results.get("r1").result, "de").value.alt).toMatch(
      /Alder Works: 12,5\s%/,
    );
  });
});

it("shows a year that is a number as a year, in the table and the chart", async () => {
  const sql =
    "select extract(year from placed_on)::int - id % 2 as jahr, sum(total) as umsatz from orders group by 1 order by 1";
  const first = { name: "run_read_query", input: { sql, columns: [{ name: "umsatz", format: "currency" }] } };
  const chart = { type: "bar", x: "jahr", y: ["umsatz"], caption: "Umsatz" };
  const run = await footnote.ask("Umsatz?", [
    [first],
    [present("r1", chart), facts({ kind: "change", column: "umsatz" }, { language: "de" })],
  ]);
  expect(run.text).toMatch(/von 413,68 im Jahr 2024 auf 452,94 im Jahr 2025[^]*\n *2024 +413,68\n/);
  expect(checkChart(chart, run.stored.state.results.get("r1").result, "de").value.alt).toContain(
    "2024: 413,68; 2025: 452,94",
  );
});

describe("a report that comes with its read", () => {
  const blind = (spec: object, fact: object = RANK) => [
    query(spec),
    present(),
    facts(fact, { comment: "A fine lead." }),
  ];

  it("costs one model call, and loses the comment that was written blind", async () => {
    const run = await footnote.ask("Who leads?", [blind(REVENUE_SPEC)]);
    expect(run).toMatchObject({ status: "answered", comment: null, usage: { modelCalls: 1 } });
    expect(run.claims[0].text).toBe("USA had the highest revenue, at $523.06, or 60.4% of the total of $866.62.");
  });

  it("does not use up the run's refusals on reads that failed", async () => {
    const attempt = (field: string, result: string) => [
      query({ projections: [{ field: "Country" }, { field }] }),
      present(result),
      facts({ ...RANK, result }),
    ];
    const run = await footnote.ask("Who leads?", [
      attempt("Profit", "r1"),
      attempt("Margin", "r2"),
      attempt("Revenue", "r3"),
    ]);
    expect(run).toMatchObject({ status: "answered", withheld: 0, usage: { modelCalls: 3 } });
  });

  const filtered = (field: string, predicate: string, value: string, projections = REVENUE_SPEC.projections) => ({
    projections,
    filters: [{ field, predicate, value }],
  });
  it.each([
    ["is empty", blind(filtered("Order Date", "in_period", "2019"), { kind: "none", result: "r1" })],
    ["is null", blind(filtered("Order Date", "in_period", "2019", [{ field: "Revenue" }]), { ...RANK, kind: "value" })],
    [
      "has a warning",
      blind({ ...REVENUE_SPEC, filters: [{ field: "Country", predicate: "in_list", value: ["USA", "Germny"] }] }),
    ],
    ["has a correction", blind({ projections: [{ field: "Country" }, { field: "Revenu" }] })],
    ["does not fit a fact", blind(REVENUE_SPEC, { ...RANK, kind: "value", where: { Country: "Peru" } })],
  ])("is handed back where the result %s, and another may then be presented", async (_, first) => {
    const second = [present("r2"), facts({ ...RANK, result: "r2" }, { comment: "A fine lead." })];
    const run = await footnote.ask("Who leads?", [first, [query(REVENUE_SPEC)], second]);
    expect(run.codes).toEqual([null, null, "RESULT_UNSEEN", null, null, null]);
    expect(run).toMatchObject({
      status: "answered",
      comment: "A fine lead.",
      answer: { result: "r2" },
      moreAnswers: [],
    });
  });
});

describe("a query that finds nothing", () => {
  const ask = (where: string) =>
    footnote.ask("Any?", [
      [read(`select name from customers where ${where}`)],
      [present(), facts({ kind: "none", result: "r1" })],
    ]);

  it("reads as an answer where its filter values exist, under the released status", async () => {
    const run = await ask("country = 'France' and phone is not null");
    expect(run).toMatchObject({ status: "unanswered", shortfalls: ["empty-evidence"], notices: [] });
    expect(run.claims[0].text).toBe("There are no customers for France with any phone.");
  });

  it("warns of a value that no row has", async () => {
    const run = await ask("country = 'Frankreich'");
    expect(run.notices).toEqual([
      "No row of customers has “Frankreich” as its country, so it may be spelled another way.",
    ]);
  });
});

it("follows the settings: their language by default, and no comment", async () => {
  const own = await startFootnote({ ...options, settings: { language: "fr", comments: false, plainQuestions: false } });
  const run = await own
    .ask("Qui mène ?", afterReading(facts(RANK, { comment: "Les USA font 523." })))
    .finally(own.close);
  expect(run).toMatchObject({ codes: [null, null, null], comment: null });
  expect(run.claims[0].text).toContain("la valeur la plus élevée revient à USA, avec 523,06");
});
