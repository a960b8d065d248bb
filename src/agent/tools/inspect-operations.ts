import { z } from "zod";
import { accept } from "../../core/refusal.ts";
import { READING_KINDS } from "../../engines/reading.ts";
import { recipeFor } from "../../sources/take-reading.ts";
import { runStatement } from "./run-statement.ts";
import { defineTool } from "./tool.ts";

export const inspectOperations = defineTool({
  name: "inspect_operations",
  description:
    "Takes one of the server's own readings of the database. sessions: who is connected, and doing what. locks: who " +
    "waits for whom. slow-queries: statements by total time. table-stats: scans, dead rows, vacuums. index-stats: " +
    "use and size. storage: the size of each table. health: size, connections, cache, deadlocks. It uses up a result " +
    "name and can be cited, even when it is empty or unavailable.",
  input: z.strictObject({ kind: z.enum(READING_KINDS) }),
  needs: "sql",
  example: { kind: "locks" as const },
  reads: true,
  run({ kind }, run, call) {
    const { source } = run;
    const recipe = recipeFor(source.dialect, kind);
    return runStatement(
      {
        kind: "reading",
        sql: "sql" in recipe ? recipe.sql : `-- ${recipe.unavailable}`,
        guarded: [],
        covered: true,
        async fetch(options) {
          const reading = await source.reading(kind, options);
          if (!reading.ok) return reading;
          const { result, available, gaps } = reading.value;
          const about = available && "about" in recipe ? [recipe.about] : [];
          const facts = { tables: [], reading: about, operations: { kind, available } };
          return accept({ result, warnings: gaps, advice: about, facts });
        },
      },
      run,
      call,
    );
  },
});
