import { expect, it, onTestFinished } from "vitest";
import { statementGate } from "../../src/runs/reading/statement-gate.ts";
import { startFootnote } from "../support/in-process.ts";

it("renews a slot for as long as its statement runs, and then frees it", async () => {
  const { services, close } = await startFootnote({ workers: false });
  onTestFinished(close);
  const slots = () => services.ledger.query("select held_until from footnote.statement_slots");
  const waiter = { session: services.ledger, signal: new AbortController().signal, longestMs: 60_000 };

  await statementGate(services.settings.sources["shop"]).inTurn(waiter, async () => {
    const [{ held_until: atFirst }] = await slots();
    await expect.poll(async () => (await slots())[0].held_until > atFirst).toBe(true);
  });
  expect(await slots()).toEqual([]);
});
