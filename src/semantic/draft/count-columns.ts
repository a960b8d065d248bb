import type { Cell } from "../../core/result-set.ts";
import type { Engine } from "../../engines/engine.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { CatalogueTable, Dialect } from "../../sources/source.ts";
import { aggregateWhere } from "../sql/groups.ts";
import type { Column, ColumnCounts, Probe, Subject } from "./draft.ts";
import { MOST_JSON_ROWS } from "./json-keys.ts";
import { personNameIn, spaced } from "./label.ts";
import { readColumns } from "./read-columns.ts";
import { NO, YES } from "./stored-values.ts";
import { DATE_WORDS, DELETION, ENDS, INTERNAL_FLAG, LIVE_FLAG, TEST_FLAG } from "./vocabulary.ts";

const MOST_ROWS = 20_000;
const MOST_CELLS = 400_000;
/** Keeps a statement within the engines' limits on columns, and the guard's on length. */
const COLUMNS_AT_ONCE = 50;
const MOST_STORED_CELLS = 600_000;

type Tests = Partial<Record<keyof ColumnCounts, string>>;

const numberTests = (value: string): Tests => ({
  bits: `${value} IN (0, 1)`,
  fractions: `${value} BETWEEN 0 AND 1`,
  unixSeconds: `${value} BETWEEN 3e8 AND 4e9`,
  unixMilliseconds: `${value} BETWEEN 3e11 AND 4e12`,
});

const textTests = (value: string): Tests => ({
  unlikeCategories: `length(${value}) > 60 OR ${value} LIKE '%_@_%'`,
  spaced: `${value} LIKE '% %'`,
  truths: `lower(${value}) IN (${YES}, ${NO})`,
});

function testsOf({ types, sql }: Engine, value: string, { type, words }: Column): Tests {
  const [number, text] = [types.asNumber(value, type), types.asText(value, type)];
  const isMark = [TEST_FLAG, LIVE_FLAG, INTERNAL_FLAG, DELETION].some((names) => names.isAllOf(words));
  const isEnd = ENDS.isIn(words) && (type === "date" || types.unenforced);
  return {
    ...(number && numberTests(number)),
    ...(text && textTests(text)),
    ...types.unenforced?.tests(value),
    ...(isMark && { yeses: `lower(${sql.cast(value, "text")}) IN (${YES})` }),
    ...(isEnd && { monthEnds: `${sql.extract(value, "day_of_month")} >= 28` }),
  };
}

const mayBeTimestamp = ({ types }: Engine, { type, words }: Column) =>
  type === "timestamp" || (types.unenforced !== null && type !== "number" && DATE_WORDS.ends(words));

const aliasOf = (columns: readonly Column[], column: Column) => `c${columns.indexOf(column)}`;

/** Aggregates over some rows of a table, and how to read their one row of counts. */
function tally(engine: Engine, columns: readonly Column[], rows: string, withDistinct: boolean) {
  const tallies = columns.map((column) => {
    const value = aliasOf(columns, column);
    const text = engine.types.asText(value, column.type);
    const parts = Object.entries({
      filled: `count(${value})`,
      ...(withDistinct && { distinct: `count(DISTINCT ${value})` }),
      ...(withDistinct && text && { distinctFolded: `count(DISTINCT lower(trim(${text})))` }),
      ...(withDistinct &&
        mayBeTimestamp(engine, column) && { days: `count(DISTINCT ${engine.sql.truncate(value, "day", "monday")})` }),
    });
    for (const [sort, test] of Object.entries(testsOf(engine, value, column)))
      parts.push([sort, aggregateWhere(engine, "count(", null, test)]);
    return { column, parts };
  });
  const values = columns.map((column) => {
    const value = column.isNested ? column.sql : engine.sql.quoteName(column.name);
    return `${value} AS ${aliasOf(columns, column)}`;
  });
  return {
    counts: tallies.flatMap(({ parts }) => parts.map(([, sql]) => sql)),
    from: `FROM (SELECT ${["1 AS one", ...values].join(", ")} FROM ${rows}) AS counted`,
    read: (cells: readonly Cell[]) => {
      const rest = cells.map(Number);
      return tallies.map(({ column, parts }): [string, ColumnCounts] => {
        const found = Object.fromEntries(parts.map(([sort]) => [sort, rest.shift() ?? 0]));
        return [column.name, { filled: 0, ...found }];
      });
    },
  };
}

/** Columns that look secret or personal are not even counted. */
const isCounted = ({ omission }: Column) => omission === null || omission === "free text";

const inBatches = (columns: readonly Column[]) =>
  Array.from({ length: Math.max(1, Math.ceil(columns.length / COLUMNS_AT_ONCE)) }, (_, at) =>
    columns.slice(at * COLUMNS_AT_ONCE, (at + 1) * COLUMNS_AT_ONCE),
  );

/** Counts of a table's first rows, and never a value. Every other probe builds on them. */
export function countColumns(dialect: Dialect, table: CatalogueTable): Probe[] {
  const engine = ENGINES[dialect];
  const all = readColumns(dialect, table, null).filter(isCounted);
  const most = Math.min(MOST_ROWS, Math.floor(MOST_CELLS / Math.max(1, all.length)));
  return inBatches(all).map((columns) => {
    const { counts, from, read } = tally(engine, columns, `${table.reference} LIMIT ${most}`, true);
    const names = personNameIn(columns)?.map((column) => aliasOf(columns, column));
    const fullName = names && spaced(engine, names);
    const totals = ["count(*)", fullName ? `count(${fullName}) - count(DISTINCT ${fullName})` : "0"];
    return {
      table,
      sql: `SELECT ${[...totals, ...counts].join(", ")} ${from}`,
      learn: ([row = []], known) => {
        const [rows = 0, namesakes = 0, ...rest] = row.map(Number);
        const counted = new Map([...known.columns, ...read(rest)]);
        return { rows, complete: rows < most, namesakes: known.namesakes + namesakes, columns: counted };
      },
    };
  });
}

/** The same for the keys that were found in its JSON columns. */
export function countNested({ dialect, table, columns }: Subject): Probe[] {
  const nested = columns.filter((column) => column.isNested && isCounted(column)).slice(0, COLUMNS_AT_ONCE);
  if (nested.length === 0) return [];
  const { counts, from, read } = tally(ENGINES[dialect], nested, `${table.reference} LIMIT ${MOST_JSON_ROWS}`, true);
  const learn: Probe["learn"] = ([row = []], known) => ({
    ...known,
    columns: new Map([...known.columns, ...read(row)]),
  });
  return [{ table, sql: `SELECT ${counts.join(", ")} ${from}`, learn }];
}

/** Where types are not enforced, a program may have changed how it stores a value since a table's first rows. */
export function countStored({ dialect, table, columns, key, counts: first }: Subject): Probe[] {
  const engine = ENGINES[dialect];
  const typed = columns.filter(
    (column) => isCounted(column) && !column.isNested && !column.identifies && column.type !== "string",
  );
  if (!engine.types.unenforced || first?.complete !== false || typed.length === 0) return [];
  const newestFirst = table.primaryKey.length > 0 ? key.map(({ reference }) => `${reference} DESC`).join(", ") : "";
  const rows = `${table.reference}${newestFirst && ` ORDER BY ${newestFirst}`} LIMIT ${Math.floor(MOST_STORED_CELLS / typed.length)}`;
  return inBatches(typed).map((batch) => {
    const { counts, from, read } = tally(engine, batch, rows, false);
    const learn: Probe["learn"] = ([row = []], known) => {
      const both = read(row).map(([name, later]) => [name, added(later, known.columns.get(name))] as const);
      return { ...known, stored: new Map([...(known.stored ?? []), ...both]) };
    };
    return { table, sql: `SELECT ${counts.join(", ")} ${from}`, learn };
  });
}

/** A row that is in both counts twice, which leaves "all of them" and "none of them" true. */
function added(later: ColumnCounts, first: ColumnCounts | undefined): ColumnCounts {
  const before = new Map<string, number>(Object.entries(first ?? {}));
  const sums = Object.entries(later).map(
    ([sort, count]: [string, number]) => [sort, count + (before.get(sort) ?? 0)] as const,
  );
  return { ...later, ...Object.fromEntries(sums) };
}
