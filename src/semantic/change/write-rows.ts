import { columnsOf } from "../model/expression.ts";
import type { SemanticModel, SqlName, Table } from "../model/model.ts";
import { nameKey } from "../model/sql-name.ts";
import type { Attribute, Relation, Scan } from "../plan/plan.ts";
import { during } from "../plan/timing.ts";
import type { BalanceRows } from "../sql/balances.ts";
import { DAY, filterOf } from "../sql/days.ts";
import { measured } from "../sql/groups.ts";
import { layOut, type Lines } from "../sql/layout.ts";
import { rowsOf } from "../sql/rows.ts";
import { scanRows } from "../sql/scan-rows.ts";
import type { Statement } from "../sql/statement.ts";
import { bareSql, columnSql } from "../sql/tables.ts";
import type { ChangePlan } from "./plan-change.ts";
import type { Term } from "./quantity.ts";

/** The dimensions to split by and, for a drill-down, the one member to keep to. */
export interface Scope {
  readonly dimensions: readonly Attribute[];
  readonly within?: { readonly dimension: Attribute; readonly key: string | null };
}

export const termsOf = ({ quantity }: Pick<ChangePlan, "quantity">): Term[] => [...quantity.top, ...quantity.bottom];

export const hasBalances = ({ aggregation }: ChangePlan) => aggregation.scans.some(({ balance }) => balance);

/**
 * Whether several rows can belong to one event, as the lines of an order do. They then come and go together. For a
 * balance, the event is the thing that is held, on every date.
 */
export function sharesEvents(plan: ChangePlan): boolean {
  return (
    hasBalances(plan) || plan.aggregation.scans.some((scan) => eventOf(plan.model, scan).table !== scan.root.table)
  );
}

/**
 * Every row of both periods, with the columns `later`, `member_N`, `term_N` and, where rows share them, `event`.
 * Where there are balances, `taken_at` is the date of each.
 */
export function writeRows(statement: Statement, plan: ChangePlan, scope: Scope): Lines {
  const { aggregation, date, periods } = plan;
  const selects = aggregation.scans.flatMap((scan) => {
    if (scan.balance || scan.earlier.length > 0) {
      // One row can count in both periods.
      return [periods.before, periods.after].map((period, later) => {
        const filter = filterOf([...aggregation.filter.conditions, during(date, [period])]);
        return writeScan(
          statement,
          plan,
          scope,
          scan,
          scanRows(statement, scan, { ...aggregation, filter }),
          `${later}`,
        );
      });
    }
    const unrestricted = { ...scan, root: { ...scan.root, restrictions: [] } };
    const { where } = rowsOf(statement, unrestricted, filterOf([during(date, [periods.after])]));
    const later = `CASE WHEN ${where.join(" AND ")} THEN 1 ELSE 0 END`;
    return [writeScan(statement, plan, scope, scan, scanRows(statement, scan, aggregation), later)];
  });
  return selects.flatMap((select, at) => (at === 0 ? select : ["UNION ALL", ...select]));
}

function writeScan(
  statement: Statement,
  plan: ChangePlan,
  { dimensions, within }: Scope,
  scan: Scan,
  rows: BalanceRows,
  later: string,
): Lines {
  const { sql } = statement.engine;
  const member = (dimension: Attribute) => sql.cast(rows.attribute(dimension), "text");
  const identity = ({ table, key }: Identity, alias: string) => {
    const parts = key.map((column) => sql.cast(columnSql(statement, alias, column), "text"));
    const own = parts.length > 0 ? parts : [later, "ROW_NUMBER() OVER ()"].map((part) => sql.cast(part, "text"));
    return sql.concat([statement.literal(table.name), ...own.flatMap((part) => ["'/'", part])]);
  };
  const counted = scan.conversion?.converted ?? scan.root;
  const day = scan.balance ? rows.attribute(DAY) : null;
  const isMember = within?.key === null ? "IS NULL" : `= ${statement.literal(within?.key ?? "")}`;
  const weighted = (term: Term) => {
    if (!scan.aggregates.includes(term.aggregate)) return "0";
    const value = termSql(statement, scan, term);
    return rows.average ? `${sql.fractional(value)} / ${rows.average.days}` : value;
  };
  return layOut({
    distinct: scan.deduplicated,
    columns: [
      `${later} AS later`,
      ...(plan.aggregation.scans.some((each) => each.deduplicated)
        ? [`${identity(ownIdentity(counted), counted.alias)} AS source_row`]
        : []),
      ...(sharesEvents(plan) ? [`${identity(eventOf(plan.model, scan), scan.root.alias)} AS event`] : []),
      ...(hasBalances(plan) ? [`${sql.cast(day ?? "NULL", "text")} AS taken_at`] : []),
      ...dimensions.map((dimension, at) => `${member(dimension)} AS member_${at}`),
      ...termsOf(plan).map((term, at) => `${weighted(term)} AS term_${at}`),
    ],
    from: rows.from,
    where: [...rows.where, ...(within ? [`${member(within.dimension)} ${isMember}`] : [])],
  });
}

function termSql(statement: Statement, scan: Scan, { aggregate, takes }: Term): string {
  const [root, { sql, where }] = measured(scan, aggregate);
  const input = sql ? `(${bareSql(statement, root, sql)})` : "1";
  const conditions = [
    ...(where ? [`(${bareSql(statement, root, where)})`] : []),
    ...(sql ? [`${input} IS NOT NULL`] : []),
  ];
  const value = takes === "sum" ? (statement.engine.sql.summed?.(input) ?? input) : "1";
  return conditions.length > 0 ? `CASE WHEN ${conditions.join(" AND ")} THEN ${value} ELSE 0 END` : value;
}

/** A row of `table`, named by columns of the scan's root. */
interface Identity {
  readonly table: Table;
  readonly key: readonly SqlName[];
}

const ownIdentity = ({ table }: Pick<Relation, "table">): Identity => ({ table, key: table.key });

/** What a row of a log or of a snapshot is about, whatever its date. */
function holderOf({ root: { table }, time }: Scan): Identity {
  const dated = new Set(columnsOf(time?.table === table && !table.span ? time.sql : null).map(nameKey));
  return { table, key: table.changes ?? table.key.filter((column) => !dated.has(nameKey(column))) };
}

/** A table with no date of its own holds the details of the dated table that it joins to. */
function eventOf(model: SemanticModel, scan: Scan): Identity {
  const { root, joined, balance } = scan;
  if (balance) return balance.accumulation ? ownIdentity(root) : holderOf(scan);
  const parent = joined.find(({ via, table }) => via?.from === root && !via.step.toMany && table.time !== null);
  const dated = model.joins.filter(({ from, to }) => from === root.table && to.time !== null);
  const join = parent?.via?.step.join;
  if (root.table.time !== null || !join || dated.length > 1) return ownIdentity(root);
  const columns = join.columns.toSorted((a, b) => nameKey(a.to).localeCompare(nameKey(b.to)));
  return { table: join.to, key: columns.map(({ from }) => from) };
}
