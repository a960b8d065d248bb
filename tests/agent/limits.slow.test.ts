import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { startFootnote } from "../support/in-process.ts";
import { claim, present, read, report, REVENUE_SQL, revenueScript } from "../support/shop.ts";

let footnote;
beforeAll(async () => void (footnote = await startFootnote()));
afterAll(() => footnote.close());
afterEach(() => void (footnote.clock.aheadMs = 0));

const FINISH = [present(), report(claim("USA led with 523.06."))];
const told = ({ lastUserText }) => lastUserText.startsWith("Report now");
const lookUp = (turn) => [{ name: "inspect_schema", input: { search: `orders ${turn}` } }];
const freshRead = (turn) => [read(`select id from orders where id > ${turn % 9} and id < ${100 + turn}`)];

async function ownFootnote(options) {
  const own = await startFootnote(options);
  onTestFinished(own.close);
  return own;
}

describe("ceilings", () => {
  it("tells the model to report two turns before the last, and names the limit to the reader", async () => {
    const run = await footnote.ask("Revenue?", (request) => {
      if (request.turn === 0) return [read(REVENUE_SQL)];
      return told(request) ? FINISH : lookUp(request.turn);
    });
    expect(footnote.model.requests.findIndex(told)).toBe(58);
    expect(run).toMatchObject({ status: "answered", limit: "turns" });
    expect(run.text).toContain("limit of 60 turns");
  });

  it("ends a model that never stops calling tools, with the last result marked as unfinished", async () => {
    const run = await footnote.ask("Revenue?", ({ turn }) => freshRead(turn));
    expect(run).toMatchObject({
      status: "unanswered",
      stopReason: "statements",
      usage: { statements: 42, modelCalls: 45 },
    });
    expect(run.answer).toMatchObject({ result: "r42", unfinished: true });
    expect(run.text).toContain("limit of 42 statements");
    expect(run.text).toContain("Unfinished");
  });

  it("holds the statement ceiling within one turn of many calls", async () => {
    const run = await footnote.ask("Revenue?", [
      [read(REVENUE_SQL), ...Array.from({ length: 59 }, (_, n) => freshRead(n)[0])],
      FINISH,
    ]);
    expect(run).toMatchObject({ status: "answered", limit: "statements", usage: { statements: 42 } });
  });

  it("stops at the turn ceiling when the warning is ignored", async () => {
    const run = await footnote.ask("Revenue?", ({ turn }) => lookUp(turn));
    expect(run).toMatchObject({
      status: "unanswered",
      stopReason: "turns",
      shortfalls: ["no-report"],
      usage: { modelCalls: 60 },
    });
  });

  it("tells the model to report 20 s before the deadline", async () => {
    const run = await footnote.ask("Revenue?", (request) => {
      footnote.clock.aheadMs = [0, 700_000, 881_000][request.turn] ?? 881_000;
      if (request.turn === 0) return [read(REVENUE_SQL)];
      return told(request) ? FINISH : lookUp(request.turn);
    });
    expect(footnote.model.requests.findIndex(told)).toBe(3);
    expect(run).toMatchObject({ status: "answered", limit: "deadline" });
  });

  it("aborts a model call at the deadline", async () => {
    const run = await footnote.ask("Revenue?", ({ turn }) => {
      if (turn > 0) return { hang: true };
      footnote.clock.aheadMs = 899_000;
      return lookUp(0);
    });
    expect(run).toMatchObject({ status: "unanswered", stopReason: "deadline" });
    expect(run.text).toContain("time limit of 900 s");
  });

  it("ends early when a window of calls brings nothing new", async () => {
    const run = await footnote.ask("Revenue?", () => [read(REVENUE_SQL)]);
    expect(run).toMatchObject({ stopReason: "no-progress", answer: { unfinished: true } });
    expect(run.usage.modelCalls).toBeLessThan(15);
  });

  it("scales database time with the source's statement time, and stops when it is used", async () => {
    const slow = await ownFootnote({ shop: { statementSeconds: 0.05 } });
    const runaway = (n) => read(`select count(*) from generate_series(1, 1e9) a where a > ${n}`);
    const run = await slow.ask("Count?", ({ turn }) => [runaway(turn), freshRead(turn)[0]]);
    expect(run.stored.run.command.ceilings.databaseMs).toBe(900);
    expect(run.codes[0]).toBe("STATEMENT_TIMEOUT");
    expect(["database-time", "repairs"]).toContain(run.stopReason);
  });
});

describe("the cost budget", () => {
  // With these prices a call costs its output alone, a cent for each 1,000 tokens.
  const priced = (runUsd) => ({
    budget: { runUsd },
    model: { prices: { input: 0, output: 10 }, maxOutputTokens: 4_000 },
  });
  const spendAll = ({ body }, calls) => ({ calls, usage: { inputTokens: 100, outputTokens: body.max_tokens } });

  it("keeps a fifth back, so that a run out of money still reports", async () => {
    const own = await ownFootnote({ settings: priced(0.2) });
    const run = await own.ask("Revenue?", (request) =>
      spendAll(request, request.turn === 0 ? [read(REVENUE_SQL)] : told(request) ? FINISH : lookUp(request.turn)),
    );
    expect(own.model.requests.findIndex(told)).toBe(4);
    expect(run).toMatchObject({ status: "answered", limit: "cost" });
    expect(run.usage.costUsd).toBeLessThanOrEqual(0.2);
    expect(run.text).toContain("cost budget of $0.20");
  });

  it("gives the last result, marked as unfinished, when the model cannot even report", async () => {
    const own = await ownFootnote({ settings: priced(0.02) });
    const run = await own.ask("Revenue?", (request) => spendAll(request, [read(REVENUE_SQL)]));
    expect(run).toMatchObject({
      status: "unanswered",
      stopReason: "cost",
      answer: { unfinished: true },
      usage: { modelCalls: 1 },
    });
    expect(run.usage.costUsd).toBeLessThanOrEqual(0.02);
  });

  it("gives a model with no known price a token ceiling", async () => {
    const own = await ownFootnote({ provider: "compatible" });
    const run = await own.ask("Revenue?", ({ turn }) => ({
      calls: lookUp(turn),
      usage: { inputTokens: 100_000, outputTokens: 10 },
    }));
    expect(run).toMatchObject({ stopReason: "tokens", usage: { costUsd: null } });
    expect(run.text).toContain("budget of 1,000,000 tokens");
  });
});

describe("a provider's faults", () => {
  const [first, second] = revenueScript();

  it("waits out a 429 for as long as the provider says, and a broken stream", async () => {
    const run = await footnote.ask("Revenue?", [
      { attempts: [{ error: "rate-limit", retryAfterSeconds: 1 }, first] },
      { attempts: [{ calls: second, midStream: "reset" }, { error: "overloaded" }, second] },
    ]);
    expect(run).toMatchObject({ status: "answered", usage: { modelCalls: 2, statements: 1 } });
    const { events } = run.stored.state;
    const failed = events.findIndex(({ type }) => type === "model-failed");
    expect(Date.parse(events[failed + 1].at) - Date.parse(events[failed].at)).toBeGreaterThanOrEqual(990);
  });

  it("does not wait past the deadline", async () => {
    const run = await footnote.ask("Revenue?", [{ error: "rate-limit", retryAfterSeconds: 3_600 }]);
    expect(run).toMatchObject({ status: "failed", stopReason: "model-error" });
    expect(footnote.model.requests).toHaveLength(1);
  });

  it.each([
    ["bad-key", /ANTHROPIC_API_KEY/],
    ["spend-cap", /spend|billing|credit/i],
  ])("does not retry %s", async (error, remedy) => {
    const run = await footnote.ask("Revenue?", [{ error }]);
    expect(run).toMatchObject({ status: "failed", stopReason: "model-error" });
    expect(run.text).toMatch(remedy);
    expect(footnote.model.requests).toHaveLength(1);
  });

  it("retries a context overflow once, with less history", async () => {
    await footnote.ask("An earlier question", revenueScript(), { thread: "overflow" });
    const wide = (n) => read(`select md5((n + ${n})::text) as hash from generate_series(1, 150) n`);
    const [, finish] = revenueScript("r5");
    const turns = [[wide(1), wide(2), wide(3), read(REVENUE_SQL)], { error: "overflow" }];
    const script = ({ turn, text }) => (turn === 1 && !text.includes("An earlier question") ? finish : turns[turn]);
    const run = await footnote.ask("Revenue?", script, { thread: "overflow" });
    const [, overflowed, retried] = footnote.model.requests;
    expect(overflowed.text).toContain("An earlier question");
    expect(retried.text).not.toContain("An earlier question");
    expect(retried.text.length).toBeLessThan(overflowed.text.length - 10_000);
    expect(run.status).toBe("answered");
    expect(footnote.model.violations).toEqual([]);

    const hopeless = await footnote.ask("Revenue?", [{ error: "overflow" }]);
    expect(hopeless.status).toBe("failed");
    expect(footnote.model.requests).toHaveLength(2);
  });

  it("continues a paused turn, asks again after a discarded one, and stops at a refusal", async () => {
    const run = await footnote.ask("Revenue?", [
      { text: "Hm", stop: "paused" },
      { attempts: [{ calls: first, stop: "discarded" }, first] },
      second,
    ]);
    expect(run).toMatchObject({ status: "answered", usage: { statements: 1 } });
    const refused = await footnote.ask("Revenue?", [{ stop: "refused" }]);
    expect(refused.status).toBe("failed");
    expect(refused.text).toContain("refused this request");
  });
});
