import { titleOf, unitsOf } from "../agent/deep/plan-state.ts";
import { metersOf } from "../agent/meters.ts";
import { commandNow, type RunState } from "../agent/run-state.ts";
import type { Pictures } from "../messages/draw-answer.ts";
import { noticesOf } from "../messages/notices.ts";
import { isPartial } from "../messages/step-parts.ts";
import { type Answer, answerOf, basisOf, publicClaims, type Shown } from "../runs/answer.ts";
import type { StoredRun } from "../runs/stored-run.ts";

/** What `ask --json` prints. This is a released format: add to it, but keep what is here. */
export function runJson(stored: StoredRun, chartPath: string | null, morePictures: Pictures = {}) {
  const { run, state } = stored;
  const { ending, report } = state;
  const answer = answerOf(state);
  const { shown } = answer;
  const speaker = state.briefing?.speaker;
  return {
    version: 1,
    runId: run.id,
    status: ending?.status ?? run.state,
    workflow: commandNow(run.command, state).workflow,
    verdict: ending?.verdict ?? null,
    stopReason: ending?.stopReason ?? null,
    shortfalls: ending?.shortfalls ?? [],
    limit: ending?.limit ?? null,
    message: ending?.message ?? null,
    options: ending?.choices?.map(({ label }) => label) ?? [],
    notices: noticesOf(stored, answer).map(({ text }) => text),
    source: run.command.source,
    madeUp: run.command.madeUp && !isOfFilesAlone(answer),
    basis: basisOf(answer),
    ...(speaker?.kind === "verified" && shown && { verified: { by: speaker.by, at: speaker.at } }),
    audience: ending?.audience ?? null,
    claims: publicClaims(answer),
    comment: answer.comment,
    withheld: report?.withheld ?? 0,
    assumptions: [...(shown?.read.reading ?? []), ...(report?.assumptions ?? [])],
    freshness: [
      ...new Map(
        answer.cited.flatMap(({ freshness = [] }) => freshness.map((age) => [age.table, age] as const)),
      ).values(),
    ],
    recommendations: answer.recommendations,
    draft: answer.draft?.sql ?? null,
    findings: answer.findings ?? [],
    answer: shown && { ...shownJson(shown, chartPath), fullSql: state.presentation?.fullSql ?? null },
    moreAnswers: answer.more.map((more) => shownJson(more, morePictures[more.read.name]?.image ?? null)),
    partial: isPartial(state),
    steps: stepsJson(state),
    results: Object.fromEntries(
      [...state.results].map(
        ([
          name,
          {
            read: { sql, expanded, columns, types, rowCount, source, staged, uses },
          },
        ]) => [name, { sql: expanded ?? sql, columns, types, rowCount, source, staged, uses }],
      ),
    ),
    usage: usageJson(stored),
  };
}

function shownJson({ read, result, chart, unfinished }: Shown, chartPath: string | null) {
  return {
    result: read.name,
    sql: read.expanded ?? read.sql,
    spec: read.spec ?? null,
    columns: read.columns,
    rows: result?.rows ?? [],
    chart: chart && chartPath ? { type: chart.type, path: chartPath } : null,
    unfinished,
    unfinishedPeriods: result?.unfinished?.filter(({ cause }) => cause !== "filter") ?? [],
  };
}

/** A deep run's steps, with one entry for each item of a map. */
export function stepsJson(state: RunState) {
  return unitsOf(state).map(({ id, step, item, granted, settled }) => ({
    id,
    runId: granted?.runId ?? null,
    goal: titleOf(step),
    item,
    dependsOn: step.dependsOn,
    outcome: settled?.outcome ?? (granted ? "running" : "waiting"),
    attempts: settled?.attempts ?? 0,
    limit: settled?.limit ?? null,
    results: settled?.evidence ?? [],
  }));
}

export function usageJson({ run, state }: StoredRun) {
  const { turns, statements, usage, spent } = metersOf(state);
  const priced = Boolean(run.command.model?.prices) || spent.tokens === 0;
  return {
    modelCalls: turns,
    statements,
    inputTokens: usage.inputTokens,
    cachedTokens: usage.cachedTokens,
    outputTokens: usage.outputTokens,
    costUsd: priced ? Number(spent.usd.toFixed(8)) : null,
  };
}

function isOfFilesAlone({ cited }: Answer): boolean {
  return cited.length > 0 && cited.every(({ inputs }) => inputs?.every(({ kind, uses }) => kind === "file" || uses));
}
