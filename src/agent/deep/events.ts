import type { ResultSet } from "../../core/result-set.ts";
import type { Usage } from "../../models/model.ts";
import type { Charge, Claim, Limit, Read, Report, StopReason } from "../event-parts.ts";
import type { DeepStage } from "../command.ts";

/** What a deep run and its steps put on the ledger. A released format. */
export type DeepEvent =
  /** A fresh transcript follows, with the stage's own tools and rules. */
  | { readonly type: "stage-began"; readonly stage: DeepStage }
  | ({ readonly type: "step-mapped"; readonly step: string } & Mapping)
  /** Intent: the step is to be worked on as a run of its own. */
  | { readonly type: "step-granted"; readonly step: string; readonly runId: string; readonly grant: Grant }
  /** A step's result is copied in, so that the answer's record stands alone. */
  | { readonly type: "gathered"; readonly read: Read; readonly content?: { readonly result: ResultSet } }
  | ({ readonly type: "step-settled" } & Settlement)
  /** The run let go of its worker to wait for steps, so the next start is not counted as a recovery. */
  | { readonly type: "parked" }
  /** The model wrote no report, so the steps' own claims stand in for one. */
  | { readonly type: "assembled"; readonly report: Report };

export type DeepEffect =
  | { readonly kind: "planned"; readonly plan: Plan }
  | { readonly kind: "judged"; readonly met: boolean; readonly reason: string };

export interface Plan {
  /** Each comes after all that it depends on. */
  readonly steps: readonly PlannedStep[];
  readonly assumptions: readonly string[];
  /** What the server changed in the planner's draft. */
  readonly repairs: readonly string[];
  /** How many steps that did real work were lost to those repairs. */
  readonly dropped: number;
}

export interface PlannedStep {
  readonly id: string;
  readonly goal: string;
  readonly criterion: string;
  readonly dependsOn: readonly string[];
  /** It is done once for each value of a column that one of its dependencies found. */
  readonly forEach?: {
    readonly step: string;
    readonly column: string;
    readonly differs: string;
    readonly most: number;
    /** The question asked for that many, so leaving out the rest is no shortfall. */
    readonly asked?: true;
  };
  /** Its goal held a figure, so no reader is shown it. */
  readonly unchecked?: true;
}

export interface Mapping {
  readonly items: readonly { readonly id: string; readonly item: string }[];
  /** The first few of the values that got no step, and how many there were. */
  readonly leftOut: { readonly items: readonly string[]; readonly count: number };
}

/** What one step may use, its verification and its retry included. */
export interface Grant extends Charge {
  readonly statements: number;
  readonly databaseMs: number;
  /** Of the source's cap on the bytes billed for one run. */
  readonly billedShare?: number;
}

export type StepOutcome =
  | "verified"
  /** It found that the data cannot say, and the verifier agreed. */
  | "undetermined"
  /** It has a finding, but the verifier gave no judgement. */
  | "unverified"
  /** It reached a limit. Whatever it had read or claimed by then is kept. */
  | "cut-short"
  | "rejected"
  | "failed"
  /** The run ended first. */
  | "stopped";

export interface Settlement {
  readonly step: string;
  readonly outcome: StepOutcome;
  readonly claims: readonly Claim[];
  /** The one that its facts were worded in. */
  readonly language?: string | undefined;
  readonly assumptions: readonly string[];
  /** What it could not determine, and why. Checked like any note. */
  readonly missing: string | null;
  /** The verifier's latest objection. It is unchecked, and so only for the model and the operator. */
  readonly objection: string | null;
  /** The results that it hands on. */
  readonly evidence: readonly string[];
  readonly attempts: number;
  readonly limit?: Limit;
  readonly fault?: { readonly reason: StopReason; readonly message?: string };
  /** It touched something that a policy covers. */
  readonly covered: boolean;
  readonly nextResult: number;
  readonly used: {
    readonly turns: number;
    readonly statements: number;
    readonly databaseMs: number;
    readonly billedShare?: number;
    readonly usage: Usage;
    readonly spent: Charge;
  };
}
