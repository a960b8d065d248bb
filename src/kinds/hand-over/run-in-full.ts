import { definedReading, doubtsAbout, expanded as expand, keysBehind, withDefinedTables } from "../../agent/ad-hoc.ts";
import { approvedAllowance } from "../../agent/allowance.ts";
import { dayOf } from "../../agent/as-evidence.ts";
import { semanticsOf } from "../../agent/context.ts";
import { unknownValues } from "../../agent/filter-doubts.ts";
import type { Offer } from "../../agent/hand-over-events.ts";
import { runLoop } from "../../agent/loop.ts";
import type { Stop } from "../../agent/next-step.ts";
import { plainSpeaker } from "../../agent/plain-speaker.ts";
import { gapsIn, hintsFor, type PlannedRead, readPlanned } from "../../agent/read-planned.ts";
import type { RunState } from "../../agent/run-state.ts";
import { tableNotes, tablesRead } from "../../agent/tables-read.ts";
import { stretchRemarks, timelinessOf, withTimeliness } from "../../agent/timeliness.ts";
import { toolsOf } from "../../agent/tools/index.ts";
import { readOptions } from "../../agent/tools/run-statement.ts";
import { accept } from "../../core/refusal.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { shorten } from "../../core/text.ts";
import { statementReading } from "../../facts/sql/reading.ts";
import type { Reading } from "../../reader/reading.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { coverageChecks } from "../../semantic/coverage.ts";
import { finishResult } from "../../semantic/finish-result.ts";
import type { PlannedQuery } from "../../semantic/plan-query.ts";
import { newlyExposed } from "../../sources/exclude/with-exclusion.ts";
import { AGENT_READ_LIMITS, HAND_OVER_LIMITS, type ReadCode } from "../../sources/source.ts";
import { askModel } from "../question/answer-question.ts";
import { type Statement, statementFor } from "../saved/statement-for.ts";
import { HAND_OVER_BOUNDS } from "./bounds.ts";
import { startCsvFile } from "./csv-file.ts";

const RESULT_NAME = "r1";

const PAST_A_LIMIT: Partial<Record<ReadCode, string>> = {
  TOO_MANY_ROWS: `The result has more than ${HAND_OVER_BOUNDS.rows}`,
  RESULT_TOO_LARGE: `The result is larger than ${HAND_OVER_BOUNDS.size}`,
  STATEMENT_TIMEOUT: `The statement did not finish within ${HAND_OVER_BOUNDS.time}, or waited for a lock`,
};

/**
 * Runs an approved statement under the hand-over profile, into a file. A read that was only too slow, and turns out to
 * be small, goes on to be answered like any other question.
 */
export async function runInFull(offer: Offer, parent: RunState, run: RunWithSource): Promise<Stop> {
  const { journal, terms, services } = run;
  const speaker = parent.briefing?.speaker;
  const reader = speaker?.kind === "reader" ? speaker : null;

  if (!journal.state().results.has(RESULT_NAME)) {
    const statement = statementFor(offer, run);
    if (!statement.ok) return { reason: "hand-over-refused", message: `${statement.message} Ask the question again.` };
    if (!journal.state().briefing) {
      const briefing = { ...terms, firstResult: 1, earlier: {}, usedPrivateHistory: false };
      await journal.record({ type: "briefed", speaker: reader ?? { kind: "hand-over" }, ...briefing });
    }
    const toAnswer = offer.kind === "too-much" && (reader !== null || run.command.model !== null);
    const waiter = { session: run.session, signal: run.signal, longestMs: HAND_OVER_LIMITS.timeoutMs };
    const stop = await services.sources
      .get(run.source.name)
      ?.handOvers.inTurn(waiter, () => read(statement.value, toAnswer, run));
    run.signal.throwIfAborted();
    if (stop) return stop;
  }
  return reader ? runLoop(run, plainSpeaker(reader.reading as Reading), toolsOf(run)) : askModel(run);
}

/** Null when the rows were few and are now the run's first result. */
async function read(statement: Statement, toAnswer: boolean, run: RunWithSource): Promise<Stop | null> {
  const { journal, signal, id: runId, command } = run;
  const { sql, expanded, spec, covered, planned } = statement;
  const exposed = spec ? null : await newlyExposed(run.source);
  if (exposed) return { reason: "hand-over-refused", message: exposed.message };
  const facts = {
    name: RESULT_NAME,
    kind: spec ? "spec" : "sql",
    sql,
    expanded,
    spec,
    tables: tablesRead(run.catalogue, expanded ?? sql),
    covered,
  } as const;
  const keys = await ((planned && run.semantics?.checkKeys(planned.trustedKeys)) ?? keysBehind(sql, run));
  const timeliness = await timelinessOf(run, planned ?? statement);
  await journal.record({ type: "read-started", ...facts });

  // A spec's statement reads one row past its limit, to learn whether there are more.
  const limit = (planned?.isLimitByCurrency ? null : planned?.spec.limit) ?? Infinity;
  const begin = async () => ({ file: await startCsvFile(run, spec), small: smallResult(), wanted: limit });
  let attempt = await begin();
  const startedAt = run.now();
  const streamed = await run.source.stream(
    expanded ?? sql,
    { limits: HAND_OVER_LIMITS, timeZone: command.timeZone, signal, runId, allowance: approvedAllowance(run) },
    (raw) => {
      attempt.small.add(raw);
      const batch = { ...raw, rows: raw.rows.slice(0, attempt.wanted) };
      attempt.wanted -= batch.rows.length;
      return attempt.file.append(planned ? finishResult(planned, batch).result : batch);
    },
    async () => {
      attempt = await begin();
    },
  );
  signal.throwIfAborted();

  const { file, small } = attempt;
  if (!streamed.ok) {
    await file.discard();
    const past = PAST_A_LIMIT[streamed.code];
    const message = past ? `${past}, so it was refused rather than cut. Ask for less.` : shorten(streamed.message, 500);
    return { reason: "hand-over-refused", message };
  }
  const kept = small.result();
  if (!kept || !toAnswer) {
    const doubts = planned ? await doubtsOfSpec(planned, run) : await doubtsOfSql(sql, kept, run);
    const aged = stretchRemarks(timeliness);
    await journal.record({
      type: "filed",
      file: { ...(await file.finish()), caveats: [...aged.warnings, ...doubts, ...keys.warnings, ...aged.notes] },
    });
    return { reason: "handed-over" };
  }

  await file.discard();
  const timing = { ms: run.now() - startedAt, at: new Date(startedAt).toISOString() };
  const account = planned ? await ofSpec(planned, kept, keys, run) : await ofSql(sql, kept, keys, run);
  const { result, warnings, notes, facts: ages } = withTimeliness(account, timeliness);
  const stored = {
    ...facts,
    ...timing,
    ...ages,
    ...account.facts,
    dialect: run.source.dialect,
    columns: result.columns,
    types: result.types,
    rowCount: result.rows.length,
    notes: [...notes, ...tableNotes(run.catalogue, facts.tables)],
    warnings,
  };
  await journal.record({
    type: "tool-replied",
    tool: "hand_over",
    code: null,
    fingerprint: "",
    name: RESULT_NAME,
    effect: { kind: "read", read: stored },
    content: { callId: "", text: "", result },
  });
  return null;
}

/** The rows as `run_query` would have given them, with its checks. Facts need the shape to know that a list is cut. */
async function ofSpec(planned: PlannedQuery, rows: ResultSet, keys: PlannedRead["keys"], run: RunWithSource) {
  const semantics = semanticsOf(run);
  const checked = await readPlanned(planned, {
    semantics,
    keys,
    hints: await hintsFor(planned, semantics),
    read: async (sql) => (sql === planned.sql ? accept(rows) : run.source.read(sql, readOptions(run))),
    isLimitAsked: run.journal.state().briefing?.speaker.kind === "reader",
  });
  if (!checked.ok) throw new Error(checked.message);
  return { ...checked.value, facts: { shape: checked.value.shape, reading: planned.reading, gist: planned.gist } };
}

async function ofSql(sql: string, result: ResultSet, keys: PlannedRead["keys"], run: RunWithSource) {
  const warnings = [...(await doubtsOfSql(sql, result, run)), ...keys.warnings];
  const today = dayOf(run.command.now, run.command.timeZone);
  const { reading, gist } = statementReading({ dialect: run.source.dialect, sql, result, written: "model" }, today);
  return { result, warnings, notes: keys.notes, facts: { reading: [...reading, ...definedReading(sql, run)], gist } };
}

/** Those of `readPlanned`'s warnings that need no rows. */
async function doubtsOfSpec(planned: PlannedQuery, run: RunWithSource): Promise<string[]> {
  const semantics = semanticsOf(run);
  const checks = coverageChecks(semantics.model, planned, semantics.context);
  const gaps = await gapsIn(checks, (sql) => run.source.read(sql, readOptions(run)));
  return [...(await hintsFor(planned, semantics)), ...planned.cautions, ...gaps];
}

/** `result` is null where the rows were too many to keep. */
async function doubtsOfSql(sql: string, result: ResultSet | null, run: RunWithSource): Promise<string[]> {
  const doubts = (await doubtsAbout(sql, run)).map(({ warning }) => warning);
  if (!result) return doubts;
  const lookUp = async (written: string) => {
    const probe = expand(written, run);
    return probe.ok ? run.source.read(probe.value, readOptions(run)) : probe;
  };
  const statement = { dialect: run.source.dialect, sql, result, written: "model" } as const;
  return [...doubts, ...(await unknownValues(statement, withDefinedTables(sql, run).catalogue, lookUp))];
}

/** Keeps the rows for as long as they would fit an ordinary read. */
function smallResult() {
  let kept: ResultSet | null = null;
  let bytes = 0;
  return {
    add(batch: ResultSet): void {
      if (bytes <= AGENT_READ_LIMITS.bytes) bytes += Buffer.byteLength(JSON.stringify(batch.rows));
      const rowCount = (kept?.rows.length ?? 0) + batch.rows.length;
      if (rowCount > AGENT_READ_LIMITS.rows) bytes = Infinity;
      const types = batch.types.map((type, index) => (kept && kept.types[index] !== type ? "string" : type));
      kept = bytes > AGENT_READ_LIMITS.bytes ? null : { ...batch, types, rows: [...(kept?.rows ?? []), ...batch.rows] };
    },
    result: () => kept,
  };
}
