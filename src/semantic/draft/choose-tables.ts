import { groupBy } from "../../core/group-by.ts";
import type { Catalogue, CatalogueTable } from "../../sources/source.ts";
import { MODEL_LIMITS } from "../model/file-schema.ts";
import { BOOKKEEPING_TABLE, COPY_MARK, SECRET, TOKEN } from "./vocabulary.ts";
import { phraseOf, wordsOf } from "./words.ts";

export interface LeftOut {
  readonly table: CatalogueTable;
  readonly reason: string;
}

export const OVER_LIMITS = `a model holds at most ${MODEL_LIMITS.tables} tables, ${MODEL_LIMITS.fields} fields and 1 MiB`;

const COPY = "a backup or copy of another table";

export const idOf = ({ schema, name }: Pick<CatalogueTable, "schema" | "name">) => `${schema}\0${name}`;

/** Whether a model file can spell this name. */
export const isWritable = (name: string) => /^[^\p{Cc}]{1,90}$/u.test(name);

/** The tables worth drafting, the most connected and largest first. */
export function chooseTables({ tables }: Catalogue): { chosen: CatalogueTable[]; leftOut: LeftOut[] } {
  const connections = new Map<string, number>();
  for (const table of tables) {
    for (const id of table.foreignKeys.flatMap(({ references }) => [idOf(table), idOf(references)])) {
      connections.set(id, (connections.get(id) ?? 0) + 1);
    }
  }
  const joined = tables.filter((table) => connections.has(idOf(table)));
  const joinedNames = new Set(
    joined.flatMap((table) => [table, ...table.columns]).map(({ name }) => name.toLowerCase()),
  );
  const byName = groupBy(tables, ({ name }) => phraseOf(wordsOf(name)));
  const judged = tables.map((table) => ({
    table,
    reason: isCopy(table, byName) ? COPY : reasonAgainst(table, joinedNames),
  }));
  const connectionsOf = (table: CatalogueTable) => connections.get(idOf(table)) ?? 0;
  const byMerit = judged
    .flatMap(({ table, reason }) => (reason ? [] : table))
    .sort((a, b) => connectionsOf(b) - connectionsOf(a) || (b.rowEstimate ?? 0) - (a.rowEstimate ?? 0));
  const ranked = withTargets(byMerit);
  return {
    chosen: ranked.slice(0, MODEL_LIMITS.tables),
    leftOut: [
      ...judged.flatMap(({ table, reason }) => (reason ? { table, reason } : [])),
      ...ranked.slice(MODEL_LIMITS.tables).map((table) => ({ table, reason: OVER_LIMITS })),
    ],
  };
}

/** Each table is followed by those that its keys lead to, so that cutting the list breaks few joins. */
function withTargets(tables: readonly CatalogueTable[]): CatalogueTable[] {
  const byId = new Map(tables.map((table) => [idOf(table), table]));
  const ordered = new Set<CatalogueTable>();
  for (const first of tables) {
    const queue = [first];
    for (const table of queue) {
      if (ordered.has(table)) continue;
      ordered.add(table);
      queue.push(...table.foreignKeys.flatMap(({ references }) => byId.get(idOf(references)) ?? []));
    }
  }
  return [...ordered];
}

/** `invoices_backup_2025` or `backup.invoices`, where `invoices` has most of its columns. */
function isCopy(table: CatalogueTable, byName: ReadonlyMap<string, readonly CatalogueTable[]>): boolean {
  const isMark = (word: string) => COPY_MARK.isIn([word]);
  const isMarked = ({ schema, name }: CatalogueTable) => wordsOf(`${schema ?? ""} ${name}`).some(isMark);
  if (!isMarked(table)) return false;
  const words = wordsOf(table.name);
  const bare = words.filter((word) => !isMark(word) && !/^v?\d+$/.test(word));
  const before = words.slice(0, Math.max(0, words.findIndex(isMark)));
  const shared = ({ columns }: CatalogueTable) =>
    table.columns.filter(({ name }) => columns.some((column) => column.name === name)).length;
  return [bare, before]
    .flatMap((name) => byName.get(phraseOf(name)) ?? [])
    .some((other) => !isMarked(other) && shared(other) >= 0.75 * table.columns.length);
}

function reasonAgainst(
  { name, schema, kind, columns }: CatalogueTable,
  joinedNames: ReadonlySet<string>,
): string | null {
  const words = wordsOf(name);
  if (!isWritable(name) || !isWritable(schema ?? name)) return "a model file cannot spell the name";
  if (columns.length === 0) return "there are no columns to read";
  if (BOOKKEEPING_TABLE.ends(words)) return "a framework's bookkeeping";
  if (SECRET.ends(words) || TOKEN.ends(words) || /password/i.test(name)) return "the name suggests secrets";
  const repeated = columns.filter((column) => joinedNames.has(column.name.toLowerCase()));
  return kind === "view" && 2 * repeated.length >= columns.length ? "a view that mostly repeats joined tables" : null;
}
