import type { ColumnType } from "../../core/result-set.ts";
import { MODEL_DIALECT } from "../../engines/dialects.ts";
import type { Types } from "../../engines/engine.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { CatalogueColumn, CatalogueTable, Dialect } from "../../sources/source.ts";
import { parseExpression, soleColumn } from "../model/expression.ts";
import { isWritable } from "./choose-tables.ts";
import type { Column, ColumnCounts, Omission, TableCounts } from "./draft.ts";
import {
  BOOKKEEPING_COLUMN,
  DATE_WORDS,
  FLAG,
  FREE_TEXT,
  IDENTIFIER,
  PERSONAL,
  RUN_TOGETHER,
  SECRET,
  TOKEN,
} from "./vocabulary.ts";
import { withoutSharedStart, type Words, wordsOf } from "./words.ts";

export const MOST_COLUMNS = 150;

/** What each column is, by its name, its declared type and, where there are any, its counts. */
export function readColumns(dialect: Dialect, table: CatalogueTable, counts: TableCounts | null): Column[] {
  const { types } = ENGINES[dialect];
  const keys = [table.primaryKey, ...table.foreignKeys.map((key) => key.columns)].flat();
  const columns = table.columns.filter(
    ({ name }, at) => isWritable(name) && (at < MOST_COLUMNS || keys.includes(name)),
  );
  const names = withoutSharedStart(columns.map(({ name }) => wordsOf(name)));
  return columns.map((column, at) => {
    const { name, nullable, comment, labels } = column;
    const words = names[at] ?? [];
    const own = counts?.columns.get(name) ?? null;
    const reference = referenceTo(column);
    const declared = labels ? "string" : (types.declared.find(([form]) => form.test(column.type))?.[1] ?? null);
    const stored = types.aggregable(reference, column.type);
    const value = declared && valueOf(types, { reference: stored, words, declared, counts: own });
    const identifies = keys.includes(name) || IDENTIFIER.ends(words) || RUN_TOGETHER.identifier.test(words.join(""));
    const omission = omissionOf([words, wordsOf(name)], value?.type ?? null);
    const plain = { sql: reference, type: "string" } as const;
    return {
      name,
      nullable,
      comment,
      labels,
      words,
      reference,
      ...(value ?? plain),
      identifies,
      omission,
      counts: own,
    };
  });
}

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

interface Stored {
  readonly reference: string;
  readonly words: Words;
  readonly declared: ColumnType;
  readonly counts: ColumnCounts | null;
}

function valueOf(types: Types, stored: Stored): Pick<Column, "sql" | "type"> {
  const { reference, words, declared, counts } = stored;
  const as = (type: ColumnType, sql = reference) => ({ type, sql });
  if (!counts?.filled) return as(declared);
  const all = (count: number | undefined) => count === counts.filled;

  if (DATE_WORDS.ends(words) || declared === "date" || declared === "timestamp") {
    if (all(counts.unixSeconds)) return as("timestamp", types.fromUnixSeconds(reference));
    if (all(counts.unixMilliseconds)) return as("timestamp", types.fromUnixSeconds(`${reference} / 1000`));
  }
  if (all(counts.bits) && declared === "boolean") return as("boolean");
  if (all(counts.bits) && FLAG.isIn(words)) return as("boolean", `${reference} = 1`);
  if (!types.unenforced) return as(declared);
  if (all(counts.dates)) return as("date");
  if (all(counts.timestamps)) return as("timestamp");
  return as(all(counts.numbers) ? "number" : "string");
}
