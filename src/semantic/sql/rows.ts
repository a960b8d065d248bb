import { monthsAhead } from "../../core/fiscal-year.ts";
import type { ColumnType } from "../../core/result-set.ts";
import type { Span } from "../../core/wall-time.ts";
import { epochRemedy } from "../../engines/engine.ts";
import type { StoredTime, Typed } from "../../engines/sql-writer.ts";
import { soleColumn } from "../model/expression.ts";
import { isTime } from "../model/metric-time.ts";
import type { Aggregate, DateGrain, Dimension, Expression, TimeType } from "../model/model.ts";
import { spanOf } from "../plan/conditions.ts";
import { relationOf } from "../plan/contents.ts";
import { grainOf } from "../plan/earlier.ts";
import type { Attribute, Condition, Relation, RowFilter, Scan } from "../plan/plan.ts";
import { conditionsFor, dayOf, ownDimension } from "../plan/timing.ts";
import { reject } from "../spec/rejection.ts";
import { conditionSql, type Operand } from "./conditions.ts";
import { allOf, type Lines } from "./layout.ts";
import type { Statement } from "./statement.ts";
import { type Aliased, columnSql, expressionSql, joinConditions, restrictionSql, tableSql } from "./tables.ts";

/** What a masked field shows. */
export const MASK = "•••";

const ALWAYS: Span = { from: null, to: null };

/** A scan's joined and filtered rows, before any grouping. */
export interface Rows {
  readonly from: Lines;
  readonly where: readonly string[];
  attribute(this: void, attribute: Attribute): string;
}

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

/** With `day`, the scan's own date is read there and not in its rows. */
export function rowsOf(statement: Statement, scan: Scan, filter: RowFilter, day?: string): Rows {
  const { engine, zones } = statement;
  const { root, joined, relations } = scan;
  const conditions = conditionsFor(scan, filter.conditions, scan.balance !== null || day !== undefined);
  const stored = (dimension: Dimension) => dimensionSql(statement, relationOf(scan, dimension), dimension);

  function attribute(wanted: Attribute): string {
    if (wanted.masked) return statement.literal(MASK);
    const dimension = ownDimension(scan, wanted.dimension);
    const onDay = (own: string) => periodSql(statement, wanted, laterDays(statement, scan, own).at(-1) ?? own, "date");
    if (day && dimension === scan.time) return onDay(day);
    const value = stored(dimension);
    const time = asTime(statement, value, dimension);
    if (!time) return (dimension.type === "string" && engine.sql.toTheLetter?.(value)) || value.sql;
    const local = engine.sql.local(time, zones, spanOf(conditions, dimension));
    if (dimension !== scan.time || scan.earlier.length === 0) return periodSql(statement, wanted, local, time.type);
    return onDay(periodSql(statement, dayOf(dimension), local, time.type));
  }

  function operand(subject: Attribute): Operand {
    const { dimension, type, part } = subject;
    if (part) return { sql: attribute(subject), physical: null, type };
    if (day && dimension === scan.time) return { sql: day, physical: null, type: "date" };
    const time = asTime(statement, stored(dimension), dimension);
    if (!time) return { ...stored(dimension), type };
    return { ...time, bound: (operator, wall) => engine.sql.bound(time, operator, wall, zones) };
  }

  const required = conditions.flatMap((condition) => requiredBy(condition, relations));
  const joins = joined.flatMap((relation) => joinSql(statement, relation, required.includes(relation)));
  return {
    from: [`FROM ${tableSql(statement, root)}`, ...joins],
    where: [
      ...root.restrictions.map((restriction) => restrictionSql(statement, root, restriction)),
      ...conditions.flatMap((condition) => conditionSql(statement, condition, operand)),
    ],
    attribute,
  };
}

/** An attribute of a local date or timestamp. */
export function periodSql(
  { engine, calendar }: Statement,
  attribute: Attribute,
  local: string,
  type: TimeType,
): string {
  const { part, fiscal } = attribute;
  const grain = grainOf(attribute);
  const ahead = fiscal ? monthsAhead(fiscal) : 0;
  const moved = ahead === 0 ? local : engine.sql.monthStart(local, ahead);
  if (part) return engine.sql.extract(moved, part);
  if (!grain || (grain === "day" && type === "date")) return local;
  const start = engine.sql.truncate(moved, grain, calendar.weekStart);
  return ahead === 0 ? start : engine.sql.monthStart(start, -ahead);
}

/** A row's own day, and that day after each step to the one on which it counts. */
export function laterDays({ engine }: Statement, { earlier }: Scan, day: string): string[] {
  const days = [day];
  for (const { unit, count } of earlier)
    days.push(engine.sql.moveBack(days.at(-1) ?? day, { unit, count: -count }, "date"));
  return days;
}

/** An expression as the query shows it: a date or time in the configured zone, anything else as it is. */
export function valueSql(
  statement: Statement,
  rows: Aliased,
  expression: Expression,
  field: { readonly name: string; readonly type: ColumnType },
): string {
  const value = expressionSql(statement, rows, expression);
  const time = asTime(statement, value, field);
  return time ? statement.engine.sql.local(time, statement.zones, ALWAYS) : value.sql;
}

function asTime(
  { engine }: Statement,
  value: Typed,
  { name, type }: { readonly name: string; readonly type: ColumnType },
): StoredTime | null {
  if (!isTime(type)) return null;
  if (engine.types.unenforced?.numeric.test(value.physical ?? "")) {
    reject(
      "Unresolvable",
      `${name} is stored as a number, but ${engine.name} dates must be ISO text. ${epochRemedy(engine, "sql")}`,
    );
  }
  return { ...value, type };
}

/** As MetricFlow cuts a date, for which weeks start on Monday. */
export function startOfPeriod({ engine, zones }: Statement, value: Typed, grain: DateGrain): Typed {
  const day = engine.sql.local({ ...value, type: "date" }, zones, ALWAYS);
  return { sql: grain === "day" ? day : engine.sql.truncate(day, grain, "monday"), physical: "date" };
}

/** Where the join finds no row, the dimension is null, even if its expression has an ELSE or a COALESCE. */
function dimensionSql(statement: Statement, relation: Relation, dimension: Dimension): Typed {
  const stored = expressionSql(statement, relation, dimension.sql);
  const value = dimension.grain ? startOfPeriod(statement, stored, dimension.grain) : stored;
  const step = relation.via?.step;
  const matched = step?.join.columns[0]?.[step.toMany ? "from" : "to"];
  if (!matched || soleColumn(dimension.sql)) return value;
  const sql = `CASE WHEN ${columnSql(statement, relation.alias, matched)} IS NOT NULL THEN ${value.sql} END`;
  return { ...value, sql };
}

/**
 * The relations without a row of which a condition cannot hold. An inner join to them gives the same rows, and lets
 * SQLite start from the filtered table.
 */
function requiredBy(condition: Condition<Attribute>, relations: Scan["relations"]): Relation[] {
  if (condition.kind === "check") {
    const { subject, test, negated } = condition;
    const rejectsNull = (test.kind === "null") === negated;
    return rejectsNull && !subject.masked ? routeTo(relationOf({ relations }, subject.dimension)) : [];
  }
  const parts = condition.parts.map((part) => requiredBy(part, relations));
  return parts.flat().filter((relation) => condition.kind === "and" || parts.every((part) => part.includes(relation)));
}

export function routeTo(relation: Relation): Relation[] {
  return relation.via ? [...routeTo(relation.via.from), relation] : [];
}

function joinSql(statement: Statement, relation: Relation, isRequired: boolean): Lines {
  if (!relation.via) return [];
  const { step, from } = relation.via;
  const [many, one] = step.toMany ? [relation, from] : [from, relation];
  const keys = joinConditions(statement, step.join, many.alias, one.alias);
  const kept = relation.restrictions.map((restriction) => restrictionSql(statement, relation, restriction));
  const [join, table] = [isRequired ? "JOIN" : "LEFT JOIN", tableSql(statement, relation)];
  if (kept.length === 0 || !statement.engine.lacks?.includes("subqueries in joins"))
    return allOf(`${join} ${table} ON`, [...keys, ...kept]);
  return allOf(
    `${join} (SELECT * FROM ${table} WHERE ${kept.join(" AND ")}) AS ${statement.quote(relation.alias)} ON`,
    keys,
  );
}
