import type { PlatformName } from "../core/abilities.ts";
import type { FormValues } from "../core/form.ts";
import type { Accepted, Refusal } from "../core/refusal.ts";
import type { StoredFile } from "../ledger/files.ts";
import type { Download, GivenAttachment } from "../runs/attachments/attachment.ts";
import type { Person, Place, Remark, Membership } from "../runs/place.ts";
import type { Message } from "./message.ts";

export interface Said {
  readonly place: Place;
  readonly person: Person;
  /** The same for every copy, retry and edit of one message. */
  readonly messageId: string;
  /** Decoded to plain text, without the mention of the bot. */
  readonly text: string;
  readonly attachments?: readonly GivenAttachment[];
}

export interface Pressed {
  readonly place: Place;
  readonly person: Person;
  readonly buttonId: string;
  /** What was typed into the field beside the button. */
  readonly text?: string;
  /** What the form beside it held. */
  readonly values?: FormValues;
}

export interface Visit {
  readonly place: Place;
  readonly person: Person;
}

/** A person's message in a channel's thread that mentions nobody. Nearly all such are none of Footnote's business. */
export interface Overheard {
  /** Whether it is shared is not known yet. */
  readonly place: Place;
  readonly authorId: string;
  /** Makes the platform's look-ups, so it is called only for a message that may be meant for Footnote. */
  read(): Promise<Said>;
}

/** Word that a user group has changed, with whoever is known to be out of it. */
export interface GroupChange {
  readonly id: string;
  readonly removed: readonly string[] | "everyone";
}

/** A message that its author, or an admin of the platform, has deleted. It need not have been a question. */
export interface Deleted {
  readonly place: Pick<Place, "platform" | "workspace" | "channel">;
  readonly messageId: string;
}

/**
 * Where a platform hands over what people say and press. A promise resolves once the effect is committed, and only
 * then may the platform be acknowledged; if it rejects, the event must stay unacknowledged so that it is sent again.
 * The value is a reply for that person's eyes only, to be sent after the acknowledgement.
 */
export interface Inbox {
  said(said: Said): Promise<Message | null>;
  pressed(pressed: Pressed): Promise<Message | null>;
  overheard(overheard: Overheard): Promise<void>;
  /** The platform's own stop button was pressed. `place.thread` is the message that it was under. */
  stopped(visit: Visit): Promise<Message | null>;
  /** Footnote was added to a place. Here the value is a welcome for everyone there, and is given once. */
  joined(visit: Visit): Promise<Message | null>;
  /** Questions that are sure to be answered for this person. */
  suggestions(visit: Visit): Promise<readonly string[]>;
  /** A person's home. The checks that an admin's shows are waited for only if `patient`, and are else `checking`. */
  home(visit: Visit, patient?: boolean): Promise<{ readonly message: Message; readonly checking: boolean }>;
  groupChanged(change: GroupChange): Promise<void>;
  deleted(deleted: Deleted): Promise<void>;
}

export type SendCode =
  /** Nothing happened. Try again, after `retryAfterMs` where it is given. */
  | "RETRY"
  /** It may or may not have taken effect. */
  | "UNCERTAIN"
  /** The message to update was deleted or can no longer be edited. */
  | "MESSAGE_GONE"
  /** It will never work here: an archived channel, a removed bot, a revoked token, uploads switched off. */
  | "REFUSED";

export interface SendFault extends Refusal<SendCode> {
  readonly retryAfterMs?: number;
}

export type Sent<Value> = Accepted<Value> | SendFault;

export type Urgency = "progress" | "final";

export interface Whereabouts {
  /** Null where nobody else could open it, as in a direct chat. */
  readonly url: string | null;
  /** It is in a channel that is not a private one. */
  readonly open: boolean;
}

export interface FileShare {
  /** What `stageFile` returned. Record it before sharing: a repeat is recognised only with the same handle and tag. */
  readonly handle: string;
  readonly file: StoredFile;
  /** Plain text, shown with the file. */
  readonly comment: string;
  /** Who it is for, where a platform hands files to a person rather than to a chat. */
  readonly recipientId: string;
  /** The run whose rows it holds. */
  readonly of?: string;
  readonly tag: string;
}

/**
 * How Footnote speaks on one platform. No method throws for a fault of the platform, and none waits out a rate
 * limit: the delivery worker owns retries, and records each step before it takes the next.
 */
export interface Outbox {
  /** The least time between two progress updates of one message. */
  readonly progressIntervalMs: number;
  /** The most pixels on either side of a picture, where the platform has a limit. */
  readonly picturePixels?: number;
  /** Pictures travel inside a message, which has room for a few. */
  readonly inlinePictures?: boolean;

  /** Posts a message marked with `tag`, and returns its id. */
  post(place: Place, message: Message, tag: string): Promise<Sent<string>>;
  /** The ids of the messages posted there with `tag` since the given time, oldest first. Absent where none can be listed. */
  find?(place: Place, tag: string, since: Date): Promise<Sent<readonly string[]>>;
  /**
   * Replaces a message, falling back to plainer forms if the platform refuses the rich one. Under a rate limit,
   * `progress` gives way (as `RETRY`) so that `final` updates get through.
   */
  update(place: Place, messageId: string, message: Message, urgency: Urgency): Promise<Sent<null>>;
  /** Shows that a question was heard, without a message. It is tried once, and nothing hangs on it. */
  markHeard?(place: Place, messageId: string | null): Promise<void>;
  /** Absent where the mark fades by itself. Harmless to repeat. */
  clearHeard?(place: Place, messageId: string | null): Promise<Sent<null>>;
  /** Stores a PNG on the platform without showing it, and returns the handle for a chart part. */
  upload(
    place: Place,
    image: { readonly png: Uint8Array; readonly title: string; readonly alt: string; readonly runId?: string },
  ): Promise<Sent<string>>;
  /** Gets a file's bytes to the platform, in bounded memory and without showing them. Harmless to repeat. */
  stageFile(place: Place, file: StoredFile, now?: number): Promise<Sent<string>>;
  /** Shows a staged file. Repeating it after a crash or `UNCERTAIN` does not show the file twice. */
  shareFile(place: Place, share: FileShare): Promise<Sent<null>>;
  /** Takes back a file that was staged or shared, leaving `note` where it showed. Harmless to repeat. */
  unshareFile(place: Place, share: Omit<FileShare, "file" | "comment">, note: Message): Promise<Sent<null>>;
  /** Absent where pictures are kept on the ledger. Harmless to repeat. */
  deletePicture?(handle: string): Promise<Sent<null>>;
  /** Absent where answers come in place. Harmless to repeat. */
  deleteMessage?(place: Place, messageId: string): Promise<Sent<null>>;
  /** How others can find a message, or with null only its place. Absent where there are no others. */
  locate?(place: Place, messageId: string | null): Promise<Sent<Whereabouts>>;
  /** The one-to-one chat with a person. */
  directChat(place: Place, personId: string): Promise<Sent<Place>>;
  /** Looks a person and a place up afresh, for a schedule. Absent where nobody ever leaves. */
  membership?(place: Place, person: Person): Promise<Sent<Membership>>;
  /** Fetches an attachment by its `handle`. Absent where the bytes come with the question. */
  download?(handle: string, signal: AbortSignal): Promise<Download>;
  /** The latest things that people (not bots) wrote in the thread before `messageId`, oldest first. */
  remarks(place: Place, messageId: string | null, most: number): Promise<Sent<readonly Remark[]>>;
}

/** The platforms that a process has credentials for. */
export type Outboxes = Readonly<Partial<Record<PlatformName, Outbox>>>;
