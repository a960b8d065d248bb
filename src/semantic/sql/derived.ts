import type { Grain } from "../../core/result-set.ts";
import { isCount } from "../model/formula.ts";
import { grainOf } from "../plan/earlier.ts";
import type { Aggregation, Attribute, Derivation, Figure, Plan } from "../plan/plan.ts";
import { divide, formulaSql, mayHaveDust } from "./formula.ts";
import { layOut, type Lines, lookUp, namesFor } from "./layout.ts";
import { joinedMeasure, leftJoin, sameGroups } from "./merge.ts";
import type { Groups, StoredGroups } from "./rows.ts";
import type { Statement } from "./statement.ts";

/** A decorated figure, and what the final SELECT needs to compute it. */
export interface DerivedSql {
  readonly value: string;
  readonly join?: Lines;
  readonly windows?: readonly string[];
}

export interface Deriving {
  readonly statement: Statement;
  readonly plan: Plan;
  readonly main: StoredGroups;
  /** Names for the joins and windows of the final SELECT. */
  readonly freeName: (wanted: string) => string;
  readonly stored: (aggregation: Aggregation, purpose: string) => StoredGroups;
}

export function derivedSql(deriving: Deriving, figure: Figure, derivation: Derivation): DerivedSql {
  switch (derivation.kind) {
    case "share":
      return shareSql(deriving, figure, derivation.total);
    case "earlier":
      return earlierSql(deriving, figure, derivation);
    case "rank":
    case "window":
      return windowedSql(deriving, figure, derivation);
  }
}

function shareSql(deriving: Deriving, { formula }: Figure, total: Aggregation): DerivedSql {
  const { statement, main, stored, freeName } = deriving;
  const whole = stored(total, "overall").as(freeName("whole"));
  const valueIn = ({ measure }: StoredGroups) => formulaSql(statement, formula, measure);
  const on = sameGroups(statement, total.groups, whole.attribute, main.attribute);
  return { value: divide(statement, valueIn(main), valueIn(whole)), join: leftJoin(whole.table, on) };
}

function earlierSql(
  { statement, main, stored, freeName }: Deriving,
  { formula }: Figure,
  { earlier, axis, shift, asChange }: Extract<Derivation, { kind: "earlier" }>,
): DerivedSql {
  const { engine } = statement;
  const before = stored(earlier, "earlier").as(freeName("before"));
  const others = earlier.groups.filter((group) => group !== axis);
  const on = sameGroups(statement, others, before.attribute, main.attribute);
  const then = formulaSql(statement, formula, (measure) => joinedMeasure(before, measure));
  const now = formulaSql(statement, formula, main.measure);
  const value = asChange ? divide(statement, `${now} - ${then}`, `ABS(${then})`) : then;
  if (!axis) return { value, join: leftJoin(before.table, on) };

  const period = main.attribute(axis);
  const moved = engine.sql.moveBack(period, shift, axis.type === "date" ? "date" : "timestamp");
  const join = leftJoin(before.table, [`${before.attribute(axis)} = ${moved}`, ...on]);
  // February has no 30th to compare with, and a row without a date has no earlier period.
  if (shift.unit === "month" && /^(?:day|hour)$/.test(grainOf(axis) ?? "")) {
    const days = [moved, period].map((date) => engine.sql.extract(date, "day_of_month"));
    return { value: `CASE WHEN ${days.join(" = ")} THEN ${value} END`, join };
  }
  const staysNull = formula.kind === "measure" && !isCount(formula.measure);
  return { value: staysNull ? value : `CASE WHEN ${period} IS NOT NULL THEN ${value} END`, join };
}

function windowedSql(deriving: Deriving, figure: Figure, derivation: Windowed): DerivedSql {
  const { statement, plan, main, stored, freeName } = deriving;
  const extended = derivation.kind === "window" ? derivation.extended : null;
  const source = extended ? stored(extended, "extended") : main;
  const { value, windows } = windowSql(
    statement,
    figure,
    derivation,
    source,
    freeName(derivation.kind === "rank" ? "ranking" : "periods"),
  );
  if (!extended && plan.having.length === 0) return { value, windows };

  // The window must see rows that the final SELECT leaves out.
  const { groups } = plan.aggregation;
  const names = namesFor(statement, [...groups, figure]);
  const columns = [
    ...groups.map((group) => `${source.attribute(group)} AS ${lookUp(names, group)}`),
    `${value} AS ${lookUp(names, figure)}`,
  ];
  const table = statement.define(figure.name, layOut({ ...source, columns, windows }));
  const on = sameGroups(statement, groups, (group) => `${table}.${lookUp(names, group)}`, main.attribute);
  return { value: `${table}.${lookUp(names, figure)}`, join: leftJoin(table, on) };
}

type Windowed = Extract<Derivation, { kind: "window" | "rank" }>;

/** Periods are counted in a unit in which they are evenly spaced, so that a frame spans the empty ones too. */
const SPACING: Record<Grain, { readonly unit: "second" | "day" | "month"; readonly step: number }> = {
  hour: { unit: "second", step: 3_600 },
  day: { unit: "day", step: 1 },
  week: { unit: "day", step: 7 },
  month: { unit: "month", step: 1 },
  quarter: { unit: "month", step: 3 },
  year: { unit: "month", step: 12 },
};

function positionOf({ engine }: Statement, axis: Attribute, period: string): { position: string; step: number } {
  const grain = grainOf(axis);
  if (!grain) return { position: period, step: 1 };
  const { unit, step } = SPACING[grain];
  if (unit !== "month") return { position: engine.sql.elapsed(period, unit), step };
  return { position: `(${engine.sql.extract(period, "year")} * 12 + ${engine.sql.extract(period, "month")})`, step };
}

/** A figure over a window, and the entry of the WINDOW clause that calls it `name`, where the engine has that clause. */
function windowSql(
  statement: Statement,
  figure: Figure,
  derivation: Windowed,
  source: Groups,
  name: string,
): { readonly value: string; readonly windows: readonly string[] } {
  const { sql, can } = statement.engine;
  const partition = derivation.partition.map(source.attribute).join(", ");
  const ordered = (order: string) => {
    const definition = `(${partition ? `PARTITION BY ${partition} ` : ""}ORDER BY ${order})`;
    return can.nameWindows
      ? { window: name, windows: [`${name} AS ${definition}`] }
      : { window: definition, windows: [] };
  };

  if (derivation.kind === "rank") {
    const value = formulaSql(statement, figure.formula, source.measure);
    const { window, windows } = ordered(
      sql.nullsLast(mayHaveDust(figure.formula) ? sql.settled(value) : value, "DESC"),
    );
    return { value: `CASE WHEN ${value} IS NOT NULL THEN RANK() OVER ${window} END`, windows };
  }

  const { axis, size, emptyIsZero, function: fn } = derivation;
  const period = source.attribute(axis);
  const { position, step } = positionOf(statement, axis, period);
  const { window, windows } = ordered(
    size ? `${position} RANGE BETWEEN ${(size - 1) * step} PRECEDING AND CURRENT ROW` : sql.nullsLast(period),
  );
  const input = formulaSql(statement, derivation.formula, source.measure);
  const over = (aggregate: string) =>
    `${aggregate.toUpperCase()}(${aggregate === "avg" ? (sql.averaged?.(input) ?? input) : input}) OVER ${window}`;
  const periods = size ? String(size) : `((${position} - MIN(${position}) OVER ${window}) / ${step} + 1)`;

  const cases = [`WHEN ${period} IS NULL THEN NULL`];
  if (emptyIsZero && (fn === "min" || fn === "max")) {
    cases.push(`WHEN COUNT(*) OVER ${window} < ${periods} AND ${over(fn)} ${fn === "min" ? ">" : "<"} 0 THEN 0`);
  }
  const value = emptyIsZero && fn === "avg" ? divide(statement, over("sum"), periods) : over(fn);
  return { value: `CASE ${cases.join(" ")} ELSE ${value} END`, windows };
}
