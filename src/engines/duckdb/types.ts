import type { Types } from "../engine.ts";
import { shapeCounts } from "../text-shapes.ts";

const NUMERIC_TYPE = /^(?:u?(?:tiny|small|big|huge)int|u?integer|bignum|float|double|decimal\(.*\))$/i;

export const DUCKDB_TYPES: Types = {
  declared: [
    [/\]$/, null],
    [/^boolean$/i, "boolean"],
    [/^date$/i, "date"],
    [/^timestamp/i, "timestamp"],
    [NUMERIC_TYPE, "number"],
    [/^(?:varchar|uuid|enum)\b/i, "string"],
  ],
  aggregable: (column) => column,
  fromUnixSeconds: (seconds) => `to_timestamp(${seconds})`,
  dayAfter: (date) => `${date} + 1`,
  json: {
    declared: /^json$/i,
    keys: (rows) =>
      `SELECT pair.key AS name, pair.type AS kind FROM ${rows}, json_each(CASE WHEN json_type(doc) = 'OBJECT' THEN doc END) AS pair`,
    kinds: { VARCHAR: "string", BIGINT: "number", UBIGINT: "number", DOUBLE: "number", BOOLEAN: "boolean" },
    value(column, key, type) {
      const text = `json_extract_string(${column}, '$.${key}')`;
      if (type === "boolean") return `${text} = 'true'`;
      const isNumber = `json_type(${column}, '$.${key}') IN ('BIGINT', 'UBIGINT', 'DOUBLE')`;
      return type === "number" ? `CASE WHEN ${isNumber} THEN CAST(${text} AS DOUBLE) END` : text;
    },
  },
  asNumber: (value, type) => (type === "number" ? value : null),
  asText: (value, type) => (type === "string" ? `CAST(${value} AS VARCHAR)` : null),
  unenforced: null,
  profileCounts(column, type) {
    const where = (condition: string) => `count(*) FILTER (WHERE ${condition})`;
    const distinct = `count(DISTINCT ${column})`;
    if (NUMERIC_TYPE.test(type)) return { distinct, zeros: where(`${column} = 0`), negatives: where(`${column} < 0`) };
    if (!/^varchar$/i.test(type)) return { distinct };
    return { distinct, ...shapeCounts(where, (pattern) => `regexp_matches(${column}, ${pattern})`) };
  },
};
