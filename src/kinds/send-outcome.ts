import { isDiverted } from "../access/audience.ts";
import type { Filed } from "../agent/hand-over-events.ts";
import { eventsOf } from "../agent/run-state.ts";
import { reportBack, startAutoRun } from "./hand-over/follow-through.ts";
import { accept, refuse } from "../core/refusal.ts";
import { countOf } from "../core/text.ts";
import { findFile } from "../ledger/files.ts";
import { answerOf } from "../runs/answer.ts";
import type { Place } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";
import { errandOf } from "./schedule/schedule.ts";
import { noticesOf } from "../messages/notices.ts";
import type { Sent } from "../messages/platform.ts";
import { LEASE_LOST } from "../delivery/post-once.ts";
import type { Round } from "../delivery/round.ts";
import { sendAnswer } from "../delivery/send-answer.ts";
import { sendSetAside, wouldLoseItsRows } from "./verified/send-set-aside.ts";
import { sendSlot } from "./schedule/send-slot.ts";
import { sendWithdrawal } from "../delivery/send-withdrawal.ts";

/** Delivers all that a run which has ended owes, and sets off what follows from that. The value is any lasting problem. */
export async function sendOutcome(round: Round, services: Services): Promise<Sent<string | null>> {
  const { stored } = round;
  if (stored.run.withdrawn) return sendWithdrawal(round, services);
  // With its question gone, a first reply would stand alone in the channel.
  if (stored.state.ending?.stopReason === "question-deleted" && round.delivery().posts?.thread === undefined)
    return accept(null);
  const errand = errandOf(stored.run.command);
  if (errand?.kind === "slot") return sendSlot(round, errand, services);
  if (!stored.run.command.handOver) {
    const told = await sendSetAside(round, services);
    if (!told.ok) return told;
    if (wouldLoseItsRows(stored)) return accept(null);
    const sent = await sendAnswer(round);
    if (sent.ok) await startAutoRun(stored, services);
    return sent;
  }

  // A hand-over has no message of its own unless it became an answer. The message that offered it says the rest.
  const [filed] = stored.state.ending?.status === "answered" ? eventsOf(stored.state, "filed") : [];
  const answer = answerOf(stored.state);
  if (!filed && !answer.shown && answer.claims.length === 0) {
    const outcome = stored.state.ending?.message ?? noticesOf(stored, answer)[0]?.text ?? "It failed.";
    await reportBack(stored, { done: false, outcome }, services);
    return accept(null);
  }
  const sent = filed ? await sendFile(filed.file, round, services) : await sendAnswer(round);
  if (!sent.ok) return sent;
  const success = filed
    ? `${countOf(filed.file.rowCount, "row")} went out as ${filed.file.name}.`
    : "Its answer follows.";
  await reportBack(stored, { done: sent.value === null, outcome: sent.value ?? success }, services);
  return sent;
}

async function sendFile(filed: Filed, round: Round, services: Services): Promise<Sent<string | null>> {
  const { place, asker } = round.stored.run.command;
  const isPrivate = isDiverted(round.stored.state.ending?.audience, place);
  const to = isPrivate ? await round.outbox.directChat(place, asker.id) : accept(place);
  const sent = to.ok ? await shareOnce(filed, to.value, round, services) : to;
  return !sent.ok && sent.code === "REFUSED" ? accept(`The file could not be sent: ${sent.message}`) : sent;
}

async function shareOnce(filed: Filed, place: Place, round: Round, { ledger }: Services): Promise<Sent<null>> {
  const { outbox, stored } = round;
  const { asker, handOver } = stored.run.command;
  if (round.delivery().file?.shared) return accept(null);
  const file = await findFile(ledger, filed.id);
  if (!file) return refuse("REFUSED", "it is no longer stored.");

  let handle = round.delivery().file?.handle;
  if (handle === undefined) {
    const staged = await outbox.stageFile(place, file);
    if (!staged.ok) return staged;
    handle = staged.value;
    if (!(await round.save({ file: { handle, shared: false } }))) return LEASE_LOST;
  }
  const rows = countOf(filed.rowCount, "row");
  const lead = handOver?.kind === "full" ? `Run in full: ${rows}.` : `The ${rows} behind the answer.`;
  const shared = await outbox.shareFile(place, {
    handle,
    file,
    comment: [lead, ...(filed.caveats ?? [])].join(" "),
    recipientId: handOver?.recipientId ?? asker.id,
    tag: `${stored.run.id}-file`,
  });
  if (!shared.ok) return shared;
  return (await round.save({ file: { handle, shared: true } })) ? shared : LEASE_LOST;
}
