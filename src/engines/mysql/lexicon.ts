import { foldCase, type Lexicon, matching, quotedBy } from "../token.ts";

const ESCAPES: Readonly<Record<string, string>> = {
  0: "\0",
  b: "\b",
  n: "\n",
  r: "\r",
  t: "\t",
  Z: "\x1a",
  "%": "\\%",
  _: "\\_",
};

const text = (opening: RegExp, quote: string) =>
  quotedBy("string", opening, {
    backslashHidesQuote: true,
    decode: (inside) =>
      inside.replace(new RegExp(String.raw`\\[^]|${quote}{2}`, "g"), (pair) => ESCAPES[pair.slice(1)] ?? pair.slice(1)),
  });

/** As the session reads it, whose mode has neither ANSI_QUOTES nor NO_BACKSLASH_ESCAPES. */
export const MYSQL_LEXICON: Lexicon = {
  quotedNamesKeepCase: false,
  quotedNamesMayBeStrings: false,
  aliasesAreRows: false,
  rules: [
    // The server runs what these hold, so they are never taken for comments.
    matching("invalid", /\/\*(?:M?!|\+)[^]*?(?:\*\/|$)/y),
    // Two dashes open a comment only before a space or a control character: `1--1` is 2.
    matching("skipped", /[ \t\n\r\f\v]+|(?:#|--(?![!-~\u0080-\uffff]))[^\n]*|\/\*[^]*?\*\//y),
    matching("invalid", /\/\*[^]*/y),
    matching("string", /x'[\da-f]*'|b'[01]*'/iy, (literal) => literal.slice(2, -1)),
    text(/n?'/iy, "'"),
    text(/"/y, '"'),
    quotedBy("quoted", /`/y),
    matching("number", /(?:\d+\.\d*|(?<![\w$`\u0080-\uffff])\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+/iy),
    matching("number", /(?:0x[\da-fA-F]+|0b[01]+|\d+)(?![\w$\u0080-\uffff])/y),
    // A name may start with a digit.
    matching("word", /[\w\u0080-\uffff][\w$\u0080-\uffff]*/y, foldCase),
    matching("parameter", /\?|@@?[\w$.]*/y),
    matching("punctuation", /[(),;.]/y),
    matching("operator", /<=>|->>|->|\|\||&&|:=|<<|>>|<=|>=|<>|!=|[-+*/%<>=&|~^!]/y),
  ],
};
