import { z } from "zod";
import type { Cell, ColumnType, ResultSet } from "../../core/result-set.ts";
import { floatCell, integerCell, timestampCell } from "../warehouse-cells.ts";

export const FIELD = z.object({
  name: z.string(),
  type: z.string(),
  mode: z.string().optional(),
  description: z.string().optional(),
  get fields() {
    return z.array(FIELD).optional();
  },
});
export const ROW = z.object({ f: z.array(z.object({ v: z.unknown() })) });
const ITEMS = ROW.shape.f;

type Field = z.infer<typeof FIELD>;

/** The API still uses the names of BigQuery's first dialect. */
const RENAMED: Readonly<Record<string, string>> = { INTEGER: "INT64", FLOAT: "FLOAT64", BOOLEAN: "BOOL" };

/** As a statement would spell it. */
export function typeOf({ type, mode, fields }: Field): string {
  const members = fields?.map((field) => `${field.name} ${typeOf(field)}`).join(", ");
  const one = members ? `STRUCT<${members}>` : (RENAMED[type] ?? type);
  return mode === "REPEATED" ? `ARRAY<${one}>` : one;
}

const asIs = (text: string) => text;

const DECODERS: Readonly<Record<string, readonly [ColumnType, (text: string, timeZone: string) => Cell]>> = {
  INT64: ["number", integerCell],
  FLOAT64: ["number", floatCell],
  NUMERIC: ["number", asIs],
  BIGNUMERIC: ["number", asIs],
  BOOL: ["boolean", (text) => text === "true"],
  DATE: ["date", asIs],
  DATETIME: ["timestamp", (text) => text.replace(/(\.\d*[1-9])0+$|\.0+$/, "$1")],
  TIMESTAMP: ["timestamp", (microseconds, timeZone) => timestampCell(BigInt(microseconds) * 1_000n, timeZone)],
};

export function toResultSet(
  fields: readonly Field[],
  rows: readonly z.infer<typeof ROW>[],
  timeZone: string,
): ResultSet {
  function decoderOf(field: Field): (value: unknown) => unknown {
    const [, decode = asIs] = DECODERS[typeOf(field)] ?? [];
    const item = field.mode === "REPEATED" ? decoderOf({ ...field, mode: "NULLABLE" }) : null;
    const members = field.fields?.map((member) => [member.name, decoderOf(member)] as const) ?? [];
    return (value) => {
      if (value === null || value === undefined) return null;
      if (typeof value === "string") return decode(value, timeZone);
      if (item) return ITEMS.parse(value).map(({ v }) => item(v));
      const { f } = ROW.parse(value);
      return Object.fromEntries(members.map(([name, member], at) => [name, member(f[at]?.v)]));
    };
  }
  const decoders = fields.map(decoderOf);
  return {
    columns: fields.map(({ name }) => name),
    types: fields.map((field) => DECODERS[typeOf(field)]?.[0] ?? "string"),
    rows: rows.map(({ f }) => decoders.map((decode, at) => toCell(decode(f[at]?.v)))),
  };
}

/** Arrays and structs become JSON. */
function toCell(value: unknown): Cell {
  const isPlain =
    value === null || typeof value === "string" || typeof value === "number" || typeof value === "boolean";
  return isPlain ? value : JSON.stringify(value);
}
