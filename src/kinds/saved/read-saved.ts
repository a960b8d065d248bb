import { randomUUID } from "node:crypto";
import type { Found } from "../../agent/as-evidence.ts";
import { callTool } from "../../agent/call-tool.ts";
import type { AgentContext } from "../../agent/context.ts";
import { eventsOf, type RunState } from "../../agent/run-state.ts";
import { toolsFor } from "../../agent/tools/index.ts";
import { runQuery } from "../../agent/tools/run-query.ts";
import { runReadQuery } from "../../agent/tools/run-read-query.ts";
import type { Tool } from "../../agent/tools/tool.ts";
import { DEFAULT_WORKFLOW, WORKFLOWS } from "../../agent/workflows.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import type { RecipeStep, SavedQuery } from "../schedule/schedule.ts";
import { callsFor, mayRun } from "./recipe.ts";
import { statementFor } from "./statement-for.ts";

const REASONS: Readonly<Record<string, string>> = {
  TOO_MANY_ROWS: "It now gives more rows than I can show.",
  RESULT_TOO_LARGE: "It now gives more data than I can show.",
  TOO_COSTLY: "It would scan more data than this source's billing limits allow.",
  STATEMENT_TIMEOUT: "It took the database too long.",
  DATABASE_ERROR: "The database rejects it. A table or column that it uses may have changed.",
  SOURCE_UNAVAILABLE: "One of its sources cannot be read now.",
  SecurityPolicy: "It uses a field that you may not see in full.",
  BUDGET_EXHAUSTED: "The run's limits were reached before its turn.",
};

/** Plans a saved query under the asker's present rights, and reads it by the path that the model's queries take. */
export async function readSaved(
  query: Pick<SavedQuery, "spec" | "sql" | "columns" | "recipe">,
  run: AgentContext,
): Promise<Outcome<Found>> {
  if (query.recipe) return readRecipe(query.recipe, run);
  const statement = statementFor(query, run);
  if (!statement.ok) {
    return statement.code === "SQL_NOT_ALLOWED"
      ? refuse(statement.code, "It was saved as SQL, which is not run with your access here.")
      : refuse(statement.code, `It no longer fits the defined metrics. ${statement.message}`);
  }
  if (!query.spec) return readWith(runReadQuery, { sql: query.sql, columns: query.columns }, run);
  // Nobody watches as it runs, so a period that was never loaded must not pass for a fall to zero.
  const semantics = run.semantics && { ...run.semantics, context: { ...run.semantics.context, keepsGaps: true } };
  return readWith(runQuery, { spec: query.spec }, { ...run, semantics });
}

async function readRecipe(recipe: readonly RecipeStep[], run: AgentContext): Promise<Outcome<Found>> {
  let last: Outcome<Found> = refuse(
    "NO_ACCESS",
    "It reads a source, or uses SQL, that your access here does not allow.",
  );
  if (!mayRun(recipe, run)) return last;
  const tools = toolsFor(WORKFLOWS[DEFAULT_WORKFLOW], run);
  for (const { name, input } of callsFor(recipe, run.journal.state().nextResult)) {
    const tool = tools.find((each) => each.name === name);
    if (!tool) return refuse("NOT_ALLOWED", "It needs SQL or defined metrics that this source no longer offers.");
    last = await readWith(tool, input, run);
    if (!last.ok) break;
  }
  return last;
}

/** Calls one of the model's reading tools in its place. */
export async function readWith(tool: Tool, input: unknown, run: AgentContext): Promise<Outcome<Found>> {
  const { journal } = run;
  const name = `r${journal.state().nextResult}`;
  const call = { id: randomUUID(), name: tool.name, input };
  await callTool(call, [tool], { ...run, journal: { ...journal, state: () => forgiving(journal.state()) } });

  const state = journal.state();
  const stored = state.results.get(name);
  const [read, result] = [stored?.read, stored?.result ?? stored?.stagedRows];
  if (read && result) return accept({ read, result });
  const { code, effect } = eventsOf(state, "tool-replied").at(-1) ?? {};
  const unreachable = effect?.kind === "source-failed" ? effect.message : null;
  return refuse(code ?? "FAILED", unreachable ?? REASONS[code ?? ""] ?? `It could not be read (${code}).`);
}

/** A model is stopped after a few failures in a row, but one saved query's failure says nothing of the next. */
function forgiving(state: RunState): RunState {
  const events = state.events.map((event) => (event.type === "tool-replied" ? { ...event, code: null } : event));
  return { ...state, events };
}
