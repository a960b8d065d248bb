import { ALL_RIGHTS } from "../../access/rights.ts";
import { expanded } from "../../agent/ad-hoc.ts";
import type { Semantics } from "../../agent/context.ts";
import type { Refusal } from "../../core/refusal.ts";
import { shorten } from "../../core/text.ts";
import { planQuery } from "../../semantic/plan-query.ts";
import { ownStepsIn } from "../saved/recipe.ts";
import type { SavedQuery } from "../schedule/schedule.ts";

const LONGEST_REASON = 300;

export interface Planner {
  readonly semantics: Pick<Semantics, "model" | "context"> | null;
  /** Has the database plan a statement without running it. Null where it has nothing against it, or cannot be asked. */
  rejectionOf(sql: string): Promise<Refusal | null>;
}

/**
 * Why a saved query can work for nobody. It is planned as for an admin, so one asker's rights never count against it.
 * Of a recipe, only the reads of its own source can be examined without running it.
 */
export async function breakageOf(
  query: Pick<SavedQuery, "spec" | "sql" | "recipe">,
  planner: Planner,
): Promise<string | null> {
  for (const step of ownStepsIn(query)) {
    const why = await breakageOfStep(step, planner);
    if (why) return why;
  }
  return null;
}

async function breakageOfStep(
  { spec, sql = "" }: Pick<SavedQuery, "spec" | "sql">,
  { semantics, ...planner }: Planner,
): Promise<string | null> {
  if (spec && !semantics) return "The source no longer has a semantic model.";
  const rights = ALL_RIGHTS;
  const asAdmin = semantics && { model: semantics.model, context: { ...semantics.context, rights } };
  const plan =
    spec && asAdmin ? planQuery(asAdmin.model, spec, asAdmin.context) : expanded(sql, { semantics: asAdmin });
  if (!plan.ok) return `It no longer fits the defined metrics. ${shorten(plan.message, LONGEST_REASON)}`;
  const rejection = await planner.rejectionOf(typeof plan.value === "string" ? plan.value : plan.value.sql);
  return rejection && `The database rejects it: ${shorten(rejection.message.split("\n")[0] ?? "", LONGEST_REASON)}`;
}
