import { groupBy } from "../../core/group-by.ts";
import { type CatalogueColumn, type CatalogueTable, distinctKeys, type ForeignKey } from "../catalogue.ts";
import { lex } from "../token.ts";
import { MYSQL_LEXICON } from "./lexicon.ts";
import { referenceTo } from "./names.ts";
import type { Session } from "./run.ts";

const HERE = "table_schema = DATABASE()";

// Each view is read by itself: MariaDB would open every table again for each row of a join.
const TABLES_SQL = `SELECT table_name, table_type, table_rows, table_comment FROM information_schema.tables
  WHERE ${HERE} AND table_type <> 'SEQUENCE'`;
const COLUMNS_SQL = `SELECT table_name, column_name, column_type, is_nullable, column_comment FROM information_schema.columns
  WHERE ${HERE} AND privileges LIKE '%select%' ORDER BY ordinal_position`;
const INDEXES_SQL = `SELECT table_name, index_name, column_name, non_unique, index_type FROM information_schema.statistics
  WHERE ${HERE} ORDER BY index_name, seq_in_index`;
const FOREIGN_KEYS_SQL = `SELECT table_name, constraint_name, column_name, referenced_table_schema, referenced_table_name,
    referenced_column_name FROM information_schema.key_column_usage
  WHERE ${HERE} AND referenced_table_name IS NOT NULL ORDER BY constraint_name, ordinal_position`;

type Rows = readonly (readonly string[])[];

/** The tables of the URL's own database, with the columns that the account may select. */
export async function readTables({ link, account }: Session): Promise<CatalogueTable[]> {
  const byTable = async (sql: string) => groupBy(await link.ask(sql), ([table]) => table);
  const tables = await link.ask(TABLES_SQL);
  const [allColumns, allIndexes, allKeys] = [
    await byTable(COLUMNS_SQL),
    await byTable(INDEXES_SQL),
    await byTable(FOREIGN_KEYS_SQL),
  ];

  return tables
    .flatMap(([name = "", type, estimate, comment]): CatalogueTable[] => {
      const columns = (allColumns.get(name) ?? []).map(toColumn);
      if (columns.length === 0) return [];
      const isReadable = (column: string | null) => columns.some((each) => each.name === column);
      const indexes = [...groupBy(allIndexes.get(name) ?? [], ([, index = ""]) => index)].map(([index, parts]) => ({
        name: index,
        columns: parts.map(([, , column = ""]) => (isReadable(column) ? column : null)),
        method: parts[0]?.[4]?.toLowerCase() ?? "btree",
        isUnique: parts[0]?.[3] === "0",
      }));
      const keys = indexes.filter((index) => index.isUnique && index.columns.every(isReadable));
      const keysWhere = (isPrimary: boolean) =>
        keys.filter((key) => (key.name === "PRIMARY") === isPrimary).map((key) => key.columns.map(String));
      const isView = type === "VIEW";
      return [
        {
          schema: account.database,
          name,
          reference: referenceTo(name),
          kind: isView ? "view" : "table",
          comment: (!isView && comment) || null,
          rowEstimate: estimate && !isView ? Number(estimate) : null,
          columns,
          primaryKey: keysWhere(true)[0] ?? [],
          uniqueKeys: keysWhere(false),
          foreignKeys: foreignKeysOf(allKeys.get(name) ?? []).filter((key) => key.columns.every(isReadable)),
          ...(indexes.length > 0 && {
            indexes: indexes.map((index) => ({
              name: index.name,
              columns: index.columns,
              method: index.method,
              partial: false,
            })),
          }),
        },
      ];
    })
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function toColumn([, name = "", type = "", nullable, comment]: readonly string[]): CatalogueColumn {
  const reference = referenceTo(name);
  const isEnum = type.startsWith("enum(");
  return {
    name,
    ...(reference !== name && { reference }),
    type: isEnum ? "enum" : type,
    ...(isEnum && { labels: lex(MYSQL_LEXICON, type).flatMap(({ kind, value }) => (kind === "string" ? value : [])) }),
    nullable: nullable === "YES",
    comment: comment || null,
  };
}

function foreignKeysOf(rows: Rows): ForeignKey[] {
  const keys = [...groupBy(rows, ([, constraint]) => constraint).values()].map((parts) => ({
    columns: parts.map((part) => part[2] ?? ""),
    references: { schema: parts[0]?.[3] ?? "", name: parts[0]?.[4] ?? "", columns: parts.map((part) => part[5] ?? "") },
  }));
  return distinctKeys(keys);
}
