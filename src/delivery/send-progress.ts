import { openPromptOf } from "../agent/calls.ts";
import { abilitiesOf } from "../core/abilities.ts";
import { accept } from "../core/refusal.ts";
import type { Sent } from "../messages/platform.ts";
import { progressMessage } from "../messages/progress-message.ts";
import { admissionTime } from "../runs/command.ts";
import { PROGRESS_AFTER_MS } from "../runs/enqueue.ts";
import { postOnce } from "./post-once.ts";
import { isAwaited, postingOf, type Round } from "./round.ts";
import { sendPrompts } from "./send-prompts.ts";

/** Shows that a live run was heard, and later what it is doing. The value is how long to wait, or 0 when it is current. */
export async function sendProgress(round: Round): Promise<Sent<number>> {
  const { stored, outbox } = round;
  const { place, messageId } = stored.run.command;
  const { showing, threadRefused, heard } = round.delivery();
  if (threadRefused || !isAwaited(round)) return accept(0);

  if (!heard && outbox.markHeard) {
    round.note({ heard: true });
    // One that has started is marked by its worker.
    if (stored.run.lastSeq === 0) await outbox.markHeard(place, messageId);
  }

  const { answersInPlace } = abilitiesOf(place);
  const prompted = answersInPlace ? accept(null) : await sendPrompts(round);
  if (!prompted.ok) return prompted;
  // Progress that has not been posted yet would only push the prompt up.
  const open = openPromptOf(stored.state);
  if (open && !showing && round.delivery().posts?.[`prompt-${open.number}`]) return accept(0);

  const message = progressMessage(stored);
  const json = JSON.stringify(message);
  if (json === showing?.json) return accept(0);
  const firstAt = answersInPlace ? 0 : admissionTime(stored.run.command) + PROGRESS_AFTER_MS;
  const waitMs = showing ? showing.since + outbox.progressIntervalMs - round.now() : firstAt - round.now();
  if (waitMs > 0) return accept(waitMs);

  const posting = postingOf(round, answersInPlace ? "thread" : "progress", place);
  const shown = await postOnce(outbox, posting, message, "progress");
  if (!shown.ok && shown.code === "UNCERTAIN" && answersInPlace) round.note({ unsureAt: round.now() });
  if (!shown.ok && (shown.code === "RETRY" || shown.code === "UNCERTAIN")) return shown;
  // Progress that is barred or was deleted is done without.
  round.note({ showing: { json, since: round.now() } });
  return accept(0);
}
