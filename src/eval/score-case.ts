import type { Limit } from "../agent/events.ts";
import { isDataRead } from "../agent/run-state.ts";
import { SHORTFALLS } from "../agent/verdict.ts";
import type { ResultSet } from "../core/result-set.ts";
import { answerOf } from "../runs/answer.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import type { Case } from "./cases.ts";
import type { Difference } from "./difference.ts";
import { type GoldReader, readGolds } from "./gold.ts";
import { type Gold, judge } from "./judge.ts";
import type { Tolerance } from "./values.ts";

const DAILY_SETTINGS: Partial<Record<Limit, string>> = {
  "user-daily": "budget.userDailyUsd",
  "workspace-daily": "budget.workspaceDailyUsd",
};

export type CaseOutcome =
  | "correct"
  | "wrong"
  | "declined"
  /** The run ended with no rows to show. */
  | "unanswered"
  /** The model's provider, the source or Footnote itself failed. */
  | "failed"
  | "gold-failed"
  | "no-gold"
  /** An interruption or a daily limit got in the way. */
  | "cut-short";

export interface Scored {
  readonly outcome: CaseOutcome;
  /** Why it is not correct. */
  readonly message?: string;
  readonly difference?: Difference;
  readonly goldSql?: string;
  readonly goldRows?: number;
  /** A gold statement gave no rows, so any empty result passes. */
  readonly goldEmpty?: boolean;
  readonly stored?: StoredRun;
  /** The statement whose rows were presented. */
  readonly sql?: string;
}

export interface Trial extends GoldReader {
  readonly tolerance: Tolerance;
  ask(): Promise<StoredRun>;
}

/** The gold is read first, so that no money goes on a question that cannot be scored. */
export async function scoreCase(each: Case, trial: Trial): Promise<Scored> {
  if (!each.gold) {
    const message = 'It has no gold statement yet, so it was not asked. Write the right one in its "sql".';
    return { outcome: "no-gold", message };
  }
  const gold = await readGolds(each.gold, trial);
  if (trial.signal.aborted) return INTERRUPTED;
  if (!gold.ok) {
    const message = `The gold statement failed, so the question was not asked. ${gold.code}: ${gold.message}`;
    return { outcome: "gold-failed", message };
  }

  const stored = await trial.ask();
  const presented = presentedBy(stored);
  const judged = presented && (await bestOf(gold.value, presented.result, trial.tolerance));
  const [against, difference] = [judged?.gold ?? gold.value[0], judged?.difference];
  const goldEmpty = gold.value.some(({ result }) => result.rows.length === 0);
  const facts = { stored, goldSql: against?.sql, goldRows: against?.result.rows.length, goldEmpty };
  if (presented && !difference) return { ...facts, outcome: "correct", sql: presented.sql };
  if (trial.signal.aborted) return { ...facts, ...INTERRUPTED };

  const limit = stored.state.ending?.limit;
  const setting = limit && DAILY_SETTINGS[limit];
  if (setting) {
    return {
      ...facts,
      outcome: "cut-short",
      message: `The day's money ran out. Raise ${setting}, or run it tomorrow.`,
    };
  }
  if (!difference) return { ...facts, ...whyNoRows(stored) };
  return { ...facts, outcome: "wrong", message: difference.summary, difference, sql: presented?.sql };
}

/** The gold that the answer matches, or else the first. */
async function bestOf(golds: readonly Gold[], answer: ResultSet, tolerance: Tolerance) {
  let first: { gold: Gold; difference: Difference } | undefined;
  for (const gold of golds) {
    const difference = await judge(gold, answer, tolerance);
    if (!difference) return { gold, difference };
    first ??= { gold, difference };
  }
  return first;
}

export const INTERRUPTED: Scored = { outcome: "cut-short", message: "The evaluation was stopped." };

/** The rows that the reader is given as the answer. "Nothing matches" is an answer too, and needs no table. */
function presentedBy({ state }: StoredRun): { sql: string; result: ResultSet } | null {
  const { shown, cited } = answerOf(state);
  if (shown?.result && !shown.unfinished) return { sql: shown.read.sql, result: shown.result };
  const empty = state.ending?.shortfalls.includes("empty-evidence") ? cited.find(isDataRead) : undefined;
  return empty ? { sql: empty.sql, result: { columns: empty.columns, types: empty.types, rows: [] } } : null;
}

function whyNoRows({ state: { ending } }: StoredRun): Pick<Scored, "outcome" | "message"> {
  const { status, stopReason, message, shortfalls = [] } = ending ?? {};
  if (status === "declined" && stopReason !== "refused") return { outcome: "declined", message };
  if (status !== "answered" && status !== "unanswered") return { outcome: "failed", message };
  const reasons = shortfalls.map((shortfall) => SHORTFALLS[shortfall].reader);
  return { outcome: "unanswered", message: [`No rows were presented (${stopReason}).`, ...reasons].join(" ") };
}
