import type { Spelling } from "../engine.ts";
import { enquote } from "../token.ts";

const NUMERIC_TYPE = /^(?:smallint|integer|bigint|real|double precision|numeric(?:\(.*\))?|money)$/;
const TEXT_TYPE = /^(?:text|citext|name|bpchar|character(?: varying)?(?:\(\d+\))?)$/;

export const POSTGRES_SPELLING: Spelling = {
  // The E form means the same whatever standard_conforming_strings is, wherever the statement is pasted.
  text: (value) => (value.includes("\\") ? `E${enquote(value.replaceAll("\\", "\\\\"), "'")}` : enquote(value, "'")),
  nonFinite: (value) => `'${value}'::float8`,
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
