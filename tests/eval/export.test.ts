import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { exportCases } from "../../src/eval/export-cases.ts";
import { verify } from "../../src/kinds/verified/verify.ts";
import { activityIn } from "../../src/ledger/activity.ts";
import { replyOf } from "../../src/platforms/mcp/reply.ts";
import { saveVote } from "../../src/ledger/votes.ts";
import { runCommand } from "../support/command.ts";
import { sending } from "../support/defog.ts";
import { evaluate } from "../support/evaluate.ts";
import { startFootnote } from "../support/in-process.ts";
import { GROUPS } from "../support/policed-shop.ts";
import { answerSpec, REVENUE_SPEC, SHOP_MODEL } from "../support/shop.ts";

const COUNT = "select count(*) as verified_count from orders";
const DATED = "select count(*) from orders where placed_on >= '2025-03-01'";
const WRONG = "select count(*) from customers";

describe("exported questions", () => {
  let footnote: Awaited<ReturnType<typeof startFootnote>>;
  const exported = (request = {}) =>
    exportCases(footnote.services.ledger, { sources: ["shop"], withPrivate: false, ...request });

  beforeAll(async () => {
    footnote = await startFootnote({
      files: { "shop.model.yml": SHOP_MODEL },
      shop: { semantic: "shop.model.yml", default: true },
      settings: { plainQuestions: false, groups: GROUPS },
    });
  });
  afterAll(() => footnote.close());

  let history: Promise<void> | undefined;
  /** Runs can be waited for only inside a test, so whichever comes first makes them. */
  const withHistory = () => (history ??= makeHistory());
  async function makeHistory() {
    const { services } = footnote;
    const answer = (question: string, sql: string, options = {}) =>
      footnote.ask(
        question,
        sending([{ question }], () => sql),
        options,
      );
    const vote = ({ runId }, thumb: "up" | "down", comment: string | null = null) =>
      saveVote(services.ledger, runId, { voter: "U0ASKER", thumb, comment }, new Date());

    await vote(await answer("how many orders", WRONG), "down", "Those are customers.");
    await vote(await answer("How many buyers?", WRONG), "down", "Some never bought.");
    await vote(await answer("How many customers?", WRONG), "up");
    const place = { ...footnote.question("").place, shared: true };
    await vote(await answer("How many, in private?", WRONG, { place }), "down");
    for (const { stored } of [
      await answer("How many orders?", COUNT),
      await answer("Orders this month?", DATED),
      await footnote.ask("Revenue by country?", answerSpec()),
    ]) {
      expect(await verify(stored, { person: { id: "U0ADMIN" } }, services)).toMatchObject({ ok: true });
    }
  }

  it("have gold only where it was verified and still holds, each once, and none that was private", async () => {
    await withHistory();
    const { status, stdout, stderr } = await runCommand(["export"], { env: footnote.env });
    expect([status, stderr]).toEqual([0, expect.stringMatching(/4 questions.*missing on 2 lines.*1 private answer/)]);
    expect(
      stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toMatchObject([
      { source: "shop", question: "How many orders?", sql: COUNT, comments: ["Those are customers."] },
      { question: "Orders this month?", sql: null, answeredWith: DATED },
      { question: "Revenue by country?", spec: REVENUE_SPEC },
      { question: "How many buyers?", sql: null, answeredWith: WRONG, comments: ["Some never bought."] },
    ]);
    expect((await exported({ only: "thumbs-down", withPrivate: true })).lines).toHaveLength(3);
    expect((await exported({ only: "verified" })).lines).toHaveLength(3);
    expect((await exported({ sources: ["depot"] })).lines).toEqual([]);
  });

  it("are scored with no help from the verified answers that they came from, unless that is asked for", async () => {
    await withHistory();
    const { lines } = await exported();
    const outcomes = async (options = {}) => {
      footnote.model.requests.length = 0;
      footnote.model.setScript(sending(lines, () => WRONG));
      return (await evaluate(footnote, lines, options)).cases.map(
        ({ outcome, answeredBy }) => `${outcome} ${answeredBy}`,
      );
    };
    expect(await outcomes()).toEqual(["wrong model", "no-gold null", "wrong model", "no-gold null"]);
    expect(footnote.model.requests.map(({ text }) => text).join()).not.toContain("verified_count");
    expect(await outcomes({ verified: true })).toEqual([
      "correct verified",
      "no-gold null",
      "correct verified",
      "no-gold null",
    ]);
  });

  it("do not count as questions in the weekly report when they are scored", async () => {
    await withHistory();
    const questions = async () =>
      (await activityIn(footnote.services.ledger, { from: new Date(0), until: new Date(Date.now() + 86_400_000) }))
        .questions;
    const before = await questions();
    expect(await evaluate(footnote, [{ question: "How many orders?", sql: COUNT }], { verified: true })).toMatchObject({
      correct: 1,
    });
    expect(await questions()).toBe(before);
  });

  it("say over MCP who verified them", async () => {
    await withHistory();
    const { stored } = await footnote.ask("How many orders?", []);
    expect(replyOf(stored).notices.join()).toContain("Verified by");
  });
});
