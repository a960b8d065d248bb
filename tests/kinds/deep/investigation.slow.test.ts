import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { render } from "../../../src/platforms/mcp/render.ts";
import { planOf } from "../../../src/agent/deep/plan-state.ts";
import { eventsOf } from "../../../src/agent/run-state.ts";
import { usageMessage } from "../../../src/intake/usage.ts";
import { startFootnote } from "../../support/in-process.ts";
import { BAR, claim, firstResultOf, present, read, report, REVENUE_SQL } from "../../support/shop.ts";
import { asked, customersIn, deepScript, EACH, judge, LEADER, plan, QUESTION, RANK } from "./script.ts";

let footnote: Awaited<ReturnType<typeof startFootnote>>;

// One worker slot and one unfinished question: a parent that held either would starve its own steps.
beforeAll(async () => {
  footnote = await startFootnote({ settings: { worker: { concurrency: 1 }, budget: { waitingQuestions: 1 } } });
});
afterEach(() => {
  const violations = footnote.model.violations.splice(0);
  if (violations.length > 0) throw new Error(violations.join("\n"));
});
afterAll(() => footnote.close());

const ask = (stages = {}, options = {}) => footnote.ask(QUESTION, deepScript(stages), options);
const requests = (stage: string, step?: string) =>
  footnote.model.requests.map(asked).filter((request) => request.stage === stage && (!step || request.step === step));
const outcomes = ({ steps }) => Object.fromEntries(steps.map(({ id, outcome }) => [id, outcome]));
const alone = () => plan(RANK);
const decline = (message: string) => [{ name: "decline", input: { reason: "not_in_data", message } }];

describe("a deep run", () => {
  it("plans, maps, verifies and reports, and counts as one question that paid for each call once", async () => {
    const run = await ask({}, { as: "U0ONCE" });
    expect(run).toMatchObject({ status: "answered", workflow: "deep", verdict: "deep/1", partial: false, notices: [] });
    expect(outcomes(run)).toEqual({
      s1: "verified",
      "s2-usa": "verified",
      "s2-germany": "verified",
      "s2-france": "verified",
    });
    expect(run.claims).toMatchObject([
      claim("USA led with 523.06.", "s1.r1"),
      claim("Alder Works led with 300.56.", "s2-usa.r1"),
      claim("Cedar GmbH led with 303.96.", "s2-germany.r1"),
      claim("Dune SARL led with 39.60.", "s2-france.r1"),
    ]);
    expect(run.text).toContain("USA: Alder Works led with 300.56. [2]");
    expect(run.usage).toMatchObject({ modelCalls: footnote.model.requests.length, statements: 4 });
    expect(new Set(requests("step").map(({ system, tools }) => JSON.stringify([system, tools]))).size).toBe(1);

    const paid = "select sum(spent_usd) as usd from footnote.runs where asker ~ 'U0ONCE'";
    expect((await footnote.ledger.query(paid)).rows[0].usd).toBeCloseTo(run.usage.costUsd, 6);
    const { place, asker } = run.stored.run.command;
    expect((await usageMessage(place, asker, footnote.services)).summary).toMatch(/on 1 question$/);
  });

  it("is reached by a switch, and is woken more often than a run may crash", async () => {
    const chain = [1, 2, 3, 4].map((n) => ({ ...RANK, id: `s${n}`, dependsOn: n > 1 ? [`s${n - 1}`] : [] }));
    const deep = deepScript({ plan: () => plan(...chain) });
    const switching = [{ name: "switch_workflow", input: { workflow: "deep" } }];
    const run = await footnote.ask("Look into it all", (request) => (asked(request).stage ? deep(request) : switching));
    expect(run).toMatchObject({ status: "answered", workflow: "deep" });
    expect(eventsOf(run.stored.state, "started").length).toBeGreaterThan(4);
    expect(requests("step", "s4")[0].firstUserText).toContain("USA led with 523.06. [s3.r1]");
  });

  it("can be followed up, and uses no result name twice in a thread", async () => {
    const thread = "again";
    await ask({ plan: alone }, { thread });
    const second = await ask({ plan: alone }, { thread });
    expect(Object.keys(second.results)).toEqual(["s1.r2"]);
    const followUp = await footnote.ask(
      "And Germany?",
      [[present("s1.r1"), report(claim("Germany had 303.96.", "s1.r1"))]],
      { thread },
    );
    expect(followUp.status).toBe("answered");
    expect(firstResultOf(footnote.model.requests[0])).toBe("r3");
    expect(footnote.model.requests[0].firstUserText.match(/kind="earlier"/g)).toHaveLength(2);
  });
});

describe("the plan", () => {
  it("is shown back once if it is invalid, then repaired on the record", async () => {
    const steps = [
      { ...RANK, dependsOn: ["s2"] },
      { ...RANK, id: "s2", dependsOn: ["s1", "s9"] },
      { ...RANK, id: "s3", goal: "Look at sales in Bavaria" },
      { ...RANK, id: "s4", goal: "Summarise the findings", dependsOn: ["s2"] },
    ];
    const run = await ask({ plan: () => plan(...steps) });
    expect(requests("plan")).toHaveLength(2);
    expect(requests("plan")[1].toolReplies[0]).toMatch(/^PLAN_INVALID[^]*"s9"[^]*cycle[^]*Bavaria/);
    expect(planOf(run.stored.state).repairs).toHaveLength(4);
    expect(outcomes(run)).toEqual({ s1: "verified", s2: "verified" });
    expect(run.notices).toEqual(["Partial: I dropped 1 planned step that broke the rules for a plan."]);
  });

  it("never shows a goal with a figure that nothing has checked", async () => {
    const run = await ask({ plan: () => plan({ ...RANK, goal: "Explain why revenue was 9,876.50" }) });
    expect(run.steps).toMatchObject([{ goal: "Step 1", outcome: "verified" }]);
  });

  it("is shown an assumption that fails the figure check, so that a stand-in is not lost unsaid", async () => {
    const lines = ["I used the 37 regions in place of shops.", "I used regions in place of shops."];
    const assuming = ({ turn }) => [{ name: "write_plan", input: { steps: [RANK], assumptions: [lines[turn]] } }];
    await ask({ plan: assuming });
    expect(requests("report")[0].firstUserText).toContain(lines[1]);
  });

  it("may be declined, and then no step is sent out", async () => {
    const run = await ask({ plan: () => decline("There is nothing on staff.") });
    expect(run).toMatchObject({ status: "declined", message: "There is nothing on staff.", steps: [] });
  });
});

describe("a map", () => {
  it("takes each value once, and says what it left out", async () => {
    const everyOrder = "select c.country, o.total from orders o join customers c on c.id = o.customer_id order by o.id";
    const run = await ask({
      plan: () => plan(RANK, { ...EACH, forEach: { ...EACH.forEach, most: 2 } }),
      step: ({ step, turn }) =>
        step === "s1" ? [[read(everyOrder)], [report(claim("These are the orders.", "s1.r1"))]][turn] : undefined,
      report: () => [report(claim(LEADER, "s2-usa.r1"))],
    });
    expect(Object.keys(outcomes(run))).toEqual(["s1", "s2-usa", "s2-germany"]);
    expect(run.notices).toEqual([
      "Partial: “Find who buys in the country” took the first 2 of 3, and left out France.",
    ]);
  });

  it("shows the verifier its items, and is whole with as many as the question asked for", async () => {
    const script = deepScript({ plan: () => plan(RANK, { ...EACH, forEach: { ...EACH.forEach, most: 2 } }) });
    const run = await footnote.ask("deep: look into our two best countries", script);
    expect(requests("verify", "s1")[0].firstUserText).toContain('<data kind="items">\nUSA\nGermany\n</data>');
    expect(run).toMatchObject({ partial: false, notices: [expect.stringMatching(/^“.*left out France/)] });
  });

  it("takes no finding from a result that does not show its item", async () => {
    const byId = "select sum(total) as revenue from orders where customer_id = 1";
    const run = await ask({
      plan: () => plan(RANK, { ...EACH, forEach: { ...EACH.forEach, most: 1 } }),
      step: ({ item, turn }) =>
        item &&
        [
          [read(byId)],
          [report(claim("Revenue was {revenue}.", "s2-usa.r1"))],
          [read(customersIn("USA")), report(claim(LEADER, "r2"))],
        ][turn],
    });
    expect(requests("step", "s2-usa")[2].toolReplies.at(-1)).toContain("nothing shows whose figures they are");
    expect(run.claims.at(-1)).toMatchObject(claim("Alder Works led with 300.56.", "s2-usa.r2"));
  });

  it("asks once for the column that it needs, and without it is not done", async () => {
    const run = await ask({ plan: () => plan(RANK, { ...EACH, forEach: { ...EACH.forEach, column: "customer" } }) });
    expect(requests("step")[2].toolReplies[0]).toMatch(/^COLUMN_NOT_CITED.*"customer"/);
    expect(run).toMatchObject({
      status: "answered",
      partial: true,
      notices: [expect.stringContaining("was not done")],
    });
  });
});

describe("verification", () => {
  it("retries a rejected step once, with the reason and what it had read", async () => {
    const run = await ask({
      plan: alone,
      verify: ({ firstUserText }) => judge(firstUserText.includes("France had"), "Name the last country too."),
      step: ({ isRetry }) => (isRetry ? [report(claim("France had 39.60.", "s1.r1"))] : undefined),
    });
    expect(requests("verify")[0].firstUserText).toMatch(/Criterion: Lists the countries[^]*USA led[^]*group by/);
    expect(requests("step").at(-1).firstUserText).toMatch(
      /will be s1\.r2[^]*Name the last country too[^]*\["USA","523.06"\]/,
    );
    expect(run).toMatchObject({
      steps: [{ outcome: "verified", attempts: 2 }],
      usage: { statements: 1 },
      partial: false,
    });
  });

  it("keeps a step that is rejected twice out of the report", async () => {
    const run = await ask({ verify: ({ item }) => judge(item !== "France", "Wrong period.") });
    expect(requests("verify", "s2-france")).toHaveLength(2);
    expect(requests("report")[0].firstUserText).not.toContain("Dune");
    expect(run.notices).toEqual([expect.stringMatching(/^Partial: .* for France failed verification twice/)]);
  });

  it("takes “cannot be determined” as a finding", async () => {
    const why = "Cannot be determined, because costs are missing.";
    const run = await ask({ step: ({ item }) => (item === "Germany" ? decline(why) : undefined) });
    expect(requests("verify", "s2-germany")[0].firstUserText).toContain(why);
    expect(run).toMatchObject({ status: "answered", partial: false });
    expect(run.notices).toEqual([`Not determined: “Find who buys in the country” for Germany. ${why}`]);
  });

  it("says so where the verifier gave no judgement", async () => {
    const run = await ask({ plan: alone, verify: () => ({ error: "bad-request" }) });
    expect(run).toMatchObject({ status: "answered", notices: [expect.stringContaining("was not verified")] });
  });
});

describe("a step that falls short", () => {
  it("takes no other with it, not even one that depends on it", async () => {
    const run = await ask({
      plan: () => plan(RANK, { ...RANK, id: "s2" }, { ...RANK, id: "s3", dependsOn: ["s1"] }),
      step: ({ step }) => (step === "s1" ? { error: "bad-request" } : undefined),
    });
    expect(outcomes(run)).toEqual({ s1: "failed", s2: "verified", s3: "verified" });
    expect(run).toMatchObject({ status: "answered", partial: true });
  });

  it("fails the run only if it was the last hope, and says why", async () => {
    const run = await ask({ step: () => ({ error: "bad-key" }) });
    expect(run).toMatchObject({ status: "failed", stopReason: "model-error" });
    expect(requests("report")).toEqual([]);
  });

  it("makes the answer partial when its grant is used, and hands on what it had read", async () => {
    const costly = { calls: [read(customersIn("France"))], usage: { inputTokens: 1_000, outputTokens: 50_000 } };
    const run = await ask({ step: ({ item }) => (item === "France" ? costly : undefined) });
    expect(run).toMatchObject({ status: "answered", stopReason: "reported", limit: null, partial: true });
    expect(run.steps.at(-1)).toMatchObject({ outcome: "cut-short", limit: "cost" });
    expect(run.claims.at(-1)).toMatchObject(claim("Dune SARL led with 39.60.", "s2-france.r1"));
    expect(run.notices).toEqual([expect.stringContaining("for France used its share of the budget")]);
  });

  it("runs no more statements than it was granted", async () => {
    const many = Array.from({ length: 30 }, (_, index) => read(`${REVENUE_SQL} limit ${index + 3}`));
    const run = await ask({ plan: alone, step: ({ turn }) => (turn === 0 ? many : undefined) });
    expect(run.usage.statements).toBe(eventsOf(run.stored.state, "step-granted")[0].grant.statements);
    expect(run).toMatchObject({ status: "answered", limit: null, steps: [{ limit: "statements" }] });
  });
});

describe("the report", () => {
  it("shows three results and no more", async () => {
    const chart = { ...BAR, x: "customer", caption: "Revenue by customer" };
    const shown = [
      present("s1.r1", BAR),
      present("s2-usa.r1", chart),
      present("s2-germany.r1"),
      present("s2-france.r1"),
    ];
    const run = await ask({
      report: () => [
        ...shown,
        report(claim("{s2-usa.r1.revenue[Birch Supply]} came from Birch Supply.", "s1.r1", "s2-usa.r1")),
      ],
    });
    expect(run.codes.slice(1)).toEqual([null, null, null, "ANSWER_ALREADY_RECORDED", null]);
    expect([run.answer, ...run.moreAnswers].map(({ result }) => result)).toEqual([
      "s1.r1",
      "s2-usa.r1",
      "s2-germany.r1",
    ]);
    expect(run.text).toMatch(/^Germany:\s+Customer +Revenue/m);
    expect(run.stored.state.morePresented[0].chart.caption).toBe("USA: Revenue by customer");
    expect(run.claims[0].text).toBe("222.50 came from Birch Supply.");
    const overMcp = await render(run.stored, footnote.services.log);
    expect(overMcp.content.map(({ type }) => type)).toEqual(["text", "image", "image"]);
    expect(overMcp.structuredContent.moreTables.map(({ rowCount }) => rowCount)).toEqual([2, 1]);
  });

  it("withholds a wrong figure, and one that names an item whose result it does not cite", async () => {
    const totalIn = (item: string) =>
      `select sum(o.total) as revenue from orders o join customers c on c.id = o.customer_id where c.country = '${item}'`;
    const both = ["s2-usa.r1", "s2-germany.r1"];
    const sound = [
      claim("USA had 523.06 and Germany had 303.96.", ...both),
      claim("Revenue in France was 39.60.", "s2-france.r1"),
    ];
    const run = await ask({
      step: ({ item, turn, result }) =>
        item ? [[read(totalIn(item))], [report(claim("Revenue was {revenue}.", result))]][turn] : undefined,
      report: () => [
        report(
          ...sound,
          claim("USA had 999.99.", "s2-usa.r1"),
          claim("Germany had 523.06.", "s2-usa.r1"),
          claim("Revenue in Germany was {revenue}.", "s2-usa.r1"),
        ),
      ],
    });
    expect(run.claims).toEqual(sound.map((each) => ({ ...each, checked: false })));
    expect(run.withheld).toBe(3);
  });

  const facts = (result, language = "en") => [
    { name: "compose_report", input: { facts: [{ kind: "rank", result, column: "revenue" }], language } },
  ];

  it("can ask again for the facts of its steps, each of which says whose it is", async () => {
    const run = await ask({
      step: ({ turn }) => (turn === 1 ? facts("r1") : undefined),
      report({ firstUserText }) {
        const given = firstUserText.match(/\{"kind".*\}/g).map((fact) => JSON.parse(fact));
        return [present("s1.r1", BAR), { name: "compose_report", input: { facts: given } }];
      },
    });
    expect(run.claims.map(({ evidence }) => evidence.join())).toEqual([
      "s1.r1",
      "s2-usa.r1",
      "s2-germany.r1",
      "s2-france.r1",
    ]);
    expect(run.claims[1]).toMatchObject({
      checked: true,
      text: expect.stringMatching(/^Alder Works .* for USA, at 300\.56/),
    });
  });

  it("is the steps' own facts when no money is left to write one", async () => {
    const run = await ask({
      step: ({ turn, result }) => (turn === 1 ? facts(result, "de") : undefined),
      verify: ({ item }) =>
        item === "France" ? { calls: judge(true), usage: { inputTokens: 1, outputTokens: 200_000 } } : undefined,
    });
    expect(requests("report")).toEqual([]);
    expect(run).toMatchObject({ status: "answered", limit: "cost" });
    expect(run.claims.at(-1)).toEqual({
      ...claim(expect.stringMatching(/France.*: 39,60/), "s2-france.r1"),
      checked: true,
    });
  });

  it("says which item a warning is about", async () => {
    const doubled = `select count(o.id) as orders, sum(c.id) as ids from customers c join orders o on o.customer_id = c.id where c.country = 'USA'`;
    const counted = [report(claim("There were {orders} orders.", "s2-usa.r1"))];
    const run = await ask({
      plan: () => plan(RANK, { ...EACH, forEach: { ...EACH.forEach, most: 1 } }),
      step: ({ item, turn }) => (item ? [[read(doubled)], counted][turn] : undefined),
      report: () => counted,
    });
    expect(run.notices.at(-1)).toBe(`USA: ${run.stored.state.results.get("s2-usa.r1").read.warnings[0]}`);
  });

  it("cannot decline what the steps found", async () => {
    const run = await ask({ plan: alone, report: ({ turn }) => (turn === 0 ? decline("Nothing here.") : undefined) });
    expect(run).toMatchObject({ status: "answered", codes: expect.arrayContaining(["FINDINGS_UNREPORTED"]) });
  });
});
