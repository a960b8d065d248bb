import type { AgentContext, Journal } from "../agent/context.ts";
import type { Briefing } from "../agent/events.ts";
import type { Stop } from "../agent/next-step.ts";
import type { Session } from "../ledger/session.ts";
import type { Download } from "./attachments/attachment.ts";
import type { Command, Run } from "./command.ts";
import type { Job, Traits } from "./job.ts";
import type { Remark } from "./place.ts";
import type { Services } from "./services.ts";
import type { ThreadHistory } from "./thread-history.ts";

/**
 * A run that this worker has claimed, with all that its work needs. It is one flat object: `withSource` adds the
 * source to it, and the agent is handed the same object as an `AgentContext`.
 */
export interface RunContext extends Run {
  /** With the workflow and ceilings of any switch that was made before the context was. */
  readonly command: Command;
  /** Under one version of the settings. */
  readonly services: Services;
  readonly journal: Journal;
  /** The ledger, waiting out an outage. */
  readonly session: Session;
  /** Aborts when the worker must let go of the run. */
  readonly signal: AbortSignal;
  /** What people said in the thread before the question. Empty where that cannot be had. */
  remarks(): Promise<readonly Remark[]>;
  /** Fetches one of its attachments from the platform. */
  download(handle: string): Promise<Download>;
  traitsOf(job: Job): Traits;
}

/** The same once the asker's rights have been checked, and the source opened under them. */
export interface RunWithSource extends RunContext, Omit<AgentContext, keyof RunContext> {
  /** What its briefing records of those rights. */
  readonly terms: Pick<Briefing, "rights" | "bound" | "policies" | "cleared">;
  history(): Promise<ThreadHistory>;
}

/** Work that cannot go on yet. The run holds no worker meanwhile, and its work is then started again from its record. */
export interface Wait {
  readonly on: "steps" | "person";
  /** Whose steps, or the number of the prompt. */
  readonly key: string;
  /** The ISO instant at which the run is taken up again, whatever has happened. */
  readonly until: string;
}

export function isWait(outcome: Stop | Wait): outcome is Wait {
  return "on" in outcome;
}
