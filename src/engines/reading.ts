import type { ResultSet } from "../core/result-set.ts";

export const READING_KINDS = [
  "sessions",
  "locks",
  "slow-queries",
  "table-stats",
  "index-stats",
  "storage",
  "health",
] as const;

export type ReadingKind = (typeof READING_KINDS)[number];

/** A list is ordered worst first and cut to this many rows, and says so. Its statement asks for one more. */
export const MOST_READING_ROWS = 50;

/** How an engine gives a reading, or why it cannot. The statement is ours, and no guard sees it. */
export type Recipe =
  | { readonly unavailable: string }
  | {
      readonly sql: string;
      /** What the rows are, and their order. */
      readonly about: string;
      /** What to do if the engine rejects the statement. */
      readonly remedy?: string;
      /** `sql` gives one boolean: whether the role sees everything. If it does not, `otherwise` says what is missing. */
      readonly seesAll?: { readonly sql: string; readonly otherwise: string };
    };

/** The state of the database itself, at one moment. */
export interface Reading {
  readonly result: ResultSet;
  /** False where the engine or the role cannot give it. It then has no rows, and `gaps` says why. */
  readonly available: boolean;
  /** What is missing from it. May quote the engine, so it is untrusted. */
  readonly gaps: readonly string[];
}

export function noReadings(unavailable: string): Record<ReadingKind, Recipe> {
  return Object.fromEntries(READING_KINDS.map((kind) => [kind, { unavailable }])) as Record<
    ReadingKind,
    { unavailable: string }
  >;
}
