import { type Lexicon, matching, NUMBER, quotedBy, WORD } from "../token.ts";

export const SQLITE_LEXICON: Lexicon = {
  quotedNamesKeepCase: false,
  quotedNamesMayBeStrings: true,
  aliasesAreRows: false,
  rules: [
    // SQLite takes a byte order mark for a space, and lets the end of the text close a comment.
    matching("skipped", /[ \t\n\r\f][ \t\n\r\f\v]*|\ufeff|--[^\n]*|\/\*[^]*?(?:\*\/|$)/y),
    quotedBy("string", /x?'/iy),
    quotedBy("quoted", /["`]/y),
    matching("quoted", /\[[^\]]*\]/y, (text) => text.slice(1, -1)),
    matching("invalid", /\[[^]*/y),
    WORD,
    NUMBER,
    matching("parameter", /\?\d*|[:@$#][\w$\u0080-\uffff]+/y),
    matching("punctuation", /[(),;.]/y),
    matching("operator", /->>|->|\|\||<<|>>|<=|>=|<>|==|!=|[-+*/%<>=&|~]/y),
  ],
};
