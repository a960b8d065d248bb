import { isDiverted } from "../access/audience.ts";
import { eventsOf } from "../agent/run-state.ts";
import { accept } from "../core/refusal.ts";
import type { Message } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import type { Sent } from "../messages/platform.ts";
import type { Place } from "../runs/place.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { earlierPost } from "./post-once.ts";
import { isAwaited, postingOf, type Round, type Slot, tell } from "./round.ts";

const ANSWER_SLOTS = ["thread", "thread-again", "direct", "direct-again", "shared", "shared-again"] as const;

/**
 * Puts a note in place of all that a retracted or erased run has sent. Every step is safe to repeat, and one that
 * fails holds up no other. The value says what could not be taken back.
 */
export async function sendWithdrawal(round: Round): Promise<Sent<string | null>> {
  const { stored, outbox } = round;
  const { place, job } = stored.run.command;
  const note = withdrawalNote(stored);
  const { posts = {}, pictures = {}, file } = round.delivery();
  const steps: Sent<unknown>[] = [];

  const slots = ANSWER_SLOTS.filter((slot) => posts[slot] !== undefined);
  const replaced = await Promise.all(slots.map((slot) => replaceIn(slot, note, round)));
  steps.push(...replaced);
  const wasSilent = replaced.every((step) => step.ok && !step.value);
  if (wasSilent && isAwaited(round)) steps.push(await tell(round, "thread", place, note));
  for (const picture of Object.values(pictures)) {
    if (picture && outbox.deletePicture) steps.push(await outbox.deletePicture(picture.image));
  }
  if (file) steps.push(await unshare(file.handle, note, round));
  await round.kind.withdrawn?.(job, round);

  const faults = steps.filter((step) => !step.ok);
  const passing = faults.find(({ code }) => code !== "REFUSED");
  return passing ?? accept(faults[0] ? `Not all of it could be taken back: ${faults[0].message}` : null);
}

/** The value says whether the slot had a message. */
async function replaceIn(slot: Slot, note: Message, round: Round): Promise<Sent<boolean>> {
  const { outbox } = round;
  const where = await placeOf(round, slot.startsWith("direct"));
  if (!where.ok) return where;
  const id = await earlierPost(outbox, postingOf(round, slot, where.value));
  if (!id.ok) return id;
  if (id.value === null) return accept(false);
  round.note({ posts: { ...round.delivery().posts, [slot]: id.value } });
  const updated = await outbox.update(where.value, id.value, note, "final");
  // It may still be there, where a workspace allows no edits.
  const isLocked = !updated.ok && updated.code === "MESSAGE_GONE";
  const replaced = isLocked ? await outbox.deleteMessage?.(where.value, id.value) : updated;
  return !replaced || replaced.ok ? accept(true) : replaced;
}

async function unshare(handle: string, note: Message, round: Round): Promise<Sent<unknown>> {
  const { run, state } = round.stored;
  const where = await placeOf(round, isDiverted(state.ending?.audience, run.command.place));
  if (!where.ok) return where;
  const { job, asker } = run.command;
  const recipientId = (job.kind === "hand-over" && job.recipientId) || asker.id;
  return round.outbox.unshareFile(where.value, { handle, recipientId, tag: `${run.id}-file` }, note);
}

async function placeOf({ stored, outbox }: Round, isDirect: boolean): Promise<Sent<Place>> {
  const { place, asker } = stored.run.command;
  return isDirect ? outbox.directChat(place, asker.id) : accept(place);
}

/** What stands in place of a run that was retracted or erased, and what its old buttons say. */
export function withdrawalNote({ state }: StoredRun): Message {
  const [retracted] = eventsOf(state, "retracted");
  if (!retracted) return plainMessage("An admin erased this question and its answer from my records.");
  const { by, reason } = retracted;
  return plainMessage(
    `${by.name ?? "An admin"} retracted this answer. Do not rely on it.${reason ? ` Reason: ${reason}` : ""}`,
  );
}
