import type { Types } from "../engine.ts";
import { shapeCounts } from "../text-shapes.ts";

/** ClickHouse has no time without a zone. The planner keeps a clock's reading in this alias of UTC, which marks it so. */
export const WALL_ZONE = "Etc/Zulu";

const WRAPPERS = String.raw`^(?:(?:LowCardinality|Nullable)\(|SimpleAggregateFunction\(\w+, )*`;
const startsAs = (pattern: string) => new RegExp(`${WRAPPERS}(?:${pattern})\\b`, "i");

/** `Date` for `LowCardinality(Nullable(Date))`. */
export function plainType(type: string): string {
  const wrappers = new RegExp(WRAPPERS, "i").exec(type)?.[0] ?? "";
  return type.slice(wrappers.length, type.length - (wrappers.split("(").length - 1));
}

const NUMERIC_TYPE = startsAs(String.raw`U?Int\d+|B?Float\d+|Decimal`);

export const CLICKHOUSE_TYPES: Types = {
  declared: [
    [startsAs("Bool"), "boolean"],
    [startsAs("Date|Date32"), "date"],
    [startsAs("DateTime|DateTime64"), "timestamp"],
    [NUMERIC_TYPE, "number"],
    [startsAs(String.raw`String|FixedString|UUID|Enum\d+|IPv[46]`), "string"],
  ],
  aggregable: (column) => column,
  fromUnixSeconds: (seconds) => `toDateTime64(${seconds}, 0)`,
  dayAfter: (date) => `addDays(${date}, 1)`,
  json: {
    declared: startsAs("JSON"),
    keys: (rows) =>
      `SELECT pair.1 AS name, pair.2 AS kind FROM ${rows} ARRAY JOIN JSONAllPathsWithTypes(assumeNotNull(doc)) AS pair`,
    kinds: { String: "string", Int64: "number", UInt64: "number", Float64: "number", Bool: "boolean" },
    value(column, key, type) {
      const stored = type === "number" ? "Float64" : type === "boolean" ? "Bool" : "String";
      return `accurateCastOrNull(getSubcolumn(${column}, '${key}'), '${stored}')`;
    },
  },
  asNumber: (value, type) => (type === "number" ? value : null),
  asText: (value, type) => (type === "string" ? `toString(${value})` : null),
  unenforced: null,
  profileCounts(column, type) {
    const where = (condition: string) => `countIf(${condition})`;
    const distinct = `uniqExact(toString(${column}))`;
    if (NUMERIC_TYPE.test(type)) return { distinct, zeros: where(`${column} = 0`), negatives: where(`${column} < 0`) };
    if (!startsAs("String").test(type)) return { distinct };
    return { distinct, ...shapeCounts(where, (pattern) => `match(${column}, ${pattern})`) };
  },
};
