import type { WallTime } from "../../core/wall-time.ts";
import type { Accumulation, Aggregate, Balance, SqlName } from "../model/model.ts";
import { endsOfSpan } from "../model/routes.ts";
import type { Aggregation, Attribute, Scan } from "../plan/plan.ts";
import { dayOf, daysAsked, during, hasPeriod, periodsOf, splitByTime } from "../plan/timing.ts";
import { isFiscalName } from "../spec/periods.ts";
import { withoutFiscal } from "../spec/query-spec.ts";
import {
  asStored,
  calendarRows,
  dateSql,
  DAY,
  daysTable,
  earlierLimits,
  edgesOfSpine,
  filterOf,
  firstDayAsked,
  lastDayAsked,
  timeline,
  todayOf,
} from "./days.ts";
import { dbtConditions } from "./dbt-filters.ts";
import { allOf, layOut, type Lines, lookUp, namer, namesFor } from "./layout.ts";
import { periodSql, type Rows, rowsOf, startOfPeriod, valueSql } from "./rows.ts";
import type { Statement } from "./statement.ts";
import { columnSql, restrictionSql, tableSql } from "./tables.ts";

type BalanceScan = Scan & { readonly balance: Balance };

export const isBalanceScan = (scan: Scan): scan is BalanceScan => scan.balance !== null;

/** The dates at which a scan's balances are taken: one row for each period, or for an average each of its dates. */
interface Dates {
  readonly table: string;
  /** Its columns, unqualified. */
  readonly periods: ReadonlyMap<Attribute, string>;
  readonly entity: ReadonlyMap<SqlName, string>;
  readonly isAverage: boolean;
}

const MOST_DAYS = { day: 1, week: 7, month: 31, quarter: 92, year: 366 };

const isSnapshot = ({ balance, root: { table } }: BalanceScan) =>
  !balance.accumulation && !table.span && !table.changes;

const until = (day: WallTime, from: WallTime | null = null) => during(DAY, [{ from, to: day.plus({ day: 1 }) }]);

/** The days that a period can be taken at. Only for a dbt metric does a filter on another dimension narrow them. */
function candidates(statement: Statement, scan: BalanceScan, aggregation: Aggregation): Rows & { day: string } {
  const last = lastDayAsked(statement, scan, aggregation);
  if (!isSnapshot(scan)) {
    const end = dateSql(statement, last);
    const start = hasPeriod(scan, aggregation) ? firstDayAsked(statement, scan, aggregation) : end;
    const days = calendarRows(statement, scan, aggregation, [start, end]);
    const isGrouped = periodsOf(scan, aggregation.groups).length > 0;
    return { ...days, where: [...days.where, ...(isGrouped ? onSpine(statement, scan, days.day) : [])] };
  }
  const { onTime } = splitByTime(scan, aggregation.filter.conditions);
  const rows = scan.dbt
    ? rowsOf(statement, scan, aggregation.filter)
    : rowsOf(statement, timeline(scan), filterOf(onTime));
  const stored = storedRows(statement, scan, until(last));
  const day = stored.attribute(DAY);
  const limits = [
    ...stored.where,
    ...earlierLimits(statement, scan, aggregation, day),
    ...dbtConditions(statement, scan),
  ];
  return { ...rows, where: [...rows.where, ...limits], day };
}

/** A dbt metric has values only within its time spine, and only at the grain of its own date. */
function onSpine(statement: Statement, scan: Scan, day: string): string[] {
  const [spine, grain] = [edgesOfSpine(statement, scan), scan.time?.grain];
  return [
    ...(spine ? [`${day} BETWEEN ${spine.first} AND ${spine.last}`] : []),
    ...(grain ? [`${day} = ${startOfPeriod(statement, { sql: day, physical: "date" }, grain).sql}`] : []),
  ];
}

/** The day whose value a date shows. */
function offsetDay(statement: Statement, { dbt }: Scan, day: string): string {
  return (dbt?.offsets ?? []).reduceRight(
    (sql, { length, grain }) =>
      length
        ? statement.engine.sql.moveBack(sql, length, "date")
        : startOfPeriod(statement, { sql, physical: "date" }, grain).sql,
    day,
  );
}

/** For the dates that the rows themselves bear, with a bound that an index can serve. */
function storedRows(statement: Statement, scan: Scan, bound: ReturnType<typeof until>): Rows {
  return rowsOf(statement, { ...asStored(scan), root: { ...scan.root, restrictions: [] } }, filterOf([bound]));
}

export function datesOf(statement: Statement, scan: BalanceScan, aggregation: Aggregation): Dates {
  const [day, count] = ["day", "days"].map(statement.quote);
  const rows = candidates(statement, scan, aggregation);
  const takes = scan.dbt || hasPeriod(scan, aggregation) ? scan.balance.takes : "closing";
  const freeName = namer(statement, ["day", "days"]);
  const periods = namesFor(statement, periodsOf(scan, aggregation.groups), freeName);
  const entity = new Map(scan.balance.per.map((column) => [column, freeName(column.text)]));
  const keys = [
    ...[...periods].map(([period, name]) => `${rows.attribute(period)} AS ${name}`),
    ...[...entity].map(([column, name]) => `${columnSql(statement, scan.root.alias, column)} AS ${name}`),
  ];
  const name = `${scan.root.table.name} ${takes} dates`;
  const define = (body: Lines) => statement.define(name, body, { hint: "MATERIALIZED" });
  if (takes !== "average" && (scan.dbt?.dates ?? "one") === "one") {
    const columns = [...keys, `${takes === "closing" ? "MAX" : "MIN"}(${rows.day}) AS ${day}`];
    const table = define(layOut({ ...rows, columns, groupBy: keys.map((_, at) => at + 1) }));
    return { table, periods, entity, isAverage: false };
  }
  const each = statement.define(
    `${scan.root.table.name} dates`,
    layOut({ ...rows, distinct: true, columns: [...keys, `${rows.day} AS ${day}`] }),
  );
  const partition = periods.size > 0 ? `PARTITION BY ${[...periods.values()].join(", ")}` : "";
  const columns = [`${day}`, `COUNT(*) OVER (${partition}) AS ${count}`];
  return {
    table: define(layOut({ columns, from: [`FROM ${each}`] })),
    periods,
    entity,
    isAverage: scan.dbt?.dates !== "all",
  };
}

/** Rows of a balance. For an average they know their date, and how many dates their period has. */
export interface BalanceRows extends Rows {
  readonly average: { readonly day: string; readonly days: string } | null;
  /** Set where each row already holds the totals of a day. */
  readonly measure?: (measure: Aggregate) => string;
}

/** What ties a scan's rows to its dates. `conditions` are those on the rows themselves. */
export function datingOf(statement: Statement, scan: BalanceScan, aggregation: Aggregation) {
  const dates = datesOf(statement, scan, aggregation);
  const [day = "", days = ""] = ["day", "days"].map((name) => `${dates.table}.${statement.quote(name)}`);
  const latest = isSnapshot(scan) ? null : todayOf(statement);
  const first = hasPeriod(scan, aggregation) ? daysAsked(scan, aggregation.filter).from : latest;
  const back = (scan.dbt?.offsets ?? []).reduce(
    (sum, { length, grain }) => sum + (length ? length.count * MOST_DAYS[length.unit] : MOST_DAYS[grain]),
    0,
  );
  const reach = reachOf(scan);
  return {
    day,
    average: dates.isAverage ? { day, days } : null,
    conditions: splitByTime(scan, aggregation.filter.conditions).others,
    bound: until(
      lastDayAsked(statement, scan, aggregation),
      reach === null ? null : first?.minus({ days: reach + back }),
    ),
    join: (ownDay: string) => joinDates(statement, scan, dates, day, ownDay),
  };
}

/** A scan's rows, each once for every date at which it counts. Their periods are those of the dates. */
export function balanceRows(statement: Statement, scan: BalanceScan, aggregation: Aggregation): BalanceRows {
  const { day, average, conditions, bound, join } = datingOf(statement, scan, aggregation);
  const rows = rowsOf(statement, scan, filterOf(conditions), day);
  const stored = storedRows(statement, scan, bound);
  return {
    from: [...rows.from, ...join(stored.attribute(DAY))],
    where: [...rows.where, ...stored.where],
    attribute: rows.attribute,
    average,
  };
}

/** How many days before a date its rows can lie, at most. Null where there is no limit. */
function reachOf(scan: BalanceScan): number | null {
  const { accumulation } = scan.balance;
  if (!accumulation || accumulation.kind === "all") return isSnapshot(scan) ? 0 : null;
  if (accumulation.kind !== "trailing") return MOST_DAYS[withoutFiscal(accumulation.period)];
  return accumulation.length.count * MOST_DAYS[accumulation.length.unit];
}

function joinDates(statement: Statement, scan: BalanceScan, dates: Dates, day: string, own: string): Lines {
  const { root, balance } = scan;
  const join = (...conditions: string[]) => allOf(`JOIN ${dates.table} ON`, conditions);
  const live = (end: string) => join(`${own} <= ${day}`, `(${end} IS NULL OR ${end} > ${day})`);
  if (balance.accumulation?.kind === "all") return join(`${own} <= ${offsetDay(statement, scan, day)}`);
  if (scan.dbt && reachOf(scan) === 1) return join(`${own} = ${offsetDay(statement, scan, day)}`);
  if (balance.accumulation) {
    const counted = countedDays(statement, scan, balance.accumulation, dates);
    const [rowDay, at] = ["counted", "day"].map((name) => `${counted}.${statement.quote(name)}`);
    return [`JOIN ${counted} ON ${rowDay} = ${own}`, ...join(`${day} = ${at}`)];
  }
  const end = endsOfSpan(root.table).until;
  if (end) return live(rowsOf(statement, asStored(timeline(scan)), filterOf([])).attribute(dayOf(end)));
  if (root.table.changes) {
    const next = nextChanges(statement, scan, root.table.changes);
    return [...next.join, ...live(next.day)];
  }
  // MetricFlow leaves out the rows that have no entity.
  const same = (a: string, b: string) => (scan.dbt ? `${a} = ${b}` : statement.engine.sql.same(a, b));
  const sameEntity = balance.per.map((column) =>
    same(`${dates.table}.${dates.entity.get(column)}`, columnSql(statement, root.alias, column)),
  );
  return join(`${day} = ${own}`, ...sameEntity);
}

/** Each date with each day that counts on it, so that rows find their dates by equality and not by comparing them all. */
function countedDays(
  statement: Statement,
  scan: Scan,
  accumulation: Exclude<Accumulation, { kind: "all" }>,
  dates: Dates,
): string {
  const { engine, quote, calendar } = statement;
  const startOf = (day: string) => {
    if (accumulation.kind === "trailing") {
      if (scan.dbt) {
        const before = engine.sql.moveBack(day, accumulation.length, "date");
        return engine.sql.moveBack(before, { unit: "day", count: -1 }, "date");
      }
      // From the day after, so that three months to 30 November start on 1 September.
      const next = engine.sql.moveBack(day, { unit: "day", count: -1 }, "date");
      return engine.sql.moveBack(next, accumulation.length, "date");
    }
    const fiscal = isFiscalName(accumulation.period) ? calendar.fiscalYear : undefined;
    const grain = withoutFiscal(accumulation.period);
    if (scan.dbt) return startOfPeriod(statement, { sql: day, physical: "date" }, grain).sql;
    return periodSql(statement, { ...DAY, grain, fiscal }, day, "date");
  };
  const day = `${dates.table}.${quote("day")}`;
  const edge = (sql: string) => `(SELECT ${sql} FROM ${dates.table})`;
  const end = offsetDay(statement, scan, day);
  const days = daysTable(statement, edge(`MIN(${startOf(end)})`), edge(`MAX(${day})`));
  const counts = accumulation.kind === "first-day" ? `= ${startOf(end)}` : `BETWEEN ${startOf(end)} AND ${end}`;
  const body = layOut({
    columns: [day, `${days.day} AS ${quote("counted")}`],
    from: [`FROM ${dates.table}`, `JOIN ${days.table} ON ${days.day} ${counts}`],
  });
  return statement.define("counted days", body, { hint: "MATERIALIZED" });
}

/** The day of each entity's next change. A change that the asker may not see still ends the one before it. */
function nextChanges(statement: Statement, scan: Scan, entity: readonly SqlName[]): { join: Lines; day: string } {
  const { root, time } = scan;
  const column = (name: SqlName) => columnSql(statement, root.alias, name);
  const moment = time ? valueSql(statement, root, time.sql, time) : "NULL";
  const own = rowsOf(statement, asStored(timeline(scan)), filterOf([])).attribute(DAY);
  const order = [moment, ...root.table.key.map(column)].join(", ");
  const freeName = namer(statement, ["until"]);
  const keys = root.table.key.map((key) => ({ sql: column(key), name: freeName(key.text) }));
  const table = statement.define(
    `${root.table.name} next changes`,
    layOut({
      columns: [
        ...keys.map(({ sql, name }) => `${sql} AS ${name}`),
        `LEAD(${own}) OVER (PARTITION BY ${entity.map(column).join(", ")} ORDER BY ${order}) AS ${statement.quote("until")}`,
      ],
      from: [`FROM ${tableSql(statement, root)}`],
      where: [
        `${moment} IS NOT NULL`,
        ...(root.table.where ? [restrictionSql(statement, root, { kind: "where" })] : []),
      ],
    }),
  );
  const join = allOf(
    `JOIN ${table} ON`,
    keys.map(({ sql, name }) => `${table}.${name} = ${sql}`),
  );
  return { join, day: `${table}.${statement.quote("until")}` };
}

/** The date of each group's balances, for a SELECT over those groups. */
export function joinDateOf(statement: Statement, scan: BalanceScan, aggregation: Aggregation, alias: string) {
  const { table, periods } = datesOf(statement, scan, aggregation);
  return {
    table: `${table} AS ${alias}`,
    periods: [...periods.keys()],
    attribute: (period: Attribute) => `${alias}.${lookUp(periods, period)}`,
    day: `${alias}.${statement.quote("day")}`,
  };
}
