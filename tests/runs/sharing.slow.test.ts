import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { admit } from "../../src/runs/admission/admit.ts";
import { startFootnote, startInProcess } from "../support/in-process.ts";
import { freePort } from "../support/redis.ts";
import { read, revenueScript } from "../support/shop.ts";

async function start(options) {
  const footnote = await startFootnote(options);
  onTestFinished(footnote.close);
  return footnote;
}

async function secondWorker(footnote) {
  const second = await startInProcess(footnote);
  onTestFinished(second.stop);
  return second;
}

const askAll = (footnote, askers: string[]) =>
  Promise.all(askers.map((as) => admit(footnote.question(`Revenue for ${as}?`, { as }), footnote.services)));
const endAll = (footnote, admissions) => Promise.all(admissions.map(({ runId }) => footnote.ended(runId)));
const total = (runs) => runs.reduce((sum, { usage }) => sum + usage.costUsd, 0);

// A call costs its output alone: at most 4 cents.
const MODEL = { prices: { input: 0, output: 10 }, maxOutputTokens: 4_000 };
const costing =
  (outputTokens?: number) =>
  ({ turn, body }) => ({
    calls: revenueScript()[turn] ?? revenueScript()[1],
    usage: { inputTokens: 1, outputTokens: outputTokens ?? body.max_tokens },
    delayMs: 50,
  });

it("holds a person's daily cap across runs on two workers, and leaves others theirs", async () => {
  const footnote = await start({ script: costing(), settings: { model: MODEL, budget: { userDailyUsd: 0.3 } } });
  await secondWorker(footnote);
  const runs = await endAll(footnote, await askAll(footnote, Array(10).fill("U0ASKER")));
  expect(total(runs)).toBeLessThanOrEqual(0.3 + 1e-9);
  expect(total(runs)).toBeGreaterThan(0.25);

  const capped = await footnote.ask("One more?", costing());
  expect(capped).toMatchObject({ status: "unanswered", stopReason: "user-daily", usage: { modelCalls: 0 } });
  expect(capped.text).toContain("your daily budget of $0.30");
  expect((await footnote.ask("Mine?", costing(), { as: "U0COLLEAGUE" })).status).toBe("answered");

  await footnote.ledger.query("update footnote.runs set admitted_at = admitted_at - interval '1 day'");
  expect((await footnote.ask("A new day?", costing())).status).toBe("answered");
});

it("holds the workspace's daily cap across people", async () => {
  const footnote = await start({ script: costing(), settings: { model: MODEL, budget: { workspaceDailyUsd: 0.2 } } });
  const runs = await endAll(footnote, await askAll(footnote, ["A", "B", "C", "D", "E", "F"]));
  expect(total(runs)).toBeLessThanOrEqual(0.2 + 1e-9);
  expect(runs.map(({ limit }) => limit)).toContain("workspace-daily");
});

it("does not turn a run away for money that other calls have only reserved", async () => {
  const footnote = await start({ script: costing(10), settings: { model: MODEL, budget: { userDailyUsd: 0.1 } } });
  const runs = await endAll(footnote, await askAll(footnote, Array(8).fill("U0ASKER")));
  expect(runs.map(({ status, limit }) => [status, limit])).toEqual(Array.from({ length: 8 }, () => ["answered", null]));
});

it("limits a person's waiting questions, and serves others before the rest of a burst", async () => {
  const settings = { budget: { waitingQuestions: 5 }, worker: { concurrency: 1 } };
  const footnote = await start({ script: revenueScript(), settings, workers: false });
  const burst = await askAll(footnote, Array(9).fill("U0ASKER"));
  const refused = burst.filter(({ outcome }) => outcome === "refused");
  expect(refused).toHaveLength(4);
  expect(refused[0].message).toContain("You have 5 questions waiting");

  const late = await askAll(footnote, ["U0COLLEAGUE"]);
  await footnote.services.enqueue.flush();
  footnote.work();
  await endAll(footnote, [...burst, ...late]);
  const served = footnote.model.requests.filter(({ turn }) => turn === 0);
  expect(served.findIndex(({ text }) => text.includes("U0COLLEAGUE"))).toBe(1);
});

it("bounds the statements on a source across workers", async () => {
  const sql = "create function slow() returns integer stable language sql as 'select 1 from pg_sleep(0.25)';";
  const script = [[read("select slow()")], [{ name: "decline", input: { reason: "not_in_data", message: "No." } }]];
  const footnote = await start({
    sql,
    script,
    shop: { concurrentStatements: 2 },
    settings: { worker: { concurrency: 4 } },
  });
  await secondWorker(footnote);
  let ended;
  void endAll(footnote, await askAll(footnote, ["A", "B", "C", "D", "E", "F", "G", "H"])).then(
    (runs) => (ended = runs),
  );
  let most = 0;
  for (; !ended; await sleep(10)) {
    const { rowCount } = await footnote.shop.query(
      "select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'",
    );
    most = Math.max(most, rowCount);
  }
  expect(ended.map(({ codes }) => codes[0])).toEqual(Array(8).fill(null));
  expect(most).toBe(2);
});

it("answers from one source while another is down", async () => {
  const down = { url: `postgres://reader:hunter2@127.0.0.1:${await freePort()}/crm` };
  const footnote = await start({ settings: { sources: { crm: down } } });
  const failed = await footnote.ask("in crm: deals?", []);
  expect(failed).toMatchObject({ status: "failed", stopReason: "source-error", usage: { modelCalls: 0 } });
  expect(failed.text).toMatch(/crm/);
  expect(failed.text).not.toContain("hunter2");
  expect((await footnote.ask("in shop: revenue?", revenueScript())).status).toBe("answered");
});
