import { LRUCache } from "lru-cache";
import { ENGINES } from "../engines/engines.ts";
import { foldCase, lex, replaceSpans, type Token } from "../engines/token.ts";
import type { Dialect } from "./source.ts";

export type { Token } from "../engines/token.ts";

// Some twenty checks go over one statement between its arrival and its answer.
const lately = new LRUCache<string, readonly Token[]>({
  max: 500,
  maxSize: 200_000,
  sizeCalculation: (_tokens, key) => key.length,
});

/** The same array for a statement that was seen lately, so that what is made from it can be memoised. */
export function tokenize(dialect: Dialect, sql: string): readonly Token[] {
  const key = `${dialect} ${sql}`;
  const known = lately.get(key);
  if (known) return known;
  const tokens = lex(ENGINES[dialect].lexicon, sql);
  lately.set(key, tokens);
  return tokens;
}

/**
 * Equal for statements that differ only in spacing, comments, trailing semicolons or case that the engine ignores.
 * Quoting a name changes the key, because that is how a reserved word or a mixed-case name gets repaired.
 */
export function statementKey(dialect: Dialect, sql: string): string {
  const tokens = [...tokenize(dialect, sql)];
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

/**
 * The same SQL with its names quoted as `to` quotes them. A model file puts names in double quotes, so they count as
 * names here even where `from` would read them as text.
 */
export function requoted(sql: string, from: Dialect, to: Dialect): string {
  const names = tokenize(from, sql).flatMap(({ kind, text, value, start, end }) => {
    const name = kind === "quoted" ? value : /^".*"$/s.test(text) && text.slice(1, -1).replaceAll('""', '"');
    return name ? { start, end, text: ENGINES[to].sql.quoteName(name) } : [];
  });
  return replaceSpans(sql, names);
}
