import type { Outcome } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import type { CatalogueTable } from "./catalogue.ts";
import type { Plan, ReadCode, ReadLimits } from "./driver.ts";

/** What each kind of request to a reader process yields. */
export interface Answers {
  readonly tables: readonly CatalogueTable[];
  readonly read: ResultSet;
  readonly stream: null;
  readonly plan: Plan;
}

/** A table of the workspace: a result, or a Parquet file that Footnote wrote. */
export type GivenTable = { readonly name: string } & (
  | { readonly result: Pick<ResultSet, "columns" | "types" | "rows"> }
  | { readonly path: string }
);

export interface Request<Kind extends keyof Answers = keyof Answers> {
  readonly kind: Kind;
  /** The source's name, for messages. */
  readonly source: string;
  readonly path: string;
  /** In place of the file at `path`, the database holds these and nothing else. */
  readonly given?: readonly GivenTable[];
  readonly sql: string;
  readonly limits: ReadLimits;
  readonly timeZone: string;
}

export type Answer<Kind extends keyof Answers = keyof Answers> = Outcome<Answers[Kind], ReadCode>;

/**
 * A reader says "started" before it answers, so that its own start-up does not count against the statement. After each
 * batch of a stream it waits to be told "more".
 */
export type Reply<Kind extends keyof Answers = keyof Answers> =
  | "started"
  | { readonly batch: ResultSet }
  | Answer<Kind>;
