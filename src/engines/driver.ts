import type { Outcome, Refusal } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import type { Allowance, Bill, BillingSettings } from "./billing.ts";
import type { CatalogueTable, TableName } from "./catalogue.ts";
import type { Survey } from "./survey.ts";

/** A read past any of these is refused, never cut. */
export interface ReadLimits {
  readonly rows: number;
  readonly bytes: number;
  readonly timeoutMs: number;
}

export interface ReadOptions {
  readonly limits: ReadLimits;
  /** The IANA zone in which the session shows and truncates instants. */
  readonly timeZone: string;
  /** Aborting stops the statement in the engine. */
  readonly signal?: AbortSignal;
  /** Sent to the engine in a comment, so that an operator can trace a statement to its run. */
  readonly runId?: string;
  /** Where the engine bills by bytes. Without one, only the cap on a statement holds. */
  readonly allowance?: Allowance;
  /** Footnote's own look at the data, which nobody asked for. It may be billed a tenth of what a statement may. */
  readonly isProbe?: boolean;
}

/** Why the guard refuses a statement. */
export type GuardCode =
  | "SQL_EMPTY"
  | "SQL_TOO_LARGE"
  | "SQL_SYNTAX"
  | "SQL_MULTIPLE_STATEMENTS"
  | "SQL_NOT_A_READ"
  | "SQL_FORBIDDEN_FUNCTION"
  | "SQL_FORBIDDEN_RELATION";

/** The source cannot serve any statement; rewriting it will not help. */
export type SourceFaultCode = "SOURCE_UNAVAILABLE" | "SOURCE_UNSAFE";

export type ReadCode =
  | GuardCode
  | SourceFaultCode
  /** The engine rejected the statement. The message holds the engine's words, which are untrusted. */
  | "DATABASE_ERROR"
  | "TOO_MANY_ROWS"
  | "RESULT_TOO_LARGE"
  | "STATEMENT_TIMEOUT"
  | "TOO_COSTLY"
  | "CANCELLED";

/** The engine ended a sound statement for reasons of its own, after `lostMs`. It is tried again. */
export interface Conflict extends Refusal<"SOURCE_UNAVAILABLE"> {
  readonly lostMs: number;
}

export interface PlanStep {
  readonly depth: number;
  /** One readable line, such as `Seq Scan on invoice (412 rows)`. */
  readonly text: string;
  /** Walking a whole index is a `full-scan` too. `other` is a known step that reads no table itself, such as a sort. */
  readonly access: "full-scan" | "index" | "other" | "unknown";
  readonly table: string | null;
  /** The table's schema, where the engine has several. */
  readonly schema?: string;
  /** For a full scan of a partition or child table, which the catalogue folds away: its ancestors, nearest first. */
  readonly partOf?: readonly TableName[];
}

/** The engine's estimates for a statement that was not run. SQLite gives no cost or row count. */
export interface Plan {
  readonly steps: readonly PlanStep[];
  readonly cost: number | null;
  readonly rows: number | null;
  /** Where the engine bills by bytes. */
  readonly bill?: Bill;
}

/**
 * Takes the next rows of a stream. The cells are those that `read` would give, wherever the batches are cut, and every
 * batch has the same columns. So are the types, except that PostgreSQL's date column is text in a batch with `infinity`.
 */
export type Sink = (batch: ResultSet) => Promise<void>;

export interface DriverSettings {
  /** The source's name, for messages. */
  readonly name: string;
  /** The most calls at once, reads and streams together. */
  readonly concurrency: number;
  readonly connectTimeoutMs: number;
  readonly billing?: BillingSettings | undefined;
}

export interface DriverOptions extends ReadOptions {
  readonly signal: AbortSignal;
}

/** Talks to one database. It must keep the data unchanged whatever it is given, guarded or not. */
export interface Driver {
  tables(options: DriverOptions): Promise<Outcome<readonly CatalogueTable[], ReadCode>>;
  survey(options: DriverOptions): Promise<Outcome<Survey, ReadCode>>;
  read(sql: string, options: DriverOptions): Promise<Outcome<ResultSet, ReadCode>>;
  /** The sink never rejects and queues its calls, so a driver waits for it only to hold rows back. */
  stream(sql: string, options: DriverOptions, sink: Sink): Promise<Outcome<null, ReadCode>>;
  plan(sql: string, options: DriverOptions): Promise<Outcome<Plan, ReadCode>>;
  /** As last seen, and null before any call. Absent, like `replicaLag`, where the engine has no replicas. */
  isStandby?(): boolean | null;
  /** In seconds. Null where there is no lag to measure. */
  replicaLag?(options: DriverOptions): Promise<number | "unknown" | null>;
  /** Called once no call is in progress. */
  close(): Promise<void>;
}
