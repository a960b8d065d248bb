import { DateTime } from "luxon";
import type { Outcome } from "../../core/refusal.ts";
import type { Cell } from "../../core/result-set.ts";
import type { Freshness, SemanticModel, Table } from "../model/model.ts";
import type { PlanContext } from "../plan-query.ts";
import { policiesOn, restrictionsOf } from "../plan/policies.ts";
import { calendarOf, instantOf, wallTimeOf, type WallTime } from "../spec/periods.ts";
import { orRefusal } from "../spec/rejection.ts";
import { layOut } from "../sql/layout.ts";
import { startStatement } from "../sql/statement.ts";
import { expressionSql, restrictionSql, tableSql, underOwnName } from "../sql/tables.ts";
import { type DataAge, wallFrom, wallText } from "./data-age.ts";

export type WatchedTable = Table & { readonly freshness: Freshness };

export const isWatched = (table: Table): table is WatchedTable => table.freshness !== null;

/** The last row of a day seldom falls in its last second. */
const QUIET_END = { hour: 1 };
/** How far the earliest clocks on Earth are ahead of UTC. */
const FURTHEST_AHEAD = { hours: 14 };

/** One cell: the column's greatest value, under the asker's policies. It is bare, so that an index can serve it. */
export function probeSql(model: SemanticModel, table: WatchedTable, context: PlanContext): Outcome<string> {
  const { dialect, rights, timeZone, sourceTimeZone = timeZone, catalogue } = context;
  return orRefusal(() => {
    const calendar = calendarOf(context);
    const statement = startStatement(model, { dialect, calendar, sourceTimeZone, catalogue });
    const rows = underOwnName(table);
    const { sql } = expressionSql(statement, rows, table.freshness.column);
    const restrictions = restrictionsOf({ model, rights }, table, null);
    // One row with a mistyped year would otherwise keep the table fresh for ever.
    const future = wallTimeOf(context.now.getTime(), "UTC")
      .plus(FURTHEST_AHEAD)
      .plus({ day: 1 })
      .toFormat("yyyy-MM-dd");
    const where = [`${sql} < '${future}'`, ...restrictions.map((each) => restrictionSql(statement, rows, each))];
    return statement.finish(layOut({ columns: [`MAX(${sql})`], from: [`FROM ${tableSql(statement, rows)}`], where }));
  });
}

/** What the probe's cell means. Anything but a time, such as the null of a failed probe, is `unknown`. */
export function tableAge(
  model: SemanticModel,
  table: WatchedTable,
  cell: Cell,
  context: PlanContext,
): Omit<DataAge, "measured"> {
  const { delaySeconds: expectedSeconds, type } = table.freshness;
  const restricted = !context.rights.admin && policiesOn(model, table).length > 0;
  const facts = { table: table.name, expectedSeconds, restricted };
  const text = typeof cell === "string" && /^\d{4}-\d\d-\d\d/.test(cell) ? cell : "";
  const isDate = type === "date" || text.length === "2000-01-01".length;
  const latest = isDate ? wallFrom(text.slice(0, 10)) : wallTimeIn(text, context);
  if (!latest.isValid) return { ...facts, status: "unknown", latest: null, behindSeconds: null, completeBefore: null };

  const reaches = isDate ? latest.plus({ day: 1 }) : latest;
  const behindSeconds = Math.max(0, Math.round((context.now.getTime() - instantOf(reaches, context.timeZone)) / 1_000));
  const isLate = behindSeconds > expectedSeconds;
  return {
    ...facts,
    status: isLate ? "late" : "fresh",
    latest: isDate ? text.slice(0, 10) : wallText(latest),
    behindSeconds,
    // A load that broke may have done so in the middle of its last day.
    completeBefore: wallText(isLate ? latest : isDate ? reaches : latest.plus(QUIET_END)),
  };
}

function wallTimeIn(text: string, { timeZone, sourceTimeZone = timeZone }: PlanContext): WallTime {
  const time = DateTime.fromISO(text.replace(" ", "T").replace(" ", ""), { zone: sourceTimeZone });
  return time.isValid ? wallTimeOf(time.toMillis(), timeZone) : time;
}
