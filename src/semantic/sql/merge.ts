import { isCount, isTotal } from "../model/formula.ts";
import { METRIC_TIME } from "../model/metric-time.ts";
import type { Aggregate } from "../model/model.ts";
import type { Aggregation, Attribute, Scan } from "../plan/plan.ts";
import { listsEmptyPeriods } from "../plan/timing.ts";
import { rangeTable } from "./days.ts";
import { allOf, type Lines, lookUp, namer, namesFor } from "./layout.ts";
import type { Groups, Rows, StoredGroups } from "./rows.ts";
import type { Statement } from "./statement.ts";

type Part = StoredGroups & { readonly scan: Scan };

/** A measure of left-joined groups. Where they have no such group, nothing was counted, and no balance is known. */
export function joinedMeasure(stored: StoredGroups, measure: Aggregate): string {
  return isCount(measure) && !measure.balance && !measure.rules
    ? `COALESCE(${stored.measure(measure)}, 0)`
    : stored.measure(measure);
}

export function leftJoin(table: string, conditions: readonly string[]): Lines {
  return conditions.length > 0 ? allOf(`LEFT JOIN ${table} ON`, conditions) : [`CROSS JOIN ${table}`];
}

export function sameGroups(
  { engine }: Statement,
  groups: readonly Attribute[],
  left: Rows["attribute"],
  right: Rows["attribute"],
): string[] {
  return groups.map((group) => engine.sql.same(left(group), right(group)));
}

/** The groups that any scan finds, with the measures of all. */
export function merge(statement: Statement, aggregation: Aggregation, parts: readonly Part[], purpose: string): Groups {
  const { groups } = aggregation;
  const owners = new Map(parts.flatMap((part) => part.scan.aggregates.map((measure) => [measure, part])));
  if (groups.length === 0) {
    const from = parts.map(({ table }, at) => `${at === 0 ? "FROM" : "CROSS JOIN"} ${table}`);
    const measure = (each: Aggregate) => lookUp(owners, each).measure(each);
    return { from, where: [], aggregates: false, attribute: () => "NULL", measure };
  }

  const names = namesFor(statement, groups);
  const union = (name: string, selects: readonly string[]) =>
    statement.define(
      `${purpose}${name}`,
      selects.flatMap((select, at) => (at === 0 ? select : [statement.engine.sql.unionDistinct, select])),
    );
  const found = parts.map(({ table }) => `SELECT ${[...names.values()].join(", ")} FROM ${table}`);
  const filled = parts.filter(({ scan }) => aggregation.filled && listsEmptyPeriods(scan));
  const ranges = filled.map(({ scan }) =>
    rangeTable(statement, scan.dbt ? { ...scan, earlier: [] } : scan, aggregation),
  );
  const others = groups.filter(({ dimension }) => dimension !== METRIC_TIME).map((group) => lookUp(names, group));
  const series =
    ranges.length > 0 && others.length > 0
      ? union(
          "series",
          parts.map(({ table }) => `SELECT DISTINCT ${others.join(", ")} FROM ${table}`),
        )
      : null;
  const empty = ranges.map(({ table, names: periods }) => {
    const columns = groups.map((group) =>
      periods.has(group) ? `${table}.${lookUp(periods, group)}` : `${series}.${lookUp(names, group)}`,
    );
    return `SELECT ${columns.join(", ")} FROM ${table}${series ? ` CROSS JOIN ${series}` : ""}`;
  });
  const all = union("all groups", [...found, ...new Set(empty)]);
  const attribute = (group: Attribute) => `${all}.${lookUp(names, group)}`;
  const joins = parts.flatMap((part) => leftJoin(part.table, sameGroups(statement, groups, part.attribute, attribute)));

  // A total is zero only within its own table's dates: revenue is not zero in the months that only a target has.
  const freeName = namer(statement);
  const inRange = new Map<Aggregate, string>();
  for (const [at, { table, names: periods }] of ranges.entries()) {
    const totals = filled[at]?.scan.aggregates.filter(isFilledWithZero) ?? [];
    if (totals.length === 0) continue;
    const alias = freeName("in range");
    const columns = [...periods].map(([period, name]) => [`${alias}.${name}`, attribute(period)]);
    joins.push(
      ...leftJoin(
        `${table} AS ${alias}`,
        columns.map((pair) => pair.join(" = ")),
      ),
    );
    for (const total of totals) inRange.set(total, `${columns[0]?.[0]} IS NOT NULL`);
  }
  const measure = (each: Aggregate) => {
    const value = joinedMeasure(lookUp(owners, each), each);
    return inRange.has(each) ? `COALESCE(${value}, CASE WHEN ${inRange.get(each)} THEN 0 END)` : value;
  };
  return { from: [`FROM ${all}`, ...joins], where: [], aggregates: false, attribute, measure };
}

/** A plain count is zero wherever it has no group. */
function isFilledWithZero(measure: Aggregate): boolean {
  if (measure.rules) return false;
  return measure.balance ? measure.balance.accumulation !== null && isTotal(measure) : measure.agg === "sum";
}
