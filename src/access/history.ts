import type { Audience } from "./audience.ts";
import { EXCLUSIONS_MARK } from "./policy-hash.ts";
import { type Rights, sameRights } from "./rights.ts";

export interface Viewer {
  readonly id: string;
  readonly rights: Rights;
  /** A policy of the run's source binds this person. */
  readonly bound: boolean;
  /** Tells the source's present policies from any others. Empty where it has none. */
  readonly policies: string;
}

export interface PastRun {
  readonly askerId: string;
  /** The rights that it ran under. */
  readonly rights: Rights;
  readonly audience: Audience;
  /** It read something that a policy covers. */
  readonly covered: boolean;
  /** The policies that it ran under. */
  readonly policies: string;
}

/**
 * How much of a stored run a person may see.
 *
 * - `all`: its statements and every row.
 * - `rows`: every row, but no SQL, which could name what a policy hides from them.
 * - `message`: only what was published to the thread.
 */
export type Visibility = "all" | "rows" | "message" | "nothing";

export function visibilityOf(viewer: Viewer, run: PastRun): Visibility {
  const isOwn = viewer.id === run.askerId && sameRights(viewer.rights, run.rights);
  if (!isOwn && run.audience === "asker") return "nothing";
  if (!viewer.bound) return "all";
  if (predatesPolicies(viewer, run)) return "message";
  if (isOwn) return "all";
  return run.covered ? "message" : "rows";
}

/** Its rows may hold what is covered now, though it was not then. */
export function predatesPolicies({ policies }: Pick<Viewer, "policies">, run: Pick<PastRun, "policies">): boolean {
  return policies !== "" && policies !== run.policies;
}

/** Even its message may quote what is excluded now. */
function predatesExclusions(viewer: Viewer, run: PastRun): boolean {
  const [now, then] = [viewer, run].map(({ policies }) => policies.split(EXCLUSIONS_MARK)[1]);
  return now !== undefined && now !== then;
}

/** The runs of a thread that a new run may build on, each with how much of it. */
export function visibleHistory<Run extends PastRun & { readonly status: string }>(
  viewer: Viewer,
  runs: readonly Run[],
): (Run & { readonly visibility: Visibility })[] {
  return runs
    .filter(({ status }) => status === "answered" || status === "declined")
    .filter((run) => !predatesExclusions(viewer, run))
    .map((run) => ({ ...run, visibility: visibilityOf(viewer, run) }))
    .filter(({ visibility }) => visibility !== "nothing")
    .map((run) => (predatesPolicies(viewer, run) ? { ...run, visibility: "message" } : run));
}
