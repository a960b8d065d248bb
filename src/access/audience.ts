import { hasOtherReaders, type PlatformName } from "../core/abilities.ts";
import { holdsPolicies } from "./policy-hash.ts";

/** Who may read an answer: everyone in its thread, or the asker alone. */
export type Audience = "thread" | "asker";

export interface Exposure {
  /** It read something that a policy covers. Who asked makes no difference: an admin's answer shows the most. */
  readonly covered: boolean;
  /** An earlier private answer was in its prompt. */
  readonly usedPrivateHistory: boolean;
  /** Decided at admission: the source is private or the channel is shared, and it is not cleared. */
  readonly confidential: boolean;
  /** The source lists the channel as `cleared`. */
  readonly cleared: boolean;
}

export function audienceOf({ covered, usedPrivateHistory, confidential, cleared }: Exposure): Audience {
  return confidential || usedPrivateHistory || (covered && !cleared) ? "asker" : "thread";
}

/** The terms on which a run looked into a source besides its own. This is a released format. */
export interface SourceUse extends Omit<Exposure, "usedPrivateHistory"> {
  readonly source: string;
  /** The hash of its policies at the time. */
  readonly policies: string;
}

/** The strictest of what each source that a run used allows. */
export function audienceOfAll(own: Exposure, others: readonly SourceUse[]): Audience {
  const all = [own, ...others.map((use) => ({ ...use, usedPrivateHistory: false }))];
  return all.some((exposure) => audienceOf(exposure) === "asker") ? "asker" : "thread";
}

/** Whether an answer goes to its asker's own chat instead of the place where they asked. */
export function isDiverted(audience: Audience | undefined, place: { readonly direct: boolean }): boolean {
  return audience === "asker" && !place.direct;
}

/** Whether nothing of a source may be posted in a place, whatever it reads. */
export function isConfidential(
  source: { readonly private: boolean; readonly cleared: readonly string[] },
  place: { readonly channel: string; readonly shared: boolean },
): boolean {
  return (source.private || place.shared) && !source.cleared.includes(place.channel);
}

/** How a run ended, and the terms that it ran on. */
export interface Publication {
  readonly ending: { readonly audience: Audience } | null;
  readonly briefing: { readonly cleared: boolean; readonly policies?: string } | null;
  readonly otherSources?: readonly Pick<SourceUse, "cleared">[];
}

/** Whether a run may be quoted away from its thread. Sharing an answer, or clearing a channel, opens it there only. */
export function isQuotable({ ending, briefing, otherSources = [] }: Publication): boolean {
  return ending?.audience === "thread" && ![briefing, ...otherSources].some((terms) => terms?.cleared);
}

/**
 * Whether a verified answer made from a run is private. Unlike `isQuotable`, it lets through a run in a cleared channel
 * whose source has nothing to be cleared of.
 */
export function isRestricted(
  { ending, briefing, otherSources = [] }: Publication,
  source: { readonly private: boolean },
): boolean {
  const { cleared = false, policies = "" } = briefing ?? {};
  if (otherSources.some((use) => use.cleared)) return true;
  return ending?.audience !== "thread" || (cleared && (source.private || holdsPolicies(policies)));
}

/**
 * Whether a question may be quoted to people who were not there, as far as its own record can tell. Its platform must
 * also say that the channel is not a private one.
 */
export function isOpenQuestion(
  place: { readonly platform: PlatformName; readonly direct: boolean },
  run: Publication,
): boolean {
  return hasOtherReaders(place) && isQuotable(run);
}
