import type { PlatformName } from "../core/abilities.ts";

/** Where something was said, and so where its answer goes. Stored with the run. */
export interface Place {
  readonly platform: PlatformName;
  readonly workspace: string;
  readonly channel: string;
  /** The message to reply under, or null to reply at the top level of the channel. */
  readonly thread: string | null;
  /** A one-to-one chat with Footnote. The whole chat is one conversation, whichever thread a message is in. */
  readonly direct: boolean;
  /** People from another organisation can read it. */
  readonly shared: boolean;
  /** A channel that only invited people can read, where the platform says so unasked. */
  readonly closed?: boolean;
  /** Whatever else its platform needs to write there later. Opaque to all others, and no part of any key. */
  readonly reference?: string;
  /** In Teams, the id under which a personal chat's threads are addressed. No part of any key. */
  readonly chatId?: string;
}

export interface Person {
  readonly id: string;
  readonly name?: string;
  readonly email?: string;
  /** An IANA zone, where the platform tells it. */
  readonly timeZone?: string;
  /** Absent for a full member of the workspace. */
  readonly outsider?: "guest" | "external";
}

/** How a person and a place stand now, long after anything was said there. */
export interface Membership {
  /** Null for someone who has been deactivated, or has left. */
  readonly person: Person | null;
  readonly shared: boolean;
}

/** Something that a person wrote in a thread. */
export interface Remark {
  readonly author: string;
  readonly text: string;
}

/** Runs with the same key take turns and share their history. */
export function threadKey(place: Place): string {
  return JSON.stringify([place.platform, place.workspace, place.channel, place.direct ? null : place.thread]);
}

export function workspaceKey(place: Place): string {
  return JSON.stringify([place.platform, place.workspace]);
}

export function askerKey(place: Place, person: Person): string {
  return JSON.stringify([place.platform, place.workspace, person.id]);
}
