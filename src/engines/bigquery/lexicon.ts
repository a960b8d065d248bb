import { foldCase, type LexicalRule, type Lexicon, matching, type Token } from "../token.ts";
import { unescaped } from "../warehouse-sql.ts";

const OPENING = /(?:rb?|br?)?('''|"""|'|")|`/iy;

/** A backslash hides the next character even in a raw string, and only triple quotes may hold a line break. */
const quoted: LexicalRule = (sql, start) => {
  OPENING.lastIndex = start;
  const [opened, quote = "`"] = OPENING.exec(sql) ?? [];
  if (!opened) return null;
  for (let at = start + opened.length; at < sql.length; at++) {
    if (sql.startsWith(quote, at)) {
      const inside = sql.slice(start + opened.length, at);
      const value = /r/i.test(opened) ? inside : unescaped(inside);
      return { kind: quote === "`" ? "quoted" : "string", end: at + quote.length, value };
    }
    if (sql[at] === "\\") at++;
    else if (quote.length === 1 && (sql[at] === "\n" || sql[at] === "\r")) break;
  }
  return { kind: "invalid", end: sql.length };
};

/** One pair of backticks can hold a whole path, whose table must be seen by whatever looks for tables. */
function splitPath(token: Token): Token[] {
  if (token.kind !== "quoted" || !token.value.includes(".")) return [token];
  if (token.text.includes("\\")) return [{ ...token, kind: "invalid" }];
  let end = token.start;
  return token.text.split(/(\.)/).map((text) => ({
    kind: text === "." ? "punctuation" : "quoted",
    text,
    value: text.replaceAll("`", ""),
    start: end,
    end: (end += text.length),
  }));
}

export const BIGQUERY_LEXICON: Lexicon = {
  quotedNamesKeepCase: false,
  quotedNamesMayBeStrings: false,
  aliasesAreRows: true,
  split: splitPath,
  rules: [
    matching("skipped", /[ \t\n\r\f\v]+|(?:--|#)[^\n\r]*|\/\*[^]*?\*\//y),
    matching("invalid", /\/\*[^]*/y),
    quoted,
    matching("word", /[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*/y, foldCase),
    matching("number", /0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy),
    matching("parameter", /\?|@@?\w*/y),
    matching("punctuation", /[()[\],;.]/y),
    matching("operator", /\|>|\|\||=>|->|<<|<=|>=|<>|!=|[-+*/<>=&|^~]/y),
  ],
};

const RESERVED = new Set(
  `all and any array as asc assert_rows_modified at between by case cast collate contains create cross cube current
  default define desc distinct else end enum escape except exclude exists extract false fetch following for from full
  graph_table group grouping groups hash having if ignore in inner intersect interval into is join lateral left like
  limit lookup merge natural new no not null nulls of on or order outer over partition preceding proto qualify range
  recursive respect right rollup rows select set some struct tablesample then to treat true unbounded union unnest
  using when where window with within insert update delete drop alter`.split(/\s+/),
);

export const isBare = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name) && !RESERVED.has(foldCase(name));
