import type { MetricTerm } from "../model/model.ts";
import type { Aggregation, Scan } from "../plan/plan.ts";
import { type BalanceRows, balanceRows, isBalanceScan } from "./balances.ts";
import { joinConverted } from "./conversions.ts";
import { asStored, DAY, earlierLimits, filterOf } from "./days.ts";
import { convertedRows } from "./dbt-conversions.ts";
import { dbtConditions } from "./dbt-filters.ts";
import { formulaSql } from "./formula.ts";
import { groupsOf, store } from "./groups.ts";
import { leftJoin } from "./merge.ts";
import { rowsOf } from "./rows.ts";
import type { Statement } from "./statement.ts";

/** The rows that a scan aggregates, whatever its measures do with time. Memberships are left to the caller. */
export function scanRows(statement: Statement, scan: Scan, aggregation: Aggregation): BalanceRows {
  const rows = timedRows(statement, scan, aggregation);
  if (!scan.dbt) return rows;
  const { lookUps, conversion } = scan.dbt;
  const metrics = new Map<MetricTerm, string>();
  const joins = [...lookUps].flatMap(([term, byEntity], at) => {
    const name = `${term.name} by ${term.entity.name}`;
    const groups = groupsOf(statement, byEntity, `${name} `, (inner, own) => scanRows(statement, inner, own));
    const values = store(statement, name, groups, byEntity).as(statement.quote(`metric ${at + 1}`));
    const value = formulaSql(statement, term.formula, values.measure);
    // An entity with no rows has no value, even where the metric fills its nulls.
    const isFound = byEntity.groups.map((entity) => `${values.attribute(entity)} IS NOT NULL`).join(" AND ");
    metrics.set(term, term.formula.kind === "measure" ? value : `CASE WHEN ${isFound} THEN ${value} END`);
    const { attribute } = rowsOf(statement, asStored(scan), filterOf([]));
    return leftJoin(
      values.table,
      byEntity.groups.map((entity) => `${values.attribute(entity)} = ${attribute(entity)}`),
    );
  });
  const where = [...rows.where, ...dbtConditions(statement, scan, metrics)];
  const kept = { ...rows, from: [...rows.from, ...joins], where };
  return conversion ? convertedRows(statement, scan, conversion, aggregation, kept) : kept;
}

function timedRows(statement: Statement, scan: Scan, aggregation: Aggregation): BalanceRows {
  if (isBalanceScan(scan)) return balanceRows(statement, scan, aggregation);
  const { from, where, attribute } = rowsOf(statement, scan, aggregation.filter);
  const day = () => rowsOf(statement, asStored(scan), filterOf([])).attribute(DAY);
  return {
    from: scan.conversion ? [...from, ...joinConverted(statement, scan, scan.conversion)] : from,
    where: scan.earlier.length > 0 ? [...where, ...earlierLimits(statement, scan, aggregation, day())] : where,
    attribute,
    average: null,
  };
}
