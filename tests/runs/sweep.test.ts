import { expect, it, onTestFinished } from "vitest";
import { admit } from "../../src/runs/admission/admit.ts";
import { SHARED_LANE } from "../../src/runs/doorbell.ts";
import { createSweep } from "../../src/runs/sweep.ts";
import { startFootnote } from "../support/in-process.ts";

it("rings for a backlog one run at a time, and again only after a while", async () => {
  const { services, question, ledger, close } = await startFootnote({ workers: false });
  onTestFinished(close);
  for (const text of ["One?", "Two?", "Three?"]) await admit(question(text), services);
  await ledger.query("update footnote.runs set admitted_at = now() - interval '1 minute'");

  const heard: string[] = [];
  const doorbell = { run: () => heard.push("ring"), quiet: async () => heard.push("wait") };
  let now = 0;
  const sweep = createSweep({ ...services, doorbell, now: () => now }, SHARED_LANE);
  const once = ["ring", "wait", "ring", "wait", "ring", "wait"];
  for (; now < 5_000; now += 1_000) await sweep();
  expect(heard).toEqual(once);
  for (now = 10_000; now < 15_000; now += 1_000) await sweep();
  expect(heard).toEqual([...once, ...once]);
});
