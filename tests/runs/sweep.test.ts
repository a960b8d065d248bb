import { expect, it, onTestFinished } from "vitest";
import { admit } from "../../src/runs/admission/admit.ts";
import { SHARED_QUEUE } from "../../src/runs/enqueue.ts";
import { createSweep } from "../../src/runs/sweep.ts";
import { startFootnote } from "../support/in-process.ts";

it("enqueues a backlog one run at a time, and again only after a while", async () => {
  const { services, question, ledger, close } = await startFootnote({ workers: false });
  onTestFinished(close);
  for (const text of ["One?", "Two?", "Three?"]) await admit(question(text), services);
  await ledger.query("update footnote.runs set admitted_at = now() - interval '1 minute'");

  const heard: string[] = [];
  const enqueue = { run: () => heard.push("add"), flush: async () => heard.push("wait") };
  let now = 0;
  const sweep = createSweep({ ...services, enqueue, now: () => now }, SHARED_QUEUE);
  const once = ["add", "wait", "add", "wait", "add", "wait"];
  for (; now < 5_000; now += 1_000) await sweep();
  expect(heard).toEqual(once);
  for (now = 10_000; now < 15_000; now += 1_000) await sweep();
  expect(heard).toEqual([...once, ...once]);
});
