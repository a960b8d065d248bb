import { ENGINES } from "../../engines/engines.ts";
import type { Catalogue, Dialect, Plan } from "../../sources/source.ts";
import { statementKey, tokenize } from "../../sources/tokenize.ts";
import { type PlanRiskCode, planRisks } from "./plan-risks.ts";

const SLOWEST_READ_MS = 2_000;

/** Matched against the last tokens of a statement, with every positive whole number spelt as 1. */
const LIMIT_CLAUSE = /^(?:limit 1|fetch (?:first|next) (?:1 )?rows? only)$/;

export interface GateInput {
  /** To be run in full. */
  readonly statement: string;
  /** The reads that this run itself completed. */
  readonly executed: readonly { readonly sql: string; readonly ms: number }[];
  /** The plan of `statement`, or null if it could not be fetched. */
  readonly plan: Plan | null;
  readonly catalogue: Catalogue;
}

export interface GateReason {
  readonly code: "NOT_EXECUTED" | "OPTIMIZER_HINT" | "SLOW_READ" | PlanRiskCode;
  /** Completes "Auto-run held back because …", with no full stop. It may name tables and indexes. */
  readonly text: string;
}

/** Why a hand-over may not run without a click: none if it may. Each code is given at most once. */
export function autoRunGate({ statement, executed, plan, catalogue }: GateInput): GateReason[] {
  const { dialect } = catalogue;
  const key = statementKey(dialect, statement);
  const trials = executed.filter(({ sql }) =>
    [sql, withoutLimit(dialect, sql)].some((form) => statementKey(dialect, form) === key),
  );
  const reasons: GateReason[] = [];
  if (trials.length === 0) {
    reasons.push({ code: "NOT_EXECUTED", text: "this run did not try the statement itself, with or without a LIMIT" });
  }
  reasons.push(...planRisks(dialect, plan, catalogue));
  if ([statement, ...trials.map(({ sql }) => sql)].some((sql) => hasHint(dialect, sql))) {
    reasons.push({ code: "OPTIMIZER_HINT", text: "the statement carries an optimizer hint" });
  }
  const slowestMs = Math.max(0, ...trials.map(({ ms }) => ms));
  if (slowestMs > SLOWEST_READ_MS) {
    const seconds = Math.ceil(slowestMs / 100) / 10;
    reasons.push({
      code: "SLOW_READ",
      text: `this run's own read of it took ${seconds} s, over the limit of ${SLOWEST_READ_MS / 1_000} s`,
    });
  }
  return reasons;
}

/** A clause that ends the statement is outside every bracket. `LIMIT 0` stays, as such a read tries nothing. */
function withoutLimit(dialect: Dialect, sql: string): string {
  const tokens = tokenize(dialect, sql).filter(({ text }) => text !== ";");
  const spelt = tokens.map(({ kind, text, value }) => (kind === "word" ? value : text.replace(/^[1-9]\d*$/, "1")));
  const at = spelt.findLastIndex((word) => word === "limit" || word === "fetch");
  return at >= 0 && LIMIT_CLAUSE.test(spelt.slice(at).join(" ")) ? sql.slice(0, tokens[at]?.start) : sql;
}

function hasHint(dialect: Dialect, sql: string): boolean {
  const tokens = tokenize(dialect, sql);
  // Comments are what lies between tokens.
  const gaps = [0, ...tokens.map(({ end }) => end)].map((start, at) => sql.slice(start, tokens[at]?.start));
  if (gaps.some((gap) => /\/\*\+|--\+/.test(gap))) return true;
  const { hints } = ENGINES[dialect].planRisks;
  return tokens.some(
    ({ kind, value }, at) => kind !== "string" && hints?.test(`${value} ${tokens[at + 1]?.text}`.toLowerCase()),
  );
}
