import { expect, it, onTestFinished, vi } from "vitest";
import { ENGINES } from "../../src/engines/engines.ts";
import { enquote } from "../../src/engines/token.ts";
import { coverageChecks } from "../../src/semantic/coverage.ts";
import { modelChecks } from "../../src/semantic/model-checks.ts";
import { planQuery } from "../../src/semantic/plan-query.ts";
import { tokenize } from "../../src/sources/tokenize.ts";
import { CONTEXT, fixture, modelOf, valueOf } from "../semantic/support/engines.ts";
import { randomSpec } from "../semantic/support/random-spec.ts";
import { dice } from "../semantic/support/shop-data.ts";

// SQLite reads backticks too, so it can stand in for an engine that would take a name in double quotes for text.
it("leaves the quoting of every name in the planner's statements to the engine", () => {
  const spy = vi.spyOn(ENGINES.sqlite.sql, "quoteName").mockImplementation((name) => enquote(name, "`"));
  onTestFinished(() => spy.mockRestore());
  const model = modelOf(fixture("shop.model.yml"));
  const context = { ...CONTEXT, dialect: "sqlite" } as const;
  const roll = dice(17);
  const plans = Array.from({ length: 200 }, () => valueOf(planQuery(model, randomSpec(roll), context)));
  const coverage = plans.flatMap((planned) => coverageChecks(model, planned, context));
  expect(coverage).not.toEqual([]);

  const tokens = [...plans, ...coverage, ...modelChecks(model, "sqlite")].flatMap(({ sql }) => tokenize("sqlite", sql));
  expect(new Set(tokens.filter(({ kind }) => kind === "quoted").map(({ text }) => text[0]))).toEqual(new Set(["`"]));
});
