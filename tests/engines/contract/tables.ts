import type Sqlite from "better-sqlite3";
import type { Cell } from "../../../src/core/result-set.ts";
import { ENGINES } from "../../../src/engines/engines.ts";
import { literal } from "../../../src/engines/sql-writer.ts";
import type { Dialect } from "../../../src/sources/source.ts";
import { Database } from "../../sources/support.ts";

/** `money` has 10 digits, 2 of them decimals; `decimal` has 38 and 9. A `timestamp` has microseconds and no zone. */
export type Kind = "integer" | "bigint" | "money" | "decimal" | "double" | "text" | "boolean" | "date" | "timestamp";

/** Names are in lower case, for the adapter to fold. Any column outside the key may hold nulls. */
export interface Table {
  readonly name: string;
  readonly columns: readonly { readonly name: string; readonly kind: Kind }[];
  readonly primaryKey: readonly string[];
  /** Dates and timestamps are ISO text, with a space. A `bigint` or a `decimal` is its digits. */
  readonly rows: readonly (readonly Cell[])[];
}

export const STANDARD_TYPES: Record<Kind, string> = {
  integer: "integer",
  bigint: "bigint",
  money: "numeric(10, 2)",
  decimal: "numeric(38, 9)",
  double: "double precision",
  text: "text",
  boolean: "boolean",
  date: "date",
  timestamp: "timestamp",
};

/** CREATE TABLE and INSERT statements, for an engine that takes the usual ones and reads text as any type. */
export function statementsFor(dialect: Dialect, tables: readonly Table[], types = STANDARD_TYPES): string[] {
  const { sql } = ENGINES[dialect];
  const named = (name: string) => sql.quoteName(sql.fold(name));
  return tables.flatMap(({ name, columns, primaryKey, rows }) => {
    const parts = columns.map((column) => `${named(column.name)} ${types[column.kind]}`);
    if (primaryKey.length > 0) parts.push(`PRIMARY KEY (${primaryKey.map(named).join(", ")})`);
    const values = rows.map((row) => `(${row.map((cell) => literal(sql, cell)).join(", ")})`);
    const create = `CREATE TABLE ${named(name)} (${parts.join(", ")})`;
    return rows.length > 0 ? [create, `INSERT INTO ${named(name)} VALUES ${values.join(", ")}`] : [create];
  });
}

const KINDS: [RegExp, Kind][] = [
  [/^int/i, "integer"],
  [/^numeric/i, "money"],
  [/^bool/i, "boolean"],
  [/^date$/i, "date"],
  [/time/i, "timestamp"],
  [/char|text/i, "text"],
];

const snakeCase = (name: string) => name.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase();

export function tablesIn(database: Sqlite.Database): Table[] {
  const names = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all() as string[];
  return names.map((table) => {
    const declared = database.pragma(`table_info(${table})`) as { name: string; type: string; pk: number }[];
    const columns = declared.map(({ name, type }) => {
      const [, kind] = KINDS.find(([pattern]) => pattern.test(type)) ?? [];
      if (!kind) throw new Error(`The contract suite has no kind for ${table}.${name}, of type ${type}.`);
      return { name: snakeCase(name), kind };
    });
    const rows = database.prepare(`SELECT * FROM ${table}`).raw().all() as Cell[][];
    return {
      name: snakeCase(table),
      columns,
      primaryKey: declared.filter(({ pk }) => pk > 0).map(({ name }) => snakeCase(name)),
      rows: rows.map((row) =>
        row.map((cell, at) => (cell !== null && columns[at]?.kind === "boolean" ? cell === 1 : cell)),
      ),
    };
  });
}

/** The tables that a script makes in SQLite. */
export function tablesOf(script: string): Table[] {
  const database = new Database(":memory:").exec(script);
  const tables = tablesIn(database);
  database.close();
  return tables;
}
