import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { nextWave } from "../../../src/agent/deep/grants.ts";
import { checkItems, isOnlyAbout } from "../../../src/agent/deep/items.ts";
import { mapRows } from "../../../src/agent/deep/map-rows.ts";
import { planState, unitsOf } from "../../../src/agent/deep/plan-state.ts";
import { repairPlan } from "../../../src/agent/deep/repair-plan.ts";
import { unknownNamesFinder } from "../../../src/agent/deep/unknown-names.ts";
import { applyEvent, foldRun } from "../../../src/agent/run-state.ts";
import { referenceOf } from "../../../src/facts/claims/syntax.ts";

const SEEDED = { seed: 10, numRuns: 200 };
const UNVETTED = { unknownNames: () => [], unchecked: () => null };
const step = (id: string, rest = {}) => ({ id, goal: `Look at ${id}`, criterion: "Any.", ...rest });
const over = (source: string, rest = {}) => ({
  forEach: { step: source, column: "x", differs: "The cause.", ...rest },
});

const anyId = fc.constantFrom("s1", "s2", "S2", "s3", "s4", "s5", "s6", "top", "a.b");
const anyDraft = fc.array(
  fc.record(
    {
      id: anyId,
      goal: fc.constantFrom("Look at it", "Summarise the findings"),
      criterion: fc.constant("Any."),
      dependsOn: fc.array(anyId, { maxLength: 3 }),
      forEach: fc.record({
        step: anyId,
        column: fc.constant("x"),
        differs: fc.constantFrom("", "Much."),
        most: fc.integer({ min: 1, max: 12 }),
      }),
    },
    { requiredKeys: ["id", "goal", "criterion"] },
  ),
  { minLength: 1, maxLength: 11, size: "max" },
);

describe("repairing a plan", () => {
  it("makes a sound graph of any draft, and records a repair for every problem", () => {
    fc.assert(
      fc.property(anyDraft, (draft) => {
        const { steps, problems, repairs } = repairPlan(draft, UNVETTED);
        const ids = steps.map(({ id }) => id);
        expect(ids.join(" ")).toMatch(/^s\d+(?: s\d+){0,7}$/);
        expect(new Set(ids).size).toBe(ids.length);
        for (const [index, { dependsOn, forEach }] of steps.entries()) {
          expect(ids.slice(0, index)).toEqual(expect.arrayContaining(dependsOn));
          expect(!forEach || (dependsOn.includes(forEach.step) && forEach.most <= 8)).toBe(true);
        }
        for (const problem of problems) expect(repairs.join()).toContain(problem);
      }),
      SEEDED,
    );
  });

  it("leaves a sound plan alone, whatever its order and its ids", () => {
    const { steps, repairs } = repairPlan([step("each", over("worst")), step("worst")], UNVETTED);
    expect(repairs).toEqual([]);
    expect(steps).toMatchObject([{ id: "s2" }, { id: "s1", dependsOn: ["s2"], forEach: { step: "s2", most: 8 } }]);
  });

  it.each([
    ["a doubled id", [step("s1"), step("s1")], /Two steps have the id "s1"\. The later one became s2/],
    ["a step that needs itself", [step("s1", { dependsOn: ["s1"] })], /in a cycle/],
    [
      "a map with no difference",
      [step("s1"), step("s2", over("s1", { differs: "" }))],
      /what differs.*became one step/,
    ],
    ["a ninth step", Array.from({ length: 9 }, (_, index) => step(`s${index + 1}`)), /s9 is past the limit of 8/],
  ])("mends %s", (_, draft, repair) => {
    const { steps, problems, repairs } = repairPlan(draft, UNVETTED);
    expect(repairs).toEqual([expect.stringMatching(repair)]);
    expect(problems).toHaveLength(1);
    expect(steps.filter(({ forEach }) => forEach)).toEqual([]);
  });

  it("drops a closing summary without asking, but no summary of data and none that is needed", () => {
    const summary = step("s2", { goal: "Summarize what was found", dependsOn: ["s1"] });
    expect(repairPlan([step("s1"), summary], UNVETTED)).toMatchObject({
      steps: [{ id: "s1" }],
      problems: [],
      dropped: 0,
    });
    expect(repairPlan([step("s1"), summary, step("s3", { dependsOn: ["s2"] })], UNVETTED).steps).toHaveLength(3);
    expect(repairPlan([step("s1"), step("s2", { goal: "Summarise refunds by month" })], UNVETTED).steps).toHaveLength(
      2,
    );
  });
});

it("finds the names that a planner made up, and no ordinary word", () => {
  const unknownNames = unknownNamesFinder("Why is Köln down? customers(country, signed_up_on) InvoiceLine Net Revenue");
  const fair =
    "Rank each Country by Net Revenue in Q3 and March. Use the customer's signed_up_on, Köln's Invoice Lines: Then stop";
  expect(unknownNames(fair)).toEqual([]);
  expect(unknownNames("Compare Köln with Bonn on churn_rate for 'gold tier'")).toEqual([
    "Bonn",
    "churn_rate",
    "'gold tier'",
  ]);
});

describe("mapping over rows", () => {
  const map = (values: unknown[]) =>
    mapRows("s2", [{ columns: ["n", "Sales Region"], rows: values.map((value) => [1, value]) }], {
      column: "sales_region",
      most: 8,
    });

  it("takes eight distinct values in order, and counts the rest", () => {
    const { items, leftOut } = map("aabbcdefghijklmnoo".split(""));
    expect(items.map(({ id }) => id).join()).toBe("s2-a,s2-b,s2-c,s2-d,s2-e,s2-f,s2-g,s2-h");
    expect(leftOut).toEqual({ items: "ijklm".split(""), count: 7 });
  });

  it("gives any values distinct ids that a claim can cite, whatever their order", () => {
    const values = ["São Paulo", "North", "north", "東京", "大阪", null, "x".repeat(500), `${"x".repeat(500)}y`];
    const ids = map(values).items.map(({ id }) => id);
    expect(ids[0]).toBe("s2-sao-paulo");
    expect(new Set(ids).size).toBe(8);
    expect(map(values.toReversed()).items.map(({ id }) => id)).toEqual(ids.toReversed());
    for (const name of ids.map((id) => `${id}.r1234`)) {
      expect(referenceOf(`${name}.revenue`).result).toBe(name);
      expect(name.length).toBeLessThanOrEqual(40);
    }
  });
});

describe("whose a mapped result is", () => {
  const ITEMS = ["West", "South West", "7", "2025-03"].map((item, index) => ({ id: `s2-${index}`, item }));
  const found = (index: number, where: string, rows = [[5]], selected = "n") => ({
    read: { name: `s2-${index}.r1`, kind: "sql", dialect: "sqlite", sql: `select ${selected} from t where ${where}` },
    result: { columns: rows[0].map(String), rows },
  });

  it.each([
    ["West had 5.", found(0, "lower(name) = lower('west')"), true, true],
    ["West had 5.", found(0, "id = 4", [["West", 5]], "name, n"), true, true],
    ["West had 5.", found(0, "id = 4", [["West", 5]], "'West' as name, n"), false, false],
    ["West had 5.", found(0, "name in ('West', 'East')"), true, false],
    ["South West had 5.", found(1, "name = 'South West'"), true, true],
    ["It had 5.", found(2, "store = 7"), true, true],
    ["It had 5.", found(3, "day >= '2025-03-01' and day < '2025-04-01'"), true, true],
    ["Overall there were 5.", found(0, "name <> 'West'"), true, false],
    ["West had 5 overall.", found(0, "name <> 'West'"), false, false],
    ["It had 5.", found(0, "id = 4"), false, false],
    ["It had 5.", found(2, "store = 17"), false, false],
    ["West had 5.", found(1, "name = 'South West'"), false, true],
  ])("%# %s", (text, cited, passes, isLabelled) => {
    const { item } = ITEMS.find(({ id }) => cited.read.name.startsWith(id));
    expect([checkItems(text, [cited], ITEMS).ok, isOnlyAbout(item, cited)]).toEqual([passes, isLabelled]);
  });
});

describe("grants", () => {
  const CEILINGS = { usd: 2, tokens: 1_000_000, statements: 384, databaseMs: 960_000 };
  const ANY = { usd: 0, tokens: 0 };
  const planned = (steps, usd = 0) =>
    foldRun([
      { type: "model-called", reserved: { usd, tokens: usd * 500_000 } },
      { type: "tool-replied", code: null, effect: { kind: "planned", plan: { steps } } },
    ]);

  it("never add up to more than is left, in any plan and any order of finishing", () => {
    const moves = fc.infiniteStream(fc.record({ pick: fc.nat(), part: fc.constantFrom(0, 0.3, 1), rows: fc.nat(8) }));
    fc.assert(
      fc.property(
        anyDraft,
        fc.constantFrom(0, 0.1, 1.55),
        fc.constantFrom(0, 0.3),
        moves,
        (draft, planning, usd, stream) => {
          let state = planned(repairPlan(draft, UNVETTED).steps, planning);
          const record = (event) => (state = applyEvent(state, event));
          const left = { ...CEILINGS, usd: 1.6 - planning, tokens: 800_000 - planning * 500_000 };
          const out = new Map<string, typeof CEILINGS>();
          for (const { pick, part, rows } of stream) {
            if (planState(state).every(({ isOver }) => isOver)) break;
            for (const { step, isReady, mapping } of planState(state)) {
              const items = Array.from({ length: Math.min(rows, step.forEach?.most) }, (_, n) => ({
                id: `${step.id}-${n}`,
              }));
              if (isReady && step.forEach && !mapping) record({ type: "step-mapped", step: step.id, items });
            }
            const { units, grant } = nextWave(CEILINGS, state, { usd, tokens: 0 });
            for (const { id } of units) {
              record({ type: "step-granted", step: id, grant });
              out.set(id, grant);
            }
            for (const key of Object.keys(CEILINGS)) {
              expect(
                [...out.values()].reduce((sum, each) => sum + each[key], 0),
                key,
              ).toBeLessThanOrEqual(left[key] + 1e-6);
            }
            const [id, held] = [...out][pick % out.size] ?? [];
            expect(out.size > 0 || nextWave(CEILINGS, state, ANY).units.length === 0, "a ready step is left").toBe(
              true,
            );
            if (!id) continue;
            const used = Object.fromEntries(Object.entries(held).map(([key, amount]) => [key, amount * part]));
            for (const key of Object.keys(CEILINGS)) left[key] -= used[key];
            out.delete(id);
            record({ type: "step-settled", step: id, nextResult: 1, used: { ...used, spent: used } });
          }
          // Steps that used all that they had still left something for every later one.
          expect(unitsOf(state).filter(({ granted }) => planning < 1 && usd === 0 && granted.grant.usd === 0)).toEqual(
            [],
          );
        },
      ),
      SEEDED,
    );
  });

  it("go to fewer steps at a time where each would get too little, and never into the next wave's share", () => {
    const draft = [step("s1"), step("s2"), step("s3"), step("s4", { dependsOn: ["s1", "s2", "s3"] })];
    let state = planned(repairPlan(draft, UNVETTED).steps);
    const send = () => {
      const { units, grant } = nextWave(CEILINGS, state, { usd: 0.5, tokens: 0 });
      for (const { id } of units) state = applyEvent(state, { type: "step-granted", step: id, grant });
      return units.map(({ id }) => `${id} ${grant.usd.toFixed(2)}`);
    };
    const end = (id: string, usd: number) => {
      const used = { statements: 1, databaseMs: 1, spent: { usd, tokens: 1 } };
      state = applyEvent(state, { type: "step-settled", step: id, nextResult: 1, used });
      return send();
    };
    expect(send()).toEqual(["s1 0.60", "s2 0.60"]);
    expect([end("s1", 0.4), end("s2", 0.1), end("s3", 0.7)]).toEqual([[], ["s3 0.70"], ["s4 0.40"]]);
  });

  it("share out the bytes that a run may be billed for, less what is used", () => {
    let state = planned(repairPlan([step("s1"), step("s2", { dependsOn: ["s1"] })], UNVETTED).steps);
    state = applyEvent(state, { type: "billed", bytes: 1, share: 0.25 });
    const { grant } = nextWave(CEILINGS, state, ANY);
    state = applyEvent(state, { type: "step-granted", step: "s1", grant });
    const used = { statements: 1, databaseMs: 1, billedShare: 0.125, spent: { usd: 0, tokens: 1 } };
    state = applyEvent(state, { type: "step-settled", step: "s1", nextResult: 1, used });
    expect([grant.billedShare, nextWave(CEILINGS, state, ANY).grant.billedShare]).toEqual([0.375, 0.625]);
  });

  it("keep a share for the waves to come, and hand the last wave all that is left", () => {
    const first = (draft) => nextWave(CEILINGS, planned(repairPlan(draft, UNVETTED).steps), ANY).grant;
    expect(first([step("s1"), step("s2")])).toEqual({
      usd: 0.8,
      tokens: 400_000,
      statements: 24,
      databaseMs: 60_000,
      billedShare: 0.5,
    });
    expect(first([step("s1"), step("s2", over("s1"))])).toMatchObject({ usd: 0.8, statements: 48 });
    expect(first([step("s1"), step("s2", over("s1")), step("s3", { dependsOn: ["s2"] })]).usd).toBeCloseTo(1.6 / 3);
  });
});
