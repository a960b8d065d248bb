import { DateTime } from "luxon";
import type { Grain } from "../../core/result-set.ts";
import { WALL, type WallTime } from "../../core/wall-time.ts";
import { timeText } from "../../engines/sql-writer.ts";
import { isTime, METRIC_TIME } from "../model/metric-time.ts";
import { isOverSpans } from "../model/routes.ts";
import { relationOf } from "../plan/contents.ts";
import { grainOf } from "../plan/earlier.ts";
import type { Aggregation, Attribute, Condition, Scan } from "../plan/plan.ts";
import { dayOf, daysAsked, periodsOf, splitByTime } from "../plan/timing.ts";
import { layOut, namesFor } from "./layout.ts";
import { laterDays, periodSql, routeTo, type Rows, rowsOf, startOfPeriod } from "./rows.ts";
import type { Statement } from "./statement.ts";
import { catalogueTableOf, expressionSql, tableSql, underOwnName } from "./tables.ts";

/** Calendars start no earlier, so that a date such as 0001-01-01 does not make them huge. */
const FIRST_DAY = DateTime.fromISO("1900-01-01", WALL);
const LONGEST_FIRST: readonly Grain[] = ["year", "quarter", "month", "week"];

export const DAY = dayOf(METRIC_TIME);

export const todayOf = ({ calendar }: Statement) => calendar.now.startOf("day");

export function dateSql({ engine, zones, literal }: Statement, day: WallTime): string {
  const sql = literal(timeText(day, "date"));
  return engine.sql.local({ sql, physical: null, type: "date" }, zones, { from: null, to: null });
}

/** The scan with only what it takes to date its rows: all that the table's `where` and the asker's policies leave. */
export function timeline(scan: Scan): Scan {
  return { ...scan, joined: scan.time ? routeTo(relationOf(scan, scan.time)) : [] };
}

/** The scan with its rows at their own dates. */
export const asStored = (scan: Scan): Scan => ({ ...scan, balance: null, earlier: [] });

export const filterOf = (conditions: readonly Condition<Attribute>[]) => ({ conditions, memberships: [] });

/** Subqueries for the days of the scan's first and last rows. */
function edgesOf(statement: Statement, scan: Scan): { first: string; last: string } {
  const rows = rowsOf(statement, asStored(timeline(scan)), filterOf([]));
  const [first = "", last = ""] = ["first", "last"].map(statement.quote);
  const edge = (aggregate: string) =>
    edgeOfColumn(statement, scan, aggregate) ?? `${aggregate}(${rows.attribute(DAY)})`;
  const columns = [`${edge("MIN")} AS ${first}`, `${edge("MAX")} AS ${last}`];
  const table = statement.define(`${scan.root.table.name} range`, layOut({ ...rows, columns }));
  return {
    first: `(SELECT ${limited(first, "<", dateSql(statement, FIRST_DAY))} FROM ${table})`,
    last: `(SELECT ${last} FROM ${table})`,
  };
}

/** Subqueries for the ends of the time spine of a dbt metric. Null where it has none that can be read. */
export function edgesOfSpine(statement: Statement, { aggregates }: Scan): { first: string; last: string } | null {
  const spine = aggregates[0]?.rules?.spine;
  if (!spine || (statement.catalogue && !catalogueTableOf(statement, spine.table))) return null;
  const rows = underOwnName(spine.table);
  const day = startOfPeriod(statement, expressionSql(statement, rows, spine.sql), "day").sql;
  const [first = "", last = ""] = ["first", "last"].map(statement.quote);
  const columns = [`MIN(${day}) AS ${first}`, `MAX(${day}) AS ${last}`];
  const table = statement.define("time spine", layOut({ columns, from: [`FROM ${tableSql(statement, rows)}`] }));
  return { first: `(SELECT ${first} FROM ${table})`, last: `(SELECT ${last} FROM ${table})` };
}

/** A column that surely holds times is in their order as it stands, so an index can find its ends. */
function edgeOfColumn(statement: Statement, { time, relations }: Scan, aggregate: string): string | null {
  const { engine, zones } = statement;
  if (!time || time.grain || engine.types.unenforced) return null;
  const { sql, physical } = expressionSql(statement, relationOf({ relations }, time), time.sql);
  const declared = engine.types.declared.find(([form]) => form.test(physical ?? ""))?.[1];
  if (!isTime(declared)) return null;
  const type = time.type === "date" ? "date" : "timestamp";
  const local = engine.sql.local({ sql: `${aggregate}(${sql})`, physical, type }, zones, { from: null, to: null });
  return periodSql(statement, DAY, local, type);
}

/** A table of the days from `first` to `last`, and its one column. */
export function daysTable(statement: Statement, first: string, last: string): { table: string; day: string } {
  const table = statement.define("days", statement.engine.sql.days(first, last));
  return { table, day: `${table}.${statement.quote("day")}` };
}

/** Null stays null. */
const limited = (day: string, beyond: "<" | ">", limit: string) =>
  `CASE WHEN ${day} ${beyond} ${limit} THEN ${limit} ELSE ${day} END`;

/** The last day that the filter asks for, and never one after today. */
export function lastDayAsked(statement: Statement, scan: Scan, { filter }: Aggregation): WallTime {
  const [last, today] = [daysAsked(scan, filter).to?.minus({ day: 1 }), todayOf(statement)];
  return last && last < today ? last : today;
}

/** The days between two that pass the query's conditions on time, as rows that know their periods. */
export function calendarRows(
  statement: Statement,
  scan: Scan,
  aggregation: Aggregation,
  [first, last]: readonly [string, string],
): Rows & { readonly day: string } {
  const { table, day } = daysTable(statement, first, last);
  const bare = { ...scan, root: { ...scan.root, restrictions: [] }, joined: [] };
  const rows = rowsOf(statement, bare, filterOf(splitByTime(scan, aggregation.filter.conditions).onTime), day);
  const where = [...rows.where, ...earlierLimits(statement, scan, aggregation, day)];
  return { from: [`FROM ${table}`], where, attribute: rows.attribute, day };
}

/** Where the filter sets no start, whole periods from the one that holds the scan's first row. */
export function firstDayAsked(statement: Statement, scan: Scan, { groups, filter }: Aggregation): string {
  const { from } = daysAsked(scan, filter);
  if (from) return dateSql(statement, DateTime.max(from, FIRST_DAY));
  const { first } = edgesOf(statement, scan);
  const [longest] = LONGEST_FIRST.flatMap((grain) => periodsOf(scan, groups).filter((group) => group.grain === grain));
  if (!longest) return first;
  const start = periodSql(statement, longest, laterDays(statement, scan, first).at(-1) ?? first, "date");
  return scan.earlier.reduceRight((day, shift) => statement.engine.sql.moveBack(day, shift, "date"), start);
}

/** Rows of an earlier period make no period that has yet to begin, and 31 January is not a day of February. */
export function earlierLimits(statement: Statement, scan: Scan, { groups }: Aggregation, day: string): string[] {
  if (scan.earlier.length === 0) return [];
  const periods = periodsOf(scan, groups);
  const days = laterDays(statement, scan, day);
  const today = dateSql(statement, todayOf(statement));
  const begun = periods
    .filter(grainOf)
    .map((period) => `${periodSql(statement, period, days.at(-1) ?? day, "date")} <= ${today}`);
  const isByDay = periods.some((period) => (grainOf(period) ?? period.part)?.startsWith("day"));
  const numbers = days.map((each) => statement.engine.sql.extract(each, "day_of_month"));
  const exists = scan.earlier.flatMap(({ unit }, at) =>
    isByDay && unit === "month" ? `${numbers[at]} = ${numbers[at + 1]}` : [],
  );
  return [...begun, ...exists];
}

/** The periods from the scan's first row to its last, or to today, with a column for each of `periods`. */
export function rangeTable(statement: Statement, scan: Scan, aggregation: Aggregation) {
  const { from } = daysAsked(scan, aggregation.filter);
  const { first, last: latest } = edgesOfSpine(statement, scan) ?? edgesOf(statement, scan);
  const last = dateSql(statement, lastDayAsked(statement, scan, aggregation));
  const staysLive = scan.aggregates.some(isOverSpans);
  const rows = calendarRows(statement, scan, aggregation, [
    from ? limited(first, "<", dateSql(statement, from)) : first,
    staysLive ? last : limited(latest, ">", last),
  ]);
  const names = namesFor(statement, periodsOf(scan, aggregation.groups));
  const columns = [...names].map(([period, name]) => `${rows.attribute(period)} AS ${name}`);
  const table = statement.define(`${scan.root.table.name} periods`, layOut({ ...rows, distinct: true, columns }));
  return { table, names };
}
