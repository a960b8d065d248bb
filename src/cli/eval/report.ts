import { eventsOf } from "../../agent/run-state.ts";
import type { Case } from "../../eval/cases.ts";
import type { CaseOutcome, Scored } from "../../eval/score-case.ts";
import { describeTolerance, type Tolerance } from "../../eval/values.ts";
import { admissionTime } from "../../runs/command.ts";
import { usageJson } from "../run-json.ts";

export interface Conditions {
  readonly tolerance: Tolerance;
  readonly verified: boolean;
  readonly minAccuracy: number | null;
  readonly ms: number;
}

export type CaseReport = ReturnType<typeof caseReport>;
export type Report = ReturnType<typeof reportOf>;

export function caseReport({ id, line, question, source, gold }: Case, scored: Scored) {
  const { outcome, stored } = scored;
  const [end] = stored ? eventsOf(stored.state, "ended") : [];
  const calls = stored ? eventsOf(stored.state, "model-called") : [];
  return {
    id,
    line,
    question,
    source,
    correct: outcome === "correct",
    outcome,
    message: scored.message ?? null,
    difference: scored.difference ?? null,
    goldSql: scored.goldSql ?? (gold && "sql" in gold ? gold.sql : null),
    goldRows: scored.goldRows ?? null,
    goldEmpty: scored.goldEmpty ?? false,
    sql: scored.sql ?? null,
    runId: stored?.run.id ?? null,
    status: end?.status ?? null,
    answeredBy: stored?.state.briefing?.speaker.kind ?? null,
    models: [...new Set(calls.flatMap(({ model }) => model ?? []))],
    economy: calls.some(({ economy }) => economy),
    usage: stored ? usageJson(stored) : null,
    ms: stored && end ? Date.parse(end.at) - admissionTime(stored.run.command) : null,
  };
}

/** What `eval --json` prints. This is a released format: add to it, but keep what is here. */
export function reportOf(cases: readonly CaseReport[], { tolerance, ...conditions }: Conditions) {
  const count = (wanted: CaseOutcome) => cases.filter(({ outcome }) => outcome === wanted).length;
  const usages = cases.flatMap(({ usage }) => usage ?? []);
  const sum = (key: keyof (typeof usages)[number]) => usages.reduce((total, usage) => total + (usage[key] ?? 0), 0);
  const times = cases.flatMap(({ ms }) => ms ?? []).sort((a, b) => a - b);
  const [total, correct] = [cases.length, count("correct")];
  const accuracy = correct / total;
  const isScore = count("cut-short") === 0 && count("failed") + count("gold-failed") + count("no-gold") < total;
  return {
    version: 1,
    total,
    correct,
    accuracy,
    wrong: count("wrong"),
    declined: count("declined"),
    unanswered: count("unanswered"),
    failed: count("failed"),
    goldFailed: count("gold-failed"),
    goldEmpty: cases.filter(({ goldEmpty }) => goldEmpty).length,
    noGold: count("no-gold"),
    cutShort: count("cut-short"),
    passed: isScore && accuracy >= (conditions.minAccuracy ?? 0),
    models: [...new Set(cases.flatMap(({ models }) => models))],
    ...conditions,
    tolerance: describeTolerance(tolerance),
    medianMs: times[Math.floor(times.length / 2)] ?? null,
    slowestMs: times.at(-1) ?? null,
    usage: {
      modelCalls: sum("modelCalls"),
      statements: sum("statements"),
      inputTokens: sum("inputTokens"),
      cachedTokens: sum("cachedTokens"),
      outputTokens: sum("outputTokens"),
      costUsd: usages.some(({ costUsd }) => costUsd === null) ? null : Number(sum("costUsd").toFixed(8)),
    },
    cases,
  };
}
