import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { reportText } from "../../src/cli/eval/report-text.ts";
import { runCommand } from "../support/command.ts";
import { sending } from "../support/defog.ts";
import { evaluate } from "../support/evaluate.ts";
import { startFootnote } from "../support/in-process.ts";
import { POLICED_SHOP } from "../support/policed-shop.ts";
import { answerSpec, claim, read, report, REVENUE_SPEC, REVENUE_SQL } from "../support/shop.ts";

const COUNT = { question: "How many orders?", sql: "select count(*) from orders" };
const sendGold = (lines: { question: string; sql: string; sent?: string }[]) =>
  sending(lines, ({ sql, sent }) => sent ?? sql);

describe("footnote eval", () => {
  let footnote: Awaited<ReturnType<typeof startFootnote>>;
  const as = "U0ADMIN";

  beforeAll(async () => {
    const settings = { ...POLICED_SHOP.settings, budget: { waitingQuestions: 3 } };
    footnote = await startFootnote({ ...POLICED_SHOP, settings, workers: false });
  });
  afterAll(() => footnote.close());

  it("tells wrong answers from declined ones and from broken gold, and explains each", async () => {
    const lines = [
      { question: "Revenue?", sql: REVENUE_SQL, sent: `select revenue, 'x' as more, country from (${REVENUE_SQL}) r` },
      {
        id: "big",
        question: "Big orders?",
        sql: "select id from orders where total > 112",
        sent: "select id from orders where total > 120",
      },
      { question: "Refused?", sql: COUNT.sql, sent: "select nothing from orders" },
      { question: "Broken?", sql: "select nothing from orders" },
      { question: "Writes?", sql: "delete from orders returning id" },
      { question: "Unknown?", sql: null },
      { question: "Not in the script?", sql: COUNT.sql },
    ];
    footnote.model.setScript(sendGold(lines.slice(0, -1)));
    const result = await evaluate(footnote, lines, { as });

    expect(result.cases.map(({ outcome }) => outcome).join()).toBe(
      "correct,wrong,declined,gold-failed,gold-failed,no-gold,failed",
    );
    expect(result).toMatchObject({ total: 7, correct: 1, wrong: 1, declined: 1, goldFailed: 2, noGold: 1, failed: 1 });
    expect(result.cases.slice(3, 6).map(({ runId }) => runId)).toEqual([null, null, null]);
    expect(result.usage).toMatchObject({ modelCalls: 4, statements: 3 });
    expect(result.usage.costUsd).toBeGreaterThan(0);
    const text = reportText(result);
    expect(text).toContain("Line 2 (big), wrong: Big orders?\n  Expected 2 rows and got 1. 1 row missing");
    expect(text).toContain("The gold statement failed, so the question was not asked. SQL_NOT_A_READ");
    expect(text).toContain('It has no gold statement yet, so it was not asked. Write the right one in its "sql".');
    expect(text).toContain("1 of 7 correct (14.2%): 1 wrong, 1 declined, 1 failed, 2 gold failed, 1 no gold yet.");
  });

  it("takes a report that nothing matches for an answer, and rows that were only read for none", async () => {
    const nothing = "select id from orders where total < 0";
    footnote.model.setScript([[read(nothing)], [report(claim("No order matches."))]]);
    const empty = await evaluate(footnote, [{ question: "Negative orders?", sql: nothing }, COUNT], { as });
    expect(empty.cases.map(({ outcome }) => outcome)).toEqual(["correct", "wrong"]);

    footnote.model.setScript([[read(COUNT.sql)], { text: "Ten." }, { text: "Ten." }]);
    expect(await evaluate(footnote, [COUNT], { as })).toMatchObject({ correct: 0, unanswered: 1 });
  });

  it("takes any of several gold statements, hides none that fails, and flags one with no rows", async () => {
    const [customers, none] = ["select count(*) from customers", "select id from orders where total < 0"];
    const lines = [
      { question: "Listed?", sql: [customers, COUNT.sql], sent: COUNT.sql },
      { question: "Parted?", sql: `select ';' from orders; ${COUNT.sql}; -- either`, sent: COUNT.sql },
      { question: "Neither?", sql: [customers, none], sent: COUNT.sql },
      { question: "Half broken?", sql: [COUNT.sql, "select nothing from orders"], sent: COUNT.sql },
    ];
    footnote.model.setScript(sendGold(lines));
    const result = await evaluate(footnote, lines, { as });

    expect(result.cases).toMatchObject([
      { outcome: "correct", goldSql: COUNT.sql, goldEmpty: false },
      { outcome: "correct", goldSql: COUNT.sql },
      { outcome: "wrong", goldSql: customers, goldEmpty: true },
      { outcome: "gold-failed", message: expect.stringContaining("Statement 2 of 2") },
    ]);
    expect(result.goldEmpty).toBe(1);
    expect(reportText(result)).toContain("has no rows, which any empty result matches. Check line 3.");
  });

  it("asks side by side, within the limit on waiting questions, and shows no case another or its gold", async () => {
    const lines = ["A", "B", "C", "D", "E"].map((name) => ({
      question: `Case ${name}?`,
      instructions: `Hint ${name}.`,
      sql: `${COUNT.sql} as secret`,
    }));
    const script = sending(lines, () => COUNT.sql);
    const prompts: string[] = [];
    footnote.model.setScript(async (request) => {
      prompts.push(request.text);
      await expect.poll(() => prompts.length).toBeGreaterThanOrEqual(3);
      return script(request);
    });
    expect(await evaluate(footnote, lines, { as })).toMatchObject({ correct: 5 });
    expect(prompts.map((text) => text.match(/Case \w\?|Hint \w|secret/g)?.length)).toEqual([2, 2, 2, 2, 2]);
  });

  it("plans a gold spec under the asker's rights, and orders it only if the spec does", async () => {
    const unordered = { projections: [{ field: "Country" }, { field: "Revenue" }] };
    const lines = [REVENUE_SPEC, unordered, { ...REVENUE_SPEC, limit: 1 }, { projections: [{ field: "Nope" }] }];
    const outcomes = async (spec: object) => {
      footnote.model.setScript(answerSpec(spec, "The table has it."));
      const { cases } = await evaluate(
        footnote,
        lines.map((gold) => ({ question: "Revenue?", spec: gold })),
        { as: "U0EMEA" },
      );
      return cases.map(({ outcome, goldRows }) => `${outcome} ${goldRows}`);
    };
    const ascending = { projections: [{ field: "Country" }, { field: "Revenue", order_by: "asc" }] };
    expect(await outcomes(ascending)).toEqual(["wrong 2", "correct 2", "wrong 1", "gold-failed null"]);
    expect(await outcomes(lines[2])).toEqual(["wrong 2", "wrong 2", "correct 1", "gold-failed null"]);
  });

  it("stops at a daily limit and says that the score is incomplete", async () => {
    const { settings } = footnote.services;
    const services = {
      ...footnote.services,
      settings: { ...settings, budget: { ...settings.budget, userDailyUsd: 1e-6 } },
    };
    const result = await evaluate({ ...footnote, services }, [COUNT, COUNT], { as, parallel: 1 });
    expect(result).toMatchObject({ cutShort: 2, unanswered: 0, passed: false, cases: [{}, { runId: null }] });
    expect(reportText(result)).toContain(
      "This score is incomplete. The day's money ran out. Raise budget.userDailyUsd",
    );
  });

  it("keeps what was scored when it is interrupted", async () => {
    const stopping = new AbortController();
    footnote.model.setScript((request) => {
      if (request.firstUserText.includes(COUNT.question)) return sendGold([COUNT])(request);
      stopping.abort();
      return { hang: true };
    });
    const lines = [COUNT, { ...COUNT, question: "Slow?" }, COUNT];
    const result = await evaluate(footnote, lines, { as, parallel: 1, signal: stopping.signal });
    expect(result).toMatchObject({ correct: 1, cutShort: 2, passed: false, cases: [{}, { status: "cancelled" }, {}] });
  });

  it("is a gate for CI, with its report on standard output and its progress apart", async () => {
    const lines = [COUNT, { question: "Customers?", sql: "select count(*) from customers", sent: COUNT.sql }];
    footnote.model.setScript(sendGold(lines));
    const file = join(footnote.folder, "cases.jsonl");
    writeFileSync(file, `\uFEFF${lines.map((line) => JSON.stringify(line)).join("\r\n")}`, "utf16le");
    const run = (args: string[], input = "") => runCommand(["eval", ...args], { env: footnote.env, input });

    const met = await run([file, "--db", footnote.shop.readerUrl, "--min-accuracy", "50%", "--json"]);
    expect([met.status, JSON.parse(met.stdout)]).toMatchObject([
      0,
      { total: 2, correct: 1, cases: [{ correct: true }, { correct: false }] },
    ]);
    expect(met.stderr).toMatch(/^1\/2 .*\n2\/2 .*\n$/);
    expect(met.stderr).not.toContain("select");

    const [missed, wrong] = await Promise.all([
      run([file, "--as", as, "--min-accuracy", "0.51"]),
      run([file, "--min-accuracy", "90"]),
    ]);
    expect([missed.status, wrong.status]).toEqual([1, 2]);
    expect(missed.stdout).toContain("Failed: the minimum is 51%.");
  });

  it("asks nothing if a line names an unknown source", async () => {
    await expect(evaluate(footnote, [COUNT, { ...COUNT, source: "depot" }])).rejects.toThrow(
      /Line 2 .* “depot”.* to shop/,
    );
  });
});
