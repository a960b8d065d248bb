import { ENGINES } from "../engines/engines.ts";
import { foldCase, lex, type Token } from "../engines/token.ts";
import type { Dialect } from "./source.ts";

export type { Token } from "../engines/token.ts";

export const tokenize = (dialect: Dialect, sql: string): Token[] => lex(ENGINES[dialect].lexicon, sql);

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
