import type { Aggregation, Scan } from "../plan/plan.ts";
import { type BalanceRows, balanceRows, isBalanceScan } from "./balances.ts";
import { joinConverted } from "./conversions.ts";
import { asStored, DAY, earlierLimits, filterOf } from "./days.ts";
import { rowsOf } from "./rows.ts";
import type { Statement } from "./statement.ts";

/** The rows that a scan aggregates, whatever its measures do with time. Memberships are left to the caller. */
export function scanRows(statement: Statement, scan: Scan, aggregation: Aggregation): BalanceRows {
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
