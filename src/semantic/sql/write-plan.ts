import { memoise } from "../../core/memoise.ts";
import { lex } from "../../engines/token.ts";
import type { SemanticModel } from "../model/model.ts";
import { isAttribute, isFigure } from "../plan/columns.ts";
import type { Aggregation, Column, Membership, Plan } from "../plan/plan.ts";
import type { DatedScan } from "../plan/traits.ts";
import { isBalanceScan, joinDateOf } from "./balances.ts";
import { conditionSql } from "./conditions.ts";
import { derivedSql, type DerivedSql } from "./derived.ts";
import { formulaSql, mayHaveDust } from "./formula.ts";
import { groupsOf, store } from "./groups.ts";
import { layOut, type Lines, lookUp, namer, namesFor } from "./layout.ts";
import { leftJoin, sameGroups } from "./merge.ts";
import { type Groups, MASK, type Rows } from "./rows.ts";
import { scanRows } from "./scan-rows.ts";
import { startStatement, type Statement, type Target } from "./statement.ts";

/** The plan as one self-contained statement. After its columns comes the date of each of `dated`. */
export function writePlan(model: SemanticModel, plan: Plan, target: Target, dated: readonly DatedScan[]): string {
  const statement = startStatement(model, target);

  const populationTable = memoise(({ kind, keys, population }: Membership) => {
    const name = `${kind === "top" ? "top" : "segment"} ${keys.map((key) => key.name).join(" ")}`;
    const { lines, names } = selectOf(statement, population, grouped, `${name} `);
    const table = statement.define(name, lines, { hint: "MATERIALIZED" });
    return { table, columns: keys.map((key) => `${table}.${lookUp(names, key)}`) };
  });
  function grouped(aggregation: Aggregation, purpose: string): Groups {
    return groupsOf(statement, aggregation, purpose, (scan, own) => {
      const rows = scanRows(statement, scan, own);
      const members = own.filter.memberships.map((each) => membershipSql(statement, each, populationTable(each), rows));
      return { ...rows, where: [...rows.where, ...members] };
    });
  }
  return statement.finish(selectOf(statement, plan, grouped, "", dated).lines);
}

function membershipSql(
  statement: Statement,
  { kind, keys }: Membership,
  { table, columns }: { readonly table: string; readonly columns: readonly string[] },
  rows: Rows,
): string {
  const { engine } = statement;
  const own = keys.map(rows.attribute);
  const isMember = engine.sql.among(own, columns, table);
  switch (kind) {
    case "include":
      return isMember;
    case "exclude":
      return engine.sql.absent(own, table, columns);
    case "top": {
      if (engine.sql.amongEvenNull) return engine.sql.amongEvenNull(own, columns, table);
      const same = own.map((key, at) => engine.sql.same(key, columns[at] ?? "NULL")).join(" AND ");
      if (keys.length > 1) return `EXISTS (SELECT 1 FROM ${table} WHERE ${same})`;
      return `(${isMember} OR ${own[0]} IS NULL AND EXISTS (SELECT 1 FROM ${table} WHERE ${columns[0]} IS NULL))`;
    }
  }
}

function selectOf(
  statement: Statement,
  plan: Plan,
  grouped: (aggregation: Aggregation, purpose: string) => Groups,
  purpose: string,
  dated: readonly DatedScan[] = [],
): { readonly lines: Lines; readonly names: ReadonlyMap<Column, string> } {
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

  const from = [...source.from, ...[...derived.values()].flatMap(({ join = [] }) => join)];
  const freeName = namer(statement, hiddenByAliases(statement, from));
  const names = namesFor(statement, plan.columns, freeName);
  const dates = dated.flatMap(({ scan, aggregation }) => {
    if (!isBalanceScan(scan)) return [];
    const name = freeName(`${scan.aggregates[0]?.name} at`);
    const { table, periods, attribute, day } = joinDateOf(statement, scan, aggregation, name);
    return { name, day, join: leftJoin(table, sameGroups(statement, periods, attribute, source.attribute)) };
  });
  const having = plan.having.flatMap((condition) =>
    conditionSql(statement, condition, (figure) => ({ sql: comparable(figure), physical: null, type: figure.type })),
  );
  const select = {
    columns: [
      ...[...names].map(([column, name]) => `${valueOf(column)} AS ${name}`),
      ...dates.map(({ name, day }) => `${day} AS ${name}`),
    ],
    from: [...from, ...dates.flatMap(({ join }) => join)],
    where: source.aggregates ? source.where : [...source.where, ...having],
    groupBy: plan.columns.flatMap((column, at) => (source.aggregates && isAttribute(column) ? at + 1 : [])),
    having: source.aggregates ? having : [],
    windows: [...derived.values()].flatMap(({ windows = [] }) => windows),
  };
  const sorted = (key: (column: Column) => string) =>
    plan.order.map(({ column, direction }) =>
      statement.engine.sql.nullsLast(key(column), direction === "asc" ? "ASC" : "DESC"),
    );
  const limitWithin = plan.limit ? plan.limitWithin : null;
  const needsKeys = statement.engine.sql.sortsNullsByTest && plan.order.some(({ direction }) => direction === "asc");
  if (!limitWithin && !needsKeys) {
    const orderBy = sorted(
      (column) => (comparable(column) === valueOf(column) && names.get(column)) || comparable(column),
    );
    return { names, lines: layOut({ ...select, orderBy, limit: plan.limit }) };
  }

  const isShown = (column: Column) => comparable(column) === valueOf(column) && names.has(column);
  const hidden = plan.order.filter(({ column }) => !isShown(column));
  const keys = new Map(hidden.map(({ column }) => [column, freeName("sort key")]));
  const columns = [...select.columns, ...[...keys].map(([column, name]) => `${comparable(column)} AS ${name}`)];
  const all = statement.define(`${purpose}every row`, layOut({ ...select, columns }));
  const orderBy = sorted((column) => keys.get(column) ?? lookUp(names, column));
  const shown = [...names.values(), ...dates.map(({ name }) => name)];
  if (!limitWithin)
    return { names, lines: layOut({ columns: shown, from: [`FROM ${all}`], orderBy, limit: plan.limit }) };

  const place = freeName("place");
  const window = `PARTITION BY ${lookUp(names, limitWithin)} ORDER BY ${orderBy.join(", ")}`;
  const placed = statement.define(`${purpose}in order`, [
    `SELECT ${all}.*, ROW_NUMBER() OVER (${window}) AS ${place} FROM ${all}`,
  ]);
  const where = [`${place} <= ${plan.limit}`];
  return { names, lines: layOut({ columns: [...shown, place], from: [`FROM ${placed}`], where, orderBy }) };
}

/** The tables of a FROM clause, where a column of the same name would hide one from HAVING and ORDER BY. */
function hiddenByAliases({ engine }: Statement, from: Lines): string[] {
  if (!engine.lacks?.includes("tables behind aliases")) return [];
  const tokens = lex(engine.lexicon, from.join("\n"));
  return tokens.filter((_, at) => /^(?:FROM|JOIN|AS)$/.test(tokens[at - 1]?.text ?? "")).map(({ value }) => value);
}
