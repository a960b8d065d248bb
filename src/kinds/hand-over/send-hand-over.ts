import { isDiverted } from "../../access/audience.ts";
import type { Filed } from "../../agent/hand-over-events.ts";
import { eventsOf } from "../../agent/run-state.ts";
import { accept, refuse } from "../../core/refusal.ts";
import { countOf } from "../../core/text.ts";
import { LEASE_LOST } from "../../delivery/post-once.ts";
import type { Round } from "../../delivery/round.ts";
import { sendAnswer } from "../../delivery/send-answer.ts";
import { findFile } from "../../ledger/files.ts";
import { noticesOf } from "../../messages/notices.ts";
import type { Sent } from "../../messages/platform.ts";
import { answerOf } from "../../runs/answer.ts";
import type { HandOverJob } from "../../runs/job.ts";
import type { Place } from "../../runs/place.ts";
import { reportBack } from "./amend-run.ts";

/** A hand-over has no message of its own unless it became an answer. The message that offered it says the rest. */
export async function sendHandOver(job: HandOverJob, round: Round): Promise<Sent<string | null>> {
  const { stored, services } = round;
  const [filed] = stored.state.ending?.status === "answered" ? eventsOf(stored.state, "filed") : [];
  const answer = answerOf(stored.state);
  if (!filed && !answer.shown && answer.claims.length === 0) {
    const outcome = stored.state.ending?.message ?? noticesOf(stored, answer)[0]?.text ?? "It failed.";
    await reportBack(job, stored, { done: false, outcome }, services);
    return accept(null);
  }
  const sent = filed ? await sendFile(job, filed.file, round) : await sendAnswer(round);
  if (!sent.ok) return sent;
  const success = filed
    ? `${countOf(filed.file.rowCount, "row")} went out as ${filed.file.name}.`
    : "Its answer follows.";
  await reportBack(job, stored, { done: sent.value === null, outcome: sent.value ?? success }, services);
  return sent;
}

async function sendFile(job: HandOverJob, filed: Filed, round: Round): Promise<Sent<string | null>> {
  const { place, asker } = round.stored.run.command;
  const isPrivate = isDiverted(round.stored.state.ending?.audience, place);
  const to = isPrivate ? await round.outbox.directChat(place, asker.id) : accept(place);
  const sent = to.ok ? await shareOnce(job, filed, to.value, round) : to;
  return !sent.ok && sent.code === "REFUSED" ? accept(`The file could not be sent: ${sent.message}`) : sent;
}

async function shareOnce(job: HandOverJob, filed: Filed, place: Place, round: Round): Promise<Sent<null>> {
  const { outbox, stored, services } = round;
  if (round.delivery().file?.shared) return accept(null);
  const file = await findFile(services.ledger, filed.id);
  if (!file) return refuse("REFUSED", "it is no longer stored.");

  let handle = round.delivery().file?.handle;
  if (handle === undefined) {
    const staged = await outbox.stageFile(place, file, round.now());
    if (!staged.ok) return staged;
    handle = staged.value;
    if (!(await round.save({ file: { handle, shared: false } }))) return LEASE_LOST;
  }
  const rows = countOf(filed.rowCount, "row");
  const lead = job.rows === "full" ? `Run in full: ${rows}.` : `The ${rows} behind the answer.`;
  const shared = await outbox.shareFile(place, {
    handle,
    file,
    comment: [lead, ...(filed.caveats ?? [])].join(" "),
    recipientId: job.recipientId ?? stored.run.command.asker.id,
    of: job.of,
    tag: `${stored.run.id}-file`,
  });
  if (!shared.ok) return shared;
  return (await round.save({ file: { handle, shared: true } })) ? shared : LEASE_LOST;
}
