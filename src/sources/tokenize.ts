import { ENGINES } from "../engines/engines.ts";
import type { Dialect } from "./source.ts";
import { foldCase, type Lexicon, type Token } from "../engines/token.ts";

export type { Token } from "../engines/token.ts";

/** Splits any text as the engine would, without spaces and comments. It never throws and checks no grammar. */
export function tokenize(dialect: Dialect, sql: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start < sql.length;) {
    const { kind, end, value } = readLexeme(ENGINES[dialect].lexicon, sql, start);
    const text = sql.slice(start, end);
    if (kind !== "skipped") tokens.push({ kind, text, value: value ?? text, start, end });
    start = end;
  }
  return tokens;
}

function readLexeme(lexicon: Lexicon, sql: string, start: number) {
  for (const rule of lexicon.rules) {
    const lexeme = rule(sql, start);
    if (lexeme) return lexeme;
  }
  return { kind: "invalid", end: start + 1, value: undefined } as const;
}

/**
 * Equal for statements that differ only in spacing, comments, trailing semicolons or case that the engine ignores.
 * Quoting a name changes the key, because that is how a reserved word or a mixed-case name gets repaired.
 */
export function statementKey(dialect: Dialect, sql: string): string {
  const tokens = tokenize(dialect, sql);
  while (tokens.at(-1)?.text === ";") tokens.pop();
  const { quotedNamesKeepCase } = ENGINES[dialect].lexicon;
  return tokens
    .map(({ kind, text, value }) => {
      if (kind === "word" || kind === "number") return foldCase(text);
      if (kind === "quoted") return JSON.stringify(quotedNamesKeepCase ? value : foldCase(value));
      return text;
    })
    .join(" ");
}
