import { eventsOf } from "../agent/run-state.ts";
import { accept } from "../core/refusal.ts";
import { plainMessage } from "../messages/plain-message.ts";
import type { Outbox, Sent } from "../messages/platform.ts";
import type { Place } from "../runs/place.ts";
import { earlierPost, type Posting } from "./post-once.ts";
import { isAwaited, postingOf, type Round, type Slot } from "./round.ts";
import { placeOfSlot, promptSlots } from "./send-prompts.ts";

/** Takes away what stood in for the answer, once that is there. Every step is safe to repeat. */
export async function clearUp(round: Round): Promise<Sent<null>> {
  const { place, messageId } = round.stored.run.command;
  // A worker marks its run with no word to the ledger, so only that worker can know that it has not.
  const mayBeHeard = isAwaited(round) && eventsOf(round.stored.state, "started").length > 0;
  const { heard = mayBeHeard, posts = {} } = round.delivery();
  const slots: Slot[] = posts.shared ? ["progress", "thread", "thread-again"] : ["progress"];
  for (const slot of [...slots, ...promptSlots(round)].filter((each) => posts[each] !== undefined)) {
    const removed = await remove(slot, round);
    if (!removed.ok && removed.code !== "REFUSED") return removed;
    round.note({ posts: { ...round.delivery().posts, [slot]: undefined } });
  }
  const cleared = heard ? await round.outbox.clearHeard?.(place, messageId) : null;
  if (cleared && !cleared.ok && cleared.code !== "REFUSED") return cleared;
  round.note({ heard: false });
  return accept(null);
}

async function remove(slot: Slot, round: Round): Promise<Sent<unknown>> {
  const { outbox } = round;
  const where = await placeOfSlot(slot, round);
  if (!where.ok) return where;
  const found = await earlierPost(outbox, postingOf(round, slot, where.value));
  if (!found.ok || found.value === null) return found;
  const [place, id] = [where.value, found.value];
  const deleted = (await outbox.deleteMessage?.(place, id)) ?? accept(null);
  if (deleted.ok || deleted.code !== "REFUSED") return deleted;
  // Where nothing may be deleted, it at least loses its buttons.
  const updated = await outbox.update(place, id, plainMessage("Finished."), "final");
  return !updated.ok && updated.code === "MESSAGE_GONE" ? accept(null) : updated;
}

/** Deletes any post that was given up for lost and made again, but that arrived late. */
export async function deleteStrays(round: Round): Promise<Sent<null>> {
  for (const [slot, place] of Object.entries(round.delivery().doubted ?? {}) as [Slot, Place][]) {
    const deleted = await deleteStraysOf(postingOf(round, slot, place), round.outbox);
    if (!deleted.ok && deleted.code !== "REFUSED") return deleted;
  }
  return accept(null);
}

async function deleteStraysOf({ place, tag, since, id }: Posting, outbox: Outbox): Promise<Sent<unknown>> {
  const found = (await outbox.find?.(place, tag, since)) ?? accept([]);
  for (const stray of found.ok ? found.value.filter((each) => each !== id) : []) {
    const deleted = await outbox.deleteMessage?.(place, stray);
    if (deleted && !deleted.ok) return deleted;
  }
  return found;
}
