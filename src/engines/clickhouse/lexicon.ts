import { dollarQuoted, nestedComment } from "../postgres/lexicon.ts";
import { foldCase, type Lexicon, matching, NUMBER, quotedBy } from "../token.ts";

const CONTROL_ESCAPES: Readonly<Record<string, string>> = {
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  0: "\0",
  N: "",
};

// Names have escapes too, so "\x75rl" is url.
function quoted(kind: "string" | "quoted", quote: string) {
  const escapes = new RegExp(String.raw`${quote}${quote}|\\x[\da-fA-F]{2}|\\[^]`, "g");
  const decode = (text: string) =>
    text.replace(escapes, (escape) =>
      escape.length > 2
        ? String.fromCharCode(Number.parseInt(escape.slice(2), 16))
        : (CONTROL_ESCAPES[escape.slice(1)] ?? escape.slice(1)),
    );
  return quotedBy(kind, new RegExp(quote, "y"), { backslashHidesQuote: true, decode });
}

/** Outside quotes, only ASCII is a token: ClickHouse reads curly quotes as quotes, and odd spaces as spaces. */
export const CLICKHOUSE_LEXICON: Lexicon = {
  quotedNamesKeepCase: true,
  quotedNamesMayBeStrings: false,
  aliasesAreRows: false,
  rules: [
    matching("skipped", /[ \t\n\r\f\v]+|(?:--|\/\/|#[ !])[^\n]*/y),
    nestedComment,
    quoted("string", "'"),
    quoted("quoted", '"'),
    quoted("quoted", "`"),
    dollarQuoted,
    matching("word", /[A-Za-z_][\w$]*/y, foldCase),
    NUMBER,
    matching("parameter", /\{\s*\w+\s*:[^}]*\}/y),
    matching("punctuation", /[()[\],;.]/y),
    matching("operator", /<=>|->|::|\|\||<=|>=|<>|==|!=|[-+*/%<>=?:^]/y),
  ],
};
