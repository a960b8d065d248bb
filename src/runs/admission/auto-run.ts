import { inGroups } from "../../access/admittance.ts";
import type { Rights } from "../../access/rights.ts";
import type { WorkflowName } from "../../agent/command.ts";
import { presentsRows } from "../../agent/workflows.ts";
import type { Settings } from "../../config/settings.ts";
import { type Refusal, refuse } from "../../core/refusal.ts";
import { listOf } from "../../core/text.ts";

/** Why this person cannot have auto-run, or cannot have it for this workflow. */
export function autoRunRefusal(rights: Rights, { autoRun }: Settings, workflow?: WorkflowName): Refusal | null {
  if (!inGroups(rights, autoRun.groups)) {
    const who = listOf(["admins", ...(autoRun.groups ?? []).map((group) => `members of ${group}`)]);
    return refuse("AUTO_RUN_NOT_ALLOWED", `Only ${who} may use auto-run. You can still press “Run in full”.`);
  }
  if (workflow && !presentsRows(workflow)) {
    const message = `Auto-run hands over an answer's rows, and the ${workflow} workflow presents none. Ask again without it.`;
    return refuse("AUTO_RUN_NEEDS_AN_ANSWER", message);
  }
  return null;
}
