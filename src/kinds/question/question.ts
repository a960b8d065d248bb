import type { Stop } from "../../agent/next-step.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { accept } from "../../core/refusal.ts";
import type { Round, View } from "../../delivery/round.ts";
import { sendAnswer } from "../../delivery/send-answer.ts";
import { ANSWER_PICTURE } from "../../messages/draw-answer.ts";
import type { Message } from "../../messages/message.ts";
import type { Sent } from "../../messages/platform.ts";
import { isWait, type RunContext, type RunWithSource, type Wait } from "../../runs/context.ts";
import { stepsOf } from "../../runs/job-steps.ts";
import { withSource } from "../../runs/reading/with-source.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { offeredTilesMessage } from "../board/tile-list.ts";
import { tileTools } from "../board/tools.ts";
import { leadSteps } from "../deep/lead-steps.ts";
import { startAutoRun } from "../hand-over/follow-through.ts";
import { makeOffer } from "../hand-over/make-offer.ts";
import { examplesFor } from "../verified/examples.ts";
import { replayVerified } from "../verified/replay.ts";
import { sendSetAside, wouldLoseItsRows } from "../verified/send-set-aside.ts";
import { answerMessage } from "./answer-message.ts";
import { afterSwitch, answerQuestion } from "./answer-question.ts";

/** Answers with a verified query, the plain-question reader or the model, and offers a full run where one is due. */
export function workOnQuestion(run: RunContext): Promise<Stop | Wait> {
  return withSource(run, async (opened) => {
    const outcome = await answer(opened);
    if (!isWait(outcome)) await makeOffer(afterSwitch(opened), outcome);
    return outcome;
  });
}

/** A run is deep from its admission, or from a switch. */
async function answer(run: RunWithSource): Promise<Stop | Wait> {
  const { command } = run;
  if (command.workflow === "deep") return leadSteps(run);
  // The tile tools only put a button before the reader, so they need someone who can press it.
  const moreTools = !command.unattended && abilitiesOf(command.place).messages ? tileTools(run) : [];
  const stop = (await replayVerified(run)) ?? (await answerQuestion(run, { moreTools, examples: examplesFor }));
  return stop.reason === "switched" ? leadSteps(afterSwitch(run)) : stop;
}

/** The answer or, where the model was asked about the board, its tiles. */
export function questionMessage(stored: StoredRun, { pictures, sharedCopy }: View): Message {
  const [offered] = stored.state.ending?.stopReason === "errand-done" ? stepsOf(stored.state, "tiles-offered") : [];
  if (offered) return offeredTilesMessage(offered);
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
