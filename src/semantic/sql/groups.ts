import type { Engine } from "../../engines/engine.ts";
import { isCount, isTotal } from "../model/formula.ts";
import type { Aggregate, AggregateFunction } from "../model/model.ts";
import { aggregatesIn } from "../plan/aggregation.ts";
import type { Aggregation, Attribute, Scan } from "../plan/plan.ts";
import { isOnTime, periodsOf } from "../plan/timing.ts";
import { reject } from "../spec/rejection.ts";
import { type BalanceRows, datesOf, datingOf, isBalanceScan } from "./balances.ts";
import { asStored, DAY } from "./days.ts";
import { layOut, lookUp, namer, namesFor } from "./layout.ts";
import { merge } from "./merge.ts";
import { type Groups, laterDays, periodSql, type Rows, type StoredGroups, valueSql } from "./rows.ts";
import type { Statement } from "./statement.ts";
import { type Aliased, bareSql, columnSql } from "./tables.ts";

const OPENINGS: Record<Exclude<AggregateFunction, "percentile">, string> = {
  count: "COUNT(",
  count_distinct: "COUNT(DISTINCT ",
  sum: "SUM(",
  avg: "AVG(",
  min: "MIN(",
  max: "MAX(",
};

/** Such a sum is settled where it is computed, so that it shows as cents on SQLite too. */
export const isMoney = ({ agg, format }: Aggregate) => agg === "sum" && format?.style === "currency";

/** An aggregate, such as `SUM(`, of the rows that meet the condition. A null input stands for the rows themselves. */
export function aggregateWhere({ can }: Engine, opening: string, input: string | null, where: string | null): string {
  if (where && !can.filterAggregates) return `${opening}${onlyWhere(input, where)})`;
  return `${opening}${input ?? "*"})${where ? ` FILTER (WHERE ${where})` : ""}`;
}

const averageInput = ({ sql }: Engine, input: string) => sql.averaged?.(input) ?? input;

const onlyWhere = (input: string | null, where: string | null) =>
  where ? `CASE WHEN ${where} THEN ${input ?? "1"} END` : (input ?? "1");

function percentileSql({ engine, literal }: Statement, { name, fraction, rules }: Aggregate, input: string): string {
  const share = literal(fraction ?? 0.5);
  if (!rules?.isDiscrete) return engine.sql.percentile(input, share);
  return (
    engine.sql.discretePercentile?.(input, share) ??
    reject("Unresolvable", `${name} is a discrete percentile, which is not supported on ${engine.name}.`)
  );
}

export function aggregateSql(
  statement: Statement,
  measure: Aggregate,
  input: string | null,
  where: string | null = null,
): string {
  const { engine } = statement;
  const plain =
    measure.agg === "percentile"
      ? percentileSql(statement, measure, onlyWhere(input, where))
      : aggregateWhere(
          engine,
          OPENINGS[measure.agg],
          measure.agg === "avg" && input ? averageInput(engine, input) : input,
          where,
        );
  const scaled = measure.scale ? `(${plain} * ${statement.literal(measure.scale)})` : plain;
  return isMoney(measure) ? statement.engine.sql.settled(scaled) : scaled;
}

export function inputSql(statement: Statement, rows: Aliased, measure: Aggregate): string | null {
  if (!measure.sql) return null;
  if (measure.type !== "number") return valueSql(statement, rows, measure.sql, measure);
  const input = bareSql(statement, rows, measure.sql);
  return ((measure.agg === "sum" || measure.agg === "avg") && statement.engine.sql.summed?.(input)) || input;
}

export function measureSql(statement: Statement, rows: Aliased, measure: Aggregate): string {
  const where = measure.where && bareSql(statement, rows, measure.where);
  return aggregateSql(statement, measure, inputSql(statement, rows, measure), where);
}

/** Where a scan reads a measure's input, and the measure that says how. A conversion measures the later events. */
export function measured(scan: Scan, measure: Aggregate): [rows: Aliased, measure: Aggregate] {
  return [scan.conversion?.converted ?? scan.root, measure.conversion?.to ?? measure];
}

type RowsOf = (scan: Scan, aggregation: Aggregation) => BalanceRows;

/** The groups of an aggregation. `rowsOf` gives each scan's rows, and `purpose` starts the names of its parts. */
export function groupsOf(statement: Statement, aggregation: Aggregation, purpose: string, rowsOf: RowsOf): Groups {
  const parts = aggregation.scans.map((scan) => {
    const name = `${purpose}${scan.root.table.name}`;
    const rows = accumulatedByDay(statement, scan, aggregation, rowsOf, name) ?? rowsOf(scan, aggregation);
    const own = rows.average
      ? averaged(statement, scan, aggregation, rows, rows.average, name)
      : grouped(statement, scan, aggregation.groups, rows, name);
    return { scan, name, groups: unknownWithoutDate(statement, scan, aggregation, own) };
  });
  const [only, second] = parts;
  if (only && !second && !only.scan.balance && !aggregation.filled) return only.groups;
  const tables = new Set<string>();
  const stored = parts.map(({ scan, name, groups: own }, at) => {
    const totals = store(statement, `${name} totals`, own, { ...aggregation, scans: [scan] });
    // Two scans can come to the same SQL, which is then written once.
    const isRepeated = tables.size === tables.add(totals.table).size;
    return { ...(isRepeated ? totals.as(statement.quote(`same totals ${at + 1}`)) : totals), scan };
  });
  return stored[0] && !second && !aggregation.filled ? stored[0] : merge(statement, aggregation, stored, purpose);
}

const OF_DAYS: Partial<Record<AggregateFunction, string>> = { count: "SUM", sum: "SUM", min: "MIN", max: "MAX" };

/** Totals each day before joining it to the dates on which it counts, which for a total of all time are most of them. */
function accumulatedByDay(
  statement: Statement,
  scan: Scan,
  aggregation: Aggregation,
  rowsOf: RowsOf,
  name: string,
): BalanceRows | null {
  const { memberships } = aggregation.filter;
  const picksDates = memberships.some(({ keys }) => periodsOf(scan, keys).length > 0);
  if (!isBalanceScan(scan) || !scan.balance.accumulation || picksDates) return null;
  if (!scan.aggregates.every(({ agg }) => OF_DAYS[agg])) return null;

  const { day, average, conditions, bound, join } = datingOf(statement, scan, aggregation);
  const [flow, ownDay] = [asStored(scan), { ...DAY, name: "day" }];
  const groups = [...aggregation.groups.filter((group) => !isOnTime(scan, group)), ownDay];
  const inner = { groups, filter: { conditions: [...conditions, bound], memberships }, scans: [flow], filled: false };
  const daily = store(statement, `${name} by day`, grouped(statement, flow, groups, rowsOf(flow, inner), name), inner);
  const shown = laterDays(statement, scan, day).at(-1) ?? day;
  return {
    from: [...daily.from, ...join(daily.attribute(ownDay))],
    where: [],
    attribute: (group) => (isOnTime(scan, group) ? periodSql(statement, group, shown, "date") : daily.attribute(group)),
    average,
    measure(measure) {
      const total = `${OF_DAYS[measure.agg]}(${daily.measure(measure)})`;
      return isMoney(measure) ? statement.engine.sql.settled(total) : total;
    },
  };
}

function grouped(
  statement: Statement,
  scan: Scan,
  groups: readonly Attribute[],
  rows: Omit<BalanceRows, "average">,
  name: string,
): Groups {
  if (rows.measure) return { ...rows, aggregates: true, measure: rows.measure };
  if (scan.deduplicated) return deduplicate(statement, scan, groups, rows, name);
  return { ...rows, aggregates: true, measure: (measure) => measureSql(statement, ...measured(scan, measure)) };
}

/** The mean of each date's value. On a date where a group has no rows, its total is zero and it has no other value. */
function averaged(
  statement: Statement,
  scan: Scan,
  aggregation: Aggregation,
  rows: Rows,
  average: NonNullable<BalanceRows["average"]>,
  name: string,
): Groups {
  const [day, days] = [
    { ...DAY, name: "day" },
    { ...DAY, name: "days" },
  ];
  const own = new Map([
    [day, average.day],
    [days, average.days],
  ]);
  const dated = { ...rows, attribute: (group: Attribute) => own.get(group) ?? rows.attribute(group) };
  const groups = [...aggregation.groups, day, days];
  const daily = store(statement, `${name} by date`, grouped(statement, scan, groups, dated, name), {
    ...aggregation,
    groups,
    scans: [scan],
  });
  if (scan.dbt && scan.balance?.takes !== "average") return atOneDate(statement, scan, aggregation, daily, day, name);
  const isByTimeAlone = aggregation.groups.every((group) => isOnTime(scan, group));
  const hasZeros = ({ rules }: Aggregate) => rules?.listsEveryPeriod && rules.fill === 0 && isByTimeAlone;
  const measure = (each: Aggregate) =>
    (each.rules ? hasZeros(each) : isTotal(each))
      ? `(${statement.engine.sql.fractional(`SUM(${daily.measure(each)})`)} / MAX(${daily.attribute(days)}))`
      : `AVG(${averageInput(statement.engine, daily.measure(each))})`;
  return { ...daily, aggregates: true, measure };
}

/** Each group's value on the first or the last of its own dates that has one. */
function atOneDate(
  statement: Statement,
  { aggregates, balance }: Scan,
  { groups }: Aggregation,
  daily: StoredGroups,
  day: Attribute,
  name: string,
): Groups {
  const freeName = namer(statement);
  const [names, place] = [namesFor(statement, [...groups, ...aggregates], freeName), freeName("place")];
  const order = `${daily.attribute(day)}${balance?.takes === "closing" ? " DESC" : ""}`;
  const columns = [
    ...groups.map((group) => `${daily.attribute(group)} AS ${lookUp(names, group)}`),
    ...aggregates.map((measure) => `${daily.measure(measure)} AS ${lookUp(names, measure)}`),
    `ROW_NUMBER() OVER (PARTITION BY ${groups.map(daily.attribute).join(", ")} ORDER BY ${order}) AS ${place}`,
  ];
  const table = statement.define(`${name} in order`, layOut({ columns, from: daily.from }));
  const column = (of: Attribute | Aggregate) => `${table}.${lookUp(names, of)}`;
  return { from: [`FROM ${table}`], where: [`${place} = 1`], aggregates: false, attribute: column, measure: column };
}

/** A count of no rows is zero only if the period has a date to count at. */
function unknownWithoutDate(statement: Statement, scan: Scan, aggregation: Aggregation, groups: Groups): Groups {
  if (!isBalanceScan(scan) || aggregation.groups.length > 0) return groups;
  const hasDate = `(SELECT COUNT(${statement.quote("day")}) FROM ${datesOf(statement, scan, aggregation).table}) > 0`;
  const measure = (each: Aggregate) =>
    isCount(each) ? `CASE WHEN ${hasDate} THEN COALESCE(${groups.measure(each)}, 0) END` : groups.measure(each);
  return { ...groups, measure };
}

function deduplicate(statement: Statement, scan: Scan, groups: readonly Attribute[], rows: Rows, name: string): Groups {
  const { aggregates } = scan;
  const { table: counted, alias } = scan.conversion?.converted ?? scan.root;
  const freeName = namer(statement);
  const names = namesFor(statement, [...groups, ...aggregates], freeName);
  const columns = [
    ...counted.key.map((key) => `${columnSql(statement, alias, key)} AS ${freeName(key.text)}`),
    ...groups.map((group) => `${rows.attribute(group)} AS ${lookUp(names, group)}`),
    ...aggregates.map((each) => {
      const [root, measure] = measured(scan, each);
      const where = measure.where && bareSql(statement, root, measure.where);
      return `${onlyWhere(inputSql(statement, root, measure), where)} AS ${lookUp(names, each)}`;
    }),
  ];
  const table = statement.define(`${name} once each`, layOut({ ...rows, distinct: true, columns }));
  return {
    from: [`FROM ${table}`],
    where: [],
    aggregates: true,
    attribute: (group) => `${table}.${lookUp(names, group)}`,
    measure: (measure) => aggregateSql(statement, measure, `${table}.${lookUp(names, measure)}`),
  };
}

export function store(statement: Statement, wanted: string, source: Groups, aggregation: Aggregation): StoredGroups {
  const [{ groups }, aggregates] = [aggregation, aggregatesIn(aggregation)];
  const names = namesFor(statement, [...groups, ...aggregates]);
  const columns = [
    ...groups.map((group) => `${source.attribute(group)} AS ${lookUp(names, group)}`),
    ...aggregates.map((measure) => `${source.measure(measure)} AS ${lookUp(names, measure)}`),
  ];
  const groupBy = source.aggregates ? groups.map((_, at) => at + 1) : [];
  const name = statement.define(wanted, layOut({ ...source, columns, groupBy }));
  const as = (alias: string): StoredGroups => {
    const table = alias === name ? name : `${name} AS ${alias}`;
    const column = (of: Attribute | Aggregate) => `${alias}.${lookUp(names, of)}`;
    return { table, as, from: [`FROM ${table}`], where: [], aggregates: false, attribute: column, measure: column };
  };
  return as(name);
}
