import { z } from "zod";
import type { Dialect } from "../../sources/source.ts";
import { statementKey, tokenize } from "../../sources/tokenize.ts";
import type { AgentContext } from "../context.ts";

/** The guard, not the schema, bounds the statement, because its refusal says what to do. */
export const sqlInput = z.strictObject({ sql: z.string() });

export function sqlIdentity({ sql }: z.infer<typeof sqlInput>, { source }: AgentContext): string {
  return statementKey(source.dialect, sql);
}

/** The statement in its own layout. A comment is prose that no check sees, so none may reach the reader. */
export function withoutComments(dialect: Dialect, sql: string): string {
  return tokenize(dialect, sql)
    .map(({ text, start }, index, tokens) => {
      const previous = tokens[index - 1];
      return previous ? spacingOf(sql.slice(previous.end, start)) + text : text;
    })
    .join("");
}

function spacingOf(gap: string): string {
  if (gap.trim() === "") return gap;
  return /\n[ \t]*/.exec(gap.slice(gap.lastIndexOf("\n")))?.[0] ?? " ";
}
