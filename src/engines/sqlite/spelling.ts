import type { Spelling } from "../engine.ts";
import { enquote } from "../token.ts";

export const SQLITE_SPELLING: Spelling = {
  text: (value) => enquote(value, "'"),
  nonFinite: (value) => (Number.isNaN(value) ? "NULL" : value > 0 ? "9e999" : "(-9e999)"),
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
