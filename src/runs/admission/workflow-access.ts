import type { WorkflowName } from "../../agent/command.ts";
import { DEFAULT_WORKFLOW, WORKFLOWS } from "../../agent/workflows.ts";
import { type Refusal, refuse } from "../../core/refusal.ts";
import type { Question } from "./question.ts";
import type { Screened } from "./screen-question.ts";
import type { Config } from "../services.ts";
import { viewerOf } from "../reading/viewer.ts";

export interface Permissions {
  readonly admin: boolean;
  /** A policy of the source binds the asker. */
  readonly bound: boolean;
  /** The source's `sql` setting. */
  readonly sql: boolean;
  /** The engine would let SQL read what the source excludes. Admission cannot know it. */
  readonly exposed?: boolean;
}

/** Why a person may not use a workflow on a source. It is asked at admission, at a switch and at every start. */
export function workflowRefusal(workflow: WorkflowName, { admin, bound, sql, exposed }: Permissions): Refusal | null {
  const { title, openTo } = WORKFLOWS[workflow];
  if (openTo === "everyone") return null;
  if (openTo === "admins" && !admin) {
    const message = `The ${title} workflow is for admins only, because the statements that it sees can hold data. Ask an admin.`;
    return refuse("WORKFLOW_NEEDS_ADMIN", message);
  }
  if (sql && !bound && !exposed) return null;
  const limit = bound
    ? "a policy keeps you to this source's defined metrics"
    : "SQL is off while the database would let it read what this source excludes";
  const cause = sql ? limit : "this source is set to “sql: false”";
  const message = `The ${title} workflow works on the database's own tables, and ${cause}. Ask about the metrics instead, or ask an admin.`;
  return refuse("WORKFLOW_NEEDS_SQL", message);
}

/** Refuses a question that has passed screening if its workflow cannot run for this asker. */
export function screenWorkflow(screened: Screened, { asker }: Question, services: Config): Screened {
  if (!screened.ok) return screened;
  const { workflow, source } = screened.value;
  const { rights, bound } = viewerOf(asker, source.name, services);
  const refusal = workflowRefusal(workflow, { admin: rights.admin, bound, sql: source.sql });
  if (refusal || screened.value.profile || workflow === DEFAULT_WORKFLOW) return refusal ?? screened;
  const message = `The ${WORKFLOWS[workflow].title} workflow needs a language model. An admin can set ANTHROPIC_API_KEY or OPENAI_API_KEY.`;
  return refuse("WORKFLOW_NEEDS_A_MODEL", message);
}
