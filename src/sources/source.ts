import type { Outcome } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import type { Exclusion } from "./exclude/exclusion.ts";
import type { Reading, ReadingKind } from "../engines/reading.ts";

export type Dialect = "postgres" | "sqlite";

export type { SourceLocation } from "../config/settings.ts";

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
  | "CANCELLED";

export interface CatalogueColumn {
  readonly name: string;
  /** How a statement names it, where that needs quotes. */
  readonly reference?: string;
  /** As the engine spells it. */
  readonly type: string;
  /** The labels of an enumerated type, in order. */
  readonly labels?: readonly string[];
  readonly nullable: boolean;
  readonly comment: string | null;
}

export interface ForeignKey {
  readonly columns: readonly string[];
  readonly references: { readonly schema: string | null; readonly name: string; readonly columns: readonly string[] };
}

export interface TableIndex {
  readonly name: string;
  /** Null stands for an expression, or for a column that the role may not read. */
  readonly columns: readonly (string | null)[];
  /** `btree`, `gin` and so on. */
  readonly method: string;
  /** It has a WHERE clause. */
  readonly partial: boolean;
}

export interface CatalogueTable {
  /** Null in SQLite. */
  readonly schema: string | null;
  readonly name: string;
  /** How a statement names it: quoted and qualified only where that is needed. */
  readonly reference: string;
  readonly kind: "table" | "view";
  readonly comment: string | null;
  readonly rowEstimate: number | null;
  readonly columns: readonly CatalogueColumn[];
  readonly primaryKey: readonly string[];
  readonly uniqueKeys: readonly (readonly string[])[];
  readonly foreignKeys: readonly ForeignKey[];
  /** The usable ones, those of keys included. Absent where there is none. */
  readonly indexes?: readonly TableIndex[];
}

/** What the source's role may read, in a stable order. */
export interface Catalogue {
  readonly dialect: Dialect;
  readonly tables: readonly CatalogueTable[];
}

export type TableName = Pick<CatalogueTable, "schema" | "name">;

export interface PlanStep {
  readonly depth: number;
  /** One readable line, such as `Seq Scan on invoice (412 rows)`. */
  readonly text: string;
  /** Walking a whole index is a `full-scan` too. `other` is a known step that reads no table itself, such as a sort. */
  readonly access: "full-scan" | "index" | "other" | "unknown";
  readonly table: string | null;
  /** The table's schema, in PostgreSQL. */
  readonly schema?: string;
  /** For a full scan of a partition or child table, which the catalogue folds away: its ancestors, nearest first. */
  readonly partOf?: readonly TableName[];
}

/** The engine's estimates for a statement that was not run. SQLite gives no cost or row count. */
export interface Plan {
  readonly steps: readonly PlanStep[];
  readonly cost: number | null;
  readonly rows: number | null;
}

/**
 * Takes the next rows of a stream. The cells are those that `read` would give, wherever the batches are cut, and every
 * batch has the same columns. So are the types, except that PostgreSQL's date column is text in a batch with `infinity`.
 */
export type Sink = (batch: ResultSet) => Promise<void>;

/** One read-only database. Opening it does no I/O, and no method throws for a fault of the database. */
export interface Source {
  readonly name: string;
  readonly dialect: Dialect;
  /** Cached with an expiry: the same object comes back until it is read again. */
  catalogue(): Promise<Outcome<Catalogue, SourceFaultCode>>;
  /** Has the catalogue read again at its next use. */
  forgetCatalogue(): void;
  /** Null, with no I/O, where nothing is set to be excluded. It is cached with the catalogue. */
  exclusion(): Promise<Outcome<Exclusion | null, SourceFaultCode>>;
  /** Guards the statement, then runs it where the engine itself forbids writing. */
  read(sql: string, options: ReadOptions): Promise<Outcome<ResultSet, ReadCode>>;
  /**
   * As `read`, in bounded memory: no more is fetched while the sink is busy, and its time counts. A stream that succeeds
   * calls the sink at least once; a refusal voids the batches before it. If the sink throws, the statement is stopped
   * and this throws the same. It never settles while the sink is busy. Streams wait for each other, not for reads.
   * Where a standby cancels it after the first batch, it is tried again only with a `restart`, which must drop them all.
   */
  stream(
    sql: string,
    options: ReadOptions,
    sink: Sink,
    restart?: () => Promise<void>,
  ): Promise<Outcome<{ readonly rowCount: number }, ReadCode>>;
  plan(sql: string, options: ReadOptions): Promise<Outcome<Plan, ReadCode>>;
  /** Runs one of Footnote's own statements about the database, as bounded and read-only as any other. */
  reading(kind: ReadingKind, options: ReadOptions): Promise<Outcome<Reading, ReadCode>>;
  /**
   * How many seconds a standby may be behind its primary: 0 when it is connected and has replayed all that it received.
   * `unknown` where a standby does not tell within five seconds, and otherwise null. A primary is not asked.
   */
  replicaLagSeconds(): Promise<number | "unknown" | null>;
  close(): Promise<void>;
}

export const AGENT_READ_LIMITS: ReadLimits = { rows: 5_000, bytes: 4 * 1024 * 1024, timeoutMs: 10_000 };
export const HAND_OVER_LIMITS: ReadLimits = { rows: 100_000, bytes: 64 * 1024 * 1024, timeoutMs: 15 * 60_000 };
