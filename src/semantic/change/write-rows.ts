import type { SemanticModel, SqlName, Table } from "../model/model.ts";
import { nameKey } from "../model/sql-name.ts";
import type { Attribute, Relation, Scan } from "../plan/plan.ts";
import { layOut, type Lines } from "../sql/layout.ts";
import { rowsOf } from "../sql/rows.ts";
import type { Statement } from "../sql/statement.ts";
import { bareSql, columnSql } from "../sql/tables.ts";
import { type ChangePlan, during } from "./plan-change.ts";
import type { Term } from "./quantity.ts";

/** The dimensions to split by and, for a drill-down, the one member to keep to. */
export interface Scope {
  readonly dimensions: readonly Attribute[];
  readonly within?: { readonly dimension: Attribute; readonly key: string | null };
}

export const termsOf = ({ quantity }: Pick<ChangePlan, "quantity">): Term[] => [...quantity.top, ...quantity.bottom];

/** Whether several rows can belong to one event, as the lines of an order do. They then come and go together. */
export function sharesEvents({ model, aggregation: { scans } }: ChangePlan): boolean {
  return scans.some((scan) => eventOf(model, scan).table !== scan.root.table);
}

/** Every row of both periods, with the columns `later`, `member_N`, `term_N` and, where rows share them, `event`. */
export function writeRows(statement: Statement, plan: ChangePlan, scope: Scope): Lines {
  const selects = plan.aggregation.scans.map((scan) => writeScan(statement, plan, scope, scan));
  return selects.flatMap((select, at) => (at === 0 ? select : ["UNION ALL", ...select]));
}

function writeScan(statement: Statement, plan: ChangePlan, { dimensions, within }: Scope, scan: Scan): Lines {
  const { root } = scan;
  const rows = rowsOf(statement, scan, plan.aggregation.filter);
  const unrestricted = { ...scan, root: { ...root, restrictions: [] } };
  const later = rowsOf(statement, unrestricted, {
    conditions: [during(plan.date, [plan.periods.after])],
    memberships: [],
  });
  const { sql } = statement.engine;
  const member = (dimension: Attribute) => sql.cast(rows.attribute(dimension), "text");
  const identity = ({ table, key }: Identity) => {
    const parts = key.map((column) => sql.cast(columnSql(statement, root.alias, column), "text"));
    const own = parts.length > 0 ? parts : [sql.cast("ROW_NUMBER() OVER ()", "text")];
    return sql.concat([statement.literal(table.name), ...own.flatMap((part) => ["'/'", part])]);
  };
  const { scans } = plan.aggregation;
  const isMember = within?.key === null ? "IS NULL" : `= ${statement.literal(within?.key ?? "")}`;
  return layOut({
    distinct: scan.deduplicated,
    columns: [
      `CASE WHEN ${later.where.join(" AND ")} THEN 1 ELSE 0 END AS later`,
      ...(scans.some((each) => each.deduplicated) ? [`${identity(ownIdentity(root))} AS source_row`] : []),
      ...(sharesEvents(plan) ? [`${identity(eventOf(plan.model, scan))} AS event`] : []),
      ...dimensions.map((dimension, at) => `${member(dimension)} AS member_${at}`),
      ...termsOf(plan).map((term, at) => `${termSql(statement, root, term)} AS term_${at}`),
    ],
    from: rows.from,
    where: [...rows.where, ...(within ? [`${member(within.dimension)} ${isMember}`] : [])],
  });
}

function termSql(statement: Statement, root: Relation, { aggregate, takes }: Term): string {
  if (aggregate.table !== root.table) return "0";
  const input = aggregate.sql ? `(${bareSql(statement, root, aggregate.sql)})` : "1";
  const conditions = [
    ...(aggregate.where ? [`(${bareSql(statement, root, aggregate.where)})`] : []),
    ...(aggregate.sql ? [`${input} IS NOT NULL`] : []),
  ];
  const value = takes === "sum" ? input : "1";
  return conditions.length > 0 ? `CASE WHEN ${conditions.join(" AND ")} THEN ${value} ELSE 0 END` : value;
}

/** A row of `table`, named by columns of the scan's root. */
interface Identity {
  readonly table: Table;
  readonly key: readonly SqlName[];
}

const ownIdentity = ({ table }: Relation): Identity => ({ table, key: table.key });

/** A table with no date of its own holds the details of the dated table that it joins to. */
function eventOf(model: SemanticModel, { root, joined }: Scan): Identity {
  const parent = joined.find(({ via, table }) => via?.from === root && !via.step.toMany && table.time !== null);
  const dated = model.joins.filter(({ from, to }) => from === root.table && to.time !== null);
  const join = parent?.via?.step.join;
  if (root.table.time !== null || !join || dated.length > 1) return ownIdentity(root);
  const columns = join.columns.toSorted((a, b) => nameKey(a.to).localeCompare(nameKey(b.to)));
  return { table: join.to, key: columns.map(({ from }) => from) };
}
