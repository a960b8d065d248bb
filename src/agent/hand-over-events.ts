/** The events of hand-overs, and of what people decide about an answer after its run has ended. A released format. */
export type HandOverEvent =
  /** Recorded by the run itself, just before it ends. */
  | { readonly type: "offered"; readonly offer: Offer }
  /** Recorded by a hand-over or a download, once its file is stored whole. */
  | { readonly type: "filed"; readonly file: Filed }
  /** `by` is null where auto-run approved. `handOver` is the run that carries it out. */
  | { readonly type: "approved"; readonly by: Decider | null; readonly handOver: string }
  | { readonly type: "dismissed" | "restored"; readonly by: Decider }
  | { readonly type: "shared"; readonly by: Decider }
  | { readonly type: "download-asked"; readonly by: Decider; readonly handOver: string }
  /** What came of an approval or a download, once that was delivered. */
  | { readonly type: "handed-over"; readonly handOver: string; readonly done: boolean; readonly outcome: string };

export interface Decider {
  readonly id: string;
  readonly name?: string;
}

/** A statement that a person may have run past the agent's bounds. */
export interface Offer {
  /**
   * - `wider`: the model gave it beside a summary.
   * - `too-much`: the run tried it, and it ran out of time or rows.
   * - `own`: it is the answer's own, and auto-run asked for its file.
   * - `draft`: the plan workflow wrote it, and the database has not seen it.
   */
  readonly kind: "wider" | "too-much" | "own" | "draft";
  readonly sql: string;
  /** Shown in place of a `sql` that reads defined tables. They are expanded again at the time. */
  readonly expanded?: string;
  /** Where there is one, it is planned again at the time, and `sql` is only shown. */
  readonly spec?: unknown;
  readonly reading: readonly string[];
  readonly covered: boolean;
  /** The source has policies, so some who can read the thread may not be shown SQL. */
  readonly policed: boolean;
  /** The engine's estimates, in words. */
  readonly estimate: string;
  /** The group that must approve it, where the source names one. */
  readonly approvers?: string;
  /** Only where auto-run was on. It passed if there is no reason against. */
  readonly gate?: { readonly reasons: readonly { readonly code: string; readonly text: string }[] };
}

export interface Filed {
  readonly id: string;
  readonly name: string;
  readonly rowCount: number;
  readonly bytes: number;
  /** What its reader must know of stale data and unfinished periods. */
  readonly caveats?: readonly string[];
}
