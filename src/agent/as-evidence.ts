import { DateTime } from "luxon";
import type { ResultSet } from "../core/result-set.ts";
import type { Evidence } from "../facts/shape.ts";
import { statementShape } from "../facts/sql/statement-shape.ts";
import type { Read } from "./events.ts";
import { isDataRead } from "./run-state.ts";

export function dayOf(time: string, timeZone: string): string {
  return DateTime.fromISO(time, { zone: timeZone, locale: "en-US" }).toFormat("yyyy-MM-dd");
}

/** A read as facts see it. `now` is the run's clock. */
export function asEvidence(
  read: Read,
  result: ResultSet,
  { now, timeZone }: { now: string; timeZone: string },
): Evidence {
  const today = dayOf(now, timeZone);
  // The text behind a plan, a profile or a reading is not what gave its columns.
  const sql = isDataRead(read) ? read.sql : "select * from result";
  const written = read.kind === "sql" ? "model" : "server";
  const shape = read.shape ?? statementShape({ dialect: read.dialect, sql, result, written }, today);
  return { name: read.name, result, shape, today, isDoubtful: read.warnings.length > 0 };
}
