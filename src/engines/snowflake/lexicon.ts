import { enquote, type Lexicon, matching, quotedBy, WORD } from "../token.ts";
import { unescaped } from "../warehouse-sql.ts";

const decode = (text: string) => unescaped(text.replace(/\\[^]|''/g, (pair) => (pair === "''" ? "\\'" : pair)));

export const SNOWFLAKE_LEXICON: Lexicon = {
  quotedNamesKeepCase: true,
  quotedNamesMayBeStrings: false,
  aliasesAreRows: false,
  rules: [
    // Whether comments nest, or a lone carriage return ends one, is not documented. Neither is left to chance.
    matching("invalid", /(?:--|\/\/)[^\n\r]*\r(?!\n|$)/y),
    matching("skipped", /[ \t\n\r\f]+|(?:--|\/\/)[^\n\r]*|\/\*(?:(?!\/\*)[^])*?\*\//y),
    matching("string", /\$\$[^]*?\$\$/y, (text) => text.slice(2, -2)),
    matching("invalid", /(?:\/\*|\$\$)[^]*/y),
    quotedBy("string", /x?'/iy, { backslashHidesQuote: true, decode }),
    quotedBy("quoted", /"/y),
    WORD,
    // A column by its position.
    matching("word", /\$\d+/y),
    matching("number", /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy),
    matching("parameter", /\?|\$\w+/y),
    matching("punctuation", /[()[\],;.]/y),
    matching("operator", /->>|->|=>|::|\|\||<=|>=|<>|!=|[-+*/%<>=:{}|^?$@]/y),
  ],
};

const RESERVED = new Set(
  `ACCOUNT ALL ALTER AND ANY AS ASOF BETWEEN BY CASE CAST CHECK COLUMN CONNECT CONNECTION CONSTRAINT CREATE CROSS CURRENT
  CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DATABASE DELETE DISTINCT DROP ELSE EXISTS FALSE FOLLOWING FOR
  FROM FULL GRANT GROUP GSCLUSTER HAVING ILIKE IN INCREMENT INNER INSERT INTERSECT INTO IS ISSUE JOIN LATERAL LEFT LIKE
  LOCALTIME LOCALTIMESTAMP MATCH_CONDITION MERGE MINUS NATURAL NOT NULL OF ON OR ORDER ORGANIZATION QUALIFY REGEXP REVOKE
  RIGHT RLIKE ROW ROWS SAMPLE SCHEMA SELECT SET SOME START TABLE TABLESAMPLE THEN TO TRIGGER TRUE TRY_CAST UNION UNIQUE
  UPDATE USING VALUES VIEW WHEN WHENEVER WHERE WINDOW WITH`.split(/\s+/),
);

export const referenceTo = (name: string): string =>
  /^[A-Z_][A-Z\d_$]*$/.test(name) && !RESERVED.has(name) ? name : enquote(name, '"');
