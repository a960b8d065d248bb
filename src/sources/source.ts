import type { Outcome } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import type { Catalogue } from "../engines/catalogue.ts";
import type { Dialect } from "../engines/dialects.ts";
import type { Plan, ReadCode, ReadLimits, ReadOptions, Sink, SourceFaultCode } from "../engines/driver.ts";
import { ENGINES } from "../engines/engines.ts";
import type { Exclusion } from "./exclude/exclusion.ts";
import type { Reading, ReadingKind } from "../engines/reading.ts";

export type * from "../engines/catalogue.ts";
export type { Dialect } from "../engines/dialects.ts";
export type * from "../engines/driver.ts";
export type { SourceLocation } from "../engines/engines.ts";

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
/** For a read that only `combine` sees. */
export const STAGED_LIMITS: ReadLimits = { ...AGENT_READ_LIMITS, rows: 100_000, bytes: 16 * 1024 * 1024 };
export const HAND_OVER_LIMITS: ReadLimits = { rows: 100_000, bytes: 64 * 1024 * 1024, timeoutMs: 15 * 60_000 };

/** What to say of a source whose catalogue is empty. */
export function noTables({ name, dialect }: Source): string {
  return `The source "${name}" has no table that can be read. ${ENGINES[dialect].remedies.noTables}`;
}
