import type { ResultSet } from "../core/result-set.ts";
import { wallTimeOf } from "../core/wall-time.ts";
import type { Evidence } from "../facts/shape.ts";
import { statementShape } from "../facts/sql/statement-shape.ts";
import type { Read } from "./events.ts";
import { isDataRead } from "./run-state.ts";
import { ageWarningsOf } from "./timeliness.ts";

export interface Found {
  readonly read: Read;
  readonly result: ResultSet;
}

/** What the rows of a read that is not of data are. */
const THINGS: Partial<Record<Read["kind"], string>> = {
  schema: "table",
  profile: "column",
  plan: "step",
  comparison: "plan",
};

export function dayOf(time: string, timeZone: string): string {
  return wallTimeOf(Date.parse(time), timeZone).toFormat("yyyy-MM-dd");
}

const known = new WeakMap<ResultSet, { readonly read: Read; readonly evidence: Evidence }>();

/** A read as facts see it. `now` is the run's clock. */
export function asEvidence(
  read: Read,
  result: ResultSet,
  { now, timeZone }: { now: string; timeZone: string },
): Evidence {
  const [today, earlier] = [dayOf(now, timeZone), known.get(result)];
  if (earlier?.read === read && earlier.evidence.today === today) return earlier.evidence;
  // The text behind a plan, a profile or a reading is not what gave its columns.
  const sql = isDataRead(read) && !read.call ? read.sql : `select * from "${THINGS[read.kind] ?? "row"}"`;
  const written = read.kind === "sql" ? "model" : "server";
  const shape = read.shape ?? statementShape({ dialect: read.dialect, sql, result, written }, today);
  // Where rows are periods, those that late data touches are marked, and the others can be compared.
  const hasPeriods =
    shape.grouped && shape.columns.some(({ format }, at) => (result.formats?.[at] ?? format)?.style === "period");
  const isDoubtful = read.warnings.length > (hasPeriods ? ageWarningsOf(read, timeZone).length : 0);
  const evidence = { name: read.name, result, shape, today, isDoubtful };
  known.set(result, { read, evidence });
  return evidence;
}
