import type { Grain } from "../../core/result-set.ts";
import { grainOf } from "../plan/earlier.ts";
import type { Attribute, Derivation, Figure } from "../plan/plan.ts";
import { divide, formulaSql, mayHaveDust } from "./formula.ts";
import type { Groups } from "./groups.ts";
import type { Statement } from "./statement.ts";

export type Windowed = Extract<Derivation, { kind: "window" | "rank" }>;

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
export function windowSql(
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
  const over = (aggregate: string) =>
    `${aggregate.toUpperCase()}(${formulaSql(statement, derivation.formula, source.measure)}) OVER ${window}`;
  const periods = size ? String(size) : `((${position} - MIN(${position}) OVER ${window}) / ${step} + 1)`;

  const cases = [`WHEN ${period} IS NULL THEN NULL`];
  if (emptyIsZero && (fn === "min" || fn === "max")) {
    cases.push(`WHEN COUNT(*) OVER ${window} < ${periods} AND ${over(fn)} ${fn === "min" ? ">" : "<"} 0 THEN 0`);
  }
  const value = emptyIsZero && fn === "avg" ? divide(statement, over("sum"), periods) : over(fn);
  return { value: `CASE ${cases.join(" ")} ELSE ${value} END`, windows };
}
