import type { Outcome } from "../core/refusal.ts";
import { ENGINES } from "../engines/engines.ts";
import { literal } from "../engines/sql-writer.ts";
import { replaceSpans } from "../engines/token.ts";
import type { Dialect } from "../sources/source.ts";
import { tokenize } from "../sources/tokenize.ts";

const MOST_STRINGS = 50;

/** The statements that semicolons part. Text that holds just one, or none, is left as it is. */
export function statementsIn(dialect: Dialect, text: string): string[] {
  const ends = tokenize(dialect, text).filter((token) => token.text === ";");
  const statements = [0, ...ends.map(({ end }) => end)]
    .map((start, at) => text.slice(start, ends[at]?.start).trim())
    .filter((statement) => tokenize(dialect, statement).length > 0);
  return statements.length > 1 ? statements : [text];
}

/**
 * Reads a statement that was written for an engine's lenient builds, where `"Peru"` is a string unless a column has
 * that name. The engine itself says which they are, one at a time, as only it knows what is in scope.
 */
export async function withStringsRequoted<Value>(
  dialect: Dialect,
  written: string,
  read: (sql: string) => Promise<Outcome<Value>>,
): Promise<{ sql: string; outcome: Outcome<Value> }> {
  const engine = ENGINES[dialect];
  let sql = written;
  for (let left = MOST_STRINGS; ; left--) {
    const outcome = await read(sql);
    const meant = outcome.ok || left === 0 ? undefined : engine.stringTakenForName?.exec(outcome.message)?.[1];
    const strings = tokenize(dialect, sql).filter(
      ({ text, value }, at, all) =>
        text.startsWith('"') &&
        value === meant &&
        !/^(?:\.|as|from|join)$/i.test(all[at - 1]?.text ?? "") &&
        all[at + 1]?.text !== ".",
    );
    if (strings.length === 0) return { sql, outcome };
    sql = replaceSpans(
      sql,
      strings.map((token) => ({ ...token, text: literal(engine.sql, token.value) })),
    );
  }
}
