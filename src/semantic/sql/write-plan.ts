import { memoise } from "../../core/memoise.ts";
import type { SemanticModel } from "../model/model.ts";
import { isAttribute, isFigure } from "../plan/columns.ts";
import type { Aggregation, Column, Membership, Plan } from "../plan/plan.ts";
import { conditionSql } from "./conditions.ts";
import { derivedSql, type DerivedSql } from "./derived.ts";
import { formulaSql, type Groups, groupsOf, mayHaveDust, store } from "./groups.ts";
import { layOut, type Lines, namer, namesFor } from "./layout.ts";
import { MASK, type Rows, rowsOf } from "./rows.ts";
import { startStatement, type Statement, type Target } from "./statement.ts";

/** The plan as one self-contained statement. */
export function writePlan(model: SemanticModel, plan: Plan, target: Target): string {
  const statement = startStatement(model, target);

  const populationTable = memoise(({ kind, keys, population }: Membership) => {
    const name = `${kind === "top" ? "top" : "segment"} ${keys.map((key) => key.name).join(" ")}`;
    return statement.define(name, selectOf(statement, population, grouped, `${name} `), { hint: "MATERIALIZED" });
  });
  function grouped(aggregation: Aggregation, purpose: string): Groups {
    return groupsOf(statement, aggregation, purpose, (scan) => {
      const rows = rowsOf(statement, scan, aggregation.filter);
      const members = aggregation.filter.memberships.map((each) =>
        membershipSql(statement, each, populationTable(each), rows),
      );
      return { ...rows, where: [...rows.where, ...members] };
    });
  }
  return statement.finish(selectOf(statement, plan, grouped, ""));
}

function membershipSql(statement: Statement, { kind, keys }: Membership, table: string, rows: Rows): string {
  const { engine } = statement;
  const own = keys.map(rows.attribute);
  const columns = [...namesFor(statement, keys).values()].map((name) => `${table}.${name}`);
  const isMember = engine.sql.among(own, columns, table);
  switch (kind) {
    case "include":
      return isMember;
    case "exclude":
      return engine.sql.absent(own, table, columns);
    case "top":
      return `(${isMember} OR ${own[0]} IS NULL AND EXISTS (SELECT 1 FROM ${table} WHERE ${columns[0]} IS NULL))`;
  }
}

function selectOf(
  statement: Statement,
  plan: Plan,
  grouped: (aggregation: Aggregation, purpose: string) => Groups,
  purpose: string,
): Lines {
  let source = grouped(plan.aggregation, purpose);
  const derived = new Map<Column, DerivedSql>();
  if (plan.derivations.size > 0) {
    const stored = (aggregation: Aggregation, name: string) =>
      store(statement, `${name} totals`, grouped(aggregation, `${name} `), aggregation);
    const main = store(statement, "totals", source, plan.aggregation);
    const deriving = { statement, plan, main, stored, freeName: namer(statement) };
    for (const [figure, derivation] of plan.derivations) derived.set(figure, derivedSql(deriving, figure, derivation));
    source = main;
  }

  const valueOf = (column: Column): string => {
    if (isAttribute(column)) return source.attribute(column);
    if (column.masked) return statement.literal(MASK);
    return derived.get(column)?.value ?? formulaSql(statement, column.formula, source.measure);
  };
  const comparable = (column: Column): string => {
    const isInexact = isFigure(column) && (derived.has(column) || mayHaveDust(column.formula));
    return isInexact ? statement.engine.sql.settled(valueOf(column)) : valueOf(column);
  };

  const names = namesFor(statement, plan.columns);
  const having = plan.having.flatMap((condition) =>
    conditionSql(statement, condition, (figure) => ({ sql: comparable(figure), physical: null, type: figure.type })),
  );
  return layOut({
    columns: [...names].map(([column, name]) => `${valueOf(column)} AS ${name}`),
    from: [...source.from, ...[...derived.values()].flatMap(({ join = [] }) => join)],
    where: source.aggregates ? source.where : [...source.where, ...having],
    groupBy: plan.columns.flatMap((column, at) => (source.aggregates && isAttribute(column) ? at + 1 : [])),
    having: source.aggregates ? having : [],
    windows: [...derived.values()].flatMap(({ windows = [] }) => windows),
    orderBy: plan.order.map(({ column, direction }) => {
      const key = (comparable(column) === valueOf(column) && names.get(column)) || comparable(column);
      return statement.engine.sql.nullsLast(key, direction === "asc" ? "ASC" : "DESC");
    }),
    limit: plan.limit,
  });
}
