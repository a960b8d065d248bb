import type { Types } from "../engine.ts";

const fromUnixSeconds = (seconds: string) => `strftime('%Y-%m-%dT%H:%M:%SZ', ${seconds}, 'unixepoch')`;

/** Against a cast, SQLite reads a text as a number only if all of it is one. */
const spellsNumber = (value: string) => `CAST(${value} AS numeric) = ${value}`;

export const SQLITE_TYPES: Types = {
  declared: [
    [/^blob$|json/i, null],
    [/bool/i, "boolean"],
    [/datetime|timestamp/i, "timestamp"],
    [/date/i, "date"],
    [/int|real|floa|doub|num|dec|money/i, "number"],
    [/^/, "string"],
  ],
  aggregable: (column) => column,
  decimal: null,
  fromUnixSeconds,
  dayAfter: (date) => `date(${date}, '+1 day')`,
  json: {
    declared: /json/i,
    keys: (rows) =>
      `SELECT pair.key AS name, pair.type AS kind FROM ${rows}, json_each(CASE WHEN json_valid(doc) THEN doc END) AS pair`,
    kinds: { text: "string", integer: "number", real: "number", true: "boolean", false: "boolean" },
    value(column, key, type) {
      const value = `json_extract(${column}, '$.${key}')`;
      const fitting = type === "number" ? `CASE WHEN ${spellsNumber(value)} THEN CAST(${value} AS numeric) END` : value;
      return `CASE WHEN json_valid(${column}) THEN ${fitting} END`;
    },
  },
  // The plus keeps SQLite from comparing a text column's values as text.
  asNumber: (value) => `+${value}`,
  asText: (value) => value,
  unenforced: {
    numeric: /int|real|floa|doub/,
    tests: (value) => ({
      bits: `${value} IN (0, 1)`,
      numbers: `typeof(${value}) IN ('integer', 'real')`,
      numerals: `typeof(${value}) = 'text' AND ${spellsNumber(value)}`,
      blanks: `trim(${value}) = ''`,
      objects: `${value} GLOB '{*}'`,
      dates: `date(${value}) = ${value}`,
      timestamps: `${value} GLOB '????-??-??*' AND datetime(${value}) IS NOT NULL`,
    }),
    anyNumber: (value) => `CASE WHEN ${spellsNumber(value)} THEN CAST(${value} AS numeric) END`,
    anyTime(value, type) {
      const iso = `WHEN ${value} GLOB '????-??-??*' AND datetime(${value}) IS NOT NULL THEN ${value}`;
      if (type === "date") return `CASE ${iso} END`;
      const milliseconds = `WHEN +${value} BETWEEN 3e11 AND 4e12 THEN ${fromUnixSeconds(`${value} / 1000`)}`;
      return `CASE ${iso} ${milliseconds} WHEN +${value} BETWEEN 3e8 AND 4e9 THEN ${fromUnixSeconds(value)} END`;
    },
    misfits: {
      string: null,
      number: (sql) => `TYPEOF(${sql}) IN ('text', 'blob')`,
      boolean: (sql) => `${sql} NOT IN (0, 1)`,
      date: (sql) => `DATE(${sql}) IS NOT SUBSTR(${sql}, 1, 10)`,
      timestamp: (sql) => `${sql} IS NOT NULL AND (DATETIME(${sql}) IS NULL OR ${sql} NOT GLOB '????-??-??*')`,
    },
  },
  // Any column can hold any kind of value, so each count asks the value and not the declared type.
  profileCounts(column) {
    const numbers = (condition: string) =>
      `count(*) FILTER (WHERE typeof(${column}) IN ('integer', 'real') AND ${condition})`;
    const texts = (condition: string) => `count(*) FILTER (WHERE typeof(${column}) = 'text' AND ${condition})`;
    const is = (pattern: string) => `${column} GLOB '${pattern}'`;
    const not = (pattern: string) => `${column} NOT GLOB '${pattern}'`;
    const date = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*";
    const number = [is("[-0-9]*"), is("*[0-9]"), not("?*[^0-9.]*"), not("*.*.*")].join(" AND ");
    const phone = [is("[+(0-9]*[0-9]"), not("?*[^-0-9 ().]*"), `length(${column}) BETWEEN 7 AND 24`, not(date)];
    return {
      distinct: `count(DISTINCT ${column})`,
      zeros: numbers(`${column} = 0`),
      negatives: numbers(`${column} < 0`),
      empty: texts(`trim(${column}) = ''`),
      like_email: texts([is("?*@?*.?*"), not("* *"), not("*@*@*")].join(" AND ")),
      like_phone: texts(`${phone.join(" AND ")} AND NOT (${number})`),
      like_number: texts(number),
      like_date: texts(is(date)),
    };
  },
};
