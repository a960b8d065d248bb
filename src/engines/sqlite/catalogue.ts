import type { Database } from "better-sqlite3";
import { type CatalogueTable, type ForeignKey, type TableIndex, distinctKeys } from "../catalogue.ts";
import { enquote, foldCase } from "../token.ts";

const MOST_ROWS_COUNTED = 100_000;

interface Listed {
  readonly name: string;
  readonly type: string;
}

export function readTables(database: Database): CatalogueTable[] {
  const listed = database
    .prepare<[], Listed>(
      `SELECT name, type FROM pragma_table_list
       WHERE schema = 'main' AND type <> 'shadow' AND name NOT GLOB 'sqlite_*' ORDER BY name`,
    )
    .all();
  const referenceTo = referenceSpeller(database);
  // A view of a dropped table, or a virtual table whose module is absent, cannot be read.
  const tables = listed.flatMap((table) => unlessInvalid(() => describe(database, table, referenceTo)) ?? []);
  const byName = new Map(tables.map((table) => [foldCase(table.name), table]));
  return tables.map((table) => ({ ...table, foreignKeys: distinctKeys(foreignKeysOf(database, table, byName)) }));
}

function describe(database: Database, { name, type }: Listed, referenceTo: (name: string) => string): CatalogueTable {
  const columns = database
    .prepare<[string], { name: string; type: string; notnull: number; pk: number }>(
      "SELECT * FROM pragma_table_xinfo(?) WHERE hidden <> 1 ORDER BY cid",
    )
    .all(name);
  const primaryKey = columns.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk);
  const [rowId] = primaryKey.length === 1 ? primaryKey.filter((column) => foldCase(column.type) === "integer") : [];
  const rowIds = rowId ? [{ name: "INTEGER PRIMARY KEY", columns: [rowId.name], method: "btree", partial: false }] : [];
  const indexes = [...rowIds, ...indexesOf(database, name)];
  return {
    schema: null,
    name,
    reference: referenceTo(name),
    kind: type === "view" ? "view" : "table",
    comment: null,
    rowEstimate: type === "table" ? estimateRows(database, enquote(name, '"')) : null,
    columns: columns.map((column) => ({
      name: column.name,
      ...(referenceTo(column.name) !== column.name && { reference: referenceTo(column.name) }),
      type: column.type,
      nullable: column.notnull === 0 && column !== rowId,
      comment: null,
    })),
    primaryKey: primaryKey.map((column) => column.name),
    uniqueKeys: uniqueKeysOf(database, name),
    foreignKeys: [],
    ...(indexes.length > 0 && { indexes }),
  };
}

/** Counts a small table. A large one is estimated from how densely its first rows use their row ids. */
function estimateRows(database: Database, table: string): number | null {
  const ask = (sql: string) => database.prepare<[], number>(sql).pluck().get() ?? null;
  const counted = ask(`SELECT count(*) FROM (SELECT 1 FROM ${table} LIMIT ${MOST_ROWS_COUNTED + 1})`);
  if (counted === null || counted <= MOST_ROWS_COUNTED) return counted;
  const rowId = (order: string) => `(SELECT 1.0 * _rowid_ FROM ${table} ORDER BY _rowid_ ${order})`;
  const [first, nth, last] = ["LIMIT 1", `LIMIT 1 OFFSET ${MOST_ROWS_COUNTED}`, "DESC LIMIT 1"].map(rowId);
  return unlessInvalid(() =>
    ask(`SELECT 1 + round(${MOST_ROWS_COUNTED} * (${last} - ${first}) / (${nth} - ${first}))`),
  );
}

function uniqueKeysOf(database: Database, table: string): string[][] {
  const keys = database
    .prepare<[string], string>(
      `SELECT json_group_array(part.name ORDER BY part.seqno)
       FROM pragma_index_list(?) AS list, pragma_index_info(list.name) AS part
       WHERE list."unique" AND NOT list.partial AND list.origin <> 'pk'
       GROUP BY list.name HAVING count(part.name) = count(*) ORDER BY list.name`,
    )
    .pluck()
    .all(table);
  return keys.map((json) => JSON.parse(json) as string[]);
}

function indexesOf(database: Database, table: string): TableIndex[] {
  return database
    .prepare<[string], { name: string; partial: number; columns: string }>(
      `SELECT list.name, list.partial, json_group_array(part.name ORDER BY part.seqno) AS columns
       FROM pragma_index_list(?) AS list, pragma_index_info(list.name) AS part GROUP BY list.name ORDER BY list.name`,
    )
    .all(table)
    .map(({ name, partial, columns }) => ({
      name,
      columns: JSON.parse(columns) as (string | null)[],
      method: "btree",
      partial: partial === 1,
    }));
}

// SQLite keeps a foreign key as it was typed: in any case, perhaps with no target columns, perhaps with no target.
function foreignKeysOf(database: Database, table: CatalogueTable, tables: ReadonlyMap<string, CatalogueTable>) {
  const parts = database
    .prepare<[string], { id: number; seq: number; table: string; from: string; to: string | null }>(
      "SELECT * FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq",
    )
    .all(table.name);
  return parts
    .filter((first) => first.seq === 0)
    .flatMap((first): ForeignKey[] => {
      const target = tables.get(foldCase(first.table));
      const key = parts.filter((part) => part.id === first.id);
      const columns = key.flatMap(({ to, seq }) => {
        const named = target?.columns.find((column) => to !== null && foldCase(column.name) === foldCase(to));
        return (to === null ? target?.primaryKey[seq] : named?.name) ?? [];
      });
      if (!target || columns.length < key.length) return [];
      return [{ columns: key.map((part) => part.from), references: { schema: null, name: target.name, columns } }];
    });
}

/** Quotes a name only if the engine would not read it bare, which spares us a list of its keywords. */
function referenceSpeller(database: Database): (name: string) => string {
  const known = new Map<string, string>();
  const readsBare = (name: string) =>
    /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) &&
    unlessInvalid(() =>
      database.prepare(`SELECT ${name} FROM (SELECT 'bare' AS "${name}") AS ${name}`).pluck().get(),
    ) === "bare";
  return (name) => {
    const reference = known.get(name) ?? (readsBare(name) ? name : enquote(name, '"'));
    known.set(name, reference);
    return reference;
  };
}

/** Null where SQLite rejects a statement. A locked or damaged file still throws. */
function unlessInvalid<Value>(work: () => Value): Value | null {
  try {
    return work();
  } catch (error) {
    if (error instanceof Error && "code" in error && String(error.code).startsWith("SQLITE_ERROR")) return null;
    throw error;
  }
}
