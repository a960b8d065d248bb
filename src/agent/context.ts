import type { SourceUse } from "../access/audience.ts";
import type { Skill, SourceSettings } from "../config/settings.ts";
import type { FiscalYear } from "../core/fiscal-year.ts";
import type { Outcome, Refusal } from "../core/refusal.ts";
import type { DataAge } from "../semantic/freshness/data-age.ts";
import type { Extent } from "../semantic/freshness/extent.ts";
import type { TrustedKey } from "../semantic/trusted-keys.ts";
import type { SemanticModel } from "../semantic/model/model.ts";
import type { PlanContext } from "../semantic/plan-query.ts";
import type { Sought } from "../semantic/values.ts";
import type { Catalogue, Source } from "../sources/source.ts";
import type { EventBody, Read } from "./events.ts";
import type { RunState, StoredResult } from "./run-state.ts";
import type { AgentCommand, WorkflowName } from "./command.ts";

/** A run's record. `record` resolves once the event is committed, and throws if the run has changed hands. */
export interface Journal {
  state(): RunState;
  /** An event that costs nothing to make again may instead be committed `with-next`, in one statement with that. */
  record(event: EventBody, when?: "now" | "with-next"): Promise<void>;
}

/**
 * Which lists of values to wait for: those that have expired too, only those that were never loaded, only those of them
 * that come at once, or none.
 */
export type ListWait = "fresh" | "loaded" | "briefly" | "never";

/** A source's semantic model, as one asker may use it. */
export interface Semantics {
  readonly model: SemanticModel;
  readonly context: PlanContext;
  /** The values of those dimensions that allow it, under the asker's policies. One that cannot be read is left out. */
  values(dimensions: readonly string[], wait?: ListWait): Promise<ReadonlyMap<string, readonly string[]>>;
  /** For dimensions that `values` leaves out: those of their values that are like the sought ones, if there are any. */
  lookUp(dimensions: readonly string[], sought: Sought): Promise<ReadonlyMap<string, readonly string[]>>;
  /** Those that `values` left out because their lists failed, or have yet to arrive. */
  unread(dimensions: readonly string[]): { readonly dimension: string; readonly isLoading: boolean }[];
  /** What a reader is told of the keys that are not, or may not be, unique. Ask before a read: each takes a turn of its own. */
  checkKeys(keys: readonly TrustedKey[]): Promise<Record<"warnings" | "notes", readonly string[]>>;
}

/** What the tighter of the daily caps leaves for this run, its own spending aside. */
export interface DailyRoom {
  readonly limit: "user-daily" | "workspace-daily";
  /** With other runs' calls in flight counted at their reservations. */
  readonly usd: number;
  /** Should those calls turn out to cost nothing. */
  readonly atBestUsd: number;
}

/** A source besides the run's own that its asker may use in this place. */
export interface OtherSource {
  readonly terms: Omit<SourceUse, "covered">;
  readonly description: string | undefined;
  /** A policy of it binds the asker. */
  readonly bound: boolean;
  readonly hasSemantics: boolean;
  /** As far as the settings tell. Opening it may still find that SQL is off. */
  readonly sqlAllowed: boolean;
  /** What differs on it, under the run's rights. */
  open(): Promise<Outcome<SourceContext>>;
}

export type SourceContext = Pick<
  AgentContext,
  "source" | "catalogue" | "semantics" | "sqlAllowed" | "note" | "sourceSettings" | "ages" | "inTurn"
>;

/** The table of an attached file. */
export interface HeldFile {
  /** As an input of a combined result. */
  readonly read: Read;
  /** It came with a question that was answered privately. */
  readonly isPrivate: boolean;
  /** Puts its rows on disk, for as long as `use` takes. */
  onDisk<Value>(use: (path: string) => Promise<Value>): Promise<Value>;
}

/** The part of a run's context (`src/runs/context.ts`) that the loop and the tools see. */
export interface AgentContext {
  readonly id: string;
  readonly command: AgentCommand;
  readonly journal: Journal;
  /** Aborts when the worker must let go of the run. */
  readonly signal: AbortSignal;
  /** Milliseconds since 1970. */
  now(): number;
  /** Null where no daily cap is set. */
  dailyRoom(): Promise<DailyRoom | null>;
  readonly source: Source;
  readonly catalogue: Catalogue;
  readonly semantics: Semantics | null;
  /** False where the settings or a policy keep the asker to the semantic model. */
  readonly sqlAllowed: boolean;
  /** The business note. */
  readonly note: string | null;
  readonly skills?: readonly Skill[];
  readonly sourceSettings: SourceSettings;
  readonly fiscalYear?: FiscalYear | undefined;
  /** The BCP 47 tag of a report that gives none. */
  readonly language: string;
  /** Whether a model's comment is shown. */
  readonly comments: boolean;
  /** How far the data reaches, for those of the tables that have `freshness`, and for a standby. */
  ages(tables: Extent["tables"]): Promise<DataAge[]>;
  /** Runs `read` once the source has room for another statement. Null if `signal` aborts first. */
  inTurn<Value>(signal: AbortSignal, read: () => Promise<Value>): Promise<Value | null>;
  /** Why this run may not switch to a workflow. */
  refusalOf(workflow: WorkflowName): Refusal | null;
  /** A result of an earlier run that the briefing listed. */
  recall(name: string): Promise<StoredResult | null>;
  readonly others: readonly OtherSource[];
  /** Set while a tool works on one of `others`. */
  readonly onOther?: string;
  /** Those of the thread that the asker may use. */
  files(): Promise<readonly HeldFile[]>;
}

/** For what is only ever offered on a source with a semantic model. */
export function semanticsOf({ source, semantics }: Pick<AgentContext, "source" | "semantics">): Semantics {
  if (!semantics) throw new Error(`The source ${source.name} has no semantic model.`);
  return semantics;
}

export function hasPolicies({ semantics }: Pick<AgentContext, "semantics">): boolean {
  return semantics !== null && semantics.model.filters.length + semantics.model.masks.length > 0;
}
