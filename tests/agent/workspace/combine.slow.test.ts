import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { saveAnswer } from "../../../src/kinds/saved/save-answer.ts";
import { workMessage } from "../../../src/kinds/question/work-message.ts";
import { withoutQuotes } from "../../../src/oversight/audit-facts.ts";
import { renderForTerminal } from "../../../src/platforms/terminal/render.ts";
import { admit } from "../../../src/runs/admission/admit.ts";
import { asked, deepScript, plan, RANK } from "../../kinds/deep/script.ts";
import { startFootnote, startInProcess } from "../../support/in-process.ts";
import { GROUPS, POLICED_SHOP } from "../../support/policed-shop.ts";
import { createShop } from "../../support/shop.ts";
import { answering, combine, fields, GIVE_UP, monthOf, query, read } from "./script.ts";

const ADMIN = { as: "U0ADMIN" };
const EMEA = { as: "U0EMEA" };
const BY_MONTH = fields("Customer", monthOf("Order Date"), "Revenue");
const ONLY_EMEA = "delete from orders where customer_id < 3; delete from customers where id < 3;";

let footnote, filtered;
beforeAll(async () => {
  filtered = await createShop(POLICED_SHOP.sql + ONLY_EMEA);
  footnote = await startFootnote({
    ...POLICED_SHOP,
    shop: { ...POLICED_SHOP.shop, default: true, cleared: ["cleared"] },
    settings: {
      ...POLICED_SHOP.settings,
      groups: { ...GROUPS, admins: { admin: true, members: ["U0ADMIN", "U0BOSS"] } },
      sources: {
        filtered: { url: filtered.readerUrl, semantic: "shop.model.yml", groups: ["admins"], approvers: "admins" },
      },
    },
  });
});
afterAll(() => footnote.close().then(filtered.drop));

/** The replies to calls that lead to no answer. */
const trying = (calls: object[], options: object = ADMIN) => footnote.ask("Try this", [calls, GIVE_UP], options);

describe("an asker under a policy", () => {
  it("gets from any combination what an admin gets on a copy that holds only their rows", async () => {
    const input = fc.record({
      by: fc.constantFrom("Customer", "Country", monthOf("Order Date"), "Order Date"),
      measure: fc.constantFrom("Revenue", "Orders"),
      filters: fc.subarray([
        { field: "Order Date", predicate: "greater_than", value: "2025-01-31" },
        { field: "Country", predicate: "does_not_equal", value: "France" },
        { field: "Customer", predicate: "top_n", value: 1, top_n_measure: "Revenue" },
      ]),
      stage: fc.boolean(),
    });
    const statements = [
      "select a.k, a.v, b.v as w from r1 a full join r2 b on a.k::text = b.k::text order by all",
      "select k, v / (select sum(v) from r2) as share, rank() over (order by v) as place from r1 order by all",
      "select count(*) as n, sum(v) as total, max(k) as last from (select k::text as k, v from r1 union all select k::text, v from r2)",
      "select k from r1 where v >= (select min(v) from r2) order by all",
    ];
    const call = ({ by, measure, filters, stage }) => {
      const key = { ...(typeof by === "string" ? { field: by } : by), alias: "k" };
      return query({ ...fields(key, { field: measure, alias: "v" }), filters }, { stage });
    };
    // A database is made for each statement, so these go as one.
    const all = statements.map((sql, at) => `select ${at} as n, t::text as row from (${sql}) t`).join(" union all ");
    let differences = 0;
    await fc.assert(
      fc.asyncProperty(input, input, async (first, second) => {
        const combined = async (options: object) => {
          const run = await trying([call(first), call(second), combine(`${all} order by all`)], options);
          expect(run.codes).toEqual(Array(4).fill(null));
          return run.stored.state.results.get("r3").result.rows;
        };
        const restricted = await combined(EMEA);
        expect(restricted).toEqual(await combined({ ...ADMIN, source: "filtered" }));
        if (differences === 0 && JSON.stringify(restricted) !== JSON.stringify(await combined(ADMIN))) differences++;
      }),
      { seed: 21, numRuns: 25 },
    );
    expect(differences).toBe(1);
  });

  it("has SQL here and not on the source, sees masks kept, and is answered privately", async () => {
    const run = await footnote.ask(
      "Phones?",
      answering([query(fields("Customer", "Phone"), { stage: true }), combine("from r1 select * order by 1")]),
      EMEA,
    );
    expect(footnote.model.requests[0].tools.map(({ name }) => name)).not.toContain("run_read_query");
    expect(run).toMatchObject({ audience: "asker", basis: "sql" });
    expect(JSON.stringify(run.stored.state.events)).not.toContain("555-");
  });
});

describe("a combined result", () => {
  it("keeps money exact and its inputs' formats, scope and warnings, and shows the work behind it", async () => {
    const filters = [
      { field: "Order Date", predicate: "in_period", value: "2025" },
      { field: "Country", predicate: "in_list", value: ["USA", "Germny"] },
    ];
    const run = await footnote.ask(
      "Best month of each?",
      answering(
        [
          query({ ...BY_MONTH, filters }, { stage: true }),
          combine(`select "Customer", max("Revenue") as "Revenue" from r1 group by 1 order by 1`),
        ],
        { kind: "rank", column: "Revenue", end: "highest" },
      ),
      ADMIN,
    );
    expect(run.answer.rows).toEqual([
      ["Alder Works", "120.50"],
      ["Birch Supply", "112.50"],
    ]);
    expect(run.claims[0].text).toMatch(/Alder Works.* for USA.* in 2025.*\$120\.50/);
    expect(run.text).toMatch(/Germny.*Germany.*2 rows from orders and customers.*shop · ad-hoc SQL/s);
    expect(run.replies[0]).toContain('r1 (5 rows, staged): "Customer" string, "Month" date, "Revenue" number');
    expect(run.replies[0]).not.toContain("Alder");
    const work = (visibility) => renderForTerminal(workMessage(run.stored, visibility));
    expect(work("all")).toMatch(/max\("Revenue"\).*r1 is 5 rows from orders and customers.*SUM\("orders"/s);
    expect(work("message")).not.toMatch(/select/i);
  });

  it.each([
    ["an input's", BY_MONTH, `"Month"`],
    ["one that it makes", fields("Order Date", "Revenue"), `date_trunc('month', "Order Date")`],
  ])("marks a month that is not over: %s", async (_name, spec, month) => {
    footnote.clock.aheadMs = Date.parse("2025-03-16T10:00:00Z") - Date.now();
    onTestFinished(() => void (footnote.clock.aheadMs = 0));
    const calls = [
      query(spec, { stage: true }),
      combine(`select ${month} as month, sum("Revenue") as total from r1 group by 1`),
    ];
    const run = await footnote.ask("Trend?", answering(calls, { kind: "series", column: "total" }), ADMIN);
    expect(run.claims[0].text).toMatch(/Feb 2025 \(the latest full month\).* Mar 2025 is not over/);
  });

  it("passes every kind of cell through unchanged", async () => {
    const sql = `select * from (values
      (9007199254740993, 12345678901234567890.12, 0.1::float8, 'it''s "é" 😀', true, date '2025-03-30', timestamp '2025-03-30 02:30:00.5', timestamptz '2025-03-30 02:30:00Z', null::int),
      (-1, 0.10, 1e300, '', false, null, null, null, null)) as t(id, "A b", f, t, b, d, ts, tz, nothing)`;
    const { stored } = await trying([read(sql), combine("select * from r1")]);
    const [before, after] = [...stored.state.results.values()].map(({ result: { columns, types, rows } }) => ({
      columns,
      types,
      rows,
    }));
    expect(after).toEqual(before);
  });

  it.each([
    "select x from r1",
    "select sum(x) as x from main.r1",
    "with r1 as (select * from r1) select x from r1",
    "from r1 select x",
    "select * replace (777 as n) from (select n from r1)",
    "select 777 as x from r1",
    "select n + 777 as x from r1",
  ])("is no evidence for a typed number: %s", async (sql) => {
    const run = await footnote.ask(
      "How many?",
      answering([read("select count(*) as n, 777 as x from orders"), combine(sql), combine("select * from r2")], {
        kind: "value",
      }),
      ADMIN,
    );
    expect(run.codes.slice(0, 4)).toEqual([null, null, null, "FIGURE_NOT_IN_EVIDENCE"]);
    expect(run.claims).toEqual([]);
  });

  it("is evidence for what DuckDB's own forms pass on from the data", async () => {
    const sql = `from r1 semi join r2 using ("Country") select r1."Revenue" * 2 as a, a / 4 as b qualify rank() over (order by a) = 1`;
    const calls = [query(fields("Country", "Revenue")), query(fields("Country")), combine(sql), combine("from r3")];
    const run = await footnote.ask("How much?", answering(calls, { kind: "value", column: "b" }), ADMIN);
    expect(run.claims[0].text).toContain("19.8");
    expect(run.text).not.toContain("written into the query");
  });

  it("is not taken for the whole where an input was cut, and doubts a sum of what does not add up", async () => {
    const top = { ...fields("Customer", { field: "Revenue", order_by: "desc" }), limit: 2 };
    const share = { kind: "share", column: "Revenue", row: { Customer: "Cedar GmbH" } };
    const cut = await footnote.ask("Share?", answering([query(top), combine("select * from r1")], share), ADMIN);
    expect(cut.replies.join()).toContain("A limit cut r2");

    const each = { ...fields("Country"), calculations: [{ alias: "Each", sql: "[Revenue] / [Orders]" }] };
    const summed = await trying([
      query(each),
      combine(`select sum("Each") from r1`),
      combine(`select "Country", sum(r1."Each") from r1 group by 1`),
    ]);
    expect(summed.replies[1]).toContain("Each was added up across Country");
    expect(summed.replies[2]).not.toContain("added up");
  });
});

describe("an attached file", () => {
  const attachments = [
    { name: "Goals 2025.csv", data: Buffer.from("Country;Goal\nUSA;500,50\nGermany;400,00\nTotal;900,50\n") },
  ];
  const gap = (revenue: object) => [
    query(revenue),
    combine(
      `select "Country", sum("Revenue") - sum("Goal") as gap from r1 join goals_2025 using ("Country") group by 1 order by 1`,
    ),
  ];

  it("is joined to a result, and the answer says what was assumed and why it cannot be pinned", async () => {
    const script = answering(gap(fields("Country", "Revenue")), { kind: "rank", column: "gap", end: "highest" });
    const run = await footnote.ask("Against these goals?", script, { ...ADMIN, attachments, thread: "file" });
    expect(footnote.model.requests[0].firstUserText).toMatch(
      /goals_2025 \(2 rows, from the file Goals 2025.csv\): "Country" string, "Goal" number/,
    );
    expect(run.answer.rows).toEqual([
      ["Germany", "-96.04"],
      ["USA", "22.56"],
    ]);
    expect(run.text).toMatch(/Goals 2025.csv: .*Total/);
    expect(run.text).not.toContain("overstated");
    expect(saveAnswer(run.stored, { id: "U0ADMIN" }, footnote.services).message).toContain("it uses Goals 2025.csv");

    const others = await trying([combine("from goals_2025")], { as: "U0BOSS", thread: "file" });
    expect(others.codes[0]).toBe("RESULT_UNKNOWN");
    const own = await footnote.ask("The goals?", answering([combine("from goals_2025")]), { ...ADMIN, thread: "file" });
    expect(own).toMatchObject({ status: "answered", audience: "asker" });
  });

  it("carries a warning where a join repeats its rows", async () => {
    const run = await trying(gap(fields("Country", "Customer", "Revenue")), { ...ADMIN, attachments });
    expect(run.replies[1]).toMatch(/The sum of goal may be overstated.* row of the result from orders/i);
    expect(run.replies[1]).not.toMatch(/sum of revenue/i);
  });
});

describe("the workspace", () => {
  it("is rebuilt from the ledger by the worker that takes a run over", async () => {
    const own = await startFootnote({ ...POLICED_SHOP, workers: false });
    onTestFinished(() => own.close());
    const first = await startInProcess(own);
    const staged = [query(BY_MONTH, { stage: true })];
    own.model.setScript([staged, { hang: true }]);
    const { runId } = await admit(own.question("Total?", EMEA), own.services);
    await expect.poll(() => own.model.requests).toHaveLength(2);
    await first.stop();
    await own.shop.query("delete from orders");
    own.model.setScript([staged, [combine(`select sum("Revenue") from r1`)], GIVE_UP]);
    own.work();
    expect((await own.ended(runId)).replies[1]).toContain('["343.56"]');
  });

  it("holds results alone, and says what to do instead", async () => {
    const run = await trying([
      query(BY_MONTH, { stage: true }),
      { name: "present_answer", input: { result: "r1" } },
      combine("select * from orders"),
      combine("select * from r1, r9"),
      combine("select * from r1, read_csv('footnote.yml')"),
      combine("drop table r1"),
      combine("select * from r1, range(5000)"),
      combine("select nothing from r1"),
    ]);
    expect(run.codes.slice(1, -1)).toEqual([
      "RESULT_UNKNOWN",
      "RESULT_UNKNOWN",
      "RESULT_UNKNOWN",
      "SQL_FORBIDDEN_FUNCTION",
      "SQL_NOT_A_READ",
      "TOO_MANY_ROWS",
      "DATABASE_ERROR",
    ]);
    expect(run.replies[1]).toContain("r1 is staged");
    expect(run.replies[2]).toContain("The workspace holds r1.");
  });

  it("stages up to 100,000 rows, and no more than usual from a source with approvers", async () => {
    const series = (rows: number, more = {}) =>
      read(`select n from generate_series(1, ${rows}) n`, { stage: true, ...more });
    const run = await trying([
      series(100_000),
      combine("select count(*), sum(n) from r1"),
      series(100_001),
      series(5_001, { source: "filtered" }),
    ]);
    expect(run.replies[1]).toContain("[100000,5000050000]");
    expect(run.codes.slice(2, 4)).toEqual(["TOO_MANY_ROWS", "TOO_MANY_ROWS"]);
    expect(run.replies[3]).toContain("has approvers");
  });

  it("keeps staged rows for their asker's follow-ups alone, even where the answer was for everyone", async () => {
    const place = {
      platform: "cli",
      workspace: "local",
      channel: "cleared",
      thread: "t",
      direct: false,
      shared: false,
    };
    const total = combine(`select sum("Revenue") as revenue from r1`);
    const first = await footnote.ask(
      "Total?",
      answering([query(BY_MONTH, { stage: true }), total], { kind: "value" }),
      { ...ADMIN, place },
    );
    expect(first.audience).toBe("thread");

    const codesFor = async (options: object) =>
      (await trying([total, combine("select * from r2")], { ...options, place })).codes.slice(0, 2);
    expect(await codesFor({ as: "U0BOSS" })).toEqual(["RESULT_UNKNOWN", null]);
    expect(await codesFor(EMEA)).toEqual(["RESULT_UNKNOWN", "RESULT_UNKNOWN"]);
    const fewerRights = { admin: false, groups: ["emea"], values: { country: ["USA"] } };
    expect(await codesFor({ ...ADMIN, cap: fewerRights })).toEqual(["RESULT_UNKNOWN", "RESULT_UNKNOWN"]);
    expect(footnote.model.requests[0].firstUserText).not.toContain("staged");

    const own = await footnote.ask("Again?", answering([total], { kind: "value" }), { ...ADMIN, place });
    expect(footnote.model.requests[0].firstUserText).toContain("r1 (10 rows, staged)");
    expect(own.text).toMatch(/866\.62.*1 row from orders and customers, read \d/s);
  });

  it("is shared by a deep run's steps, with what the thread had", async () => {
    const thread = "deep";
    await footnote.ask("Holidays?", answering([query(fields("Holidays"))]), { ...EMEA, thread });
    const say = (result: string) => [{ name: "compose_report", input: { facts: [{ kind: "value", result }] } }];
    const turns = {
      s1: [[query(BY_MONTH, { stage: true }), query(fields("Orders"))], say("r3")],
      s2: [[combine(`select max("Revenue") / max("Holidays") as each from s1.r2, r1`)], say("r2")],
    };
    const run = await footnote.ask(
      "deep: look into it",
      deepScript({
        plan: () => plan(RANK, { ...RANK, id: "s2", goal: "Go on from there", dependsOn: ["s1"] }),
        step: ({ step, turn }) => turns[step][turn] ?? GIVE_UP,
        report: () => [{ name: "present_answer", input: { result: "s2.r2" } }, ...say("s2.r2")],
      }),
      { ...EMEA, thread },
    );
    expect(run).toMatchObject({ status: "answered", audience: "asker", answer: { rows: [[50.66]] } });
    const second = footnote.model.requests.map(asked).find(({ step }) => step === "s2");
    expect(second.firstUserText).toMatch(/^r1 \(1 row\).*^s1\.r2 \(5 rows, staged\)/ms);
  });
});

it("loses what it repeats of its inputs when their run is erased", async () => {
  const thread = "erased";
  const german = { ...fields("Revenue"), filters: [{ field: "Customer", predicate: "equals", value: "Cedar GmbH" }] };
  await footnote.ask("Revenue?", answering([query(german)]), { ...ADMIN, thread });
  const { events } = (await trying([combine("from r1")], { ...ADMIN, thread })).stored.state;
  expect(JSON.stringify(events.filter(({ type }) => type === "tool-replied"))).toContain("Cedar");
  expect(JSON.stringify(events.map((event) => withoutQuotes(event, new Set(["r1"]))))).not.toContain("Cedar");
});
