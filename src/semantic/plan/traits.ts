import type { ColumnTraits } from "../../core/result-set.ts";
import { leavesOf } from "../model/formula.ts";
import type { Aggregation, Attribute, Column, Figure, Plan, Scan } from "./plan.ts";
import { currencyGroupOf, type Planning } from "./planning.ts";
import { hasPeriod, periodsOf } from "./timing.ts";

/** A scan of balances that stand at one date in each period. */
export interface DatedScan {
  readonly scan: Scan;
  readonly aggregation: Aggregation;
}

/** `ColumnTraits` before there are rows. `datedBy` are the statement's further columns, which must agree on a date. */
export type PlannedTraits = Omit<ColumnTraits, "balance"> & {
  readonly balance?: { readonly by: readonly number[]; readonly datedBy: readonly number[] };
};

const scansOf = ({ formula }: Figure, { scans }: Aggregation) =>
  scans.filter(({ balance, aggregates }) => balance && leavesOf(formula).some((leaf) => aggregates.includes(leaf)));

/** The groups that hold the periods of a figure's balances. */
export function periodsOfBalances(figure: Figure, aggregation: Aggregation): Attribute[] {
  const periods = scansOf(figure, aggregation).flatMap((scan) => periodsOf(scan, aggregation.groups));
  return aggregation.groups.filter((group) => periods.includes(group));
}

/** Empty where a figure stands at no one date. A change stands at the date of its later side. */
function datedScansOf(figure: Figure, plan: Plan): DatedScan[] {
  const derivation = plan.derivations.get(figure);
  const earlier = derivation?.kind === "earlier" && !derivation.asChange ? derivation : null;
  if (figure.masked || derivation?.kind === "window" || earlier?.axis) return [];
  const aggregation = earlier?.earlier ?? plan.aggregation;
  const all = scansOf(figure, aggregation);
  const current = all.filter((scan) => scan.earlier.length === 0);
  const scans = current.length > 0 ? current : all;
  const isDated = (scan: Scan) =>
    scan.balance?.per.length === 0 &&
    scan.dbt?.dates !== "each" &&
    (scan.balance.takes !== "average" || !hasPeriod(scan, aggregation));
  return scans.every(isDated) ? scans.map((scan) => ({ scan, aggregation })) : [];
}

/** The traits of each column, and the scans whose dates the statement must give after its columns. */
export function traitsOf(plan: Plan, planning: Planning): { traits: (PlannedTraits | null)[]; dated: DatedScan[] } {
  const dated: DatedScan[] = [];
  const placeOf = (wanted: DatedScan) => {
    if (!dated.some(({ scan }) => scan === wanted.scan)) dated.push(wanted);
    return plan.columns.length + dated.findIndex(({ scan }) => scan === wanted.scan);
  };
  const indexOf = (column: Column) => plan.columns.indexOf(column);
  const traits = plan.columns.map((column): PlannedTraits | null => {
    if (column.kind !== "figure" || column.masked) return null;
    const currency = currencyGroupOf(planning, column, plan.aggregation.groups);
    const found = {
      // With a flow in it, as revenue per head has, it belongs to its whole period and not to one day.
      ...(leavesOf(column.formula).every(({ balance }) => balance) && {
        balance: {
          by: periodsOfBalances(column, plan.aggregation).map(indexOf),
          datedBy: datedScansOf(column, plan).map(placeOf),
        },
      }),
      ...(leavesOf(column.formula).some(({ agg }) => agg === "percentile") && { percentile: true as const }),
      ...(currency && { currency: indexOf(currency) }),
    };
    return Object.keys(found).length > 0 ? found : null;
  });
  return { traits, dated };
}
