import type { Types } from "../engine.ts";
import { profileCountsOf } from "../warehouse-sql.ts";

const DECLARED: Types["declared"] = [
  [/^BOOL$/i, "boolean"],
  [/^DATE$/i, "date"],
  [/^(?:TIMESTAMP|DATETIME)$/i, "timestamp"],
  [/^(?:INT64|FLOAT64|NUMERIC|BIGNUMERIC)$/i, "number"],
  [/^STRING$/i, "string"],
];

export const BIGQUERY_TYPES: Types = {
  declared: DECLARED,
  decimal: "NUMERIC",
  aggregable: (column) => column,
  fromUnixSeconds: (seconds) => `TIMESTAMP_SECONDS(${seconds})`,
  dayAfter: (date) => `${date} + 1`,
  json: {
    declared: /^JSON$/i,
    keys: (rows) => `SELECT name, JSON_TYPE(doc[name]) AS kind FROM ${rows}, UNNEST(JSON_KEYS(doc, 1)) AS name`,
    kinds: { string: "string", number: "number", boolean: "boolean" },
    value(column, key, type) {
      const text = `JSON_VALUE(${column}, '$.${key}')`;
      if (type === "boolean") return `${text} = 'true'`;
      return type === "number" ? `SAFE_CAST(${text} AS NUMERIC)` : text;
    },
  },
  asNumber: (value, type) => (type === "number" ? value : null),
  asText: (value, type) => (type === "string" ? `CAST(${value} AS STRING)` : null),
  unenforced: null,
  profileCounts(column, declared) {
    const [, type] = DECLARED.find(([pattern]) => pattern.test(declared)) ?? [];
    return profileCountsOf(column, type, (pattern) => `REGEXP_CONTAINS(${column}, '^${pattern}$')`);
  },
};
