import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import type { Abilities } from "../../src/engines/engine.ts";
import { ENGINES } from "../../src/engines/engines.ts";
import { planQuery } from "../../src/semantic/plan-query.ts";
import { checkIndex } from "../../src/sources/check-index.ts";
import {
  CONTEXT,
  DIALECTS,
  type Engine,
  engineWith,
  fixture,
  modelOf,
  valueOf,
  within,
} from "../semantic/support/engines.ts";
import { randomSpec } from "../semantic/support/random-spec.ts";
import { dice, shopData, shopScript } from "../semantic/support/shop-data.ts";

const model = modelOf(fixture("shop.model.yml"));
const roll = dice(17);
const specs = Array.from({ length: 200 }, () => randomSpec(roll));

const SYNTAX: Record<keyof Abilities, RegExp> = {
  filterAggregates: /FILTER \(/,
  hintMaterialized: /MATERIALIZED/,
  nameWindows: /^\s*WINDOW\b/m,
};

/** Gives an engine another value for one of its parts, until the test ends. */
function change(engine: object, part: string, value: unknown): void {
  const spy = vi.spyOn(engine as Record<string, unknown>, part, "get").mockReturnValue(value);
  onTestFinished(() => spy.mockRestore());
}

describe.each(DIALECTS)("%s, made to lack an ability", (dialect) => {
  let engine: Engine;
  beforeAll(async () => {
    engine = await engineWith(dialect, shopScript(shopData(1)));
  });
  afterAll(() => engine.close());

  it.each(Object.entries(SYNTAX))("gives the same rows without %s", { timeout: 120_000 }, async (ability, syntax) => {
    const needsIt = (spec: unknown) => syntax.test(valueOf(planQuery(model, spec, { ...CONTEXT, dialect })).sql);
    const chosen = specs.filter(needsIt).slice(0, 12);
    expect(chosen).toHaveLength(12);
    const askAll = () => Promise.all(chosen.map((spec) => engine.ask(model, spec)));
    const usual = await askAll();

    change(ENGINES[dialect].can, ability, false);
    for (const [at, { planned, rows }] of (await askAll()).entries()) {
      expect(planned.sql).not.toMatch(syntax);
      expect(rows, planned.sql).toEqual(within(usual[at]?.rows ?? [], rows));
    }
  });

  it("says so when an index is recommended where there are none", async () => {
    change(ENGINES[dialect], "indexes", null);
    const checked = await checkIndex(valueOf(await engine.source.catalogue()), "CREATE INDEX i ON orders (id)");
    expect(checked).toMatchObject({ code: "INDEX_INVALID", message: expect.stringContaining("has no such indexes") });
  });
});
