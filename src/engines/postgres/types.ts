import type { Types } from "../engine.ts";

const NUMERIC_TYPE = /^(?:smallint|integer|bigint|real|double precision|numeric(?:\(.*\))?|money)$/;
const TEXT_TYPE = /^(?:text|citext|name|bpchar|character(?: varying)?(?:\(\d+\))?)$/;

export const POSTGRES_TYPES: Types = {
  declared: [
    [/\[\]$/, null],
    [/^boolean$/, "boolean"],
    [/^date$/, "date"],
    [/^timestamp/, "timestamp"],
    [/^(?:smallint|integer|bigint|numeric|real|double precision)\b/, "number"],
    [/^(?:text|character|uuid|(?:\w+\.)?citext)\b/, "string"],
    [/^money$/, "number"],
  ],
  // There is no average of money.
  aggregable: (column, declared) => (declared === "money" ? `CAST(${column} AS numeric)` : column),
  fromUnixSeconds: (seconds) => `to_timestamp(${seconds})`,
  dayAfter: (date) => `${date} + 1`,
  json: {
    declared: /^jsonb?$/,
    keys: (rows) =>
      `SELECT pair.key AS name, jsonb_typeof(pair.value) AS kind FROM ${rows}, jsonb_each(CASE WHEN jsonb_typeof(CAST(doc AS jsonb)) = 'object' THEN CAST(doc AS jsonb) END) AS pair`,
    kinds: { string: "string", number: "number", boolean: "boolean" },
    value(column, key, type) {
      const text = `${column} ->> '${key}'`;
      if (type === "boolean") return `(${text}) = 'true'`;
      const isNumber = `jsonb_typeof(CAST(${column} -> '${key}' AS jsonb)) = 'number'`;
      return type === "number" ? `CASE WHEN ${isNumber} THEN CAST(${text} AS numeric) END` : text;
    },
  },
  asNumber: (value, type) => (type === "number" ? `CAST(${value} AS numeric)` : null),
  asText: (value, type) => (type === "string" ? `CAST(${value} AS text)` : null),
  unenforced: null,
  profileCounts(column, type) {
    const where = (condition: string) => `count(*) FILTER (WHERE ${condition})`;
    if (NUMERIC_TYPE.test(type)) {
      return {
        distinct: `count(DISTINCT ${column})`,
        zeros: where(`${column} = '0'`),
        negatives: where(`${column} < '0'`),
      };
    }
    // Some types, such as json and point, have no equality, and some collations have no regular expressions.
    const text = `${column}::text COLLATE "C"`;
    const distinct = `count(DISTINCT ${text})`;
    if (!TEXT_TYPE.test(type)) return { distinct };
    const date = "'^[0-9]{4}-[0-9]{2}-[0-9]{2}'";
    const number = "'^-?[0-9]+([.][0-9]+)?$'";
    return {
      distinct,
      empty: where(`btrim(${text}) = ''`),
      like_email: where(`${text} ~ '^[^@ ]+@[^@ ]+[.][^@ ]+$'`),
      like_phone: where(`${text} ~ '^[+(0-9][-0-9 ().]{5,22}[0-9]$' AND ${text} !~ ${date} AND ${text} !~ ${number}`),
      like_number: where(`${text} ~ ${number}`),
      like_date: where(`${text} ~ ${date}`),
    };
  },
};
