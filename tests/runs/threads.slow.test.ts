import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { admit } from "../../src/runs/admission/admit.ts";
import { applyRetention } from "../../src/runs/sweep.ts";
import { endRun } from "../../src/runs/end-run.ts";
import { loadRun } from "../../src/runs/stored-run.ts";
import { startFootnote } from "../support/in-process.ts";
import { BACKENDS } from "../support/installation.ts";
import { answerRevenue, claim, present, read, report, revenueScript } from "../support/shop.ts";

describe.for(BACKENDS)("on the $backend queue", ({ backend, available }) => {
  describe.runIf(available)("a thread", () => {
    let footnote;
    beforeAll(async () => void (footnote = await startFootnote({ backend })));
    afterAll(() => footnote.close());

    it("admits one question once, however many copies race", async () => {
      footnote.model.setScript(revenueScript());
      const question = footnote.question("Revenue?");
      const admissions = await Promise.all(Array.from({ length: 8 }, () => admit(question, footnote.services)));
      expect(admissions.map(({ outcome }) => outcome).sort()).toEqual(["created", ...Array(7).fill("existing")]);
      expect(new Set(admissions.map(({ runId }) => runId)).size).toBe(1);
      expect((await footnote.ended(admissions[0].runId)).usage.modelCalls).toBe(2);
    });

    it("answers its questions one at a time, in order, with result names that go on", async () => {
      footnote.model.setScript(answerRevenue());
      const ids = [];
      for (const n of [1, 2, 3])
        ids.push((await admit(footnote.question(`Question ${n}`, { thread: "order" }), footnote.services)).runId);
      const runs = await Promise.all(ids.map(footnote.ended));
      expect(runs.map(({ answer }) => answer.result)).toEqual(["r1", "r2", "r3"]);
      const times = runs.flatMap(({ stored: { state } }) => [state.events[0].at, state.events.at(-1).at]);
      expect(times).toEqual(times.toSorted((a, b) => a.localeCompare(b)));
    });

    it("shows a follow-up the earlier question, statement and rows, and lets it cite them", async () => {
      await footnote.ask("Revenue by country?", revenueScript(), { thread: "follow" });
      const run = await footnote.ask("And Germany?", [[present("r1"), report(claim("Germany had 303.96."))]], {
        thread: "follow",
        as: "U0COLLEAGUE",
      });
      const [{ firstUserText }] = footnote.model.requests;
      for (const earlier of [
        "Revenue by country?",
        "USA led with 523.06.",
        "sum(o.total)",
        '["Germany","303.96"]',
        "will be r2",
      ]) {
        expect(firstUserText).toContain(earlier);
      }
      expect(run).toMatchObject({ status: "answered", usage: { statements: 0 } });
      expect(run.text).toMatch(/\[1\] 3 rows from orders and customers, read \d+ \w+ \d{4}, \d\d:\d\d UTC/);

      const elsewhere = await footnote.ask("And Germany?", [[present("r1")], ...revenueScript()], {
        thread: "elsewhere",
      });
      expect(elsewhere.codes[0]).toBe("RESULT_UNKNOWN");
    });

    it("takes a follow-up after a run that was cut off in the middle of a tool call", async () => {
      footnote.model.setScript([[read("select count(*) from generate_series(1, 1e10)")]]);
      const { runId } = await admit(footnote.question("A slow one", { thread: "cut" }), footnote.services);
      const load = () => loadRun(footnote.services.ledger, runId);
      await expect.poll(async () => (await load()).state.events.at(-1)?.type).toBe("read-started");
      await endRun((await load()).run, { reason: "stopped" }, footnote.services);

      const run = await footnote.ask("Revenue?", answerRevenue(), { thread: "cut" });
      expect(run.status).toBe("answered");
      expect(footnote.model.requests[0].text).not.toContain("A slow one");
      expect(footnote.model.violations).toEqual([]);
    });

    it("drops old rows and transcripts, and keeps the audit trail", async () => {
      const { runId } = await footnote.ask("Revenue by country?", revenueScript(), { thread: "old" });
      const holding = (text) =>
        footnote.services.ledger.query("select from footnote.events e where run_id = $1 and e::text like $2", [
          runId,
          `%${text}%`,
        ]);
      const after = (days) => applyRetention({ ...footnote.services, now: () => Date.now() + days * 86_400_000 });
      await after(29);
      expect(await holding("303.96")).not.toEqual([]);
      await after(31);
      expect(await holding("303.96")).toEqual([]);
      expect(await footnote.services.ledger.query("select from footnote.prefixes")).toEqual([]);

      const old = await footnote.ended(runId);
      expect(old).toMatchObject({
        status: "answered",
        usage: { modelCalls: 2 },
        results: { r1: { sql: expect.stringContaining("sum(") } },
      });
      expect(old.text).toContain("The rows are no longer stored.");
      expect((await footnote.ask("Again?", answerRevenue(), { thread: "old" })).answer.result).toBe("r2");
    });
  });
});
