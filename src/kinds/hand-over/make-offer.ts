import { doubtsAbout } from "../../agent/ad-hoc.ts";
import { beforeDeadline } from "../../agent/budget.ts";
import { conclude } from "../../agent/conclude.ts";
import { hasPolicies } from "../../agent/context.ts";
import type { Offer } from "../../agent/hand-over-events.ts";
import type { Stop } from "../../agent/next-step.ts";
import { eventsOf, isDataRead, isOwnQuery, type RunState } from "../../agent/run-state.ts";
import { readOptions } from "../../agent/tools/run-statement.ts";
import { presentsRows } from "../../agent/workflows.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { countOf, listOf } from "../../core/text.ts";
import type { RunWithSource } from "../../runs/context.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { AGENT_READ_LIMITS, type Plan } from "../../sources/source.ts";
import { statementFor } from "../saved/statement-for.ts";
import { autoRunGate } from "./gate.ts";

const NOT_ESTIMATED = "The database has not seen it, so there is no estimate, and it may yet be rejected.";

type Candidate = Pick<Offer, "kind" | "spec"> & { readonly sql?: string };

/** Records what a run that has stopped can offer to run in full. The verdict never depends on it. */
export async function makeOffer(run: RunWithSource, stop: Stop): Promise<void> {
  const { command, journal } = run;
  const state = journal.state();
  if (!abilitiesOf(command.place).messages || eventsOf(state, "offered").length > 0) return;
  const { approvers } = run.sourceSettings;
  const answered = conclude(command, state, stop).status === "answered";
  const policed = hasPolicies(run);
  if (state.draft && answered) {
    const offer = { kind: "draft", sql: state.draft.sql, reading: [], covered: policed, policed, approvers } as const;
    return journal.record({ type: "offered", offer: { ...offer, estimate: NOT_ESTIMATED } });
  }
  // More time is no remedy for a source that is away.
  if (!presentsRows(run.command.workflow) || stop.reason === "source-error") return;
  const autoRun = command.autoRun && approvers === undefined;
  const candidate = candidateOf(state, answered, autoRun);
  const statement = candidate && statementFor(candidate, run);
  if (!candidate || !statement?.ok) return;

  const { sql, expanded, spec, reading, covered } = statement.value;
  const fetched = await beforeDeadline(run, (signal) =>
    run.inTurn(signal, () => run.source.plan(expanded ?? sql, readOptions(run))),
  );
  run.signal.throwIfAborted();
  const plan = fetched?.ok ? fetched.value : null;
  const executed = [...state.results.values()].flatMap(({ read, recalled }) =>
    isDataRead(read) && isOwnQuery(read) && !recalled ? [{ sql: read.expanded ?? read.sql, ms: read.ms }] : [],
  );
  const { catalogue } = run;
  const gate = autoRun
    ? { reasons: autoRunGate({ statement: expanded ?? sql, executed, plan, catalogue }) }
    : undefined;
  const doubts = spec ? [] : await doubtsAbout(sql, run);
  const estimate = [estimateOf(plan), ...doubts.map(({ warning }) => warning)].join(" ");
  const offer = { kind: candidate.kind, sql, expanded, spec, reading, covered, policed, estimate, approvers, gate };
  await journal.record({ type: "offered", offer });
}

function candidateOf(state: RunState, answered: boolean, autoRun: boolean): Candidate | null {
  const { presentation, results } = state;
  if (presentation?.fullSql || presentation?.fullSpec)
    return { kind: "wider", sql: presentation.fullSql, spec: presentation.fullSpec };
  const own = presentation && results.get(presentation.result)?.read;
  if (answered) return own && isOwnQuery(own) && autoRun ? { kind: "own", sql: own.sql, spec: own.spec } : null;
  const tried = readsTooLarge(state).findLast(isOwnQuery);
  return tried ? { kind: "too-much", sql: tried.sql, spec: tried.spec } : null;
}

function estimateOf(plan: Plan | null): string {
  if (!plan) return "The database gave no estimate.";
  if (plan.bill) {
    const barred = plan.bill.over === "full" ? " That is over this source's limit, so it will be refused." : "";
    return `The warehouse estimates that it will bill for ${plan.bill.text}.${barred}`;
  }
  const scanned = [
    ...new Set(plan.steps.flatMap(({ access, table }) => (access === "full-scan" && table ? [table] : []))),
  ];
  const scans = scanned.length > 0 ? `It reads all of ${listOf(scanned.slice(0, 5))}.` : "It scans no whole table.";
  if (plan.rows === null || plan.cost === null) return `${scans} This engine estimates no row count.`;
  const cost = Math.round(plan.cost).toLocaleString("en-US");
  return `The database estimates ${countOf(Math.round(plan.rows), "row")}, at a cost of ${cost}. ${scans}`;
}

const TOO_MUCH: ReadonlySet<string | null> = new Set([
  "STATEMENT_TIMEOUT",
  "TOO_COSTLY",
  "TOO_MANY_ROWS",
  "RESULT_TOO_LARGE",
]);

/** The reads of data that failed for their size, time or cost. */
function readsTooLarge(state: RunState) {
  const failed = new Set(eventsOf(state, "tool-replied").flatMap(({ code, name }) => (TOO_MUCH.has(code) ? name : [])));
  return eventsOf(state, "read-started").filter((read) => failed.has(read.name) && isDataRead(read));
}

/** Said where a query of the run's own source would have come with “Run in full”. */
export function whyNoOffer({ run: { command }, state }: StoredRun): string[] {
  if (!state.ending || !abilitiesOf(command.place).messages) return [];
  const shown = state.presentation && state.results.get(state.presentation.result)?.read;
  const isWanted = command.autoRun || eventsOf(state, "tool-replied").some(({ code }) => code === "NO_WIDER_QUERY");
  const read = state.ending.status === "answered" ? isWanted && shown : readsTooLarge(state).at(-1);
  if (!read || isOwnQuery(read) || !(read.uses ?? read.source)) return [];
  const most = AGENT_READ_LIMITS.rows.toLocaleString("en-US");
  return [
    read.uses
      ? `There is no “Run in full” for rows that come from attached files or from several results, so they end at ${most}. For more, ask for them in parts.`
      : `There is no “Run in full” for rows from another source. To have it, begin the question with “in ${read.source}:”.`,
  ];
}
