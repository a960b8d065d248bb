import { rejectionOf } from "../../agent/tools/run-statement.ts";
import { accept } from "../../core/refusal.ts";
import { type Round, type Slot, tell } from "../../delivery/round.ts";
import { lockRun } from "../../ledger/annotations.ts";
import { findVerified, setVerifiedAside } from "../../ledger/verified-answers.ts";
import { styledButton } from "../../messages/buttons.ts";
import { type Message, warning } from "../../messages/message.ts";
import type { Sent } from "../../messages/platform.ts";
import { answerOf } from "../../runs/answer.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { stepsOf } from "../../runs/job-steps.ts";
import type { CoreServices } from "../../runs/services.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { addingSteps } from "../adding-steps.ts";
import { breakageOf } from "./breakage.ts";
import { labelOf, type Verification, type VerifiedAnswer, verifiedAnswerOf } from "./verified-answer.ts";

type Named = Pick<VerifiedAnswer, "id" | "runId" | "by">;

/** Of any number of runs that find it broken, one records that. Its verifier is told by the delivery that this reopens. */
export function setAside({ id, runId, by }: Named, why: string, services: CoreServices): Promise<void> {
  return addingSteps(services, async (transaction) => {
    await lockRun(transaction, runId);
    if (await setVerifiedAside(transaction, id, why))
      await transaction.addStep(runId, { kind: "set-aside", id, by }, "The verified query was set aside");
  });
}

/** Has the query planned, and says whether that showed it to be broken. */
export async function setAsideIfBroken(
  answer: Named & Pick<VerifiedAnswer, "spec" | "sql" | "recipe">,
  run: RunWithSource,
): Promise<boolean> {
  const { semantics, services } = run;
  const why = await breakageOf(answer, { semantics, rejectionOf: (sql) => rejectionOf(sql, run) });
  if (why) await setAside(answer, why, services);
  return why !== null;
}

const REMEDY =
  "The question is answered the ordinary way for now. Ask it again, and verify the new answer to replace this one.";

/** Tells whoever verified the run's answer, once, that its query has stopped working. */
export async function sendSetAside(round: Round): Promise<Sent<null>> {
  const { ledger } = round.services;
  for (const { id, by } of stepsOf(round.stored.state, "set-aside")) {
    const slot = id as Slot;
    const row = await findVerified<Verification>(ledger, id);
    if (!row) continue;
    const summary = `I set aside an answer that you verified for ${row.source}: ${labelOf(verifiedAnswerOf(row), true)}`;
    const message: Message = {
      summary,
      parts: [
        warning(summary),
        { kind: "text", text: `${row.setAside}\n${REMEDY}` },
        { kind: "buttons", buttons: [styledButton("unverify", id, "Unverify", "danger")] },
      ],
    };
    const chat = await round.outbox.directChat(round.stored.run.command.place, by.id);
    const told = chat.ok ? await tell(round, slot, chat.value, message) : chat;
    if (!told.ok && told.code !== "REFUSED") return told;
  }
  return accept(null);
}

/** Word of a verification is not worth the chart of an old answer whose rows retention has dropped. */
export function wouldLoseItsRows({ state }: StoredRun): boolean {
  const latest = { ...state, events: state.events.slice(-1) };
  return stepsOf(latest, "verified", "unverified", "set-aside").length > 0 && answerOf(state).shown?.result === null;
}
