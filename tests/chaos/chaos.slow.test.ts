import { expect, it } from "vitest";
import { BACKENDS } from "../support/installation.ts";
import { runChaos } from "./run-chaos.ts";

it.concurrent.for(BACKENDS.filter(({ available }) => available))(
  "keeps its promises through one fault of every kind, on the $backend queue",
  { timeout: 600_000 },
  async ({ backend }) => {
    const report = await runChaos({ backend, seed: 1, count: 40 });
    expect(
      Object.entries(report.breaches).filter(([, times]) => times > 0),
      JSON.stringify(report),
    ).toEqual([]);
    expect(Object.values(report.faults)).not.toContain(0);
    // Failing every question would break no promise.
    expect(Object.values(report.completed), JSON.stringify(report)).not.toContain(0);
    expect(report.answered).toBeGreaterThanOrEqual(report.answerable * 0.8);
  },
);
