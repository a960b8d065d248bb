import { groupBy } from "../../core/group-by.ts";
import { idOf } from "./choose-tables.ts";
import type { Column, Link, Subject } from "./draft.ts";
import { columnsNamed } from "./read-subjects.ts";
import { IDENTIFIER } from "./vocabulary.ts";
import { phraseOf, singular, startsWith, type Words } from "./words.ts";

/** Keys that are named for what happened, and who that makes their target. */
const ROLE_NAMES = new Map([
  ["reports to", "manager"],
  ["created by", "creator"],
  ["assigned to", "assignee"],
  ["approved by", "approver"],
]);

/** The foreign keys between these tables. Only where the database declares none at all are they guessed from names. */
export function findLinks(subjects: readonly Subject[]): Link[] {
  const declaresKeys = subjects.some(({ table }) => table.foreignKeys.length > 0);
  return declaresKeys ? declaredLinks(subjects) : guessedLinks(subjects);
}

function declaredLinks(subjects: readonly Subject[]): Link[] {
  const byId = new Map(subjects.map((subject) => [idOf(subject.table), subject]));
  return subjects.flatMap((from) => {
    const distinct = new Map(from.table.foreignKeys.map((key) => [JSON.stringify(key), key]));
    return [...distinct.values()].flatMap(({ columns, references }): Link[] => {
      const to = byId.get(idOf(references));
      const fromColumns = columnsNamed(from.columns, columns);
      const toColumns = to && columnsNamed(to.columns, references.columns);
      if (!to || !fromColumns || !toColumns || !isUniqueIn(to, references.columns)) return [];
      if (fromColumns.some(({ omission }) => omission === "bookkeeping")) return [];
      return [{ from, to, fromColumns, toColumns, role: roleOf(fromColumns, to, toColumns), guessed: false }];
    });
  });
}

/** SQLite lets a foreign key point to columns that are not unique, and such a join would multiply rows. */
function isUniqueIn({ table }: Subject, names: readonly string[]): boolean {
  const keys = [table.primaryKey, ...table.uniqueKeys];
  return keys.some((key) => key.length > 0 && key.every((name) => names.includes(name)));
}

function roleOf(fromColumns: readonly Column[], to: Subject, toColumns: readonly Column[]): Words | null {
  const telling = fromColumns.findLast(({ name }, at) => name !== toColumns[at]?.name);
  if (!telling) return null;
  const { words } = telling;
  const stem = singular(words.length > 1 && IDENTIFIER.ends(words) ? words.slice(0, -1) : words);
  const isPlain = startsWith(to.words.toReversed(), stem.toReversed()) || stem.join("") === `${to.words.join("")}id`;
  return isPlain ? null : (ROLE_NAMES.get(phraseOf(stem))?.split(" ") ?? stem);
}

function guessedLinks(subjects: readonly Subject[]): Link[] {
  const keyed = subjects.filter(({ key }) => key.length === 1);
  const targets = groupBy(keyed, ({ words }) => `${words.join("")}id`);
  return subjects.flatMap((from) =>
    from.columns.flatMap((column): Link[] => {
      const [to, rival] = targets.get(column.words.join("")) ?? [];
      if (!to || rival || to === from || storageOf(to, to.key[0]) !== storageOf(from, column)) return [];
      return [{ from, to, fromColumns: [column], toColumns: to.key, role: null, guessed: true }];
    }),
  );
}

/** PostgreSQL compares a uuid with nothing else. */
function storageOf({ table }: Subject, column: Column | undefined): string | undefined {
  return table.columns.some(({ name, type }) => name === column?.name && type === "uuid") ? "uuid" : column?.type;
}
