import type { FieldPacket } from "mysql2";
import mysql from "mysql2";
import { DateTime } from "luxon";
import type { Cell, ColumnType, ResultSet } from "../../core/result-set.ts";

/** Each value as the server sent it. */
export type RawRow = readonly (Buffer | null)[];

/** A statement that gives no rows is answered with a summary instead. */
export const isRow = (answer: unknown): answer is RawRow => Array.isArray(answer);

interface Decoder {
  readonly type: ColumnType;
  decode(bytes: Buffer, timeZone: string): Cell;
}

const BINARY_CHARSET = 63;

const integer = (digits: string) => (Number.isSafeInteger(Number(digits)) ? Number(digits) : digits);

/** The zero date, or one with a zero for its month or day, is no date. */
function wallTime(bytes: Buffer): string | null {
  const text = bytes.toString();
  if (/^\d{4}-(?:00|\d\d-00)/.test(text)) return null;
  return text.replace(" ", "T").replace(/\.0+$|(\.\d*[1-9])0+$/, "$1");
}

/** The session is in UTC. Only whole seconds go through the conversion, which would lose microseconds. */
function instant(bytes: Buffer, zone: string): string | null {
  const utc = wallTime(bytes);
  if (utc === null) return null;
  const local = DateTime.fromISO(`${utc.slice(0, 19)}Z`, { zone });
  return `${local.toISO({ includeOffset: false })?.slice(0, 19)}${utc.slice(19)}${local.zone.formatOffset(local.toMillis(), "short")}`;
}

const TEXT: Decoder = { type: "string", decode: (bytes) => bytes.toString() };
const BYTES: Decoder = { type: "string", decode: (bytes) => `\\x${bytes.toString("hex")}` };
const INTEGER: Decoder = { type: "number", decode: (bytes) => integer(bytes.toString()) };
const FLOAT: Decoder = { type: "number", decode: (bytes) => Number(bytes.toString()) || 0 };
// ZEROFILL pads it.
const DECIMAL: Decoder = { type: "number", decode: (bytes) => bytes.toString().replace(/^0+(?=\d)/, "") };

const { Types } = mysql;

/** BOOLEAN is only a name for TINYINT(1), which may hold 2, so it stays a number. */
const DECODERS = new Map<number | undefined, Decoder>([
  ...[Types.TINY, Types.SHORT, Types.INT24, Types.LONG, Types.LONGLONG, Types.YEAR].map(
    (type) => [type, INTEGER] as const,
  ),
  [Types.FLOAT, FLOAT],
  [Types.DOUBLE, FLOAT],
  [Types.NEWDECIMAL, DECIMAL],
  [Types.BIT, { type: "number", decode: (bytes) => integer(BigInt(`0x0${bytes.toString("hex")}`).toString()) }],
  [Types.DATE, { type: "date", decode: wallTime }],
  [Types.DATETIME, { type: "timestamp", decode: wallTime }],
  [Types.TIMESTAMP, { type: "timestamp", decode: instant }],
  [Types.TIME, TEXT],
  [Types.JSON, TEXT],
]);

export function toResultSet(fields: readonly FieldPacket[], rows: readonly RawRow[], timeZone: string): ResultSet {
  const decoders = fields.map(
    ({ columnType, characterSet }) => DECODERS.get(columnType) ?? (characterSet === BINARY_CHARSET ? BYTES : TEXT),
  );
  return {
    columns: fields.map(({ name }) => name),
    types: decoders.map(({ type }) => type),
    rows: rows.map((row) => row.map((bytes, at) => bytes && (decoders[at] ?? TEXT).decode(bytes, timeZone))),
  };
}
