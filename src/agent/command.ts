import type { ModelChoice, Profile, Stage } from "../models/profiles.ts";

export type WorkflowName =
  | "data-analysis"
  | "investigation"
  | "query-optimization"
  | "database-assessment"
  | "operations"
  | "plan"
  | "deep";

export type DeepStage = Exclude<Stage, "answer">;

/** Each holds for the whole run, across resumes. */
export interface Ceilings {
  /** The version of the constants that these came from. */
  readonly policy: number;
  readonly turns: number;
  /** Zero for a workflow that has no tool to run one. */
  readonly statements: number;
  /** Counted from the run's first start. */
  readonly deadlineMs: number;
  readonly databaseMs: number;
  /** The time limit of one statement. */
  readonly statementMs: number;
  readonly usd: number;
  /** Takes the place of `usd` for a model with no known price. */
  readonly tokens: number;
  /** The share of the money that only reporting may spend, where that is not the usual one. */
  readonly reserve?: number;
  /** The share of the money that the output of one call may be given. Default: all that is left. */
  readonly outputShare?: number;
  /** A step's share of the source's cap on the bytes billed for one run. Default: all of it. */
  readonly billedShare?: number;
  /** Shared with the other runs that were admitted on the same day. */
  readonly userDailyUsd?: number;
  readonly workspaceDailyUsd?: number;
}

/** The part of a command that the agent reads. Frozen at admission, though a switch replaces its workflow and ceilings. */
export interface AgentCommand {
  readonly question: string;
  readonly workflow: WorkflowName;
  /** The part of a deep run that the loop is driving. It is never stored in a command. */
  readonly stage?: DeepStage;
  /** What that run has mapped over, by the id of the step. Never stored either. */
  readonly items?: readonly { readonly id: string; readonly item: string }[];
  /** A step of a deep run has an id, under which it names its results. */
  readonly job: { readonly kind: string; readonly stepId?: string };
  /** The base model of its profile. */
  readonly model: ModelChoice | null;
  readonly profile?: Omit<Profile, "base">;
  readonly ceilings: Ceilings;
  /** Whatever it reads, the answer is for the asker alone. */
  readonly confidential: boolean;
  /** A schedule started it, and nobody is waiting. `now` is then its slot, and `at` is when it was admitted. */
  readonly unattended?: { readonly at: string };
  readonly timeZone: string;
  /** The ISO instant that "today" and "last month" are reckoned from. */
  readonly now: string;
}
