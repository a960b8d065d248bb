export type TokenKind =
  /** A keyword or a bare name. */
  | "word"
  /** A name in quotes. */
  | "quoted"
  | "string"
  | "number"
  | "parameter"
  | "operator"
  /** One of `( ) [ ] , ; .` */
  | "punctuation"
  /** A quote or comment that is never closed, or a character that starts no token. */
  | "invalid";

export interface Token {
  readonly kind: TokenKind;
  /** As written: `sql.slice(start, end)`. */
  readonly text: string;
  /** A word in lower case; a string or quoted name without its quotes and escapes; otherwise the text. */
  readonly value: string;
  /** Offsets in UTF-16 units. */
  readonly start: number;
  readonly end: number;
}

interface Lexeme {
  readonly kind: TokenKind | "skipped";
  readonly end: number;
  readonly value?: string | undefined;
}

/** Reads what starts at `start`, if it is of this rule's kind. It consumes at least one character. */
export type LexicalRule = (sql: string, start: number) => Lexeme | null;

export interface Lexicon {
  /** The first rule that matches wins. */
  readonly rules: readonly LexicalRule[];
  /** Otherwise names are compared without regard to case, quoted or not. */
  readonly quotedNamesKeepCase: boolean;
  /** A name in double quotes is read as a string when no column has it. */
  readonly quotedNamesMayBeStrings: boolean;
  /** A table's alias is a value that holds every column, as in `to_jsonb(c)`. */
  readonly aliasesAreRows: boolean;
  /** Where what one rule reads can be several tokens. */
  readonly split?: (token: Token) => Token[];
}

/** Engines fold ASCII letters only. */
export function foldCase(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

export function enquote(text: string, quote: string): string {
  return quote + text.replaceAll(quote, quote + quote) + quote;
}

/** A rule from a sticky pattern. */
export function matching(kind: Lexeme["kind"], pattern: RegExp, valueOf?: (text: string) => string): LexicalRule {
  return (sql, start) => {
    pattern.lastIndex = start;
    const text = pattern.exec(sql)?.[0];
    return text ? { kind, end: start + text.length, value: valueOf?.(text) } : null;
  };
}

/** A rule for text whose sticky `opening` ends in a quote, inside which a doubled quote stands for one. */
export function quotedBy(
  kind: TokenKind,
  opening: RegExp,
  escapes: { readonly backslashHidesQuote?: boolean; readonly decode?: (text: string) => string } = {},
): LexicalRule {
  return (sql, start) => {
    opening.lastIndex = start;
    const opened = opening.exec(sql)?.[0];
    if (!opened) return null;
    const quote = opened.slice(-1);
    for (let at = start + opened.length; at < sql.length; at++) {
      if (sql[at] === "\\" && escapes.backslashHidesQuote) at++;
      else if (sql[at] === quote && sql[at + 1] === quote) at++;
      else if (sql[at] === quote) {
        const inside = sql.slice(start + opened.length, at);
        return { kind, end: at + 1, value: escapes.decode?.(inside) ?? inside.replaceAll(quote + quote, quote) };
      }
    }
    return { kind: "invalid", end: sql.length };
  };
}

export const WORD = matching("word", /[A-Za-z_\u0080-\uffff][\w$\u0080-\uffff]*/y, foldCase);

export const NUMBER = matching(
  "number",
  /0x[\da-f_]+|0o[0-7_]+|0b[01_]+|(?:\d[\d_]*(?:\.(?:\d[\d_]*)?)?|\.\d[\d_]*)(?:e[+-]?\d+)?/iy,
);

/** Splits any text as the engine would, without spaces and comments. It never throws and checks no grammar. */
export function lex(lexicon: Lexicon, sql: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start < sql.length;) {
    const { kind, end, value } = readLexeme(lexicon, sql, start);
    const text = sql.slice(start, end);
    if (kind !== "skipped") tokens.push({ kind, text, value: value ?? text, start, end });
    start = end;
  }
  return lexicon.split ? tokens.flatMap(lexicon.split) : tokens;
}

function readLexeme(lexicon: Lexicon, sql: string, start: number) {
  for (const rule of lexicon.rules) {
    const lexeme = rule(sql, start);
    if (lexeme) return lexeme;
  }
  return { kind: "invalid", end: start + 1, value: undefined } as const;
}

/** Puts each `text` in place of its span. The spans must not overlap. */
export function replaceSpans(sql: string, spans: readonly Pick<Token, "start" | "end" | "text">[]): string {
  return spans
    .toSorted((a, b) => b.start - a.start)
    .reduce((whole, { start, end, text }) => whole.slice(0, start) + text + whole.slice(end), sql);
}

/** A dotted name, and the token after it. */
export interface Path {
  readonly parts: readonly Token[];
  readonly end: number;
}

export function pathAt(tokens: readonly Token[], start: number): Path {
  const parts: Token[] = [];
  let end = start;
  for (let at = start, token = tokens[at]; isName(token); token = tokens[(at += 2)]) {
    parts.push(token);
    end = at + 1;
    if (tokens[end]?.text !== ".") break;
  }
  return { parts, end };
}

export function isName(token: Token | undefined): token is Token {
  return token?.kind === "word" || token?.kind === "quoted";
}
