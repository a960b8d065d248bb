import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { countOf, shorten } from "../core/text.ts";
import { ENGINES } from "../engines/engines.ts";
import { badSyntax, emptyStatement, tooDeep } from "../engines/guard-refusals.ts";
import type { Dialect, GuardCode } from "./source.ts";
import { type Token, tokenize } from "./tokenize.ts";

export const MAX_STATEMENT_CHARACTERS = 100_000;
const MAX_BRACKET_DEPTH = 100;

/**
 * Passes one read that keeps to the data, and gives it back unchanged. It needs no database, so it cannot see into
 * views and user-defined functions: the engine's read-only session answers for those.
 */
export async function guardStatement(dialect: Dialect, sql: string): Promise<Outcome<string, GuardCode>> {
  if (sql.length > MAX_STATEMENT_CHARACTERS) {
    return refuse(
      "SQL_TOO_LARGE",
      `The statement has ${countOf(sql.length, "character")}, and the limit is ` +
        `${countOf(MAX_STATEMENT_CHARACTERS, "character")}. Replace long lists of values with a join or a subquery.`,
    );
  }
  // Engines stop reading at a NUL, so what follows it would be checked by one party and not by the other.
  if (/[\0\p{Surrogate}]/u.test(sql)) {
    return refuse("SQL_SYNTAX", "The statement holds a NUL or half of a Unicode character. Remove it.");
  }
  const tokens = tokenize(dialect, sql);
  if (tokens.every((token) => token.text === ";")) return emptyStatement();
  // Engines take these for letters, and their errors would point at something that cannot be seen.
  const odd = tokens.find(({ kind, text }) => kind === "word" && /[\s\u200b]/.test(text));
  if (odd) return badSyntax(`a no-break or invisible space, where a plain one belongs, in "${shorten(odd.text, 40)}"`);
  if (bracketDepth(tokens) > MAX_BRACKET_DEPTH) return tooDeep(`more than ${MAX_BRACKET_DEPTH} levels of brackets`);
  return (await ENGINES[dialect].guard(sql, tokens)) ?? accept(sql);
}

function bracketDepth(tokens: readonly Token[]): number {
  let depth = 0;
  let deepest = 0;
  for (const { text } of tokens) {
    if (text === "(" || text === "[") deepest = Math.max(deepest, ++depth);
    if (text === ")" || text === "]") depth--;
  }
  return deepest;
}
