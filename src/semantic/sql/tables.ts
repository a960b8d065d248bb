import { groupBy } from "../../core/group-by.ts";
import type { Typed } from "../../engines/sql-writer.ts";
import { lex } from "../../engines/token.ts";
import type { Catalogue, CatalogueTable } from "../../sources/source.ts";
import { columnsOf, soleColumn } from "../model/expression.ts";
import { memoise } from "../../core/memoise.ts";
import type { Expression, Join, SqlName, Table } from "../model/model.ts";
import type { Relation, Restriction } from "../plan/plan.ts";
import type { Statement } from "./statement.ts";

/** A table under the name that a FROM clause gives it. */
export type Aliased = Pick<Relation, "table" | "alias">;

export const underOwnName = (table: Table): Aliased => ({ table, alias: table.name });

const spelled = ({ engine }: Statement, { text, exact }: SqlName) => (exact ? text : engine.sql.fold(text));

export function tableSql(statement: Statement, { table: { name, source }, alias }: Aliased): string {
  const quoted = (part: SqlName) => statement.quote(spelled(statement, part));
  const from =
    source.kind === "sql"
      ? statement.define(`${name} query`, [source.sql], { hint: "NOT MATERIALIZED" })
      : [source.schema ?? [], source.name].flat().map(quoted).join(".");
  return from === statement.quote(alias) ? from : `${from} AS ${statement.quote(alias)}`;
}

export function columnSql(statement: Statement, alias: string, column: SqlName): string {
  return `${statement.quote(alias)}.${statement.quote(spelled(statement, column))}`;
}

const tablesByName = memoise(({ tables }: Catalogue) => groupBy(tables, ({ name }) => name.toLowerCase()));

function isNamed(statement: Statement, actual: string, name: SqlName): boolean {
  return statement.engine.lexicon.quotedNamesKeepCase
    ? actual === spelled(statement, name)
    : actual.toLowerCase() === name.text.toLowerCase();
}

export function catalogueTableOf(statement: Statement, { source }: Table): CatalogueTable | undefined {
  if (!statement.catalogue || source.kind === "sql") return undefined;
  const isInSchema = ({ schema, reference }: CatalogueTable) =>
    schema === null ||
    (source.schema ? isNamed(statement, schema, source.schema) : lex(statement.engine.lexicon, reference).length === 1);
  const candidates = tablesByName(statement.catalogue).get(source.name.text.toLowerCase());
  return candidates?.find((each) => isNamed(statement, each.name, source.name) && isInSchema(each));
}

function physicalType(statement: Statement, table: Table, column: SqlName): string | null {
  const columns = catalogueTableOf(statement, table)?.columns;
  return columns?.find(({ name }) => isNamed(statement, name, column))?.type.toLowerCase() ?? null;
}

/** An expression of the model as one operand, with every column qualified. */
export function expressionSql(statement: Statement, { table, alias }: Aliased, expression: Expression): Typed {
  const pieces = expression.pieces.map((piece) => {
    if (typeof piece === "string") return piece;
    const physical = physicalType(statement, table, piece);
    return statement.engine.sql.exact({ sql: columnSql(statement, alias, piece), physical });
  });
  const column = soleColumn(expression);
  const physical = column && physicalType(statement, table, column);
  if (physical) return { sql: pieces.join(""), physical };
  const inputs = columnsOf(expression).flatMap((each) => typesBehind(statement, table, each));
  return { sql: column ? pieces.join("") : `(${pieces.join("")})`, physical: null, inputs };
}

/** A column of a query is taken to come from its namesakes in the tables read, and failing those from any column. */
function typesBehind(statement: Statement, table: Table, column: SqlName): string[] {
  const { catalogue } = statement;
  if (table.source.kind !== "sql" || !catalogue) return [physicalType(statement, table, column) ?? []].flat();
  const tables = table.source.reads.flatMap((name) => tablesByName(catalogue).get(name.toLowerCase()) ?? []);
  const columns = tables.flatMap((each) => each.columns);
  const namesakes = columns.filter(({ name }) => isNamed(statement, name, column));
  return (namesakes.length > 0 ? namesakes : columns).map(({ type }) => type.toLowerCase());
}

/** The same, for a place that already sets it apart. */
export function bareSql(statement: Statement, rows: Aliased, expression: Expression): string {
  const { sql } = expressionSql(statement, rows, expression);
  return soleColumn(expression) ? sql : sql.slice(1, -1);
}

export function joinConditions(statement: Statement, join: Join, fromAlias: string, toAlias: string): string[] {
  const dayOf = (sql: string) =>
    statement.engine.sql.local({ sql, physical: null, type: "date" }, statement.zones, { from: null, to: null });
  return join.columns.map(({ from, to, byDay }) => {
    const sides = [columnSql(statement, toAlias, to), columnSql(statement, fromAlias, from)];
    return (byDay ? sides.map(dayOf) : sides).join(" = ");
  });
}

/** Whether a row joins to one that meets the condition, which names the parent as it names itself. */
function hasParent(statement: Statement, rows: Aliased, join: Join, condition: string): string {
  const parent = underOwnName(join.to);
  const own = join.columns.map(({ from }) => columnSql(statement, rows.alias, from));
  const keys = join.columns.map(({ to }) => columnSql(statement, parent.alias, to));
  return statement.engine.sql.among(own, keys, `${tableSql(statement, parent)} WHERE ${condition}`);
}

export function restrictionSql(statement: Statement, rows: Aliased, restriction: Restriction): string {
  switch (restriction.kind) {
    case "where":
      return rows.table.where ? expressionSql(statement, rows, rows.table.where).sql : "TRUE";
    case "granted": {
      const { dimension, values } = restriction;
      if (values.length === 0) return "FALSE";
      const value = expressionSql(statement, rows, dimension.sql);
      const operand = dimension.type === "string" ? statement.engine.sql.text(value) : value.sql;
      return `${operand} IN (${values.map(statement.literal).join(", ")})`;
    }
    case "parent-granted": {
      const { join, inner } = restriction;
      return hasParent(statement, rows, join, restrictionSql(statement, underOwnName(join.to), inner));
    }
    case "parent-kept": {
      const { join, inner } = restriction;
      const parent = underOwnName(join.to);
      const kept = inner.map((each) => restrictionSql(statement, parent, each)).join(" AND ");
      const isKept = inner.length === 1 && inner[0]?.kind === "where" ? kept : `(${kept})`;
      const { sql } = statement.engine;
      if (sql.amongEvenNull) return sql.notTrue(hasParent(statement, rows, join, sql.notTrue(isKept)));
      const dropped = [...joinConditions(statement, join, rows.alias, parent.alias), sql.notTrue(isKept)];
      return `NOT EXISTS (SELECT 1 FROM ${tableSql(statement, parent)} WHERE ${dropped.join(" AND ")})`;
    }
  }
}
