import { z } from "zod";
import { statementKey } from "../../sources/tokenize.ts";
import type { AgentContext } from "../context.ts";

/** The guard, not the schema, bounds the statement, because its refusal says what to do. */
export const sqlInput = z.strictObject({ sql: z.string().describe("One SELECT statement.") });

export function sqlIdentity({ sql }: z.infer<typeof sqlInput>, { source }: AgentContext): string {
  return statementKey(source.dialect, sql);
}
