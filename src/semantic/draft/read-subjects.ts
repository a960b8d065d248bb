import { shorten } from "../../core/text.ts";
import type { CatalogueTable, Dialect } from "../../sources/source.ts";
import type { Column, Entry, Layout, Probe, Subject, TableCounts } from "./draft.ts";
import { personNameIn } from "./label.ts";
import { readColumns } from "./read-columns.ts";
import { LINES, PEOPLE, SALES, TABLE_PREFIX } from "./vocabulary.ts";
import { phraseOf, singular, startsWith, withoutSharedStart, type Words, wordsOf } from "./words.ts";

const MOST_KEY_COLUMNS = 16;
const MOST_KEY_ROWS = 1_000_000;

export function readSubjects(
  dialect: Dialect,
  tables: readonly CatalogueTable[],
  counted: ReadonlyMap<CatalogueTable, TableCounts>,
): Subject[] {
  const names = withoutSharedStart(tables.map(({ name }) => wordsOf(name))).map((words) =>
    singular(words.length > 1 && TABLE_PREFIX.isAllOf(words.slice(0, 1)) ? words.slice(1) : words),
  );
  const phrases = names.map(phraseOf);
  return tables.map((table, at) => {
    const own = names[at] ?? [];
    const hasTwin = phrases.some((phrase, other) => other !== at && phrase === phrases[at]);
    const words = hasTwin && table.schema && table.schema !== "public" ? [...wordsOf(table.schema), ...own] : own;
    const counts = counted.get(table) ?? null;
    const columns = readColumns(dialect, table, counts);
    const declared = declaredKey(table, columns);
    const isUnique = ({ name }: Column) => counts?.complete || counts?.uniqueColumn === name;
    const key = declared ?? likelyKey(columns, own, counts).filter(isUnique);
    const holdsPeople = PEOPLE.ends(own) || personNameIn(columns) !== null;
    const keyIsGuessed = !declared && key.length > 0;
    return { dialect, table, words, columns, key, keyIsGuessed, holdsPeople, counts };
  });
}

/** Null unless every name is among the columns. */
export function columnsNamed(columns: readonly Column[], names: readonly string[]): Column[] | null {
  const found = names.flatMap((name) => columns.find((column) => column.name === name) ?? []);
  return found.length === names.length && found.length > 0 && found.length <= MOST_KEY_COLUMNS ? found : null;
}

function declaredKey({ primaryKey, uniqueKeys }: CatalogueTable, columns: readonly Column[]): Column[] | null {
  const unique = uniqueKeys.map((names) => columnsNamed(columns, names));
  return columnsNamed(columns, primaryKey) ?? unique.find((key) => key?.every(({ nullable }) => !nullable)) ?? null;
}

/** The column, if any, that is named like the table's own id and was unique in the rows that were counted. */
function likelyKey(columns: readonly Column[], table: Words, counts: TableCounts | null): Column[] {
  const own = table.join("");
  const names = ["id", `${own}id`, `${own}key`, `${own}code`];
  const spelled = ({ words }: Column) => words.join("");
  const isShortened = (column: Column) =>
    table.length === 1 && spelled(column).endsWith("id") && own.startsWith(spelled(column).slice(0, -2));
  return [
    ...names.flatMap((name) => columns.filter((column) => spelled(column) === name)),
    ...columns.slice(0, 1).filter(isShortened),
  ]
    .filter((column) => !column.isNested && counts?.rows && column.counts?.distinct === counts.rows)
    .slice(0, 1);
}

/** Whether the likely key of a table that was too long to count whole is unique in all of it. */
export function confirmKey({ table, columns, words, key, counts }: Subject): Probe[] {
  return (key.length > 0 ? [] : likelyKey(columns, words, counts)).map(({ name, reference }) => ({
    table,
    sql: `SELECT count(*), count(DISTINCT own) FROM (SELECT ${reference} AS own FROM ${table.reference} LIMIT ${MOST_KEY_ROWS}) AS counted`,
    learn: ([row = []], known) => {
      const [rows = 0, distinct] = row.map(Number);
      return rows < MOST_KEY_ROWS && rows === distinct ? { ...known, uniqueColumn: name } : known;
    },
  }));
}

export const FEW_VALUES = 50;
/** Enough for the countries of the world, or a range of products. */
export const MOST_VALUES = 300;
const MOST_DESCRIPTION = 300;

export const isDate = ({ type, omission }: Column) => !omission && (type === "date" || type === "timestamp");

/** The entry whose parts these rows are: `orders` for `order_details`. */
export function headerOf(subject: Subject, { joins }: Layout): Entry | undefined {
  if (!LINES.ends(subject.words)) return undefined;
  const parents = joins.filter(({ from, to }) => from.subject === subject && to.standing === "own").map(({ to }) => to);
  return (
    parents.find(({ words }) => startsWith(subject.words, words)) ?? parents.find(({ words }) => SALES.ends(words))
  );
}

/** Whether it only pairs the rows of other tables. */
export function isBridge(subject: Subject, { joins }: Layout): boolean {
  const links = joins.filter(({ link }) => link.from === subject).map(({ link }) => link);
  const joined = links.flatMap(({ fromColumns }) => fromColumns);
  return links.length > 1 && subject.columns.every((column) => joined.includes(column) || column.omission);
}

/** A comment in the database, as a description. */
export function describedBy(comment: string | null): { description?: string } {
  const text = comment?.replaceAll(/[\s\p{Cc}]+/gu, " ").trim();
  return text ? { description: shorten(text, MOST_DESCRIPTION) } : {};
}
