import type { Audience, SourceUse } from "./audience.ts";
import { EXCLUSIONS_MARK } from "./policy-hash.ts";
import { type Rights, sameRights } from "./rights.ts";

export interface Viewer {
  readonly id: string;
  readonly rights: Rights;
  /** A policy of the run's source binds this person. */
  readonly bound: boolean;
  /** Tells the source's present policies from any others. Empty where it has none. */
  readonly policies: string;
  /** The same of another source. Null where this person may not use it. */
  elsewhere?(source: string): Pick<Viewer, "bound" | "policies"> | null;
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
  readonly otherSources?: readonly Pick<SourceUse, "source" | "covered" | "policies" | "cleared">[];
}

/**
 * How much of a stored run a person may see.
 *
 * - `all`: its statements and every row.
 * - `rows`: every row, but no SQL, which could name what a policy hides from them.
 * - `message`: only what was published to the thread.
 */
export type Visibility = "all" | "rows" | "message" | "nothing";

const LEAST_FIRST: readonly Visibility[] = ["nothing", "message", "rows", "all"];

/** The least that any of the run's sources allows. */
export function visibilityOf(viewer: Viewer, run: PastRun): Visibility {
  const allowed = bySource(viewer, run).map(([there, part]) => {
    if (there) return visibilityOnSource(there, part);
    return run.audience === "asker" ? "nothing" : "message";
  });
  return LEAST_FIRST.find((visibility) => allowed.includes(visibility)) ?? "nothing";
}

/** The viewer and the run as each of the run's sources sees them. */
function bySource(viewer: Viewer, run: PastRun): (readonly [Viewer | null, PastRun])[] {
  const others = (run.otherSources ?? []).map(({ source, covered, policies }) => {
    const there = viewer.elsewhere?.(source);
    return [there ? { ...viewer, ...there } : null, { ...run, covered, policies }] as const;
  });
  return [[viewer, run], ...others];
}

/** It was this person who asked, and their rights have not changed since. */
export function isOwnRun(viewer: Viewer, run: PastRun): boolean {
  return viewer.id === run.askerId && sameRights(viewer.rights, run.rights);
}

function visibilityOnSource(viewer: Viewer, run: PastRun): Visibility {
  const isOwn = isOwnRun(viewer, run);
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

/** The same for any source that it used. */
export function predatesAnyPolicies(viewer: Viewer, run: PastRun): boolean {
  return bySource(viewer, run).some(([there, part]) => there && predatesPolicies(there, part));
}

/** Even its message may quote what is excluded now. */
function predatesExclusions(viewer: Viewer, run: PastRun): boolean {
  return bySource(viewer, run).some((pair) => {
    const [now, then] = pair.map((side) => side?.policies.split(EXCLUSIONS_MARK)[1]);
    return now !== undefined && now !== then;
  });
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
    .map((run) => (predatesAnyPolicies(viewer, run) ? { ...run, visibility: "message" } : run));
}
