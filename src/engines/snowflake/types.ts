import type { Types } from "../engine.ts";
import { profileCountsOf } from "../warehouse-sql.ts";

const DECLARED: Types["declared"] = [
  [/^BOOLEAN$/i, "boolean"],
  [/^DATE$/i, "date"],
  [/^TIMESTAMP/i, "timestamp"],
  [/^(?:NUMBER|INTEGER|FLOAT|DECFLOAT)\b/i, "number"],
  [/^VARCHAR$/i, "string"],
];

export const SNOWFLAKE_TYPES: Types = {
  declared: DECLARED,
  aggregable: (column) => column,
  fromUnixSeconds: (seconds) => `TO_TIMESTAMP_LTZ(${seconds})`,
  dayAfter: (date) => `${date} + 1`,
  json: {
    declared: /^(?:VARIANT|OBJECT)$/i,
    keys: (rows) =>
      `SELECT pair.key AS name, TYPEOF(pair.value) AS kind FROM ${rows}, LATERAL FLATTEN(INPUT => doc, MODE => 'OBJECT') AS pair`,
    kinds: { VARCHAR: "string", INTEGER: "number", DECIMAL: "number", DOUBLE: "number", BOOLEAN: "boolean" },
    value(column, key, type) {
      const value = `GET(${column}, '${key}')`;
      if (type === "boolean") return `AS_BOOLEAN(${value})`;
      return type === "number" ? `AS_DOUBLE(${value})` : `TO_VARCHAR(${value})`;
    },
  },
  asNumber: (value, type) => (type === "number" ? value : null),
  asText: (value, type) => (type === "string" ? `CAST(${value} AS VARCHAR)` : null),
  unenforced: null,
  profileCounts(column, declared) {
    const [, type] = DECLARED.find(([pattern]) => pattern.test(declared)) ?? [];
    return profileCountsOf(column, type, (pattern) => `REGEXP_LIKE(${column}, '${pattern}')`);
  },
};
