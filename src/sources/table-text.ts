import { countOf, shorten } from "../core/text.ts";
import type { CatalogueColumn, CatalogueTable, ForeignKey, TableIndex } from "./source.ts";

/** How much of the database's own prose to show. */
export interface Detail {
  readonly commentLength: number;
  readonly labels: number;
}

const SHORT_TYPES: readonly (readonly [RegExp, string])[] = [
  [/^character varying/, "varchar"],
  [/^(timestamp|time)(\(\d\))? without time zone/, "$1$2"],
  [/^(timestamp|time)(\(\d\))? with time zone/, "$1tz$2"],
];

/** Keeps a name or comment from posing as another line of the listing. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ");
}

/** One significant digit, so that the text stays the same while a table grows. */
export function roughRows({ rowEstimate }: CatalogueTable): number | null {
  return rowEstimate === null ? null : Number(rowEstimate.toPrecision(1));
}

export function headingOf(table: CatalogueTable, detail: Detail): string {
  const rows = roughRows(table);
  const facts = [table.kind === "view" && "view", rows !== null && `~${rows.toLocaleString("en-US")} rows`].filter(
    Boolean,
  );
  return (
    oneLine(table.reference) + (facts.length > 0 ? ` (${facts.join(", ")})` : "") + commentOf(table.comment, detail)
  );
}

/** The column's name and type, then whatever is given, then its comment. */
export function columnText(column: CatalogueColumn, marks: readonly string[], detail: Detail): string {
  const words = [column.reference ?? column.name, shortType(column.type) + labelsOf(column, detail), ...marks];
  return oneLine(words.filter(Boolean).join(" ")) + commentOf(column.comment, detail);
}

export function shortType(type: string): string {
  return SHORT_TYPES.reduce((text, [long, short]) => text.replace(long, short), shorten(type, 80));
}

export function columnList(table: CatalogueTable | undefined, names: readonly string[]): string {
  const referenceTo = (name: string) => table?.columns.find((column) => column.name === name)?.reference ?? name;
  return oneLine(`(${names.map(referenceTo).join(", ")})`);
}

export function indexText(table: CatalogueTable, { name, columns, method, partial }: TableIndex): string {
  const keys = columns.map((column) => column ?? "an expression");
  return [oneLine(name), method !== "btree" && method, columnList(table, keys), partial && "partial"]
    .filter(Boolean)
    .join(" ");
}

/** Where a foreign key leads. Without the target's own entry, it is named by schema and name. */
export function targetText({ references }: ForeignKey, target?: CatalogueTable): string {
  const name = target?.reference ?? [references.schema, references.name].filter(Boolean).join(".");
  return oneLine(name) + columnList(target, references.columns);
}

function labelsOf({ labels }: CatalogueColumn, detail: Detail): string {
  if (!labels) return "";
  const shown = labels.slice(0, detail.labels).map((label) => `'${label.replaceAll("'", "''")}'`);
  return `{${[...shown, ...(labels.length > shown.length ? ["…"] : [])].join(", ")}}`;
}

function commentOf(comment: string | null, detail: Detail): string {
  const text = shorten(
    oneLine(comment ?? "")
      .replace(/\s+/g, " ")
      .trim(),
    detail.commentLength,
  );
  return text === "" ? "" : ` /* ${text.replaceAll("*/", "* /")} */`;
}

/** The leading items that fit in `maxBytes`, each with a separator of two bytes at most. */
export function fitting(items: readonly string[], maxBytes: number): string[] {
  let bytes = 0;
  const end = items.findIndex((item) => (bytes += Buffer.byteLength(item) + 2) > maxBytes);
  return items.slice(0, end < 0 ? items.length : end);
}

const MAX_BYTES = 12 * 1024;
const MAX_KEY_BYTES = 3 * 1024;
const FULL: Detail = { commentLength: 1_000, labels: 50 };
const BRIEF: Detail = { commentLength: 60, labels: 5 };

/** One table in at most 12 KB of untrusted text. A very wide one loses comments first, then types, then columns. */
export function describeTable(table: CatalogueTable): string {
  const heading = headingOf(table, FULL);
  const keys = bounded(keysOf(table), MAX_KEY_BYTES, "key");
  const room = MAX_BYTES - Buffer.byteLength([heading, ...keys].join("\n  ")) - 4;
  const linesAt = (detail: Detail) =>
    table.columns.map((column) => ` ${columnText(column, column.nullable ? [] : ["not null"], detail)}`);
  const names = table.columns.map(
    (column) => ` ${columnText({ ...column, type: "", labels: undefined, comment: null }, [], BRIEF)}`,
  );
  const columns = [linesAt(FULL), linesAt(BRIEF)].find((lines) => fitting(lines, room).length === lines.length);
  return [heading, ...(columns ?? bounded(names, room, "column")), ...keys].join("\n ");
}

function keysOf(table: CatalogueTable): string[] {
  return [
    ...(table.primaryKey.length > 0 ? [` primary key ${columnList(table, table.primaryKey)}`] : []),
    ...table.foreignKeys.map((key) => ` foreign key ${columnList(table, key.columns)} -> ${targetText(key)}`),
    ...table.uniqueKeys.map((key) => ` unique ${columnList(table, key)}`),
    ...(table.indexes ?? []).map((index) => ` index ${indexText(table, index)}`),
  ];
}

function bounded(lines: readonly string[], maxBytes: number, noun: string): string[] {
  const noticeOf = (count: number) => ` … and ${countOf(count, `more ${noun}`)}, left out for room`;
  const shown = fitting(lines, maxBytes - Buffer.byteLength(noticeOf(lines.length)));
  return shown.length === lines.length ? shown : [...shown, noticeOf(lines.length - shown.length)];
}
