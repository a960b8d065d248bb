import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { drawDefog, loadDefog, sending, SPOILERS } from "../support/defog.ts";
import { evaluate } from "../support/evaluate.ts";
import { startFootnote } from "../support/in-process.ts";
import { DATA } from "../support/public-data.ts";

describe.skipIf(!DATA)("Defog's questions, through the whole product", () => {
  const cases = DATA ? drawDefog(DATA, Infinity, "1") : [];
  let databases: Awaited<ReturnType<typeof loadDefog>>;
  let footnote: Awaited<ReturnType<typeof startFootnote>>;

  beforeAll(async () => {
    databases = await loadDefog(DATA, cases);
    footnote = await startFootnote({ workers: false, settings: { sources: databases.sources } });
  });
  afterAll(() => footnote.close().then(databases.drop));

  it("are all correct for a model that sends the gold", { timeout: 300_000 }, async () => {
    footnote.model.setScript(sending(cases, ({ sql }) => sql));
    const report = await evaluate(footnote, cases);
    expect(report.cases.filter(({ correct }) => !correct)).toEqual([]);
    expect(report).toMatchObject({ total: 314, correct: 314, usage: { modelCalls: 314 } });
  });

  it.each(Object.keys(SPOILERS))("are all wrong, in a sample, for one that sends it %s", async (kind) => {
    const sample = drawDefog(DATA, 20, kind);
    footnote.model.setScript(sending(cases, ({ sql }) => SPOILERS[kind](sql)));
    expect(await evaluate(footnote, sample)).toMatchObject({ total: 20, correct: 0, wrong: 20 });
  });
});
