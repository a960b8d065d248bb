import { groupBy } from "../../core/group-by.ts";
import { idOf } from "./choose-tables.ts";
import type { Column, Link, Subject } from "./draft.ts";
import { linkId } from "./match-links.ts";
import { columnsNamed } from "./read-subjects.ts";
import { IDENTIFIER, SAME_THINGS } from "./vocabulary.ts";
import { phraseOf, singular, startsWith, type Words, wordsOf } from "./words.ts";

/** Keys that are named for what happened, and who that makes their target. */
const ROLE_NAMES = new Map([
  ["reports to", "manager"],
  ["created by", "creator"],
  ["assigned to", "assignee"],
  ["approved by", "approver"],
]);

/** Each foreign key, and for each other column the table that its comment or its name points to. */
export function possibleLinks(subjects: readonly Subject[]): Link[] {
  return [...guessedLinks(subjects), ...declaredLinks(subjects)].map((link) => ({
    ...link,
    role: roleOf(link),
    match: link.from.counts?.matches?.get(linkId(link)) ?? null,
  }));
}

type Pointer = Omit<Link, "role" | "match">;

function declaredLinks(subjects: readonly Subject[]): Pointer[] {
  const byId = new Map(subjects.map((subject) => [idOf(subject.table), subject]));
  return subjects.flatMap((from) => {
    return from.table.foreignKeys.flatMap(({ columns, references }): Pointer[] => {
      const to = byId.get(idOf(references));
      const fromColumns = columnsNamed(from.columns, columns);
      const toColumns = to && columnsNamed(to.columns, references.columns);
      if (!to || !fromColumns || !toColumns || !isUniqueIn(to, references.columns)) return [];
      if (fromColumns.some(({ omission }) => omission === "bookkeeping")) return [];
      return [{ from, to, fromColumns, toColumns, basis: "foreign key" }];
    });
  });
}

/** SQLite lets a foreign key point to columns that are not unique, and such a join would multiply rows. */
function isUniqueIn({ table }: Subject, names: readonly string[]): boolean {
  const keys = [table.primaryKey, ...table.uniqueKeys];
  return keys.some((key) => key.length > 0 && key.every((name) => names.includes(name)));
}

function roleOf({ fromColumns, to, toColumns, basis }: Pointer): Words | null {
  const telling = fromColumns.findLast(({ name }, at) => name !== toColumns[at]?.name);
  if (!telling) return null;
  const stem = stemOf(telling);
  if (basis === "hint" && stem.length === 1) return null;
  const isPlain = startsWith(to.words.toReversed(), stem.toReversed()) || stem.join("") === `${to.words.join("")}id`;
  return isPlain ? null : (ROLE_NAMES.get(phraseOf(stem))?.split(" ") ?? stem);
}

/** `billing account` for `billing_account_id`. */
const stemOf = ({ words }: Column) => singular(words.length > 1 && IDENTIFIER.ends(words) ? words.slice(0, -1) : words);

/** Ids of another system, which share a table's name but not its keys. */
const FOREIGN = /^(?:external|ext|legacy|old|remote|source|stripe|salesforce|sf|hubspot|crm|erp|zendesk)$/;
const POINTS =
  /(?:references|refers to|foreign key (?:to|into|of)|fk(?: to)?|points to|id (?:of|in|from)|->|→):?(?: the| an?)? +([\w.]+)|([\w.]+)(?:\.|\()\w+/gi;

function guessedLinks(subjects: readonly Subject[]): Pointer[] {
  const keyed = subjects.filter(({ key }) => key.length === 1);
  const index = (nameOf: (subject: Subject) => string) => {
    const groups = groupBy(keyed, nameOf);
    return (name: string) => groups.get(name) ?? [];
  };
  const byTable = index(({ table }) => table.name.toLowerCase());
  const byNoun = index(({ words }) => words.join(""));
  const byOwnName = index(({ table }) => singular(wordsOf(table.name)).join(""));
  const byKey = index(({ key }) => key[0]?.words.join("") ?? "");

  /** Likeliest first. */
  function* targetsOf(column: Column): Generator<[Link["basis"], readonly Subject[]]> {
    for (const [, after, dotted] of column.comment?.matchAll(POINTS) ?? []) {
      const parts = (after ?? dotted ?? "").toLowerCase().split(".");
      const named = parts.flatMap((part) => [...new Set([...byTable(part), ...byOwnName(part)])]);
      yield ["comment", named.filter(({ table }) => named.length === 1 || parts.includes(table.schema ?? ""))];
    }
    const [spelled, stem] = [column.words.join(""), stemOf(column)];
    if (/^(?:created|approved|assigned) (?:by|to)$/.test(phraseOf(stem))) yield ["hint", byNoun("user")];
    if (
      !(column.identifies || spelled.endsWith("id")) ||
      IDENTIFIER.isAllOf(column.words) ||
      FOREIGN.test(stem[0] ?? "")
    )
      return;
    const noun = spelled.endsWith("id") ? singular([spelled.slice(0, -2)]).join("") : null;
    if (noun) yield ["name", [...new Set([...byNoun(noun), ...byOwnName(noun)])]];
    yield ["hint", byKey(spelled)];
    yield ["hint", byNoun(stem.join(""))];
    if (!noun || !column.identifies) return;
    for (let at = 1; at < stem.length; at++) yield ["hint", byNoun(stem.slice(at).join(""))];
    yield ["hint", SAME_THINGS.flatMap((same) => (same.includes(noun) ? same.flatMap(byNoun) : []))];
    if (noun.length > 2) yield ["hint", keyed.filter(({ words }) => words.length === 1 && words[0]?.startsWith(noun))];
  }

  function linkOf(from: Subject, column: Column): Pointer[] {
    for (const [basis, named] of targetsOf(column)) {
      // A table's own id points nowhere, and two tables with one kind of id do not point to each other.
      if (named.includes(from) && from.key.includes(column)) return [];
      const fitting = named.filter((to) => to !== from && storageOf(to, to.key[0]) === storageOf(from, column));
      const [to, rival] =
        fitting.length > 1 ? fitting.filter(({ table }) => table.schema === from.table.schema) : fitting;
      if (to && !rival) return [{ from, to, fromColumns: [column], toColumns: to.key, basis }];
      if (fitting.length > 0) return [];
    }
    return [];
  }

  return subjects.flatMap((from) => {
    const declared = from.table.foreignKeys.flatMap(({ columns }) => columns);
    const isPolymorphic = (column: Column) =>
      from.columns.some(({ words }) => phraseOf(words) === `${phraseOf(stemOf(column))} type`) &&
      byNoun(stemOf(column).join("")).length === 0;
    return from.columns
      .filter(
        (column) => !column.omission && !column.isNested && !declared.includes(column.name) && !isPolymorphic(column),
      )
      .flatMap((column) => linkOf(from, column));
  });
}

/** PostgreSQL compares a uuid with nothing else. */
function storageOf({ table }: Subject, column: Column | undefined): string | undefined {
  return table.columns.some(({ name, type }) => name === column?.name && type === "uuid") ? "uuid" : column?.type;
}
