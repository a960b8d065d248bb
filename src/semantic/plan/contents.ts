import type { Dimension, Table } from "../model/model.ts";
import type { Aggregation, Derivation, Plan, Relation, Scan } from "./plan.ts";

/** Whether one row of the scan's root can meet several rows of this relation. */
export function isManySide(relation: Relation | undefined): boolean {
  return relation?.via ? relation.via.step.toMany || isManySide(relation.via.from) : false;
}

/** Where a scan reads a dimension that was planned for. */
export function relationOf({ relations }: Pick<Scan, "relations">, dimension: Dimension): Relation {
  const relation = relations.get(dimension) ?? relations.get(dimension.table);
  if (!relation) throw new Error(`The plan does not provide ${dimension.name}.`);
  return relation;
}

function aggregationsOf(derivation: Derivation): Aggregation[] {
  switch (derivation.kind) {
    case "share":
      return [derivation.total];
    case "earlier":
      return [derivation.earlier];
    case "window":
      return derivation.extended ? [derivation.extended] : [];
    case "rank":
      return [];
  }
}

/** A plan, and the plans of its segments and rankings at any depth. */
export function plansIn(plan: Plan): Plan[] {
  const inner = plan.aggregation.filter.memberships.flatMap(({ population }) => plansIn(population));
  return [...new Set([plan, ...inner])];
}

export function scansIn(plan: Plan): Scan[] {
  return plansIn(plan)
    .flatMap(({ aggregation, derivations }) => [aggregation, ...[...derivations.values()].flatMap(aggregationsOf)])
    .flatMap((aggregation) => aggregation.scans)
    .flatMap(withInnerScans);
}

function withInnerScans(scan: Scan): Scan[] {
  const { conversion, dbt } = scan;
  const inner = [
    ...(conversion ? [conversion.from, conversion.to] : []),
    ...(dbt?.conversion ? [dbt.conversion.events] : []),
    ...[...(dbt?.lookUps.values() ?? [])].flatMap(({ scans }) => scans),
  ];
  return [scan, ...inner.flatMap(withInnerScans)];
}

/** Every table in a FROM clause that the spec asked for. */
export function tablesIn(plan: Plan): Table[] {
  return [
    ...new Set(
      scansIn(plan)
        .flatMap(({ root, joined }) => [root, ...joined])
        .map(({ table }) => table),
    ),
  ];
}
