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
  readonly quotedNamesKeepCase: boolean;
}

/** Both engines fold ASCII letters only. */
export function foldCase(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

export function enquote(text: string, quote: "'" | '"'): string {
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
