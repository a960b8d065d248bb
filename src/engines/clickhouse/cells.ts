import { DateTime } from "luxon";
import type { Cell, ColumnType } from "../../core/result-set.ts";
import { floatCell, integerCell } from "../cell-rows.ts";
import { plainType, WALL_ZONE } from "./types.ts";

interface Decoder {
  readonly type: ColumnType;
  decode(value: unknown): Cell;
}

/** For a value that is not null, in the JSON that the pinned settings give. Arrays, maps and tuples stay JSON. */
export function decoderOf(declared: string, timeZone: string): Decoder {
  const type = plainType(declared);
  if (type === "Bool") return { type: "boolean", decode: (value) => value === true };
  if (/^U?Int\d/.test(type)) return { type: "number", decode: (value) => integerCell(String(value)) };
  if (/^B?Float/.test(type))
    return { type: "number", decode: (value) => floatCell(Number(String(value).replace("inf", "Infinity"))) };
  if (type.startsWith("Decimal")) return { type: "number", decode: String };
  if (/^Date(?:32)?$/.test(type)) return { type: "date", decode: String };
  if (type.startsWith("DateTime")) {
    const zone = type.includes(WALL_ZONE) ? null : timeZone;
    return { type: "timestamp", decode: (value) => timestampText(String(value), zone) };
  }
  if (type.startsWith("FixedString")) return { type: "string", decode: (value) => withoutPadding(String(value)) };
  return { type: "string", decode: (value) => (typeof value === "string" ? value : JSON.stringify(value)) };
}

function timestampText(utc: string, zone: string | null): string {
  const [seconds, fraction] = [utc.slice(0, 19), utc.slice(19, -1).replace(/\.?0*$/, "")];
  if (zone === null) return seconds + fraction;
  const local = DateTime.fromISO(`${seconds}Z`, { zone }).toISO() ?? "";
  return local.slice(0, 19) + fraction + local.slice(23).replace("Z", "+00:00");
}

function withoutPadding(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\0") end--;
  return text.slice(0, end);
}
