import type { Stop } from "../../agent/next-step.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { accept } from "../../core/refusal.ts";
import type { Round, View } from "../../delivery/round.ts";
import { sendAnswer } from "../../delivery/send-answer.ts";
import { ANSWER_PICTURE } from "../../messages/draw-answer.ts";
import type { Message } from "../../messages/message.ts";
import type { Sent } from "../../messages/platform.ts";
import { readAttachments } from "../../runs/attachments/read-attachments.ts";
import { isWait, type RunContext, type RunWithSource, type Wait } from "../../runs/context.ts";
import { stepsOf } from "../../runs/job-steps.ts";
import { withSource } from "../../runs/reading/with-source.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { offeredTilesMessage } from "../board/tile-list.ts";
import { tileTools } from "../board/tools.ts";
import { leadSteps } from "../deep/lead-steps.ts";
import { startAutoRun } from "../hand-over/amend-run.ts";
import { makeOffer } from "../hand-over/make-offer.ts";
import { proposalMessage } from "../schedule/proposal-message.ts";
import { NOT_READ, propose } from "../schedule/propose.ts";
import { soundsLikeRequest } from "../schedule/read-request.ts";
import { proposeSchedule } from "../schedule/tool.ts";
import { waitForConsent } from "../tools/prompts.ts";
import { examplesFor } from "../verified/examples.ts";
import { replayVerified } from "../verified/replay.ts";
import { sendSetAside, wouldLoseItsRows } from "../verified/set-aside.ts";
import { mindingFiles } from "./about-files.ts";
import { answerMessage } from "./answer-message.ts";
import { afterSwitch, answerQuestion } from "./answer-question.ts";

/** Answers with a verified query, the plain-question reader or the model, and offers a full run where one is due. */
export function workOnQuestion(run: RunContext): Promise<Stop | Wait> {
  return withSource(run, async (opened) => {
    const unreadable = await readAttachments(opened);
    if (unreadable) return unreadable;
    const outcome = await mindingFiles(opened, answer);
    if (!isWait(outcome)) await makeOffer(afterSwitch(opened), outcome);
    return outcome;
  });
}

/** A run is deep from its admission, or from a switch. */
export async function answer(run: RunWithSource): Promise<Stop | Wait> {
  const { command } = run;
  if (command.workflow === "deep") return leadSteps(run);
  const wait = await waitForConsent(run);
  if (wait) return wait;
  // These tools only put a button before the reader, so they need someone who can press it.
  const hasButtons = !command.unattended && abilitiesOf(command.place).messages;
  const moreTools = hasButtons ? [...tileTools(run), proposeSchedule] : [];
  const stop =
    (await replayVerified(run)) ?? (await answerQuestion(run, { moreTools, external: true, examples: examplesFor }));
  if (stop.reason === "prompted") return answer(afterSwitch(run));
  if (stepsOf(run.journal.state(), "schedule-asked").length > 0) return (await propose({}, run)) ?? NOT_READ;
  if (hasButtons && !command.model && stop.reason === "declined" && soundsLikeRequest(command.question))
    return NOT_READ;
  return stop.reason === "switched" ? leadSteps(afterSwitch(run)) : stop;
}

/** The answer or, where it was about the board or a schedule, the tiles or the proposal. */
export function questionMessage(stored: StoredRun, { pictures, sharedCopy }: View): Message {
  const isDone = stored.state.ending?.stopReason === "errand-done";
  const [step] = isDone ? stepsOf(stored.state, "tiles-offered", "proposed") : [];
  if (step) return step.kind === "proposed" ? proposalMessage(stored, step.proposal) : offeredTilesMessage(step);
  return answerMessage(stored, pictures[ANSWER_PICTURE] ?? null, { sharedCopy, pictures });
}

/** Delivers the answer, and sets off what follows from that. */
export async function sendQuestion(round: Round): Promise<Sent<string | null>> {
  const told = await sendSetAside(round);
  if (!told.ok) return told;
  if (wouldLoseItsRows(round.stored)) return accept(null);
  const sent = await sendAnswer(round);
  if (sent.ok) await startAutoRun(round.stored, round.services);
  return sent;
}
