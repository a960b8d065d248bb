import type { DuckDBConnection } from "@duckdb/node-api";
import { z } from "zod";
import { groupBy } from "../../core/group-by.ts";
import { type CatalogueTable, distinctKeys } from "../catalogue.ts";
import { enquote, foldCase, lex } from "../token.ts";
import { DUCKDB_LEXICON } from "./lexicon.ts";

const OWN = "database_name = current_database()";

const TABLES_SQL = `
  SELECT table_oid AS id, schema_name AS schema, table_name AS name, 'table' AS kind, comment, estimated_size AS size
  FROM duckdb_tables() WHERE ${OWN}
  UNION ALL
  SELECT view_oid, schema_name, view_name, 'view', comment, NULL FROM duckdb_views() WHERE ${OWN} AND NOT internal
  ORDER BY schema, name`;
const Table = z.object({
  id: z.string(),
  schema: z.string(),
  name: z.string(),
  kind: z.enum(["table", "view"]),
  comment: z.string().nullable(),
  size: z.string().nullable(),
});

const COLUMNS_SQL = `
  SELECT table_oid AS id, column_name AS name, data_type AS type, is_nullable AS nullable, comment
  FROM duckdb_columns() WHERE ${OWN} ORDER BY column_index`;
const Column = z.object({
  id: z.string(),
  name: z.string(),
  type: z.string(),
  nullable: z.boolean(),
  comment: z.string().nullable(),
});

const KEYS_SQL = `
  SELECT table_oid AS id, constraint_type AS kind, constraint_column_names AS columns, referenced_table AS target,
    referenced_column_names AS targets
  FROM duckdb_constraints() WHERE ${OWN} ORDER BY constraint_index`;
const Key = z.object({
  id: z.string(),
  kind: z.string(),
  columns: z.array(z.string()),
  target: z.string().nullable(),
  targets: z.array(z.string()),
});

const KEYWORDS_SQL = "SELECT keyword_name AS word FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'";

export async function readTables(connection: DuckDBConnection): Promise<CatalogueTable[]> {
  const ask = async <Row>(sql: string, row: z.ZodType<Row>) =>
    z.array(row).parse((await connection.runAndReadAll(sql)).getRowObjectsJson());
  const listed = await ask(TABLES_SQL, Table);
  const columns = groupBy(await ask(COLUMNS_SQL, Column), ({ id }) => id);
  const keys = groupBy(await ask(KEYS_SQL, Key), ({ id }) => id);
  const keywords = new Set((await ask(KEYWORDS_SQL, z.object({ word: z.string() }))).map(({ word }) => word));
  const spelt = (name: string) =>
    /^[a-z_]\w*$/i.test(name) && !keywords.has(foldCase(name)) ? name : enquote(name, '"');

  const tables = listed.map(({ id, schema, name, kind, comment, size }): CatalogueTable => {
    const keysOf = (wanted: string) => (keys.get(id) ?? []).filter((key) => key.kind === wanted);
    // A foreign key stays within its schema, and is kept in the case in which it was typed.
    const foreignKeys = keysOf("FOREIGN KEY").flatMap((key) => {
      const target = listed.find((each) => each.schema === schema && isNamed(each, key.target ?? ""));
      if (!target) return [];
      const stored = (table: string, names: readonly string[]) =>
        names.map((typed) => columns.get(table)?.find((column) => isNamed(column, typed))?.name ?? typed);
      const references = { schema, name: target.name, columns: stored(target.id, key.targets) };
      return { columns: stored(id, key.columns), references };
    });
    return {
      schema,
      name,
      reference: schema === "main" ? spelt(name) : `${spelt(schema)}.${spelt(name)}`,
      kind,
      comment,
      rowEstimate: size === null ? null : Number(size),
      columns: (columns.get(id) ?? []).map((column) => ({
        name: column.name,
        ...(spelt(column.name) !== column.name && { reference: spelt(column.name) }),
        ...typeOf(column.type),
        nullable: column.nullable,
        comment: column.comment,
      })),
      primaryKey: keysOf("PRIMARY KEY")[0]?.columns ?? [],
      uniqueKeys: keysOf("UNIQUE").map((key) => key.columns),
      foreignKeys: distinctKeys(foreignKeys),
    };
  });

  // A view over files, or over a dropped table, cannot be read. The error must not end a transaction.
  await connection.run("ROLLBACK");
  const readable: CatalogueTable[] = [];
  for (const table of tables) if (table.kind === "table" || (await binds(connection, table))) readable.push(table);
  return readable;
}

const isNamed = ({ name }: { readonly name: string }, typed: string) => foldCase(name) === foldCase(typed);

function typeOf(type: string) {
  if (!/^ENUM\(.*\)$/s.test(type)) return { type };
  const labels = lex(DUCKDB_LEXICON, type).flatMap(({ kind, value }) => (kind === "string" ? value : []));
  return { type: "ENUM", labels };
}

async function binds(connection: DuckDBConnection, { reference }: CatalogueTable): Promise<boolean> {
  const prepared = await connection.prepare(`SELECT * FROM ${reference}`).catch(() => null);
  prepared?.destroySync();
  return prepared !== null;
}
