import type { Types } from "../engine.ts";

const NUMERIC_TYPE = /^(?:(?:tiny|small|medium|big)?int|decimal|float|double|year)\b/;
const TEXT_TYPE = /^(?:(?:var)?char|(?:tiny|medium|long)?text|enum|uuid)\b/;

const asText = (value: string) => `CONVERT(${value} USING utf8mb4) COLLATE utf8mb4_bin`;

export const MYSQL_TYPES: Types = {
  declared: [
    [/^(?:tinyint|bit)\(1\)/, "boolean"],
    [/^date$/, "date"],
    [/^(?:datetime|timestamp)\b/, "timestamp"],
    [NUMERIC_TYPE, "number"],
    [TEXT_TYPE, "string"],
  ],
  aggregable: (column) => column,
  fromUnixSeconds: (seconds) => `FROM_UNIXTIME(${seconds})`,
  dayAfter: (date) => `ADDDATE(${date}, 1)`,
  json: {
    declared: /^json$/,
    keys: (rows) =>
      `SELECT pair.name AS name, JSON_TYPE(JSON_EXTRACT(doc, CONCAT('$.', JSON_QUOTE(pair.name)))) AS kind FROM ${rows}, JSON_TABLE(JSON_KEYS(doc), '$[*]' COLUMNS (name varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin PATH '$')) AS pair`,
    kinds: { STRING: "string", INTEGER: "number", DOUBLE: "number", DECIMAL: "number", BOOLEAN: "boolean" },
    value(column, key, type) {
      const found = `JSON_EXTRACT(${column}, '$."${key}"')`;
      const text = `JSON_UNQUOTE(${found})`;
      if (type !== "number") {
        return `CASE WHEN JSON_TYPE(${found}) <> 'NULL' THEN ${text}${type === "boolean" ? " = 'true'" : ""} END`;
      }
      const isNumber = `JSON_TYPE(${found}) IN ('INTEGER', 'UNSIGNED INTEGER', 'DOUBLE', 'DECIMAL')`;
      return `CASE WHEN ${isNumber} THEN CAST(${text} AS DECIMAL(38, 9)) END`;
    },
  },
  asNumber: (value, type) => (type === "number" ? value : null),
  asText: (value, type) => (type === "string" ? asText(value) : null),
  unenforced: null,
  profileCounts(column, type) {
    const where = (condition: string) => `count(CASE WHEN ${condition} THEN 1 END)`;
    const distinct = `count(DISTINCT ${column})`;
    if (NUMERIC_TYPE.test(type)) return { distinct, zeros: where(`${column} = 0`), negatives: where(`${column} < 0`) };
    if (!TEXT_TYPE.test(type)) return { distinct };
    const like = (pattern: string) => `${asText(column)} REGEXP '${pattern}'`;
    const [date, number] = [like("^[0-9]{4}-[0-9]{2}-[0-9]{2}"), like("^-?[0-9]+([.][0-9]+)?$")];
    return {
      distinct,
      empty: where(`TRIM(${column}) = ''`),
      like_email: where(like("^[^@ ]+@[^@ ]+[.][^@ ]+$")),
      like_phone: where(`${like("^[+(0-9][-0-9 ().]{5,22}[0-9]$")} AND NOT (${date}) AND NOT (${number})`),
      like_number: where(number),
      like_date: where(date),
    };
  },
};
