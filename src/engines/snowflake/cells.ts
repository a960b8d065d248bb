import type { Cell, ColumnType, ResultSet } from "../../core/result-set.ts";
import { DAY_MS } from "../../core/wall-time.ts";
import { floatCell, integerCell, timestampCell } from "../warehouse-cells.ts";

interface Column {
  readonly name: string;
  readonly type: string;
  readonly scale?: number | null | undefined;
}

/** An offset is sent as its minutes plus a day's, so that it is never negative. */
const OFFSET_BIAS = 1_440;

function nanosecondsIn(text: string): bigint {
  const [, seconds = "", fraction = ""] = /^(-?\d+)(?:\.(\d{1,9}))?(?: \d+)?$/.exec(text) ?? [];
  if (!seconds) throw new Error("Snowflake sent a time in a form that it does not document.");
  return BigInt(seconds + fraction.padEnd(9, "0"));
}

const asIs = (text: string) => text;

function decoderOf({ type, scale }: Column, timeZone: string): readonly [ColumnType, (text: string) => Cell] {
  switch (type.toLowerCase()) {
    case "fixed":
      return ["number", scale ? asIs : integerCell];
    case "decfloat":
      return ["number", asIs];
    case "real":
      return ["number", floatCell];
    case "boolean":
      return ["boolean", (text) => /^(?:true|1)$/i.test(text)];
    case "date":
      return ["date", (days) => new Date(Number(days) * DAY_MS).toISOString().slice(0, -14)];
    case "time":
      return ["string", (text) => timestampCell(nanosecondsIn(text), null).slice(11)];
    case "timestamp_ntz":
      return ["timestamp", (text) => timestampCell(nanosecondsIn(text), null)];
    case "timestamp_ltz":
      return ["timestamp", (text) => timestampCell(nanosecondsIn(text), timeZone)];
    case "timestamp_tz":
      return ["timestamp", (text) => timestampCell(nanosecondsIn(text), Number(text.split(" ")[1]) - OFFSET_BIAS)];
    default:
      return ["string", asIs];
  }
}

export function toResultSet(
  columns: readonly Column[],
  rows: readonly (readonly (string | null)[])[],
  timeZone: string,
): ResultSet {
  const decoders = columns.map((column) => decoderOf(column, timeZone));
  return {
    columns: columns.map(({ name }) => name),
    types: decoders.map(([type]) => type),
    rows: rows.map((row) => decoders.map(([, decode], at) => (typeof row[at] === "string" ? decode(row[at]) : null))),
  };
}
