import { type LexicalRule, type Lexicon, matching, NUMBER, quotedBy, WORD } from "../token.ts";

const CONTROL_ESCAPES: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

function character(digits: string, radix: number): string {
  const codePoint = Number.parseInt(digits, radix);
  return codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : "\ufffd";
}

function decodeBackslashes(text: string): string {
  return text.replace(/''|\\(?:[0-7]{1,3}|x[\da-fA-F]{1,2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])/g, (escape) => {
    const body = escape.slice(1);
    if (/^[0-7]/.test(body)) return character(body, 8);
    return body.length > 1 ? character(body.slice(1), 16) : (CONTROL_ESCAPES[body] ?? body);
  });
}

function decodeUnicode(quote: string): (text: string) => string {
  return (text) =>
    text
      .replaceAll(quote + quote, quote)
      .replace(/\\(?:\\|[\da-f]{4}|\+[\da-f]{6})/gi, (escape) =>
        escape === "\\\\" ? "\\" : character(escape.slice(1), 16),
      );
}

export const nestedComment: LexicalRule = (sql, start) => {
  if (!sql.startsWith("/*", start)) return null;
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(sql); mark; mark = marks.exec(sql)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return { kind: "skipped", end: marks.lastIndex };
  }
  return { kind: "invalid", end: sql.length };
};

const DOLLAR_TAG = /\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$/y;

export const dollarQuoted: LexicalRule = (sql, start) => {
  DOLLAR_TAG.lastIndex = start;
  const tag = DOLLAR_TAG.exec(sql)?.[0];
  if (!tag) return null;
  const close = sql.indexOf(tag, start + tag.length);
  if (close < 0) return { kind: "invalid", end: sql.length };
  return { kind: "string", end: close + tag.length, value: sql.slice(start + tag.length, close) };
};

const OPERATOR = /(?:(?!--|\/\*)[-+*/<>=~!@#%^&|`?]){1,63}/y;

// `a=-1` compares with minus one: only an operator with a non-standard character may end in a sign.
const operator: LexicalRule = (sql, start) => {
  OPERATOR.lastIndex = start;
  const run = OPERATOR.exec(sql)?.[0];
  if (!run) return null;
  const text = /[~!@#%^&|`?]/.test(run) ? run : run.replace(/[-+]+$/, "");
  return { kind: "operator", end: start + Math.max(1, text.length) };
};

export const POSTGRES_LEXICON: Lexicon = {
  quotedNamesKeepCase: true,
  quotedNamesMayBeStrings: false,
  aliasesAreRows: true,
  rules: [
    matching("skipped", /[ \t\n\r\f\v]+|--[^\n\r]*/y),
    nestedComment,
    quotedBy("string", /e'/iy, { backslashHidesQuote: true, decode: decodeBackslashes }),
    quotedBy("string", /u&'/iy, { decode: decodeUnicode("'") }),
    quotedBy("string", /[bxn]?'/iy),
    quotedBy("quoted", /u&"/iy, { decode: decodeUnicode('"') }),
    quotedBy("quoted", /"/y),
    dollarQuoted,
    WORD,
    NUMBER,
    matching("parameter", /\$\d+/y),
    matching("punctuation", /[()[\],;.]/y),
    matching("operator", /:[:=]?/y),
    operator,
  ],
};
