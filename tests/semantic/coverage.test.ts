import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { coverageChecks } from "../../src/semantic/coverage.ts";
import { modelChecks } from "../../src/semantic/model-checks.ts";
import { readQuestion } from "../../src/reader/read-question.ts";
import { shown } from "../reader/answering.ts";
import { CONTEXT, DIALECTS, type Engine, engineWith, modelOf, valueOf } from "./support/engines.ts";

const model = modelOf(`
tables:
  sales:
    time: Sale Date
    dimensions: { Sale Date: { sql: day, type: date } }
    measures: { Revenue: { agg: sum, sql: amount } }`);

/** Every working day from June 2022 to 20 February 2025. */
const DAYS = Array.from({ length: 996 }, (_, at) => new Date(Date.UTC(2022, 5, 1 + at)))
  .filter((day) => day.getUTCDay() % 6 !== 0)
  .map((day) => `('${day.toISOString().slice(0, 10)}', 10)`);

describe.each(DIALECTS)("a comparison on %s", (dialect) => {
  let engine: Engine;
  beforeAll(async () => {
    const amount = dialect === "postgres" ? "money" : "numeric";
    engine = await engineWith(
      dialect,
      `CREATE TABLE sales (day date, amount ${amount}); INSERT INTO sales VALUES ${DAYS.join(", ")}`,
    );
  });
  afterAll(() => engine.close());

  async function ask(question: string) {
    const context = { ...CONTEXT, dialect, model, values: new Map(), previous: null, inThread: false };
    const reading = valueOf(readQuestion(question, context));
    const { planned, result, shape } = await engine.ask(model, reading.spec);
    const warnings: string[] = [];
    for (const check of coverageChecks(model, planned, context))
      warnings.push(...check.warnings(await engine.read(check.sql)));
    return {
      warnings,
      text: shown(question, reading, { result, shape, isDoubtful: warnings.length > 0 }, context).claims.join(" "),
    };
  }

  it.each([
    ["revenue 2023 vs 2022", "from 1 Jan 2022 to 31 May 2022"],
    ["revenue 2024 vs 2022", "from 1 Jan 2022 to 31 May 2022"],
    ["revenue February 2025 vs January 2025", "from 21 Feb 2025 to 28 Feb 2025"],
    ["revenue this year vs last year", "from 21 Feb 2025 to 15 Apr 2025"],
  ])("warns of the missing days in %j, and works out no change", async (question, days) => {
    const { warnings, text } = await ask(question);
    expect(warnings).toEqual([`The periods may not be comparable: nothing is recorded for Revenue ${days}.`]);
    expect(text).not.toContain("%");
  });

  it.each(["revenue 2024 vs 2023", "revenue July 2022 vs June 2022", "revenue July 2024 vs June 2024"])(
    "has no doubt about %j",
    async (question) => {
      expect(await ask(question)).toEqual({ warnings: [], text: expect.stringMatching(/%|unchanged|did not change/) });
    },
  );

  it("has a model that passes its checks, even over PostgreSQL's money type", async () => {
    const checks = modelChecks(model, dialect, valueOf(await engine.source.catalogue()));
    for (const { what, sql, expect: wanted } of checks) {
      const { rows } = await engine.read(sql);
      expect(wanted === "no-rows" ? rows : [], what).toEqual([]);
    }
  });
});
