export type PlatformName = "slack" | "teams" | "console" | "cli" | "mcp";

/** What the rest of Footnote may assume of a platform. Its limits on sizes and rates are in its own folder. */
interface Abilities {
  /** Answers are posted there as messages, with buttons. Elsewhere the client reads them from the ledger. */
  readonly messages: boolean;
  /** It has channels, which other people read. Elsewhere one person has threads to themselves. */
  readonly channels: boolean;
  /** Its reader is watching, so progress shows at once and turns into the answer. */
  readonly answersInPlace: boolean;
  /** A file is given to one person, in their own chat, rather than posted for all in the thread. */
  readonly filesToPeople: boolean;
  /** Its thumbs name only their message, and what ties that to a run goes with retention. */
  readonly thumbsExpire: boolean;
}

const ABILITIES: Record<PlatformName, Abilities> = {
  slack: { messages: true, channels: true, answersInPlace: false, filesToPeople: false, thumbsExpire: false },
  teams: { messages: true, channels: true, answersInPlace: false, filesToPeople: true, thumbsExpire: true },
  console: { messages: true, channels: false, answersInPlace: true, filesToPeople: false, thumbsExpire: false },
  cli: { messages: false, channels: false, answersInPlace: false, filesToPeople: false, thumbsExpire: false },
  mcp: { messages: false, channels: false, answersInPlace: false, filesToPeople: false, thumbsExpire: false },
};

export function abilitiesOf({ platform }: { readonly platform: PlatformName }): Abilities {
  return ABILITIES[platform];
}

export function hasOtherReaders(place: { readonly platform: PlatformName; readonly direct: boolean }): boolean {
  return abilitiesOf(place).channels && !place.direct;
}

/** Null where only the platform can tell a thread's address. */
export function linkToThread({
  platform,
  thread,
}: {
  readonly platform: PlatformName;
  readonly thread: string | null;
}) {
  return platform === "console" && thread !== null ? `/?${new URLSearchParams({ thread }).toString()}` : null;
}
