import type { ColumnType } from "../../core/result-set.ts";
import { MODEL_DIALECT } from "../../engines/dialects.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { CatalogueColumn, CatalogueTable, Dialect } from "../../sources/source.ts";
import { parseExpression, soleColumn } from "../model/expression.ts";
import { isWritable } from "./choose-tables.ts";
import type { Column, ColumnCounts, JsonKey, Omission, TableCounts } from "./draft.ts";
import { valueOf } from "./stored-values.ts";
import { BOOKKEEPING_COLUMN, FREE_TEXT, IDENTIFIER, PERSONAL, RUN_TOGETHER, SECRET, TOKEN } from "./vocabulary.ts";
import { startsWith, withoutSharedStart, type Words, wordsOf } from "./words.ts";

export const MOST_COLUMNS = 150;

const nestedName = ({ column, key }: JsonKey) => `${column}.${key}`;

/** What each column is, by its name, its declared type and, where there are any, its counts. */
export function readColumns(dialect: Dialect, table: CatalogueTable, counts: TableCounts | null): Column[] {
  const { types } = ENGINES[dialect];
  const keys = [table.primaryKey, ...table.foreignKeys.map((key) => key.columns)].flat();
  const columns = table.columns.filter(
    ({ name }, at) => isWritable(name) && (at < MOST_COLUMNS || keys.includes(name)),
  );
  const names = namesIn(table, columns);
  const own = columns.map((column, at): Column => {
    const { name, nullable, comment, labels, format } = column;
    const words = names[at] ?? [];
    const counted = counts?.columns.get(name) ?? null;
    const reference = referenceTo(column);
    const declared = labels ? "string" : (types.declared.find(([form]) => form.test(column.type))?.[1] ?? null);
    const stored = {
      reference: types.aggregable(reference, column.type),
      counts: counts?.stored?.get(name) ?? counted,
    };
    const value = declared && !holdsObjects(counted) ? valueOf(types, { ...stored, words, declared }) : null;
    return {
      name,
      nullable,
      comment,
      labels,
      format,
      words,
      reference,
      ...(value ?? { sql: reference, type: "string", doubts: [] }),
      identifies: keys.includes(name) || isIdentifier(words),
      omission: omissionOf([words, wordsOf(name)], value?.type ?? null),
      counts: counted,
      isNested: false,
    };
  });
  const nested = (counts?.jsonKeys ?? []).map((found): Column => {
    const [name, words] = [nestedName(found), wordsOf(found.key)];
    const holder = own.find((column) => column.name === found.column)?.reference ?? "";
    const sql = types.json.value(holder, found.key, found.type);
    return {
      name,
      nullable: true,
      comment: null,
      words,
      reference: sql,
      sql,
      type: found.type,
      doubts: [],
      identifies: isIdentifier(words),
      omission: omissionOf([words, words], found.type),
      counts: counts?.columns.get(name) ?? null,
      isNested: true,
    };
  });
  return [...own, ...nested];
}

/** In `order_items`, the `order` of `order_id` names another table, and is no prefix to drop. */
function namesIn(table: CatalogueTable, columns: readonly CatalogueColumn[]): readonly Words[] {
  const written = columns.map(({ name }) => wordsOf(name));
  const bare = withoutSharedStart(written);
  const [own, [first = []]] = [wordsOf(table.name), written];
  const prefix = first.slice(0, first.length - (bare[0]?.length ?? 0));
  return prefix.length < own.length && startsWith(own, prefix) ? written : bare;
}

export const holdsObjects = (counts: ColumnCounts | null) => 2 * (counts?.objects ?? 0) > (counts?.filled ?? 0);

const isIdentifier = (words: Words) => IDENTIFIER.ends(words) || RUN_TOGETHER.identifier.test(words.join(""));

/** A name that the engine reads bare may still be a keyword to the model's own parser. */
function referenceTo({ name, reference = name }: CatalogueColumn): string {
  const parsed = parseExpression(reference, []);
  return parsed.ok && soleColumn(parsed.value)?.text === name ? reference : ENGINES[MODEL_DIALECT].sql.quoteName(name);
}

function omissionOf([words, written]: [Words, Words], type: ColumnType | null): Omission | null {
  const isReference = words.length > 1 && words.at(-1) === "id" && !PERSONAL.isAllOf(words);
  if (
    SECRET.isIn(written) ||
    (TOKEN.isIn(written) && type !== "number") ||
    RUN_TOGETHER.secret.test(written.join(""))
  ) {
    return "secret";
  }
  if (type === null) return "unsupported";
  const isPersonal = PERSONAL.isIn(words) || RUN_TOGETHER.personal.test(words.join(""));
  if (isPersonal && !isReference && type !== "boolean") return "personal";
  if (BOOKKEEPING_COLUMN.isIn(words)) return "bookkeeping";
  return type === "string" && FREE_TEXT.ends(words) ? "free text" : null;
}
