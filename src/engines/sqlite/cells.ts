import type { ColumnDefinition } from "better-sqlite3";
import type { Cell, ColumnType, ResultSet } from "../../core/result-set.ts";

/** A value as SQLite holds it, with safe integers on. */
export type Stored = string | number | bigint | Buffer | null;

const DATE = /^\d{4}-\d\d-\d\d$/;
const DATE_OR_TIMESTAMP =
  /^\d{4}-\d\d-\d\d(?:[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?$/;

/** For a column with no values to go by. */
const DECLARED_TYPES: readonly (readonly [RegExp, ColumnType])[] = [
  [/bool/i, "boolean"],
  [/datetime|timestamp/i, "timestamp"],
  [/date/i, "date"],
  [/int|real|floa|doub|num|dec|money/i, "number"],
];

/** The bytes of a value's text, without making that text for a large one. */
export function sizeOf(value: Stored): number {
  return Buffer.isBuffer(value) ? 2 + value.length * 2 : Buffer.byteLength(String(value ?? ""));
}

type Kind = "bit" | "number" | "date" | "timestamp" | "text";

/** Sees every row of a result first, because a declared type binds nothing in SQLite and the values have the last word. */
export function createDecoder(columns: readonly ColumnDefinition[]) {
  const seen = columns.map(() => new Set<Kind>());
  return {
    see(row: readonly Stored[]): void {
      for (const [at, value] of row.entries()) if (value !== null) seen[at]?.add(kindOf(value));
    },
    toResultSet(rows: readonly (readonly Stored[])[]): ResultSet {
      const types = seen.map((kinds, at) => inferType(columns[at]?.type ?? "", [...kinds]));
      return {
        columns: columns.map((column) => column.name),
        types,
        rows: rows.map((row) => row.map((value, at) => toCell(value, types[at]))),
      };
    },
  };
}

function kindOf(value: Stored): Kind {
  if (value === 0n || value === 1n) return "bit";
  if (typeof value === "number" || typeof value === "bigint") return "number";
  if (!isDateOrTimestamp(value)) return "text";
  return DATE.test(value) ? "date" : "timestamp";
}

function inferType(declaration: string, kinds: readonly Kind[]): ColumnType {
  const declared = DECLARED_TYPES.find(([pattern]) => pattern.test(declaration))?.[1] ?? "string";
  const areAll = (...allowed: Kind[]) => kinds.every((kind) => allowed.includes(kind));
  if (kinds.length === 0) return declared;
  if (declared === "boolean" && areAll("bit")) return "boolean";
  if (areAll("bit", "number")) return "number";
  if (areAll("date")) return "date";
  return areAll("date", "timestamp") ? "timestamp" : "string";
}

function isDateOrTimestamp(value: Stored): value is string {
  if (typeof value !== "string" || !DATE_OR_TIMESTAMP.test(value)) return false;
  // Date rolls 30 February over into March.
  return new Date(value.slice(0, 10)).getUTCDate() === Number(value.slice(8, 10));
}

function toCell(value: Stored, type: ColumnType | undefined): Cell {
  if (value === null || typeof value === "string") return value;
  if (Buffer.isBuffer(value)) return `\\x${value.toString("hex")}`;
  if (type === "boolean") return value === 1n;
  const isExact = typeof value === "bigint" ? Number.isSafeInteger(Number(value)) : Number.isFinite(value);
  return type === "number" && isExact ? Number(value) : String(value);
}
