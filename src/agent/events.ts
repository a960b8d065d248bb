import type { ChartSpec } from "../../charts/spec.ts";
import type { Audience, SourceUse } from "../access/audience.ts";
import type { Rights } from "../access/rights.ts";
import { type ResultSet, type RowOrder } from "../core/result-set.ts";
import type { Conventions } from "../files/conventions.ts";
import type { FileTable } from "../files/file-table.ts";
import type { AssistantTurn, ModelFaultCode, ToolCall, Usage } from "../models/model.ts";
import type { CallEvent } from "./call-events.ts";
import type { DeepEffect, DeepEvent } from "./deep/events.ts";
import type { Charge, Claim, Limit, Read, Report, StopReason } from "./event-parts.ts";
import type { Decider, HandOverEvent } from "./hand-over-events.ts";
import type { JobStep } from "./job-events.ts";
import type { WorkflowEffect } from "./workflow-effects.ts";

export type { Charge, Claim, Limit, Read, Report, StopReason };

/**
 * Everything that a run does, as stored on the ledger. This is a released format: add to it, but keep what is here.
 *
 * `content` holds rows and transcript. It is absent when only the facts were loaded, and after retention.
 */
export type RunEvent = EventBody & { readonly at: string };

export type EventBody =
  | { readonly type: "started"; readonly worker: string }
  /** The worker gave the run up in good order, so the next start is not counted as a recovery. */
  | { readonly type: "handed-back" }
  | ({ readonly type: "briefed"; readonly content?: Openings } & Briefing)
  /** Intent: the call is charged at its reservation until its outcome is recorded. */
  | { readonly type: "model-called"; readonly reserved: Charge; readonly model?: string; readonly economy?: true }
  | {
      readonly type: "model-replied";
      readonly usage: Usage;
      readonly charge: Charge;
      readonly stop: AssistantTurn["stop"];
      readonly calls: readonly string[];
      /** It repeats one of the opening's `coveredValues`. */
      readonly covered?: true;
      readonly content?: { readonly turn: AssistantTurn };
    }
  | {
      readonly type: "model-failed";
      readonly code: ModelFaultCode;
      readonly message: string;
      readonly charge: Charge;
      readonly retryAfterMs?: number;
    }
  /** A turn of the plain-question reader, which costs nothing. */
  | {
      readonly type: "reader-replied";
      readonly calls: readonly string[];
      readonly content?: { readonly calls: readonly ToolCall[] };
    }
  /** The call was never made, because another run took the same money at the same moment. */
  | { readonly type: "reservation-withdrawn" }
  /** Bytes held for a statement before it is sent, or if negative given back after. `share` is of the run's cap. */
  | { readonly type: "billed"; readonly bytes: number; readonly share: number }
  /** The transcript so far is sent in a shorter form from here on. */
  | { readonly type: "trimmed" }
  /** Intent: a statement is going to the database. */
  | ({ readonly type: "read-started" } & Pick<
      Read,
      "name" | "kind" | "sql" | "expanded" | "spec" | "tables" | "covered" | "source" | "staged" | "uses"
    >)
  /** Intent: the run looks into a source besides its own. It is recorded again once that touches what a policy covers. */
  | ({ readonly type: "source-used" } & SourceUse)
  | ToolReplied
  | HandOverEvent
  | DeepEvent
  | CallEvent
  /** The question's files have been read into the ledger's. `unread` has a sentence for each that gave no table. */
  | { readonly type: "attached"; readonly tables: readonly FileTable[]; readonly unread: readonly string[] }
  | WithdrawalEvent
  /** A step of a board, a schedule, an alert, a note or a verification, which only those read. With `ends`, the run has nothing more to do. */
  | { readonly type: "errand-step"; readonly summary: string; readonly step: JobStep; readonly ends?: boolean }
  /** A result of an earlier run in the thread is copied in, so that this run's record stands alone. */
  | { readonly type: "recalled"; readonly read: Read; readonly content?: { readonly result: ResultSet } }
  /** A claim cites the catalogue. A later one names the tables of those before it too. */
  | { readonly type: "consulted"; readonly read: Read }
  | { readonly type: "nudged"; readonly content?: { readonly text: string } }
  /** The model was told to report now. */
  | { readonly type: "warned"; readonly limit: Limit; readonly content?: { readonly text: string } }
  | ({ readonly type: "ended" } & Ending);

/** Who is to do the work, and on what terms. Another follows where the reader gives way to the model, and at a switch. */
export interface Briefing {
  readonly speaker:
    /** `prefix` is the hash of the stored tools and system prompt. */
    | { readonly kind: "model"; readonly prefix: string }
    | { readonly kind: "hand-over" | "errand" | "client" }
    /** `notes` are the sentences of the business note that the reader could not apply. */
    | { readonly kind: "reader"; readonly reading: unknown; readonly notes: readonly string[] }
    /** `runId` is the answer that was verified, and `notes` those that were added since. `reading` is the reader's, if it agrees. */
    | {
        readonly kind: "verified";
        readonly id: string;
        readonly runId: string;
        readonly by: { readonly id: string; readonly name?: string };
        readonly at: string;
        readonly query: unknown;
        readonly reading?: unknown;
        readonly notes: readonly string[];
        /** Something had been said before the question, which the query knows nothing of. */
        readonly inThread?: boolean;
      };
  /** Those at admission, less any that were gone by now. */
  readonly rights: Rights;
  /** A policy binds the asker. */
  readonly bound: boolean;
  /** The hash of the source's policies at the time. */
  readonly policies: string;
  /** The number of this run's first result. */
  readonly firstResult: number;
  /** Earlier results that it may use, by name, with the run that read each. */
  readonly earlier: Readonly<Record<string, string>>;
  readonly usedPrivateHistory: boolean;
  /** The model was shown something that had been said in the thread. */
  readonly hadContext?: boolean;
  readonly cleared: boolean;
}

export interface Openings {
  readonly opening: string;
  /** Without the thread's history, for a model whose context overflows. */
  readonly shortOpening: string;
  /** The values of dimensions that they show and that a policy covers. */
  readonly coveredValues?: readonly string[];
}

export interface ToolReplied {
  readonly type: "tool-replied";
  readonly tool: string;
  /** Null when the call succeeded. */
  readonly code: string | null;
  /** Equal for calls that ask the same thing. */
  readonly fingerprint: string;
  /** The result name that the call used up, whether or not it succeeded. */
  readonly name?: string;
  readonly databaseMs?: number;
  readonly effect?: Effect;
  readonly content?: { readonly callId: string; readonly text: string; readonly result?: ResultSet };
}

export type Effect =
  | WorkflowEffect
  | DeepEffect
  | { readonly kind: "read"; readonly read: Read }
  /** With `anew`, it takes the place of what was presented before. */
  | { readonly kind: "presented"; readonly presentation: Presentation; readonly anew?: boolean }
  /** A refused report is kept too: if no better one follows, its sound claims are the answer. */
  | { readonly kind: "reported"; readonly report: Report }
  | { readonly kind: "declined"; readonly decline: Decline }
  | { readonly kind: "source-failed"; readonly message: string };

export interface Presentation {
  readonly result: string;
  readonly chart: ChartSpec | null;
  readonly order?: RowOrder;
  /** What "Run in full" would run, where the result is only a summary. */
  readonly fullSql?: string;
  readonly fullSpec?: unknown;
}

export interface Decline {
  readonly reason: "not_in_data" | "ambiguous";
  readonly message: string;
  readonly options: readonly string[];
}

export type Status = "answered" | "unanswered" | "declined" | "cancelled" | "failed";

export type Shortfall =
  | "no-report"
  | "empty-evidence"
  | "no-answer"
  | "answer-uncited"
  | "no-plan-comparison"
  | "rewrite-uncompared"
  | "no-table-profile"
  | "no-reading"
  | "no-draft";

/** A button that continues the thread with another question. */
export interface Choice {
  readonly label: string;
  readonly question: string;
  readonly source?: string;
  /** How to read the question's attachment with this index. */
  readonly settles?: { readonly attachment: number; readonly conventions: Conventions };
}

export interface Ending {
  readonly status: Status;
  readonly stopReason: StopReason;
  readonly audience: Audience;
  /** The versioned id of the verdict that gave the shortfalls. */
  readonly verdict?: string;
  readonly shortfalls: readonly Shortfall[];
  /** The limit that cut the work short, even where the model still reported. */
  readonly limit?: Limit;
  /** Why it was refused, declined or failed, in words for the reader. */
  readonly message?: string;
  readonly choices?: readonly Choice[];
  /** The question that the reader could not settle, which a reply may complete. */
  readonly unsettled?: string;
  /** The person who stopped it. */
  readonly by?: string;
}

/** The events of taking an answer back, and of erasing a run. A released format. */
type WithdrawalEvent =
  | { readonly type: "retracted"; readonly by: Decider; readonly reason?: string }
  | { readonly type: "erased"; readonly by: Decider }
  /** All that erasure leaves of an event that held content: its type, a step's kind and a read's tables. */
  | { readonly type: "blanked"; readonly was: string; readonly kind?: string; readonly tables?: readonly string[] };
