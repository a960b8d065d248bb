import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { isRecord, parseJson } from "../core/json.ts";
import type { Cell, ColumnType, ResultSet } from "../core/result-set.ts";
import { countOf, shorten } from "../core/text.ts";

const TABLE_LIMITS = { rows: 5_000, columns: 50, cell: 2_000, text: 100_000 };

const DATE = /^\d{4}-\d\d-\d\d$/;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?$/;

type Item = Record<string, unknown>;

/** A reply as one text. Pictures, sound and files are named and left out. */
export function textOf({ content, structuredContent }: CallToolResult): string {
  const pieces = content.map((block) => {
    if (block.type === "text") return block.text;
    if (block.type === "resource_link") return `${block.name}: ${block.uri}`;
    return block.type === "resource" && "text" in block.resource ? block.resource.text : `(${block.type} left out)`;
  });
  return pieces.join("\n") || (structuredContent ? JSON.stringify(structuredContent) : "");
}

/**
 * A reply's table: the longest list of records in its JSON, or else its one record. With no JSON it has no columns.
 * A table over the limits is not cut but left out, since a count or a total of a part would be wrong.
 */
export function resultOf(reply: CallToolResult): ResultSet & { readonly said: string } {
  const text = textOf(reply);
  const said = shorten(text, TABLE_LIMITS.text);
  const found = itemsIn(reply.structuredContent ?? parseJson(text));
  if (found?.length === 0) return { columns: ["item"], types: ["string"], rows: [], said };
  const items = (found ?? []).map(flattened);
  const columns = [...new Set(items.flatMap((item) => [...item.keys()]))];
  if (items.length > TABLE_LIMITS.rows || columns.length > TABLE_LIMITS.columns)
    return { columns: [], types: [], rows: [], said };
  const types = columns.map((column) => typeOf(items.map((item) => item.get(column) ?? null)));
  const rows = items.map((item) => columns.map((column, at) => cellOf(item.get(column) ?? null, types[at])));
  return { columns, types, rows, said };
}

/** The fields beside a reply's table, which may say that it is one page of many. Lists are only counted. */
export function besideTable(reply: CallToolResult): string | null {
  const json = reply.structuredContent ?? parseJson(textOf(reply));
  if (!isRecord(json) || itemsIn(json)?.[0] === json) return null;
  return JSON.stringify(json, (_, value: unknown) => (Array.isArray(value) ? countOf(value.length, "item") : value));
}

function itemsIn(json: unknown): Item[] | undefined {
  const values = isRecord(json) ? Object.values(json) : [json];
  const lists = values.filter((value): value is Item[] => Array.isArray(value) && value.every(isRecord));
  const [longest] = lists.toSorted((a, b) => b.length - a.length);
  // An empty list beside other fields is a part of a record, such as a new ticket's labels.
  return isRecord(json) && !longest?.length && lists.length < values.length ? [json] : longest;
}

/** One level of nesting becomes columns such as `author.name`. */
function flattened(item: Item): Map<string, unknown> {
  return new Map(
    Object.entries(item).flatMap(([key, value]): [string, unknown][] =>
      isRecord(value) ? Object.entries(value).map(([inner, each]) => [`${key}.${inner}`, each]) : [[key, value]],
    ),
  );
}

/** Parsing has lost its last digits, and such a number is nearly always an id. */
const isRounded = (value: unknown) => Number.isInteger(value) && !Number.isSafeInteger(value);

function typeOf(values: readonly unknown[]): ColumnType {
  const given = values.filter((value) => value !== null);
  const all = (test: (value: unknown) => boolean) => given.length > 0 && given.every(test);
  if (all((value) => typeof value === "number" && !isRounded(value))) return "number";
  if (all((value) => typeof value === "boolean")) return "boolean";
  if (all((value) => typeof value === "string" && DATE.test(value))) return "date";
  return all((value) => typeof value === "string" && TIMESTAMP.test(value)) ? "timestamp" : "string";
}

function cellOf(value: unknown, type: ColumnType | undefined): Cell {
  if (value === null || (type !== "string" && (typeof value === "number" || typeof value === "boolean"))) return value;
  if (isRounded(value)) return `about ${JSON.stringify(value)}`;
  return shorten(typeof value === "string" ? value : JSON.stringify(value), TABLE_LIMITS.cell);
}
