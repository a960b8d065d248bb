import type { Staging } from "../agent/choose-model.ts";
import type { Briefing } from "../agent/events.ts";
import type { Tool } from "../agent/tools/tool.ts";
import type { Journal, Workbench } from "../agent/context.ts";
import type { Session } from "../ledger/session.ts";
import type { Command, Run } from "./command.ts";
import type { Remark } from "./place.ts";
import type { ThreadHistory } from "./thread-history.ts";

/** A run in the hands of this worker. */
export interface Sitting extends Staging {
  readonly run: Run;
  readonly journal: Journal;
  readonly session: Session;
  readonly signal: AbortSignal;
  /** Offered to the model besides the tools of its workflow. */
  readonly moreTools?: readonly Tool[];
  /** Passages that show the model how similar questions were answered. */
  examples?(brief: Brief): Promise<readonly string[]>;
  /** What people said in the thread before the question. Empty where that cannot be had. */
  remarks(command: Command): Promise<readonly Remark[]>;
}

/** What a briefing is made from, for the model or the plain-question reader. */
export interface Brief {
  readonly sitting: Sitting;
  readonly bench: Workbench;
  readonly tools: readonly Tool[];
  readonly terms: Pick<Briefing, "rights" | "bound" | "policies" | "cleared">;
  /** What a stage of a deep run is told besides the question. */
  readonly assignment?: string;
  history(): Promise<ThreadHistory>;
}
