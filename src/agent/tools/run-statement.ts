import { balanceNotes } from "../../core/column-traits.ts";
import { fence } from "../../core/fence.ts";
import type { Outcome, Refusal } from "../../core/refusal.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { shorten } from "../../core/text.ts";
import { WORKSPACE_DIALECT } from "../../engines/workspace.ts";
import { guardStatement } from "../../sources/guard.ts";
import { AGENT_READ_LIMITS, type ReadCode, type ReadOptions, STAGED_LIMITS } from "../../sources/source.ts";
import { allowanceOf } from "../allowance.ts";
import { beforeDeadline, limitAhead, timeLeftMs } from "../budget.ts";
import { type AgentContext, hasPolicies } from "../context.ts";
import type { Read } from "../events.ts";
import { reportNow } from "../limit-words.ts";
import { metersOf } from "../meters.ts";
import { recordUse } from "../other-sources.ts";
import { previewResult } from "../result-preview.ts";
import { eventsOf, isOwnQuery } from "../run-state.ts";
import { hiddenTables, tableNotes, tablesRead } from "../tables-read.ts";
import { presentsRows, workflowOf } from "../workflows.ts";
import { describeHeld } from "../workspace/describe-held.ts";
import { type CallFacts, refused, type ToolOutcome } from "./tool.ts";

const LONGEST_ENGINE_ERROR = 1_000;
const IF_STILL_SLOW =
  "If it cannot be made cheaper, decline with not_in_data and say that it takes too long: the reader may then be able to have " +
  "the last query that timed out run with more time.";
const IF_STILL_COSTLY =
  "If it cannot be made cheaper, decline with not_in_data and say that it costs too much: the reader may then be able to " +
  "approve the last query that was refused.";
const IF_ONLY_A_STEP = "If the rows are only a step to the answer, read them with stage: true and use combine.";

/** The codes of a statement that reached the database and would only fail again. */
const SETTLED_FAILURES: ReadonlySet<string | null> = new Set<ReadCode>([
  "DATABASE_ERROR",
  "STATEMENT_TIMEOUT",
  "TOO_COSTLY",
  "TOO_MANY_ROWS",
  "RESULT_TOO_LARGE",
]);

export interface Statement extends Pick<Read, "kind" | "sql" | "expanded" | "spec" | "staged" | "uses"> {
  /** Where the statement's own text does not tell. */
  readonly tables?: readonly string[];
  /** Known only for a planned statement. Any other on a source with policies is taken to be covered. */
  readonly covered?: boolean;
  readonly reading?: readonly string[];
  /** What the guard must pass, where that is not `sql`. None only for a statement that is wholly the server's. */
  readonly guarded?: readonly string[];
  fetch(options: ReadOptions): Promise<Outcome<Fetched, ReadCode>>;
}

export interface Fetched {
  readonly result: ResultSet;
  /** Both are for the model and the reader. */
  readonly warnings?: readonly string[];
  readonly notes?: readonly string[];
  /** For the model alone. */
  readonly advice?: readonly string[];
  /** What is known of the read only once it is done. */
  readonly facts?: Partial<
    Pick<
      Read,
      | "freshness"
      | "shape"
      | "corrected"
      | "tables"
      | "reading"
      | "gist"
      | "after"
      | "notCheaper"
      | "steps"
      | "profiled"
      | "findings"
      | "operations"
      | "inputs"
    >
  >;
}

/** The one path from a tool to the database: budget, guard, recorded intent, bounded read. */
export async function runStatement(statement: Statement, run: AgentContext, call: CallFacts): Promise<ToolOutcome> {
  const { catalogue, onOther: source } = run;
  const { kind, sql, spec, staged, uses, covered = hasPolicies(run), reading = [] } = statement;
  const expanded = statement.expanded === sql ? undefined : statement.expanded;
  const name = call.resultName;
  const dialect = uses ? WORKSPACE_DIALECT : run.source.dialect;
  const barred = barredBy(run, call);
  if (barred) return barred;
  for (const written of statement.guarded ?? [sql]) {
    const guarded = await guardStatement(dialect, written);
    if (!guarded.ok) return refused(guarded);
  }

  const tables = statement.tables ?? tablesRead(catalogue, expanded ?? sql);
  const intent = { name, kind, sql, expanded, spec, tables, covered, source, staged, uses };
  const hidden = uses ? null : hiddenTables(catalogue, tables);
  if (hidden) {
    run.source.forgetCatalogue();
    return failed(hidden, intent, run);
  }
  const attempt = async () => {
    if (source) await recordUse(source, covered, run);
    await run.journal.record({ type: "read-started", ...intent });
    const startedAt = run.now();
    return { fetched: await statement.fetch(readOptions(run, { staged })), startedAt, ms: run.now() - startedAt };
  };
  const attempted = await beforeDeadline(run, (signal) => run.inTurn(signal, attempt));
  if (!attempted) return refused({ code: "CANCELLED", message: "The database was busy until the run's time was up." });
  const { fetched, startedAt, ms } = attempted;
  if (!fetched.ok) return { ...failed(fetched, intent, run), databaseMs: ms };

  const { result, warnings = [], advice = [] } = fetched.value;
  const notes = [...(fetched.value.notes ?? []), ...(uses ? [] : tableNotes(catalogue, tables))];
  const { columns, types, rows } = result;
  const at = new Date(startedAt).toISOString();
  const facts = {
    ...intent,
    dialect,
    columns,
    types,
    reading,
    warnings,
    notes,
    ...fetched.value.facts,
  };
  const remarks = [...warnings, ...balanceNotes(result), ...notes, ...advice];
  const read = { ...facts, rowCount: rows.length, ms, at };
  const preview = staged ? `Staged for combine.\n${fence("tables", describeHeld(read))}` : previewResult(name, result);
  return {
    code: null,
    text: [preview, ...(remarks.length > 0 ? [fence("notes", remarks.join("\n"))] : [])].join("\n"),
    effect: { kind: "read", read },
    result,
    databaseMs: ms,
  };
}

function barredBy(run: AgentContext, call: CallFacts): ToolOutcome | null {
  const { journal, command } = run;
  const state = journal.state();
  const earlier = eventsOf(state, "tool-replied").find(
    ({ fingerprint, code }) => fingerprint === call.fingerprint && SETTLED_FAILURES.has(code),
  );
  if (earlier) {
    const message = `This statement failed as ${earlier.name} with ${earlier.code} and was not run again. Change it.`;
    return refused({ code: "STATEMENT_ALREADY_FAILED", message });
  }
  // A call made in the last turn before the warning still runs, unless what it needs is itself used up.
  const ahead = limitAhead(command, state, run.now());
  const limit = state.warnedOf ?? (ahead === "turns" || ahead === "no-progress" ? null : ahead);
  if (!limit) return null;
  return refused({
    code: limit === "repairs" ? "REPAIRS_EXHAUSTED" : "BUDGET_EXHAUSTED",
    message: reportNow(limit, command),
  });
}

export function readOptions(run: AgentContext, { staged }: Pick<Read, "staged"> = {}): ReadOptions {
  const { ceilings, timeZone } = run.command;
  const state = run.journal.state();
  const timeoutMs = Math.min(
    ceilings.statementMs,
    ceilings.databaseMs - metersOf(state).databaseMs,
    timeLeftMs(ceilings, state, run.now()),
  );
  // An approver stands between an asker and that many rows.
  const size = staged && run.sourceSettings.approvers === undefined ? STAGED_LIMITS : AGENT_READ_LIMITS;
  const limits = { ...size, timeoutMs: Math.max(1, Math.ceil(timeoutMs)) };
  return { limits, timeZone, signal: run.signal, runId: run.id, allowance: allowanceOf(run) };
}

/** Has a statement planned, to find out while it can be mended whether it would run. Null where nothing is against it. */
export async function rejectionOf(sql: string, run: AgentContext): Promise<Refusal | null> {
  const plan = await beforeDeadline(run, (signal) => run.inTurn(signal, () => run.source.plan(sql, readOptions(run))));
  return plan && !plan.ok && isRejection(plan) ? plan : null;
}

/** Whether the fault is the statement's, and not that of the database or the moment. */
export function isRejection({ code }: Refusal): boolean {
  return code === "DATABASE_ERROR" || code.startsWith("SQL_");
}

function failed(
  { code, message }: Refusal<ReadCode>,
  read: Pick<Read, "source" | "uses" | "staged">,
  { command, sourceSettings }: AgentContext,
): ToolOutcome {
  const mayStage = workflowOf(command).tools.includes("combine") && sourceSettings.approvers === undefined;
  const hint = code === "TOO_MANY_ROWS" && mayStage && !read.staged && !read.uses ? ` ${IF_ONLY_A_STEP}` : "";
  if (code === "TOO_MANY_ROWS" && read.staged && sourceSettings.approvers !== undefined)
    return refused({ code, message: `${message} This source has approvers, so staging allows no more.` });
  if (read.uses && code === "SOURCE_UNAVAILABLE")
    return refused({ code, message: "The workspace failed. Try once more." });
  if (code === "SOURCE_UNAVAILABLE" || code === "SOURCE_UNSAFE") {
    return refused({ code, message: "The database cannot be read." }, { kind: "source-failed", message });
  }
  const wayOut = code === "STATEMENT_TIMEOUT" ? IF_STILL_SLOW : code === "TOO_COSTLY" ? IF_STILL_COSTLY : null;
  if (wayOut && isOwnQuery(read) && presentsRows(command.workflow) && !command.job.stepId)
    return refused({ code, message: `${message} ${wayOut}` });
  if (code !== "DATABASE_ERROR") return refused({ code, message: message + hint });
  const words = fence("error", shorten(message, LONGEST_ENGINE_ERROR));
  return refused({
    code,
    message: `The database rejected the statement. Mend it.\n${words}`,
  });
}
