import { isDiverted } from "../access/audience.ts";
import { promptsOf } from "../agent/calls.ts";
import { audienceFor } from "../agent/conclude.ts";
import { accept } from "../core/refusal.ts";
import type { Sent } from "../messages/platform.ts";
import { promptMessage } from "../messages/prompt-message.ts";
import type { Place } from "../runs/place.ts";
import { postOnce } from "./post-once.ts";
import { postingOf, type Round, type Slot } from "./round.ts";

/**
 * Shows a live run's prompts to its audience, each as a message of its own, since an edit notifies nobody. Each is sent
 * once while it is open, so that no edit empties a form that is being filled in, and once more when it is decided.
 */
export async function sendPrompts(round: Round): Promise<Sent<null>> {
  const { run, state } = round.stored;
  const isPrivate = isDiverted(audienceFor(run.command, state), run.command.place);
  for (const prompt of promptsOf(state)) {
    const { posts = {}, prompts = {} } = round.delivery();
    const [inThread, direct] = [`prompt-${prompt.number}`, `direct-prompt-${prompt.number}`] as const;
    const posted = [inThread, direct].find((slot) => posts[slot] !== undefined);
    const stage = prompt.decided ? "decided" : "open";
    if (prompts[prompt.number] === stage || (prompt.decided && !posted)) continue;

    const slot = posted ?? (isPrivate ? direct : inThread);
    const place = await placeOfSlot(slot, round);
    const message = promptMessage(prompt, run.id, run.command);
    const sent = place.ok ? await postOnce(round.outbox, postingOf(round, slot, place.value), message) : place;
    if (!sent.ok && (sent.code === "RETRY" || sent.code === "UNCERTAIN")) return sent;
    if (!sent.ok) round.log.warn({ reason: sent.message }, "A prompt could not be shown, and will lapse");
    round.note({ prompts: { ...prompts, [prompt.number]: stage } });
  }
  return accept(null);
}

export function promptSlots(round: Round): Slot[] {
  return (Object.keys(round.delivery().posts ?? {}) as Slot[]).filter((slot) => slot.includes("prompt-"));
}

export async function placeOfSlot(slot: Slot, { stored, outbox }: Round): Promise<Sent<Place>> {
  const { place, asker } = stored.run.command;
  return slot.startsWith("direct") ? outbox.directChat(place, asker.id) : accept(place);
}
