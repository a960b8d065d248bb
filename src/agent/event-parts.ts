// What both a run's own events and those of its steps are made of. A released format.
import type { GistLine } from "../core/account.ts";
import type { ColumnType } from "../core/result-set.ts";
import type { ColumnLabels } from "../facts/column-labels.ts";
import type { Fact } from "../facts/fact.ts";
import type { Shape } from "../facts/shape.ts";
import type { DataAge } from "../semantic/freshness/data-age.ts";
import type { ReadingKind } from "../engines/reading.ts";
import type { ProfileDepth } from "../sources/profile-table.ts";
import type { Dialect } from "../sources/source.ts";
import type { Decider } from "./hand-over-events.ts";
import type { Finding } from "./workflow-effects.ts";

export interface Charge {
  readonly usd: number;
  readonly tokens: number;
}

/** A call of another system's tool. */
export interface ExternalCall {
  readonly server: string;
  readonly tool: string;
  /** As JSON, in the form that is shown for consent. */
  readonly arguments: string;
  readonly approvedBy?: Decider;
}

/** A result, less its rows. */
export interface Read {
  readonly name: string;
  /** `sql` is the model's own statement and `spec` one planned from a semantic model. Those two, and what another system returned, are data. A `file` is only ever an input. */
  readonly kind: "sql" | "spec" | "profile" | "plan" | "comparison" | "reading" | "schema" | "external" | "file";
  readonly dialect: Dialect;
  readonly sql: string;
  /** Where that is not the run's own. */
  readonly source?: string;
  /** Its rows are for `combine` alone. Neither the model nor a reader is shown them. */
  readonly staged?: true;
  /** Of a combined result: for each table that `sql` names, the name of that input. */
  readonly uses?: Readonly<Record<string, string>>;
  /** Of a combined result: every read and file behind it, each after its own inputs and without a list of them. */
  readonly inputs?: readonly Read[];
  /** Of an input: the labels and formats that its author gave, for a saved query. */
  readonly labels?: ColumnLabels;
  /** What the database was sent, where `sql` reads defined tables. `sql` is what is saved, and so follows the model. */
  readonly expanded?: string;
  readonly tables: readonly string[];
  readonly columns: readonly string[];
  readonly types: readonly ColumnType[];
  readonly rowCount: number;
  readonly ms: number;
  readonly at: string;
  /** It touches something that a policy of its source covers. A combined result speaks of the run's own source. */
  readonly covered: boolean;
  /** The server's own account of what the query means. */
  readonly reading: readonly string[];
  /** The part of that which an answer shows. Absent from what earlier releases stored. */
  readonly gist?: readonly GistLine[];
  /** Why its figures may mislead. */
  readonly warnings: readonly string[];
  /** What else a reader of its figures is told. */
  readonly notes: readonly string[];
  /** How far its data reached. Absent where no table has `freshness`, and the source is no standby. */
  readonly freshness?: readonly DataAge[];
  /** The spec that it was planned from. */
  readonly spec?: unknown;
  /** What facts must know of its rows. Where it is absent, that is read off the statement. */
  readonly shape?: Shape;
  /** A name in the spec was no field, and was taken for one. */
  readonly corrected?: true;
  /** Of a result that a mapped step handed on: its item, where all its rows are of that item. */
  readonly item?: string;
  /** Of a plan or a comparison: the engine's steps, one on each line. */
  readonly steps?: string;
  /** Of a comparison: the second of its statements. */
  readonly after?: string;
  /** Of a comparison: the engine gives costs, and that of `after` is not the lower. */
  readonly notCheaper?: boolean;
  /** Of a profile in an assessment. */
  readonly profiled?: { readonly table: string; readonly depth: ProfileDepth };
  /** Of a profile in an assessment. */
  readonly findings?: readonly Finding[];
  /** Of an external result, which has no statement. */
  readonly call?: ExternalCall;
  /** Of a reading. */
  readonly operations?: { readonly kind: ReadingKind; readonly available: boolean };
}

export interface Claim {
  readonly text: string;
  readonly evidence: readonly string[];
  /** True where the server wrote it, and false where only its numerals were checked. The release stored neither. */
  readonly checked?: boolean;
  /** What was asked for. */
  readonly fact?: Fact;
  /** It says that the last period of its result is not over. */
  readonly saysRunning?: true;
}

export interface Report {
  readonly claims: readonly Claim[];
  /** How many claims failed the check and are not shown. */
  readonly withheld: number;
  readonly assumptions: readonly string[];
  /** The part of the question that the data cannot serve. */
  readonly notAnswered: string | null;
  /** How many assumptions and other notes failed the check and are not shown. */
  readonly withheldNotes: number;
  /** The model's own reading, which nothing checks but that it has no figure. */
  readonly comment?: string;
  /** The BCP 47 tag of its facts, tables and charts. English where absent. */
  readonly language?: string;
}

export type Limit =
  | "turns"
  | "statements"
  | "deadline"
  | "database-time"
  | "cost"
  | "tokens"
  | "user-daily"
  | "workspace-daily"
  | "repairs"
  | "no-progress";

export type StopReason =
  | "reported"
  | "declined"
  /** Refused at admission. */
  | "refused"
  /** Stops the loop for a new briefing, and never ends a run. */
  | "switched"
  /** Stops the loop until the asker has decided, and never ends a run. */
  | "prompted"
  /** No step of a deep run read anything to report from. */
  | "no-findings"
  | "handed-over"
  | "errand-done"
  | "hand-over-refused"
  | "figures-refused"
  | "ended-in-prose"
  | Limit
  | "model-error"
  | "source-error"
  | "rights-changed"
  | "stopped"
  | "question-deleted"
  | "waited-too-long"
  | "crashed"
  | "internal-error";
