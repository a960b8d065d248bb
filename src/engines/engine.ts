import type { Outcome, Refusal } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import type { Survey } from "../sources/exclude/exclusion.ts";
import type { ReadingKind, Recipe } from "./reading.ts";
import type {
  CatalogueTable,
  GuardCode,
  Plan,
  ReadCode,
  ReadOptions,
  Sink,
  SourceLocation,
} from "../sources/source.ts";
import type { Lexicon, Token } from "./token.ts";

/** Everything that differs between engines. The heavy parts load on first use. */
export interface Engine<Location extends SourceLocation> {
  readonly lexicon: Lexicon;
  readonly spelling: Spelling;
  readonly readings: Record<ReadingKind, Recipe>;
  /** How many reads one source runs at once. Further ones wait their turn. */
  readonly concurrency: number;
  /** The engine's own part of the guard, for a statement within the common limits. Null lets it pass. */
  inspect(sql: string, tokens: readonly Token[]): Promise<Refusal<GuardCode> | null>;
  openDriver(location: Location, settings: DriverSettings): Promise<Driver>;
}

/** The counts that a profile can take of a column, besides its nulls. */
export type ProfileCount =
  | "distinct"
  | "zeros"
  | "negatives"
  | "empty"
  | "like_email"
  | "like_phone"
  | "like_number"
  | "like_date";

export interface Spelling {
  text(value: string): string;
  nonFinite(value: number): string;
  /** An aggregate over `column` for each count that makes sense for its declared type. */
  profileCounts(column: string, type: string): Partial<Record<ProfileCount, string>>;
}

export interface DriverSettings {
  /** The source's name, for messages. */
  readonly name: string;
  /** The most calls at once, reads and streams together. */
  readonly concurrency: number;
  readonly connectTimeoutMs: number;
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
