import type { AgentContext } from "../../agent/context.ts";
import type { Read } from "../../agent/events.ts";
import { labelsOf } from "../../agent/tools/column-labels.ts";
import { withoutComments } from "../../agent/tools/sql-input.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { listOf } from "../../core/text.ts";
import type { ToolCall } from "../../models/model.ts";
import { querySpecSchema } from "../../semantic/spec/query-spec.ts";
import type { RecipeStep, SavedQuery } from "../schedule/schedule.ts";

/** A board's tiles share one run's statements. */
const MOST_STEPS = 10;

type Saved = Pick<SavedQuery, "spec" | "sql" | "recipe">;

/** Every read behind a result, and the result's own, as they can be run again. */
export function recipeOf(read: Read, result: ResultSet | null): Outcome<RecipeStep[]> {
  const reads = [...(read.inputs ?? []), { ...read, labels: result ? labelsOf(result) : [] }];
  const cannot = (why: string) => refuse("INPUT_NOT_KEPT", `That answer cannot be run again: ${why}`);
  const files = reads.flatMap(({ kind, tables }) => (kind === "file" ? tables : []));
  if (files.length > 0)
    return cannot(
      `it uses ${listOf(files)}, and an attached file stays in its thread. An admin can add the file as a source.`,
    );
  if (reads.length > MOST_STEPS) return cannot(`it takes ${reads.length} queries, and the limit is ${MOST_STEPS}.`);

  const steps: RecipeStep[] = [];
  for (const { kind, dialect, sql, source, staged, uses, labels, tables, columns, ...rest } of reads) {
    const spec = querySpecSchema.safeParse(rest.spec).data;
    if (columns.length === 0) return cannot("one of the queries behind it was erased.");
    if (rest.shape?.forecast) return cannot("it uses a forecast, which is not a query.");
    if (!spec && kind !== "sql") {
      const what = kind === "spec" ? "an account of a change" : `what ${listOf(tables)} gave`;
      return cannot(`it uses ${what}, which is not a query.`);
    }
    const indexes = Object.entries(uses ?? {}).map(
      ([written, name]) => [written, reads.findIndex((each) => each.name === name)] as const,
    );
    const query = spec ? { spec } : { sql: withoutComments(dialect, sql), ...(labels?.length && { columns: labels }) };
    steps.push({ ...query, source, staged, ...(uses && { uses: Object.fromEntries(indexes) }) });
  }
  return accept(steps);
}

/** The call for each step, where the first one's result gets the number `first`. */
export function callsFor(recipe: readonly RecipeStep[], first: number): Omit<ToolCall, "id">[] {
  return recipe.map(({ spec, sql, columns, source, staged: stage, uses }) => {
    if (spec) return { name: "run_query", input: { spec, source, stage } };
    if (!uses) return { name: "run_read_query", input: { sql, columns, source, stage } };
    const renamed = Object.fromEntries(Object.entries(uses).map(([written, step]) => [written, `r${first + step}`]));
    return { name: "combine", input: { sql, columns, renamed } };
  });
}

/** A saved query as its statements and specs, of which most have one. */
export function stepsIn(query: Saved): readonly RecipeStep[] {
  return query.recipe ?? [{ spec: query.spec, sql: query.sql }];
}

/** Those that read the saved query's own source. */
export function ownStepsIn(query: Saved): RecipeStep[] {
  return stepsIn(query).filter(({ source, uses }) => !source && !uses);
}

export function otherSourcesIn(query: Saved): string[] {
  return [...new Set(stepsIn(query).flatMap(({ source }) => source ?? []))];
}

/** Whether each step is of a kind that this asker may run, on a source that they may use here. */
export function mayRun(recipe: readonly RecipeStep[], run: Pick<AgentContext, "others" | "sqlAllowed">): boolean {
  return recipe.every(({ source, spec, uses }) => {
    const there = source ? run.others.find(({ terms }) => terms.source === source) : run;
    return there !== undefined && (spec !== undefined || uses !== undefined || there.sqlAllowed);
  });
}
