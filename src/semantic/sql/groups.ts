import type { Engine } from "../../engines/engine.ts";
import { isCount } from "../model/formula.ts";
import type { Aggregate, AggregateFunction, Formula } from "../model/model.ts";
import { aggregatesIn } from "../plan/aggregation.ts";
import type { Aggregation, Attribute, Scan } from "../plan/plan.ts";
import { allOf, layOut, type Lines, lookUp, namer, namesFor } from "./layout.ts";
import { type Rows, valueSql } from "./rows.ts";
import type { Statement } from "./statement.ts";
import { type Aliased, bareSql, columnSql } from "./tables.ts";

/** Clauses over which a SELECT gives one row for each group. */
export interface Groups extends Rows {
  /** Whether that SELECT must do the grouping itself. */
  readonly aggregates: boolean;
  measure(this: void, measure: Aggregate): string;
}

/** Groups that a common table expression holds. */
export interface StoredGroups extends Groups {
  /** As a FROM clause names it. */
  readonly table: string;
  as(alias: string): StoredGroups;
}

const OPENINGS: Record<AggregateFunction, string> = {
  count: "COUNT(",
  count_distinct: "COUNT(DISTINCT ",
  sum: "SUM(",
  avg: "AVG(",
  min: "MIN(",
  max: "MAX(",
};

/** Such a sum is settled where it is computed, so that it shows as cents on SQLite too. */
const isMoney = ({ agg, format }: Aggregate) => agg === "sum" && format?.style === "currency";

/** An aggregate, such as `SUM(`, of the rows that meet the condition. A null input stands for the rows themselves. */
export function aggregateWhere({ can }: Engine, opening: string, input: string | null, where: string | null): string {
  if (where && !can.filterAggregates) return `${opening}CASE WHEN ${where} THEN ${input ?? "1"} END)`;
  return `${opening}${input ?? "*"})${where ? ` FILTER (WHERE ${where})` : ""}`;
}

function aggregateSql(
  statement: Statement,
  measure: Aggregate,
  input: string | null,
  where: string | null = null,
): string {
  const plain = aggregateWhere(statement.engine, OPENINGS[measure.agg], input, where);
  const scaled = measure.scale ? `(${plain} * ${statement.literal(measure.scale)})` : plain;
  return isMoney(measure) ? statement.engine.sql.settled(scaled) : scaled;
}

function inputSql(statement: Statement, rows: Aliased, measure: Aggregate): string | null {
  if (!measure.sql) return null;
  if (measure.type === "number") return bareSql(statement, rows, measure.sql);
  return valueSql(statement, rows, measure.sql, measure);
}

export function measureSql(statement: Statement, rows: Aliased, measure: Aggregate): string {
  const where = measure.where && bareSql(statement, rows, measure.where);
  return aggregateSql(statement, measure, inputSql(statement, rows, measure), where);
}

/** The groups of an aggregation. `rowsOf` gives each scan's rows, and `purpose` starts the names of its parts. */
export function groupsOf(
  statement: Statement,
  aggregation: Aggregation,
  purpose: string,
  rowsOf: (scan: Scan) => Rows,
): Groups {
  const { groups, scans } = aggregation;
  const parts = scans.map((scan) => {
    const [rows, name] = [rowsOf(scan), `${purpose}${scan.root.table.name}`];
    const direct = {
      ...rows,
      aggregates: true,
      measure: (measure: Aggregate) => measureSql(statement, scan.root, measure),
    };
    return { scan, name, groups: scan.deduplicated ? deduplicate(statement, scan, groups, rows, name) : direct };
  });
  if (parts[0] && parts.length === 1) return parts[0].groups;
  const stored = parts.map(({ scan, name, groups: own }) => ({
    ...store(statement, `${name} totals`, own, { ...aggregation, scans: [scan] }),
    scan,
  }));
  return merge(statement, groups, stored, purpose);
}

function deduplicate(statement: Statement, scan: Scan, groups: readonly Attribute[], rows: Rows, name: string): Groups {
  const { root, aggregates } = scan;
  const freeName = namer(statement);
  const names = namesFor(statement, [...groups, ...aggregates], freeName);
  const columns = [
    ...root.table.key.map((key) => `${columnSql(statement, root.alias, key)} AS ${freeName(key.text)}`),
    ...groups.map((group) => `${rows.attribute(group)} AS ${lookUp(names, group)}`),
    ...aggregates.map((measure) => {
      const input = inputSql(statement, root, measure) ?? "1";
      const where = measure.where && bareSql(statement, root, measure.where);
      return `${where ? `CASE WHEN ${where} THEN ${input} END` : input} AS ${lookUp(names, measure)}`;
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

/** A measure of left-joined groups. Where they have no such group, nothing was counted. */
export function joinedMeasure(stored: StoredGroups, measure: Aggregate): string {
  return isCount(measure) ? `COALESCE(${stored.measure(measure)}, 0)` : stored.measure(measure);
}

export function leftJoin(table: string, conditions: readonly string[]): Lines {
  return conditions.length > 0 ? allOf(`LEFT JOIN ${table} ON`, conditions) : [`CROSS JOIN ${table}`];
}

function merge(
  statement: Statement,
  groups: readonly Attribute[],
  parts: readonly (StoredGroups & { readonly scan: Scan })[],
  purpose: string,
): Groups {
  const owners = new Map(parts.flatMap((part) => part.scan.aggregates.map((measure) => [measure, part])));
  if (groups.length === 0) {
    const from = parts.map(({ table }, at) => `${at === 0 ? "FROM" : "CROSS JOIN"} ${table}`);
    const measure = (each: Aggregate) => lookUp(owners, each).measure(each);
    return { from, where: [], aggregates: false, attribute: () => "NULL", measure };
  }

  const names = namesFor(statement, groups);
  const selects = parts.map(({ table }) => `SELECT ${[...names.values()].join(", ")} FROM ${table}`);
  const all = statement.define(
    `${purpose}all groups`,
    selects.flatMap((select, at) => (at === 0 ? select : [statement.engine.sql.unionDistinct, select])),
  );
  const attribute = (group: Attribute) => `${all}.${lookUp(names, group)}`;
  const joins = parts.flatMap((part) => leftJoin(part.table, sameGroups(statement, groups, part.attribute, attribute)));
  const measure = (each: Aggregate) => joinedMeasure(lookUp(owners, each), each);
  return { from: [`FROM ${all}`, ...joins], where: [], aggregates: false, attribute, measure };
}

export function sameGroups(
  { engine }: Statement,
  groups: readonly Attribute[],
  left: Rows["attribute"],
  right: Rows["attribute"],
): string[] {
  return groups.map((group) => engine.sql.same(left(group), right(group)));
}

/** Never integer division, and null where the divisor is zero. */
export function divide({ engine }: Statement, dividend: string, divisor: string): string {
  return `(${engine.sql.fractional(dividend)} / NULLIF(${divisor}, 0))`;
}

export function formulaSql(statement: Statement, formula: Formula, measure: Groups["measure"]): string {
  const write = (part: Formula) => formulaSql(statement, part, measure);
  switch (formula.kind) {
    case "measure":
      return measure(formula.measure);
    case "number":
      return statement.literal(formula.value);
    case "operation": {
      const { operator, left, right } = formula;
      if (operator !== "/") return `(${write(left)} ${operator} ${write(right)})`;
      return divide(statement, write(left), write(withoutZeroGuard(right)));
    }
    case "call": {
      const operands = formula.operands.map(write);
      if (formula.name === "round") return statement.engine.sql.round(operands[0] ?? "NULL", operands[1] ?? "0");
      return `${formula.name.toUpperCase()}(${operands.join(", ")})`;
    }
  }
}

function withoutZeroGuard(divisor: Formula): Formula {
  const [value, other] = divisor.kind === "call" && divisor.name === "nullif" ? divisor.operands : [];
  return value && other?.kind === "number" && other.value === 0 ? value : divisor;
}

/** Whether arithmetic on floats can have left dust in the last digits. */
export function mayHaveDust(formula: Formula): boolean {
  if (formula.kind !== "measure") return true;
  const { measure } = formula;
  const picksOne = measure.agg === "min" || measure.agg === "max";
  return !isMoney(measure) && (measure.scale !== null || !(picksOne || isCount(measure)));
}
