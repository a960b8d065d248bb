import pg from "pg";
import type { Cell, ColumnType, ResultSet } from "../../core/result-set.ts";

export type RawRow = readonly (string | null)[];

/** A result in the server's own text, under the settings that the transaction pinned. */
export interface RawResult {
  readonly fields: readonly pg.FieldDef[];
  readonly rows: readonly RawRow[];
  readonly moneyScale: number;
}

interface Decoder {
  readonly type: ColumnType;
  /** Where the type also has values that its column type cannot hold: infinity, years BC, offsets with seconds. */
  readonly ordinary?: RegExp;
  decode(text: string, moneyScale: number): Cell;
}

const TEXT: Decoder = { type: "string", decode: (text) => text };
const INTEGER: Decoder = {
  type: "number",
  decode: (text) => (Number.isSafeInteger(Number(text)) ? Number(text) : text),
};
const FLOAT: Decoder = { type: "number", decode: (text) => (Number.isFinite(Number(text)) ? Number(text) || 0 : text) };
const TIMESTAMP: Decoder = {
  type: "timestamp",
  ordinary: /^\d{4}-\d\d-\d\d [\d:.]+(?:[+-]\d\d(?::\d\d)?)?$/,
  decode: (text) => text.replace(" ", "T").replace(/[+-]\d\d$/, "$&:00"),
};

const { builtins } = pg.types;

/** The server reports a domain as its base type. Arrays, JSON, intervals, enums and the rest stay as its text. */
const DECODERS = new Map<number, Decoder>([
  [builtins.BOOL, { type: "boolean", decode: (text) => text === "t" }],
  [builtins.INT2, INTEGER],
  [builtins.INT4, INTEGER],
  [builtins.INT8, INTEGER],
  [builtins.OID, INTEGER],
  [builtins.FLOAT4, FLOAT],
  [builtins.FLOAT8, FLOAT],
  [builtins.NUMERIC, { ...TEXT, type: "number" }],
  [builtins.MONEY, { type: "number", decode: decodeMoney }],
  [builtins.BPCHAR, { type: "string", decode: withoutPadding }],
  [builtins.DATE, { ...TEXT, type: "date", ordinary: /^\d{4}-\d\d-\d\d$/ }],
  [builtins.TIMESTAMP, TIMESTAMP],
  [builtins.TIMESTAMPTZ, TIMESTAMP],
]);

export function toResultSet({ fields, rows, moneyScale }: RawResult): ResultSet {
  const decoders = fields.map((field) => DECODERS.get(field.dataTypeID) ?? TEXT);
  const isOdd = (text: string | null | undefined, { ordinary }: Decoder) =>
    ordinary !== undefined && Boolean(text) && !ordinary.test(text ?? "");
  const toCell = (text: string | null, at: number): Cell => {
    const decoder = decoders[at] ?? TEXT;
    return text === null || isOdd(text, decoder) ? text : decoder.decode(text, moneyScale);
  };
  return {
    columns: fields.map((field) => field.name),
    types: decoders.map((decoder, at) =>
      decoder.ordinary && rows.some((row) => isOdd(row[at], decoder)) ? "string" : decoder.type,
    ),
    rows: rows.map((row) => row.map(toCell)),
  };
}

// Symbols and separators follow the server's locale, but the digits are always the amount in its smallest unit.
function decodeMoney(text: string, scale: number): string {
  const digits = text.replace(/\D/g, "").padStart(scale + 1, "0");
  const sign = /[-−(]/.test(text) ? "-" : "";
  return sign + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
}

/** The spaces that pad a char(n) are no part of its value: PostgreSQL ignores them too. */
function withoutPadding(text: string): string {
  let end = text.length;
  while (text[end - 1] === " ") end--;
  return text.slice(0, end);
}
