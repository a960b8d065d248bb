import type { Ceilings, WorkflowName } from "./command.ts";

/** What the tools of the database workflows put on the ledger. A released format. */
export type WorkflowEffect =
  /** The run starts afresh under these, keeping only what it has spent and what it has touched. */
  | ({ readonly kind: "switched" } & Switch)
  | { readonly kind: "recommended"; readonly recommendation: Recommendation }
  /** A later draft takes the place of an earlier one. */
  | { readonly kind: "drafted"; readonly draft: Draft };

export interface Switch {
  readonly workflow: WorkflowName;
  readonly ceilings: Ceilings;
}

/** Shown to the reader, and never executed. */
export interface Recommendation {
  readonly change: "index" | "rewrite";
  readonly statement: string;
  /** In the model's words, which hold no figure. */
  readonly rationale: string;
  readonly evidence: readonly string[];
}

/** A statement that no database has seen. */
export interface Draft {
  readonly sql: string;
  /** The source has policies, and it may name what they cover. */
  readonly covered: boolean;
  /** Why its figures could mislead. */
  readonly warnings: readonly string[];
}

/** Something that the server found in a table's profile. */
export interface Finding {
  readonly kind: "mostly-null" | "constant" | "low-cardinality" | "looks-personal" | "unindexed-foreign-key";
  /** `table.column`. */
  readonly subject: string;
  /** A whole sentence. It holds counts, never a value. */
  readonly text: string;
}
