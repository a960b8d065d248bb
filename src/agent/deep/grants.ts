import { REPORT_RESERVE } from "../budget.ts";
import type { Charge } from "../events.ts";
import { ownMeters } from "../meters.ts";
import type { RunState } from "../run-state.ts";
import type { Ceilings } from "../command.ts";
import type { Grant } from "./events.ts";
import { ownBilledShare } from "../allowance.ts";
import { planState, type StepState, type Unit } from "./plan-state.ts";

/** A plan with this many steps, each item of a map counted, gets all of the workflow's statements and database time. */
const FULL_WIDTH = 16;
/** However much is left, one step may ask of the database only about what an ordinary question may. */
const MOST_FOR_A_STEP = 2 / FULL_WIDTH;

/**
 * The steps that can start now, and what each is granted. What is left is the budget less the report's reserve, what
 * has been used, and the grants still out. What a step does not use comes back for later ones. Where the money would
 * give each ready step less than `least`, only some start, and the others wait for what those hand back.
 */
export function nextWave(ceilings: Ceilings, state: RunState, least: Charge): { units: Unit[]; grant: Grant } {
  const steps = planState(state);
  const due = steps.filter(({ isReady, units }) => isReady && units.some(({ granted }) => !granted));
  const needs = ({ step }: StepState) => step.dependsOn.toSorted().join();
  // Steps that became ready together are one wave, with one share, even if they start apart.
  const wave = steps.filter((step) => due.some((other) => needs(other) === needs(step))).flatMap(({ units }) => units);
  const waiting = wave.filter(({ granted }) => !granted);
  if (waiting.length === 0) return { units: [], grant: { usd: 0, tokens: 0, statements: 0, databaseMs: 0 } };

  const later = steps.filter(({ isReady }) => !isReady);
  // Every later step waits for an earlier one, so a small first wave gets a wave's share and not just a step's.
  const share = Math.max(wave.length / (wave.length + widthOf(later)), 1 / (1 + wavesIn(later)));
  const left = leftFor(steps, ceilings, state);
  const pool = (key: keyof Grant) => Math.max(0, (left[key] + heldBy(wave, key)) * share - heldBy(wave, key));

  const affords = (key: keyof Charge) => (least[key] > 0 ? Math.floor(pool(key) / least[key]) : Infinity);
  const isAnyOut = steps.some(({ units }) => units.some(({ granted, settled }) => granted && !settled));
  const units = waiting.slice(0, Math.max(Math.min(affords("usd"), affords("tokens")), isAnyOut ? 0 : 1));
  const money = (key: keyof Charge) => pool(key) / Math.max(1, units.length);
  const reads = (key: "statements" | "databaseMs") =>
    Math.floor(Math.min(pool(key) / waiting.length, ceilings[key] * MOST_FOR_A_STEP));
  const grant = {
    usd: Math.floor(money("usd") * 1e6) / 1e6,
    tokens: Math.floor(money("tokens")),
    statements: reads("statements"),
    databaseMs: reads("databaseMs"),
    billedShare: pool("billedShare") / waiting.length,
  };
  return { units, grant };
}

/** What has been used by those that have ended, and granted to those that are out. */
function heldBy(units: readonly Unit[], key: keyof Grant): number {
  return units.reduce((sum, { granted, settled }) => {
    const held = settled ? { ...settled.used, ...settled.used.spent } : granted?.grant;
    return sum + (held?.[key] ?? 0);
  }, 0);
}

function leftFor(steps: readonly StepState[], ceilings: Ceilings, state: RunState): Required<Grant> {
  const own = ownMeters(state);
  const all = steps.flatMap(({ units }) => units);
  const less = (key: keyof Grant, amount: number) => amount - heldBy(all, key);
  const breadth = widthOf(steps) / FULL_WIDTH;
  const derived = (key: "statements" | "databaseMs") => Math.min(ceilings[key] * breadth, ceilings[key] - own[key]);
  return {
    usd: less("usd", ceilings.usd * (1 - REPORT_RESERVE) - own.spent.usd),
    tokens: less("tokens", ceilings.tokens * (1 - REPORT_RESERVE) - own.spent.tokens),
    statements: less("statements", derived("statements")),
    databaseMs: less("databaseMs", derived("databaseMs")),
    billedShare: less("billedShare", 1 - ownBilledShare(state)),
  };
}

function widthOf(steps: readonly StepState[]): number {
  return steps.reduce((width, { step }) => width + (step.forEach?.most ?? 1), 0);
}

function wavesIn(steps: readonly StepState[]): number {
  const depths = new Map<string, number>();
  for (const { step } of steps)
    depths.set(step.id, 1 + Math.max(0, ...step.dependsOn.map((id) => depths.get(id) ?? 0)));
  return Math.max(0, ...depths.values());
}
