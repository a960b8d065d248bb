import { eventsOf } from "../agent/run-state.ts";
import type { Log } from "../config/log.ts";
import { abilitiesOf } from "../core/abilities.ts";
import { accept } from "../core/refusal.ts";
import type { Pictures } from "../messages/draw-answer.ts";
import type { Message } from "../messages/message.ts";
import type { Outbox, Sent } from "../messages/platform.ts";
import type { Job, Traits } from "../runs/job.ts";
import type { Place } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { type Posting, postOnce } from "./post-once.ts";

/** Where a run's answer can stand: its thread, the asker's direct chat, and the thread once the asker shares it. */
export type AnswerSlot = "thread" | "direct" | "shared";

/**
 * Each message that a run can have: its progress, its answer, that answer again where the first cannot be edited, and
 * word of a paused schedule or of a verified answer that was set aside, and its prompts for consent or input.
 */
export type Slot =
  | "progress"
  | AnswerSlot
  | `${AnswerSlot}-again`
  | "paused"
  | `ver_${string}`
  | `${"" | "direct-"}prompt-${number}`;

/** What has been sent for a run so far, as stored on the ledger. */
export interface Delivery {
  /** Absent where an answer was an edit of its progress message. */
  readonly version?: 2;
  readonly posts?: Readonly<Partial<Record<Slot, string | null>>>;
  /** Where a post was given up for lost, and may have arrived after all. */
  readonly doubted?: Readonly<Partial<Record<Slot, Place>>>;
  readonly pictures?: Pictures;
  readonly failedUploads?: number;
  readonly file?: { readonly handle: string; readonly shared: boolean };
  /** How each prompt was last shown, by its number. */
  readonly prompts?: Readonly<Record<number, "open" | "decided">>;
  /** The question may be marked as heard. */
  readonly heard?: boolean;
  /** The progress message that is showing, and since when. */
  readonly showing?: { readonly json: string; readonly since: number };
  /** When it was last found that a call might still be on its way to the platform. */
  readonly unsureAt?: number;
  /** Why the thread cannot be posted in. */
  readonly threadRefused?: string;
  /** Rounds in a row that ended in a fault. */
  readonly faults?: number;
}

/** How an answer is being shown. */
export interface View {
  readonly pictures: Pictures;
  /** To the thread of an asker who got it privately. */
  readonly sharedCopy?: boolean;
}

/** What delivery needs to know of a kind of run. */
export interface Deliverable<Its extends Job = Job> {
  readonly traits: Traits;
  /** The last word on a run that has ended. */
  message(job: Its, stored: StoredRun, view: View): Message;
  /** Sends all that an ended run owes. It is safe to repeat, and the value is any lasting problem. */
  deliver(job: Its, round: Round): Promise<Sent<string | null>>;
  /** Follows the taking back of a run's messages. */
  withdrawn?(job: Its, round: Round): Promise<void>;
}

/** One pass at bringing a run's messages up to date, under a lease. */
export interface Round {
  readonly stored: StoredRun;
  readonly kind: Deliverable;
  readonly services: Services;
  readonly outbox: Outbox;
  readonly log: Log;
  delivery(): Delivery;
  /** Notes a change, to be stored when the round ends. */
  note(change: Delivery): void;
  /** Stores a change at once. False when the lease has passed to another worker. */
  save(change: Delivery): Promise<boolean>;
  now(): number;
}

/** Someone is waiting in the run's thread. Erasure leaves a slot nothing of its job, but leaves it unattended. */
export function isAwaited({ kind, stored }: Round): boolean {
  return kind.traits.progress && !stored.run.command.unattended;
}

/** Something has happened to the run since it ended, so its answer has been seen. */
export function isAmended({ run, state }: StoredRun): boolean {
  return run.state === "ended" && state.events.at(-1)?.type !== "ended";
}

/** Reads a record from when one message in the thread was first the progress, then the answer, then its shared copy. */
export function upcast(delivery: Delivery, stored: StoredRun): Delivery {
  if (delivery.version || abilitiesOf(stored.run.command.place).answersInPlace) return { ...delivery, version: 2 };
  const { thread, "thread-again": again, ...others } = delivery.posts ?? {};
  const wasShared = eventsOf(stored.state, "shared").some((event) => event !== stored.state.events.at(-1));
  const posts = wasShared
    ? { ...others, shared: thread, "shared-again": again }
    : isAmended(stored) || again !== undefined
      ? delivery.posts
      : { ...others, progress: thread };
  return { ...delivery, version: 2, posts };
}

/** The message that stands for the run where it was asked. */
export function threadPost({ posts = {} }: Delivery): string | null {
  return posts["shared-again"] ?? posts.shared ?? posts["thread-again"] ?? posts.thread ?? null;
}

export function postingOf(round: Round, slot: Slot, place: Place): Posting {
  const { id, admittedAt } = round.stored.run;
  return {
    place,
    tag: slot === "progress" ? id : `${id}-${slot}`,
    since: admittedAt,
    id: round.delivery().posts?.[slot],
    record: (post) => round.save({ posts: { ...round.delivery().posts, [slot]: post } }),
    onDoubt: () => round.note({ unsureAt: round.now(), doubted: { ...round.delivery().doubted, [slot]: place } }),
  };
}

/** Posts a notice once. Whoever has deleted it has read it. */
export async function tell(round: Round, slot: Slot, place: Place, message: Message): Promise<Sent<null>> {
  const told = await postOnce(round.outbox, postingOf(round, slot, place), message);
  return !told.ok && told.code === "MESSAGE_GONE" ? accept(null) : told;
}
