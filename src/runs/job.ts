import type { Charge } from "../agent/event-parts.ts";
import type { AlertMemory, Schedule, ScheduleRequest } from "../kinds/schedule/schedule.ts";

/** What a run is for. Each kind has a line in the table of `src/kinds/index.ts`. */
export type Job = QuestionJob | StepJob | HandOverJob | BoardJob | ProposalJob | SlotJob | NoteJob | DirectJob;

export interface QuestionJob {
  readonly kind: "question";
}

/** A step of a deep run. Its ceilings are its grant. */
export interface StepJob {
  readonly kind: "step";
  readonly stepId: string;
  readonly of: string;
  /** When it was sent out, and when it must stop. */
  readonly at: string;
  readonly until: string;
  /** That of the whole run. */
  readonly budget: Charge;
}

/** Hands over another run's rows: those already read, or all that its offer gives. */
export interface HandOverJob {
  readonly kind: "hand-over";
  readonly of: string;
  readonly rows: "download" | "full";
  /** When it was admitted. It keeps the other run's clock in `now`. */
  readonly at: string;
  /** Who asked for a download. */
  readonly recipientId?: string;
}

export interface BoardJob {
  readonly kind: "board";
}

/** Reads a request for a schedule, and shows it back. */
export interface ProposalJob {
  readonly kind: "proposal";
  /** Absent where only the text was stored. */
  readonly request?: ScheduleRequest;
  /** The answer to schedule, where a button named one. */
  readonly of?: string;
}

/** One posting of a digest, or one check of an alert. */
export interface SlotJob {
  readonly kind: "slot";
  readonly scheduleId: string;
  readonly schedule: Schedule;
  readonly memory: AlertMemory | null;
  /** Someone pressed "Run now". */
  readonly asked: boolean;
  /** The creator has left, and the run only says so. */
  readonly orphaned: boolean;
}

export interface NoteJob {
  readonly kind: "note";
  readonly text: string;
}

/** A client named the one tool to call, so no model is asked. */
export interface DirectJob {
  readonly kind: "direct";
  readonly call: DirectCall;
}

export interface DirectCall {
  readonly tool: "list_fields" | "search_fields" | "run_query" | "explain_change";
  readonly input: unknown;
  readonly chart?: unknown;
}

export interface Traits {
  /** Someone is waiting for it in its thread. */
  readonly progress: boolean;
  /** The thread's next question is told of it even if it reported nothing. */
  readonly inHistory: boolean;
  /** It is in the weekly report's open questions, and can be exported as a test case. */
  readonly countsAsQuestion: boolean;
}

/** The run that started this one, and in whose thread it belongs. */
export function parentOf(job: Job): string | null {
  return job.kind === "step" || job.kind === "hand-over" ? job.of : null;
}
