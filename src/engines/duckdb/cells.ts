import type { DuckDBType, DuckDBValue } from "@duckdb/node-api";
import { IANAZone } from "luxon";
import type { Cell, ColumnType } from "../../core/result-set.ts";
import { floatCell, integerCell } from "../cell-rows.ts";
import { duckdb } from "./library.ts";

const { DuckDBBlobValue, DuckDBDateValue, DuckDBTimestampTZValue, DuckDBTimestampValue, DuckDBTypeId } = duckdb;

interface Decoder {
  readonly type: ColumnType;
  decode(value: DuckDBValue): Cell;
}

// Instants inside lists and structs would otherwise be printed in the zone of the process.
DuckDBTimestampTZValue.timezoneOffsetInMinutes = 0;

/** Lists, structs, intervals and the rest stay as DuckDB's text. */
export function decoderOf({ typeId }: DuckDBType, timeZone: string): Decoder {
  const name = DuckDBTypeId[typeId];
  if (/^(?:U?(?:TINY|SMALL|BIG|HUGE)INT|U?INTEGER|BIGNUM)$/.test(name))
    return { type: "number", decode: (value) => integerCell(String(value)) };
  if (name === "BOOLEAN") return { type: "boolean", decode: (value) => value === true };
  if (name === "DECIMAL") return { type: "number", decode: String };
  if (name === "DOUBLE") return { type: "number", decode: (value) => floatCell(Number(value)) };
  if (name === "FLOAT") return { type: "number", decode: (value) => floatCell(shortest(Number(value))) };
  if (name === "DATE") return { type: "date", decode: dateText };
  if (name.startsWith("TIMESTAMP")) return { type: "timestamp", decode: (value) => timestampText(value, timeZone) };
  return { type: "string", decode: otherText };
}

/** The fewest digits that name the same 4-byte float: 1.1, where widening gives 1.100000023841858. */
function shortest(float: number): number {
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(float.toPrecision(digits));
    if (Math.fround(short) === float) return short;
  }
  return Number(float.toPrecision(9));
}

function dateText(value: DuckDBValue): string {
  if (value instanceof DuckDBDateValue && !value.isFinite) return value.days > 0 ? "infinity" : "-infinity";
  return String(value);
}

function timestampText(value: DuckDBValue, timeZone: string): string {
  if (!(value instanceof DuckDBTimestampTZValue) || !value.isFinite)
    return String(value)
      .replace(/ (?=\d\d:)/, "T")
      .replace(/\+00$/, "+00:00");
  const zone = IANAZone.create(timeZone);
  const milliseconds = Number((value.micros - (((value.micros % 1000n) + 1000n) % 1000n)) / 1000n);
  const minutes = Math.trunc(zone.offset(milliseconds));
  const wall = new DuckDBTimestampValue(value.micros + BigInt(minutes) * 60_000_000n);
  return timestampText(wall, timeZone) + zone.formatOffset(milliseconds, "short");
}

function otherText(value: DuckDBValue): string {
  return value instanceof DuckDBBlobValue ? `\\x${Buffer.from(value.bytes).toString("hex")}` : String(value);
}
