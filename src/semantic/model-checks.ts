import { type Engine, epochRemedy } from "../engines/engine.ts";
import { ENGINES } from "../engines/engines.ts";
import type { Catalogue, Dialect } from "../sources/source.ts";
import { leavesOf } from "./model/formula.ts";
import { isTime } from "./model/metric-time.ts";
import type {
  Aggregate,
  Derived,
  Dimension,
  Expression,
  Field,
  Join,
  SemanticModel,
  SqlName,
  Table,
} from "./model/model.ts";
import { wallTimeOf } from "./spec/periods.ts";
import { measureSql } from "./sql/groups.ts";
import { layOut, type Select } from "./sql/layout.ts";
import { valueSql } from "./sql/rows.ts";
import { startStatement, type Statement } from "./sql/statement.ts";
import { columnSql, expressionSql, joinConditions, tableSql, underOwnName } from "./sql/tables.ts";

/** A statement for `doctor`. None returns a value from the data. */
export interface ModelCheck {
  /** What should be true, such as `the key of orders is unique`. */
  readonly what: string;
  readonly sql: string;
  /** `runs` checks read no rows. `no-rows` checks may scan a whole table. */
  readonly expect: "runs" | "no-rows";
  readonly remedy: string;
  /** What it is a check of. */
  readonly part: Table | Field | Join;
}

type Query = (statement: Statement) => Pick<Select, "columns" | "where" | "having"> & { readonly afterFrom?: string };
type Draft = Omit<ModelCheck, "sql"> & { readonly table: Table; readonly query: Query };

const NEVER = ["FALSE"];

/**
 * What only the database can confirm about a model: each table, field and join runs, and each key is unique.
 * With the catalogue, a column is cast as it is in a query.
 */
export function modelChecks(model: SemanticModel, dialect: Dialect, catalogue?: Catalogue): ModelCheck[] {
  const calendar = { now: wallTimeOf(0, "UTC"), timeZone: "UTC", weekStart: "monday" } as const;
  const inDbt = (check: Draft): Draft => ({
    ...check,
    remedy:
      check.expect === "runs"
        ? "Check that dbt has built its model, and that the role may read it."
        : "Until it is, totals can be wrong. In dbt, make the entity foreign, or mend the model.",
  });
  const drafts = [
    ...[...model.tables.values()].flatMap((table) =>
      model.dbt?.tables.has(table) ? tableChecks(table).map(inDbt) : tableChecks(table),
    ),
    ...[...model.fields.values()].flatMap((field) => {
      if (field.kind === "derived" && field.dbt) return partChecks(field);
      if (field.kind === "dimension" && field.original) return [];
      if (field.kind === "derived") return [];
      return field.kind === "aggregate" ? measureChecks(field) : dimensionChecks(field, ENGINES[dialect]);
    }),
    ...model.joins.map((join): Draft => ({
      what: `${join.from.name} joins to ${join.to.name}`,
      expect: "runs",
      remedy: "Check that the join's columns exist and have matching types.",
      part: join,
      table: join.from,
      query: (statement) => {
        const on = joinConditions(statement, join, join.from.name, join.to.name).join(" AND ");
        return {
          columns: ["1"],
          where: NEVER,
          afterFrom: `JOIN ${tableSql(statement, underOwnName(join.to))} ON ${on}`,
        };
      },
    })),
  ];
  return drafts.map(({ table, query, ...check }) => {
    const statement = startStatement(model, { dialect, calendar, sourceTimeZone: "UTC", catalogue });
    const { afterFrom, ...clauses } = query(statement);
    const from = [`FROM ${tableSql(statement, underOwnName(table))}`, ...(afterFrom ? [afterFrom] : [])];
    return { ...check, sql: statement.finish(layOut({ ...clauses, from, limit: 1 })) };
  });
}

function tableChecks(table: Table): Draft[] {
  const ofKey = (
    columns: readonly SqlName[],
    claim: string,
    faulty: (names: string[]) => ReturnType<Query>,
  ): Draft => ({
    what: `(${columns.map(({ text }) => text).join(", ")}) is ${claim} in ${table.name}`,
    expect: "no-rows",
    remedy: "Until it is, totals can be wrong. Name columns that identify one row, or define the table with `sql`.",
    part: table,
    table,
    query: (statement) => faulty(columns.map((column) => columnSql(statement, table.name, column))),
  });
  const hasNull = (names: string[]) => `(${names.map((name) => `${name} IS NULL`).join(" OR ")})`;
  const unique = (columns: readonly SqlName[]) =>
    ofKey(columns, "unique", (names) => ({
      columns: ["1"],
      afterFrom: `GROUP BY ${names.join(", ")}`,
      having: [`COUNT(*) > 1 AND NOT ${hasNull(names)}`],
    }));
  const filled = ofKey(table.key, "never null", (names) => ({ columns: ["1"], where: [hasNull(names)] }));
  const readable: Draft = {
    what: `the table ${table.name} can be read`,
    expect: "runs",
    remedy:
      "Check its `table`, `sql` and `where`, and that the role may read it. Put a mixed-case name in double quotes.",
    part: table,
    table,
    query: (statement) => {
      const where = table.where ? [expressionSql(statement, underOwnName(table), table.where).sql] : [];
      return { columns: ["1"], where: [...where, ...NEVER] };
    },
  };
  const key = table.key.length > 0 ? [unique(table.key), filled] : [];
  const watched = (column: Expression): Draft => ({
    what: `the freshness column of ${table.name} can be read`,
    expect: "runs",
    remedy: `Check it against the columns of ${table.name}.`,
    part: table,
    table,
    query: (statement) => ({ columns: [expressionSql(statement, underOwnName(table), column).sql], where: NEVER }),
  });
  const freshness = table.freshness ? [watched(table.freshness.column)] : [];
  const timing: Draft = {
    what: `the ${table.span ? "span" : "changes"} of ${table.name} can be read`,
    expect: "runs",
    remedy: `Check them against the columns of ${table.name}.`,
    part: table,
    table,
    query: (statement) => {
      const ends = table.span ? [table.span.from, table.span.until] : [];
      const columns = [
        ...ends.map(({ sql }) => expressionSql(statement, underOwnName(table), sql).sql),
        ...(table.changes ?? []).map((column) => columnSql(statement, table.name, column)),
      ];
      return { columns, where: NEVER };
    },
  };
  return [
    readable,
    ...(table.span || table.changes ? [timing] : []),
    ...freshness,
    ...key,
    ...table.unique.map(unique),
  ];
}

function fieldRuns(field: Aggregate | Dimension, value: (statement: Statement) => string): Draft {
  const { name, table } = field;
  return {
    what: `the field ${name} runs`,
    expect: "runs",
    remedy:
      (field.dbt ?? (field.kind === "aggregate" && field.rules))
        ? `Check its \`expr\` in dbt against the columns of ${table.name}.`
        : `Check its \`sql\` against the columns of ${table.name}, and its \`type\`.`,
    part: field,
    table,
    query: (statement) => ({ columns: [value(statement)], where: NEVER }),
  };
}

/** The aggregates of a dbt metric that are no metrics themselves. */
function partChecks(metric: Derived): Draft[] {
  return leavesOf(metric.formula)
    .filter((leaf) => !metric.uses.some(({ name }) => leaf.name === name))
    .flatMap((leaf) => measureChecks(leaf.rules?.conversion?.to ?? leaf))
    .map((check) => ({ ...check, part: metric }));
}

function measureChecks(measure: Aggregate): Draft[] {
  const { table, balance, conversion } = measure;
  const naming = (owner: Table, key: string, columns: readonly SqlName[]): Draft => ({
    what: `the \`${key}\` of ${measure.name} names columns of ${owner.name}`,
    expect: "runs",
    remedy: "Check their spelling.",
    part: measure,
    table: owner,
    query: (statement) => ({ columns: columns.map((each) => columnSql(statement, owner.name, each)), where: NEVER }),
  });
  if (conversion) {
    return (["from", "to"] as const).map((end) =>
      naming(
        conversion[end].table,
        "by",
        conversion.by.map((pair) => pair[end]),
      ),
    );
  }
  const runs = fieldRuns(measure, (statement) => {
    const value = measureSql(statement, underOwnName(table), measure);
    return measure.type === "number" ? `ABS(${value})` : value;
  });
  return [runs, ...(balance?.per.length ? [naming(table, "per", balance.per)] : [])];
}

function dimensionChecks(dimension: Dimension, engine: Engine): Draft[] {
  const { name, table, type, sql } = dimension;
  const rows = underOwnName(table);
  const comparison = { string: "", number: " = 0", boolean: " = TRUE", date: "", timestamp: "" }[type];
  const runs = fieldRuns(dimension, (statement) => valueSql(statement, rows, sql, dimension) + comparison);
  const misfit = engine.types.unenforced?.misfits[type];
  if (!misfit) return [runs];
  const dates = `Dates must be ISO text, and one with an offset is a timestamp. ${epochRemedy(engine, "sql")}`;
  const typed: Draft = {
    what: `every value of ${name} is a ${type}`,
    expect: "no-rows",
    remedy: `Change its \`type\`, or convert it in \`sql\`.${isTime(type) ? ` ${dates}` : ""}`,
    part: dimension,
    table,
    query: (statement) => ({ columns: ["1"], where: [misfit(expressionSql(statement, rows, sql).sql)] }),
  };
  return [runs, typed];
}
